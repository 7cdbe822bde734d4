"""A document as the catalogue stores it. All that a bad document can break happens here, before any write."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from pomona.api import Attachment, Document, Entry, without_tag_characters
from pomona.attachments.formats import format_of
from pomona.index.chunking import Chunk, chunks, cleaned, storable
from pomona.index.filters import Facets
from pomona.index.items import FILE_SEPARATOR, IndexedFile, encode_fields
from pomona.index.versions import ANALYSIS, fold_of

MAX_FILES = 20
MAX_FILE_CHARS = 200_000
HTML_READING = "2"
"""Raise it when the same HTML file would now give other text."""


class Prepared(NamedTuple):
    key: str
    revision: str
    facets: list[int]
    date: float | None = None
    title: str = ""
    copy_of: str | None = None
    problem: str | None = None
    fields: str = ""
    files_owed: bool = False
    """It has attachments whose text is still to be read."""
    text: str = ""
    """The body, and then each attachment's name and text."""
    context: str = ""
    folded: str = ""
    chunks: tuple[Chunk, ...] = ()


def prepare(surface: str, facets: Facets, document: Document, revision: str, file_texts: Mapping[str, str]) -> Prepared:
    """`file_texts` has the attachments that were read, by `signature`."""
    document = cleaned(document)
    text, files, sections = document.text, [], [(0, len(document.text))]
    wanted = indexable_files(document)
    for attachment in wanted:
        # An earlier reading stands until the file is read again, so that its unchanged passages keep their vectors.
        known = next((each for each in (signature(attachment), _identity(attachment)) if each in file_texts), None)
        if known:
            text += FILE_SEPARATOR
            files.append(IndexedFile(attachment.id, attachment.name, known, len(text)))
            text += without_tag_characters(file_texts[known])
            sections.append((files[-1].start, len(text)))
    return Prepared(
        key=document.id,
        revision=revision,
        facets=facets.of_document(surface, document),
        date=document.date.timestamp() if document.date else None,
        title=document.title,
        copy_of=document.copy_of and ascii(document.copy_of),
        problem=document.problem and storable(document.problem),
        fields=encode_fields(document, files),
        files_owed=any(signature(each) not in file_texts for each in wanted),
        text=text,
        context=document.context,
        folded=folded(document.title, text),
        chunks=tuple(chunks(document, text, sections)),
    )


def withheld(surface: str, facets: Facets, entry: Entry, revision: str) -> Prepared:
    """Only the fact that this revision was seen, so that it is not read again."""
    return Prepared(entry.id, revision, sorted(facets.of(surface, "container", entry.containers)))


def folded(title: str, text: str, analysis: int = ANALYSIS) -> str:
    return fold_of(analysis)(f"{title} {text}")


def indexable_files(document: Document) -> list[Attachment]:
    return [each for each in document.attachments if each.downloaded and format_of(each)][:MAX_FILES]


def signature(attachment: Attachment) -> str:
    """While this stays the same, an edit or a move of the item keeps the attachment's text."""
    return _identity(attachment) + (HTML_READING if format_of(attachment) == "html" else "")


def _identity(attachment: Attachment) -> str:
    return hashlib.blake2b(ascii(attachment).encode(), digest_size=6).hexdigest()


def file_text(attachment: Attachment, extracted: str) -> str:
    return storable(f"{attachment.name}\n{extracted[:MAX_FILE_CHARS]}").strip()
