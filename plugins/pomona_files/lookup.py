"""Finding the files that a call names, within the caller's scope."""

from __future__ import annotations

from urllib.parse import unquote

from pomona.api import DiskFile, NotFoundError, Selection
from pomona_files.source import FilesContext


def find_file(ctx: FilesContext, ref: str) -> DiskFile:
    """By its ref, its path or its link."""
    scope, tree, given = ctx.scope, ctx.source.tree, ref.strip()
    path = unquote(given.removeprefix("file://")) if given.startswith("file:///") else given
    file = next(tree.find(tree.ids_at(path) if path.startswith(("/", "~/")) else [ctx.item_id(ref)]), None)
    # An exclusion may mean a folder that is too new for the scope to know.
    if file is None or (scope.exclusions and file.folder.id not in scope.containers):
        raise NotFoundError(ref)
    ctx.require_visible(ref, file.folder.lineage)
    return file


def selected_files(ctx: FilesContext, selection: Selection) -> list[DiskFile]:
    """Newest first."""
    tree = ctx.source.tree
    allowed = {each.id for each in tree.folders() if each.id in ctx.scope.containers and selection.allows(each.lineage)}
    return [file for file in tree.files() if file.folder.id in allowed]
