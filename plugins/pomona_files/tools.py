"""The tools. Only `search_files` needs the index."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from pomona.api import Cursor, Date, DiskFile, Limit, Name, Page, Query, QueryText, Ref, Tool, ToolError, fold
from pomona_files.lookup import find_file, selected_files
from pomona_files.models import KINDS, kind_of
from pomona_files.showing import TO_DOWNLOAD, count_evicted, note_evicted, show_file
from pomona_files.source import EVICTED, FilesContext
from pomona_files.store import marks_of

MAX_LISTED_FOLDERS = 100
Kind = Annotated[Name, Field(description=f"An extension, or {', '.join(KINDS)}.")]


def search_files(
    ctx: FilesContext,
    query: QueryText,
    folder: Name | None = None,
    kind: Kind | None = None,
    tag: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search files' names, text and Finder tags, by meaning and keywords, best first."""
    labels = [f"{name}:{value}" for name, value in (("kind", _kind(kind)), ("tag", fold(tag or ""))) if value]
    search = Query(text=query, surfaces=[ctx.surface], folder=folder, labels=labels, dates=ctx.dates(after, before))
    page = ctx.search_page(search, limit, cursor)
    note_evicted(ctx, *count_evicted(ctx, ctx.scope.select(folder=folder)))
    return page


def list_files(
    ctx: FilesContext,
    folder: Name | None = None,
    name: Annotated[Name | None, Field(description="Words that the file's name must have.")] = None,
    kind: Kind | None = None,
    tag: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    sort: Literal["newest", "name", "largest"] = "newest",
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List the files in a folder and all inside it, and name its `folders`. Dates are those of the last change."""
    selection, wanted, words = ctx.scope.select(folder=folder), _kind(kind), fold(name or "").replace("*", " ").split()
    start, end = ctx.dates(after, before).unix()
    files = [
        file
        for file in selected_files(ctx, selection)
        if start <= file.modified_ns / 1e9 < end
        and (not wanted or wanted in (kind_of(file), file.extension))
        and (not words or all(map(fold(file.name).__contains__, words)))
        and (not tag or fold(tag) in map(fold, marks_of(file).tags))
    ]
    if sort != "newest":
        files.sort(key=(lambda file: fold(file.name)) if sort == "name" else (lambda file: -file.size))
    note_evicted(ctx, 0, count_evicted(ctx, selection)[1])
    folders = [] if cursor else sorted(_folders_in(ctx, folder), key=fold)
    return ctx.paging(limit, cursor).slice(
        files,
        partial(show_file, ctx),
        total=len(files),
        folders=folders[:MAX_LISTED_FOLDERS] or None,
        total_folders=len(folders) if len(folders) > MAX_LISTED_FOLDERS else None,
    )


def get_file(
    ctx: FilesContext,
    ref: Ref,
    cursor: Cursor | None = None,
    page: Annotated[Limit | None, Field(description="Show this page of a PDF as a picture.")] = None,
    encoding: Annotated[Name | None, Field(description="Overrules `guessed_encoding`.")] = None,
) -> dict[str, object]:
    """A file's text or picture, as it is now, with its tags and path. `ref` may also be a path."""
    file = find_file(ctx, ref)
    shown = show_file(ctx, file, in_full=True)
    try:
        return {**_content(ctx, file, cursor, page, encoding), **shown}
    except ToolError as error:
        if cursor or page or encoding:
            raise
        ctx.degrade("content", error.message, error.hint or "")
        return shown


READ_TOOLS = (Tool(search_files), Tool(list_files), Tool(get_file, getter=True, synonyms={"path": "ref"}))


def _content(
    ctx: FilesContext, file: DiskFile, cursor: str | None, page: int | None, encoding: str | None
) -> dict[str, object]:
    if (content := ctx.source.attachment(file.id, file.content.id)) is None:
        raise ToolError(EVICTED, TO_DOWNLOAD)
    read = ctx.read_file(file.content, content, cursor=cursor, page=page, encoding=encoding)
    return {key: value for key, value in read.items() if key != "name"}


def _kind(kind: str | None) -> str:
    wanted = (kind or "").strip().lower().lstrip("*.")
    return wanted.removesuffix("s") if wanted.removesuffix("s") in KINDS else wanted


def _folders_in(ctx: FilesContext, folder: str | None) -> Iterable[str]:
    """Without `folder`, the outermost that the client may see."""
    visible = ctx.scope.containers
    chosen = {each.id for each in ctx.scope.find(folder)} if folder else None
    return (
        each.label for each in visible.values() if (each.parent in chosen if chosen else each.parent not in visible)
    )
