"""A note's content as plain text, as Markdown, and as tables.

In Markdown, what the user typed is escaped only where writing it back would change it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pomona.api import make_ref, one_line
from pomona_notes.decoders.content import Content, linked_note
from pomona_notes.decoders.escapes import TYPED, as_body, as_typed, escaped
from pomona_notes.decoders.markup import Rows, typed_tables
from pomona_notes.models import OBJECT, SURFACE, Attachment, Block, Kind, Paragraph, ParagraphStyle, Run, Style, Table

LINE_BREAK = "\u2028"
"""Breaks a line without ending its paragraph."""
INDENT = "    "

_HEADINGS = {Block.TITLE: "# ", Block.HEADING: "## ", Block.SUBHEADING: "### "}
_URL_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "\n": "%0A", "<": "%3C", ">": "%3E", "\\": "%5C"})


class FoundTable(NamedTuple):
    kind: str
    """`native`, `pipe` or `tab`."""
    rows: Rows
    right_to_left: bool = False


def plain_text(content: Content) -> str:
    """The words of a note, with those of its tables and attachments in their places."""
    return "\n".join(map(_PlainWriter(content).paragraph, content.paragraphs))


def markdown(content: Content) -> str:
    return "\n".join(_MarkdownWriter(content).lines()).rstrip()


def tables(content: Content) -> Iterator[FoundTable]:
    """A note's native and typed tables, in reading order."""
    writer = _PlainWriter(content)
    pending = dict(content.tables)
    lines: list[str] = []
    for paragraph in content.paragraphs:
        ids = [run.style.embed.id for run in paragraph.runs if run.style.embed]
        if native := [pending.pop(key) for key in ids if key in pending]:
            yield from (FoundTable(*typed) for typed in typed_tables(lines))
            yield from (FoundTable("native", writer.rows(table), table.right_to_left) for table in native)
            lines = []
        else:
            lines += writer.inline(paragraph.runs).split("\n")
    yield from (FoundTable(*typed) for typed in typed_tables(lines))


class _PlainWriter:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._written: set[str] = set()

    def paragraph(self, paragraph: Paragraph) -> str:
        text = self.inline(paragraph.runs)
        if paragraph.style.block is Block.CHECKLIST and text.strip():
            text = f"- {_tick(paragraph.style)}{text}"
        blocks = self._blocks(paragraph)
        return "\n".join(filter(None, [text, *map(self._block, blocks)])) if blocks else text

    def inline(self, runs: Iterable[Run]) -> str:
        """Runs as running text, in which an attachment is only its name."""
        text = "".join([self._run(run) if run.style.embed else run.text for run in runs])
        return text.replace(OBJECT, "").replace(LINE_BREAK, "\n")

    def rows(self, table: Table) -> Rows:
        return [[self.inline(cell) for cell in row] for row in table.cells]

    def _run(self, run: Run) -> str:
        attachment = self._content.attachments[run.style.embed.id] if run.style.embed else None
        return run.text.replace(OBJECT, self._label(attachment), 1) if attachment else run.text

    def _label(self, attachment: Attachment) -> str:
        if attachment.kind is Kind.LINK:
            return f"{attachment.name} {attachment.url}".strip()
        return "" if attachment.kind is Kind.TABLE else attachment.name

    def _blocks(self, paragraph: Paragraph) -> list[Attachment]:
        """The attachments whose content goes under a paragraph. Each is written once, however often it is embedded."""
        blocks = []
        for run in paragraph.runs:
            if (embed := run.style.embed) and embed.id not in self._written:
                self._written.add(embed.id)
                blocks.append(self._content.attachments[embed.id])
        return blocks

    def _block(self, attachment: Attachment) -> str:
        table = self._content.tables.get(attachment.id)
        return "\n".join(map("\t".join, self.rows(table))) if table else attachment.text


class _MarkdownWriter(_PlainWriter):
    def __init__(self, content: Content) -> None:
        super().__init__(content)
        self._numbers: dict[int, int] = {}
        """The last number of the list that is open at each indent."""

    def lines(self) -> Iterator[str]:
        for (code, quote), group in groupby(self._content.paragraphs, key=_code_and_quote):
            if code:
                self._numbers.clear()
                fenced = _fenced("\n".join(map(_PlainWriter(self._content).paragraph, group)))
                yield _quoted(fenced) if quote else fenced
            else:
                yield from map(self.paragraph, group)

    def paragraph(self, paragraph: Paragraph) -> str:
        style = paragraph.style
        after_number = bool(self._numbers)
        marker = self._marker(style)
        text = self.inline(paragraph.runs)
        if text.strip():
            if style.block not in _HEADINGS and not style.quote:
                text = "\n".join(
                    line if marker and not at else as_body(line, after_number=after_number or bool(marker))
                    for at, line in enumerate(text.split("\n"))
                )
            text = marker + text.replace("\n", " " if style.block in _HEADINGS else "\n" + " " * len(marker))
        blocks = filter(None, map(self._block, self._blocks(paragraph)))
        # Without the blank line after it, a table or a quotation would swallow the next paragraph.
        text = "\n".join([*filter(None, [text]), *(f"{block}\n" for block in blocks)])
        return _quoted(text) if style.quote else text

    def inline(self, runs: Iterable[Run]) -> str:
        # Grouped by what Markdown can show, since **a****b** is not bold.
        pieces = [
            _linked(self._emphasised(group), link) for link, group in groupby(runs, key=lambda run: run.style.link)
        ]
        lines = "".join(pieces).replace(OBJECT, "").replace(LINE_BREAK, "\n").split("\n")
        return "\n".join(map(escaped, lines))

    def _run(self, run: Run) -> str:
        text = as_typed(run.text)
        return super()._run(Run(text, run.style)) if run.style.embed else text

    def _emphasised(self, runs: Iterable[Run]) -> str:
        return "".join(
            _wrapped("".join(map(self._run, group)), marks, marks[::-1])
            for marks, group in groupby(runs, key=lambda run: _marks(run.style))
        )

    def _marker(self, style: ParagraphStyle) -> str:
        last = self._numbers.get(style.indent)
        self._numbers = {indent: number for indent, number in self._numbers.items() if indent < style.indent}
        if style.block is Block.NUMBERED:
            number = self._numbers[style.indent] = max(style.start, 1) if last is None else last + 1
            return f"{INDENT * style.indent}{number}. "
        if style.block in (Block.BULLET, Block.DASH, Block.CHECKLIST):
            return f"{INDENT * style.indent}- {_tick(style)}"
        return _HEADINGS.get(style.block, "")

    def _label(self, attachment: Attachment) -> str:
        kind, name = attachment.kind, as_typed(one_line(attachment.name))
        if attachment.missing:
            return f"[missing {'object' if kind is Kind.INLINE else kind}]"
        if kind is Kind.INLINE:
            return _linked(name, attachment.url) if linked_note(attachment.url) else name
        if kind is Kind.LINK:
            return _linked(name or as_typed(attachment.url), attachment.url)
        if attachment.id in self._content.tables:
            return ""
        return f"[{kind}: {name}]" if name else f"[{kind}]"

    def _block(self, attachment: Attachment) -> str:
        table = self._content.tables.get(attachment.id)
        if not table or not table.cells:
            return _quoted(attachment.text) if attachment.text else ""
        header, *rows = self.rows(table)
        return "\n".join(map(_table_line, [header, ["---"] * len(header), *rows]))


def _code_and_quote(paragraph: Paragraph) -> tuple[bool, bool]:
    return paragraph.style.block is Block.MONOSPACED, paragraph.style.quote


def _tick(style: ParagraphStyle) -> str:
    if style.block is not Block.CHECKLIST:
        return ""
    return "[x] " if style.done else "[ ] "


def _marks(style: Style) -> str:
    """What opens a run's emphasis. Markdown has no underline; a title is bold without saying so."""
    bold = style.bold and style.paragraph.block not in _HEADINGS
    shift = "^" if style.baseline > 0 else "~" if style.baseline < 0 else ""
    return "==" * style.highlight + "~~" * style.strike + "**" * bold + "*" * style.italic + shift


def _wrapped(text: str, opening: str, closing: str) -> str:
    """`text` between marks, with its outer spaces outside them as Markdown demands."""
    core = text.strip()
    return text.replace(core, f"{opening}{core}{closing}", 1) if core and opening else text


def _linked(text: str, url: str) -> str:
    if not url or text.replace(TYPED, "") == url:
        return text
    target = make_ref(SURFACE, note_id) if (note_id := linked_note(url)) else url.translate(_URL_ESCAPES)
    return _wrapped(text, "[", f"]({target})")


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}\n{code.rstrip()}\n{fence}" if code.strip() else code


def _table_line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|").replace("\n", "<br>") for cell in cells) + " |"
