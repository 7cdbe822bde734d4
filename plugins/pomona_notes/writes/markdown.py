"""A caller's Markdown as paragraphs.

As in Notes and in `get_note`, a line is a paragraph and blank lines count. Backslashes, entities and HTML are text, and
so is all that scripts cannot make: checklists, tables, quotations and inline code stay as they were typed.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from pomona_notes.decoders.markup import typed_tables, typed_tags
from pomona_notes.models import NOTE_URL, SURFACE, Block, Paragraph, ParagraphStyle, Run, Style

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_LIST_DEPTH = 8
MAX_STYLED_LINE_CHARS = 20_000
"""A longer line is data rather than prose, and would take seconds to parse. It is kept as it is."""

_FENCE = re.compile(r"(`{3,})[^`]*")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_ITEM = re.compile(r"([ \t]*)(?:[-*+]|(\d{1,9})\.) (\S.*)")
_CHECKBOX = re.compile(r"[ \t]*[-*+] \[[ xX]\] ")
_MAY_HAVE_MARKUP = re.compile(r"[*_]|~~|\]\(")
_NOTE_REF = re.compile(rf"{SURFACE}:([0-9A-Fa-f-]{{36}})")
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
        elif opening := _FENCE.fullmatch(line):
            fence, lists = opening[1], _Lists()
        elif not _CHECKBOX.match(line) and (item := _ITEM.fullmatch(line)) and (style := lists.add(item[1], item[2])):
            result.append(Paragraph(style, list(_runs(item[3]))))
        else:
            lists = _Lists()
            heading = _HEADING.fullmatch(line)
            block = _HEADINGS.get(len(heading[1]), Block.SUBHEADING) if heading else Block.BODY
            result.append(Paragraph(ParagraphStyle(block), list(_runs(heading[2] if heading else line))))
    return result


def left_as_text(written: list[Paragraph]) -> list[str]:
    """Warnings for what looks like a feature of Notes, and will not be one."""
    lines = [each.text for each in written if each.style.block is not Block.MONOSPACED]
    found = {
        "checklists": any(map(_CHECKBOX.match, lines)),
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


def _runs(line: str) -> Iterator[Run]:
    if len(line) > MAX_STYLED_LINE_CHARS or not _MAY_HAVE_MARKUP.search(line):
        yield Run(line)
        return
    depth: Counter[str] = Counter()
    link = ""
    for token in _parser().parseInline(line)[0].children or ():
        depth[token.tag] += token.nesting
        if token.tag == "a":
            link = str(token.attrGet("href") or "")
            link = NOTE_URL + note[1] if (note := _NOTE_REF.fullmatch(link)) else link
        elif token.content:
            ticks = token.markup if token.type == "code_inline" else ""
            style = Style(bold=depth["strong"] > 0, italic=depth["em"] > 0, strike=depth["s"] > 0, link=link)
            yield Run(ticks + token.content + ticks, style)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "strikethrough", "link", "backticks"])
