"""A note's attachments as files that can be read and saved."""

from __future__ import annotations

import mimetypes
from collections.abc import Iterator
from pathlib import Path

from pomona import api
from pomona_notes.decoders.content import Content
from pomona_notes.models import Attachment, Kind
from pomona_notes.source.notebook import Notebook

NOT_FILES = (Kind.INLINE, Kind.TABLE, Kind.LINK)


def files_of(notebook: Notebook, attachment: Attachment) -> Iterator[tuple[api.Attachment, Path | None]]:
    """An attachment's file, or one for each page of a scan or take of a recording, with its path if it is here."""
    if attachment.kind in NOT_FILES:
        return
    path = notebook.file(attachment)
    if path or not attachment.parts:
        yield _described(attachment.id, attachment, attachment.name, path), path
        return
    several = len(attachment.parts) > 1
    for number, part in enumerate(attachment.parts, 1):
        name = f"{attachment.name or attachment.kind} {number}" if several else attachment.name or part.name
        path = notebook.file(part)
        yield _described(part.id if several else attachment.id, part, name, path), path


def files_in(notebook: Notebook, content: Content) -> Iterator[tuple[api.Attachment, Path | None]]:
    for attachment in content.attachments.values():
        yield from files_of(notebook, attachment)


def _described(key: str, attachment: Attachment, name: str, path: Path | None) -> api.Attachment:
    name = name or attachment.kind.value
    if path and not name.lower().endswith(path.suffix.lower()):  # a title that the user gave has no extension
        name += path.suffix
    size = path.stat().st_size if path else attachment.size
    return api.Attachment(key, name, mimetypes.guess_type(name)[0], size, downloaded=path is not None)
