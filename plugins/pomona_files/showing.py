"""Files, as results show them."""

from __future__ import annotations

from pomona.api import DiskFile, DiskFolder, Selection, from_unix_time
from pomona_files.source import FilesContext
from pomona_files.store import marks_of

TO_DOWNLOAD = "In Finder, choose Download Now or Keep Downloaded."


def show_file(ctx: FilesContext, file: DiskFile, *, in_full: bool = False) -> dict[str, object]:
    marks = marks_of(file)
    shown = {
        "ref": ctx.ref(file.id),
        "title": file.name,
        "folder": file.folder.label,
        "date": file.date,
        "size": file.size,
        "tags": marks.tags or None,
        "downloaded": False if file.evicted else None,
    }
    more = {
        "path": file.path,
        "url": file.url,
        "created": from_unix_time(file.created),
        "comment": marks.comment or None,
        "downloaded_from": marks.origins or None,
        "downloaded_on": marks.downloaded,
    }
    return {**shown, **(more if in_full else {})}


def count_evicted(ctx: FilesContext, selection: Selection) -> tuple[int, int]:
    """The files and the folders that are only in the cloud, as far as they are known without a walk."""
    folders = [each for each in ctx.scope.containers.values() if isinstance(each, DiskFolder) and each.evicted]
    return (
        sum(selection.allows(file.folder.lineage) for file in ctx.source.tree.evicted()),
        sum(selection.allows(each.lineage) for each in folders),
    )


def note_evicted(ctx: FilesContext, files: int, folders: int) -> None:
    """One notice for them all."""
    parts = [f"Files that are only in the cloud, whose text may not have been read: {files:,}."] if files else []
    parts += [f"Folders that are only in the cloud, and so were not looked into: {folders:,}."] if folders else []
    if parts:
        ctx.degrade("evicted", " ".join(parts), TO_DOWNLOAD)
