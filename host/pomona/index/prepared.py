"""A document as the catalogue stores it. All that a bad document can break happens here, before any write."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from pomona.api import Attachment, Document, Entry, without_tag_characters
from pomona.attachments.formats import IMAGE, Formats, Kind
from pomona.index.chunking import Chunk, chunks, cleaned, storable
from pomona.index.filters import Facets
from pomona.index.items import FILE_SEPARATOR, IndexedFile, encode_fields
from pomona.index.versions import ANALYSIS, fold_of

MAX_FILES = 20
MAX_FILE_CHARS = 200_000
MIN_IMAGE_BYTES = 2000
IDENTITY_BYTES = 6
UNRECOGNISED = " unrecognised"
"""Ends the signature of a file that was read, but for the pages that are pictures."""
_ORNAMENT = re.compile(r"(?<![a-z])(logo|signature|icon|banner|spacer)s?(?![a-z])|\.gif$", re.IGNORECASE)


class Owed(IntEnum):
    """What is still to be done for an item's attachments."""

    NOTHING = 0
    READING = 1
    RECOGNITION = 2


class FileRules(NamedTuple):
    formats: Formats
    excluded: frozenset[str]
    """The config file's `exclude_people`, whose mail must not enter the index as a file either."""


class Prepared(NamedTuple):
    key: str
    revision: str
    facets: list[int]
    date: float | None = None
    title: str = ""
    copy_of: str | None = None
    problem: str | None = None
    fields: str = ""
    files_owed: int = Owed.NOTHING
    text: str = ""
    """The body, and then each attachment's name and text."""
    context: str = ""
    folded: str = ""
    chunks: tuple[Chunk, ...] = ()


def prepare(
    surface: str, facets: Facets, document: Document, revision: str, file_texts: Mapping[str, str], rules: FileRules
) -> Prepared:
    """`file_texts` has the attachments that were read, by `signature`."""
    document = cleaned(document)
    text, files, sections = document.text, [], [(0, len(document.text))]
    wanted = indexable_files(document, rules.formats)
    for attachment, kind in wanted:
        # An earlier reading stands until the file is read again, so that its unchanged passages keep their vectors.
        if (known := reading_of(attachment, file_texts)) is None:
            continue
        people = kind.people_in(file_texts[known])
        if not rules.excluded.isdisjoint(people):
            continue
        if others := people.difference(document.handles):
            document = replace(document, quoted=(*document.quoted, *sorted(others)))
        text += FILE_SEPARATOR
        files.append(IndexedFile(attachment.id, attachment.name, known, len(text)))
        text += without_tag_characters(file_texts[known])
        if file_texts[known]:
            sections.append((files[-1].start, len(text)))
    debts = (owed(attachment, kind, file_texts, rules.formats) for attachment, kind in wanted)
    return Prepared(
        key=document.id,
        revision=revision,
        facets=facets.of_document(surface, document),
        date=document.date.timestamp() if document.date else None,
        title=document.title,
        copy_of=document.copy_of and ascii(document.copy_of),
        problem=document.problem and storable(document.problem),
        fields=encode_fields(document, files),
        files_owed=int(min(filter(None, debts), default=Owed.NOTHING)),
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


def indexable_files(document: Document, formats: Formats) -> list[tuple[Attachment, Kind]]:
    """Documents come before images. One that is no longer on this Mac is among them, and keeps its text."""
    if not document.attachments:
        return []
    known = [(each, kind) for each in document.attachments if (kind := formats.of(each))]
    kept = [(each, kind) for each, kind in known if kind.name != IMAGE or (formats.recogniser and _may_have_text(each))]
    return sorted(kept, key=lambda each: (not each[0].downloaded, each[1].name == IMAGE))[:MAX_FILES]


def owed(attachment: Attachment, kind: Kind, file_texts: Mapping[str, str], formats: Formats) -> Owed:
    if not attachment.downloaded or (current := signature(attachment, kind)) in file_texts:
        return Owed.NOTHING
    if kind.name == IMAGE or current + UNRECOGNISED in file_texts:
        return Owed.RECOGNITION if formats.recogniser else Owed.NOTHING
    return Owed.READING


def signature(attachment: Attachment, kind: Kind) -> str:
    """While this stays the same, an edit or a move of the item keeps the attachment's text."""
    return f"{_identity(attachment)} {kind.name} {kind.version}"


def reading_of(attachment: Attachment, file_texts: Mapping[str, str]) -> str | None:
    """The signature of the file's latest reading, by whichever reader."""
    identity = _identity(attachment) if file_texts else ""
    return next((each for each in reversed(list(file_texts)) if each.startswith(identity)), None)


def file_text(attachment: Attachment, kind: Kind, extracted: str) -> str:
    """An image's name says nothing, so one without words adds no passage."""
    if kind.name == IMAGE and not extracted:
        return ""
    return storable(f"{attachment.name}\n{extracted[:MAX_FILE_CHARS]}").strip()


def _identity(attachment: Attachment) -> str:
    described = ascii(attachment if attachment.downloaded else replace(attachment, downloaded=True))
    return hashlib.blake2b(f"{described}{attachment.revision}".encode(), digest_size=IDENTITY_BYTES).hexdigest()


def _may_have_text(image: Attachment) -> bool:
    is_small = image.size is not None and image.size < MIN_IMAGE_BYTES
    return not is_small and not _ORNAMENT.search(image.name)
