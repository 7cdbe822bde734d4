"""Notes, their tables and their attachments, as results show them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pomona.api import Subject, attachment_ref, excerpt
from pomona_notes.decoders import render
from pomona_notes.models import Attachment, Folder, Kind, Note
from pomona_notes.source import NotesContext

SNIPPET_CHARS = 100
CELL_OVERHEAD_BYTES = 4


def heading(ctx: NotesContext, note: Note) -> dict[str, object]:
    """The fields that every result has for a note."""
    return {
        "ref": ctx.ref(note.id),
        "title": note.title,
        "date": note.modified,
        **place(note.folder),
        "locked": note.locked or None,
        "pinned": note.pinned or None,
        "shared": note.shared or None,
        "url": note.url,
    }


def summary(ctx: NotesContext, note: Note) -> dict[str, object]:
    """A note as an item of a list."""
    return heading(ctx, note) | {"snippet": excerpt(note.snippet, size=SNIPPET_CHARS) or None}


def subject(ctx: NotesContext, note: Note, *also_in: Folder) -> Subject:
    details = place(note.folder) | {"shared": note.shared or None}
    return Subject(note.title, [each.id for each in (note.folder, *also_in)], ref=ctx.ref(note.id), details=details)


def place(folder: Folder) -> dict[str, object]:
    return {"folder": folder.label, "account": folder.account and folder.account.name, "shared": folder.shared or None}


def about(ctx: NotesContext, note: Note) -> dict[str, object]:
    return {"ref": ctx.ref(note.id), "title": note.title, "locked": note.locked or None}


def show_attachment(ctx: NotesContext, note: Note, attachment: Attachment) -> dict[str, object]:
    files = list(ctx.source.files([attachment]))
    refs = [attachment_ref(ctx.ref(note.id), file.id) for file, _ in files]
    path = next((path for _, path in files if path), None)
    seconds = attachment.seconds or sum(part.seconds or 0 for part in attachment.parts)
    return {
        "ref": refs[0] if len(refs) == 1 else None,
        "part_refs": refs if len(refs) > 1 else None,
        "id": attachment.id,
        "name": excerpt(attachment.name) or None,
        "kind": attachment.kind.value,
        "type": attachment.uti,
        "size": path.stat().st_size if path else attachment.size,
        "seconds": round(seconds, 1) or None,
        "parts": len(attachment.parts) or None,
        "url": attachment.url or None,
        "path": str(path) if path else None,
        "downloaded": None if attachment.kind is Kind.LINK else path is not None,
        "snippet": excerpt(attachment.text) or None,
    }


def table_parts(number: int, table: render.FoundTable, max_bytes: int) -> Iterator[tuple[int, dict[str, object]]]:
    """A table as items of at most about `max_bytes`, each with its size."""
    start = 0
    while start < len(table.rows):
        end, size = start + 1, _size(table.rows[start])
        while end < len(table.rows) and size + _size(table.rows[end]) <= max_bytes:
            size += _size(table.rows[end])
            end += 1
        yield (
            size,
            {
                "table": number,
                "kind": table.kind,
                "right_to_left": table.right_to_left or None,
                "total_rows": len(table.rows),
                "first_row": start + 1 if start else None,
                "cells_cut": size > max_bytes or None,
                "rows": [_cut(table.rows[start], max_bytes)] if size > max_bytes else table.rows[start:end],
            },
        )
        start = end


def _size(row: Sequence[str]) -> int:
    return sum(len(cell.encode()) + CELL_OVERHEAD_BYTES for cell in row)


def _cut(row: Sequence[str], max_bytes: int) -> list[str]:
    """A row that alone is larger than a result, with an equal share for each cell. `get_note` gives all of it."""
    row = row[: max(1, max_bytes // CELL_OVERHEAD_BYTES)]
    share = max_bytes // len(row)
    return [cell if len(data := cell.encode()) <= share else data[:share].decode(errors="ignore") + "…" for cell in row]
