"""A caller's Markdown as paragraphs.

As in Notes and in `get_note`, a line is a paragraph and blank lines count. Entities and HTML are text, and
so is all that scripts cannot make: checklists, tables, quotations and inline code stay as they were typed.
"""

from __future__ import annotations

import re

from pomona_notes.decoders.escapes import CHECKBOX, FENCE, HEADING, ITEM, styled_runs
from pomona_notes.decoders.markup import typed_tables, typed_tags
from pomona_notes.models import Block, Paragraph, ParagraphStyle, Run

MAX_LIST_DEPTH = 8

_HEADINGS = {1: Block.TITLE, 2: Block.HEADING}


def plain_paragraphs(text: str) -> list[Paragraph]:
    return [Paragraph(ParagraphStyle(), [Run(line)]) for line in _lines(text)]


def paragraphs(text: str) -> list[Paragraph]:
    result = []
    lists = _Lists()
    fence = ""
    for line in _lines(text):
        if fence:
            if line.startswith(fence) and not line.strip("` "):
                fence = ""
            else:
                result.append(Paragraph(ParagraphStyle(Block.MONOSPACED), [Run(line)]))
        elif opening := FENCE.fullmatch(line):
            fence, lists = opening[1], _Lists()
        elif not CHECKBOX.match(line) and (item := ITEM.fullmatch(line)) and (style := lists.add(item[1], item[2])):
            result.append(Paragraph(style, list(styled_runs(item[3]))))
        else:
            lists = _Lists()
            heading = HEADING.fullmatch(line)
            block = _HEADINGS.get(len(heading[1]), Block.SUBHEADING) if heading else Block.BODY
            result.append(Paragraph(ParagraphStyle(block), list(styled_runs(heading[2] if heading else line))))
    return result


def left_as_text(written: list[Paragraph]) -> list[str]:
    """Warnings for what looks like a feature of Notes, and will not be one."""
    lines = [each.text for each in written if each.style.block is not Block.MONOSPACED]
    found = {
        "checklists": any(map(CHECKBOX.match, lines)),
        "tables": any(kind == "pipe" for kind, _ in typed_tables(lines)),
        "native tags": bool(typed_tags("\n".join(lines))),
    }
    return [f"Scripts cannot make {what}: that part is plain text, as typed." for what in found if found[what]]


class _Lists:
    """The lists that are open, outermost first."""

    def __init__(self) -> None:
        self._indents: list[int] = []
        self._numbers: list[int] = []

    def add(self, spaces: str, number: str | None) -> ParagraphStyle | None:
        """An item's style. None if Notes, which counts from 1, would show another number than was typed."""
        indent = len(spaces.expandtabs(4))
        depth = min(sum(outer < indent for outer in self._indents), MAX_LIST_DEPTH)
        last = self._numbers[depth] if depth < len(self._numbers) else 0
        if number and int(number) != last + 1:
            return None
        self._indents[depth:], self._numbers[depth:] = [indent], [int(number or 0)]
        return ParagraphStyle(Block.NUMBERED if number else Block.BULLET, depth)


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")) if text else []
