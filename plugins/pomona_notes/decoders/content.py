"""One note's content, put together from its body and its attachment rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pomona.api import fold
from pomona_notes.decoders.body import decode_body
from pomona_notes.decoders.markup import typed_tags, wikilinks
from pomona_notes.decoders.table import decode_table
from pomona_notes.decoders.transcript import decode_transcript
from pomona_notes.decoders.wire import DecodeError
from pomona_notes.models import OBJECT, TAG_UTI, Attachment, Block, Embed, Kind, Note, Paragraph, Run, Style, Table

UNKNOWN_OBJECT = "[object]"
"""Stands for a tag, table or attachment in a text that the app gave."""

_NOTE_URL = re.compile(r"(?:apple)?notes:/*(?:note/|shownote\?identifier=)([0-9a-f-]{36})", re.IGNORECASE)
_TYPED_UNTICKED = re.compile(r"^[ \t]*- \[ \] +\S", re.MULTILINE)


class Content:
    """What a note says. Whatever cannot be decoded is named in `problems` and costs only itself."""

    def __init__(self, note: Note, body: bytes | str | None, rows: Sequence[Attachment]) -> None:
        self.note = note
        self.problems: list[str] = []
        self.attachments: dict[str, Attachment] = {}
        """By id, in reading order. The body decides what is attached: the rows of removed objects linger."""
        self.tables: dict[str, Table] = {}
        """By the id of their attachment."""
        runs = [] if note.locked else self._read_body(body, rows)
        self.text = "".join([run.text for run in runs])
        """As Notes keeps it, with U+FFFC for each embedded object."""
        self.complete = isinstance(body, bytes) and not self.problems
        """Whether all of the body's styles and objects are known."""
        if isinstance(body, str):
            runs = [Run(self.text.replace(OBJECT, UNKNOWN_OBJECT))]
        self.paragraphs = paragraphs_of(runs)
        self._rows = {row.id: row for row in rows}
        self._runs = list(self._attach(runs))

    @property
    def problem(self) -> str | None:
        return " ".join(dict.fromkeys(self.problems)) or None

    def tags(self) -> dict[str, str]:
        """Native and typed tags, as they are first spelt, by their folded form."""
        native = [each.name.lstrip("#＃") for each in self.attachments.values() if each.uti == TAG_UTI]
        tags: dict[str, str] = {}
        for tag in filter(None, native + typed_tags(self._prose())):
            tags.setdefault(fold(tag), tag)
        return tags

    def wikilinks(self) -> list[str]:
        return wikilinks(self._prose())

    def has_unticked(self) -> bool:
        """Whether a checklist item is open: a native one, or one typed as `- [ ]`."""
        native = (each for each in self.paragraphs if each.style.block is Block.CHECKLIST and not each.style.done)
        return any(each.text.strip() for each in native) or bool(_TYPED_UNTICKED.search(self._prose()))

    def urls(self) -> list[str]:
        """Where its links lead, of every kind."""
        cards = [each.url for each in self.attachments.values() if each.uti != TAG_UTI]
        return list(dict.fromkeys(filter(None, [run.style.link for run in self._runs] + cards)))

    def _prose(self) -> str:
        """What the user typed, apart from code."""
        return "".join([run.text for run in self._runs if run.style.paragraph.block is not Block.MONOSPACED])

    def _read_body(self, body: bytes | str | None, rows: Sequence[Attachment]) -> list[Run]:
        if isinstance(body, str):
            return [Run(body)]
        try:
            if body:
                return decode_body(body)
            reason = "it is not on this Mac yet"
        except DecodeError as error:
            reason = str(error)
        self.problems.append(f"The body could not be read ({reason}); only Notes' own preview of it is given.")
        runs = [Run(f"{self.note.title}\n{self.note.snippet}".rstrip())]
        for row in rows:
            runs += [Run("\n"), Run(OBJECT, Style(embed=Embed(row.id, row.uti)))]
        return runs

    def _attach(self, runs: Iterable[Run], *, in_cell: bool = False) -> Iterator[Run]:
        """Decode what `runs` point at, and yield them together with the runs of their tables' cells."""
        for run in runs:
            yield run
            embed = run.style.embed
            if embed is None or embed.id in self.attachments:
                continue
            attachment = self._rows.get(embed.id) or Attachment(id=embed.id, uti=embed.uti, missing=True)
            self.attachments[embed.id] = self._with_all_text(attachment)
            if attachment.missing:
                self.problems.append("Something embedded in the note is not on this Mac yet.")
            elif attachment.kind is Kind.TABLE and not in_cell:
                yield from self._attach_table(attachment)

    def _attach_table(self, attachment: Attachment) -> Iterator[Run]:
        try:
            table = self.tables[attachment.id] = decode_table(attachment.data or b"")
        except DecodeError as error:
            self.problems.append(f"A table could not be read ({error}); only Notes' own summary of it is given.")
            return
        for row in table.cells:
            for cell in row:
                yield from self._attach([Run("\n"), *cell, Run("\n")], in_cell=True)

    def _with_all_text(self, attachment: Attachment) -> Attachment:
        """The attachment with the text of its pages, and its transcript."""
        texts = [part.text for part in attachment.parts]
        if attachment.data and attachment.kind is Kind.AUDIO:
            try:
                texts.append(decode_transcript(attachment.data))
            except DecodeError as error:
                self.problems.append(f"A transcript could not be read ({error}).")
        if not texts:
            return attachment
        return replace(attachment, text="\n".join(dict.fromkeys(filter(None, [attachment.text, *texts]))))


def linked_note(url: str) -> str | None:
    """The id of the note that a URL opens, if it is such a URL."""
    return match[1].upper() if (match := _NOTE_URL.match(url)) else None


def paragraphs_of(runs: Iterable[Run]) -> list[Paragraph]:
    """The runs cut at line ends. The run over a paragraph's first character gives it its style."""
    paragraphs = []
    current: list[Run] = []
    for text, style in runs:
        *lines, rest = text.split("\n")
        for line in lines:
            if line:
                current.append(Run(line, style))
            paragraphs.append(Paragraph((current[0].style if current else style).paragraph, current))
            current = []
        if rest:
            current.append(Run(rest, style))
    if current:
        paragraphs.append(Paragraph(current[0].style.paragraph, current))
    return paragraphs
