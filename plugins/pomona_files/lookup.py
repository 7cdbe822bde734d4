"""Finding the files that a call names, within the caller's scope."""

from __future__ import annotations

from urllib.parse import unquote

from pomona.api import NotFoundError, Selection
from pomona_files.decoders import readable, to_id
from pomona_files.models import File
from pomona_files.source import FilesContext


def find_file(ctx: FilesContext, ref: str) -> File:
    """By its ref, its path or its link."""
    scope, disk, given = ctx.scope, ctx.source.disk(), ref.strip()
    path = unquote(given.removeprefix("file://")) if given.startswith("file:///") else given
    if path.startswith(("/", "~/")):
        starts = [(root, f"{alias}/") for root in disk.roots.values() for alias in root.aliases]
        within = [(root, readable(path)[len(start) :]) for root, start in starts if readable(path).startswith(start)]
        ids = ["/".join([root.key, *map(to_id, rest.split("/"))]) for root, rest in within]
    else:
        ids = [ctx.item_id(ref)]
    file = next(disk.find(ids), None)
    # An exclusion may mean a folder that is too new for the scope to know.
    if file is None or (scope.exclusions and file.folder.id not in scope.containers):
        raise NotFoundError(ref)
    ctx.require_visible(ref, file.folder.lineage)
    return file


def selected_files(ctx: FilesContext, selection: Selection) -> list[File]:
    """Newest first."""
    tree = ctx.source.tree
    allowed = {each.id for each in tree.folders() if each.id in ctx.scope.containers and selection.allows(each.lineage)}
    return [file for file in tree.listing().files if file.folder.id in allowed]
