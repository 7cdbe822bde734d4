"""The read tools. The two searches ask the index; all others read the live store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Literal

from pomona.api import (
    Cursor,
    Date,
    Limit,
    Name,
    Page,
    Query,
    QueryText,
    Ref,
    Tool,
    ToolError,
    fold,
    page_text,
    similar,
)
from pomona_notes.decoders import render
from pomona_notes.decoders.content import Content
from pomona_notes.lookup import find_note
from pomona_notes.models import OBJECT, Folder, Kind, Note, version_of
from pomona_notes.showing import about, heading, show_attachment, summary, table_parts
from pomona_notes.source import NotesContext

NAMES_LIMIT = 50
"""The default `limit` for folders and tags, which are small."""
MAX_SHOWN_TAGS = 50
MAX_SIMILAR_TAGS = 5


def search_notes(
    ctx: NotesContext,
    query: QueryText,
    scope: Literal["full", "title"] = "full",
    account: Name | None = None,
    folder: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    explain: bool = False,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search notes by meaning and keywords, best first, including text in images and recordings."""
    search = Query(
        text=query,
        surfaces=[ctx.surface],
        account=account,
        folder=folder,
        dates=ctx.dates(after, before),
        explain=explain,
    )
    if scope == "title":
        words = fold(query).replace('"', " ").split()
        titles = ((note.id, fold(note.title)) for note in ctx.source.notes(ctx.scope.visible))
        search = replace(search, ids=[key for key, title in titles if all(word in title for word in words)])
    return ctx.search_page(search, limit, cursor)


def find_notes(
    ctx: NotesContext,
    query: QueryText,
    scope: Literal["full", "title"] = "full",
    account: Name | None = None,
    folder: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Find every note that contains this exact text (ignoring case and accents), newest first."""
    search = Query(
        literal=query,
        literal_in="title" if scope == "title" else "all",
        surfaces=[ctx.surface],
        account=account,
        folder=folder,
        dates=ctx.dates(after, before),
    )
    return ctx.search_page(search, limit, cursor)


def get_note(
    ctx: NotesContext,
    ref: Ref | None = None,
    title: Name | None = None,
    format: Literal["markdown", "text"] = "markdown",
    cursor: Cursor | None = None,
) -> dict[str, object]:
    """Read one note, by ref or title. A result with match=fuzzy is only the closest title."""
    content = _read(ctx, ref, title)
    note = content.note
    result = heading(ctx, note) | {"created": note.created}
    if note.locked:
        return result
    if ctx.settings.allow_writes:
        result["version"] = version_of(content.text)
        # The client sees nothing of another tool's read, and on a later page nothing of a change to an earlier one.
        if ctx.for_client and not cursor:
            ctx.source.seen[note.script_id] = version_of(content.text)
    text = render.markdown(content) if format == "markdown" else render.plain_text(content)
    tags = list(content.tags().values())
    return (
        result
        | {"tags": tags[:MAX_SHOWN_TAGS] or None, "total_tags": len(tags) if len(tags) > MAX_SHOWN_TAGS else None}
        | {"format": "markdown" if format == "markdown" else None}
        | page_text(text, cursor, ctx.settings.body_max_bytes)
    )


def list_notes(
    ctx: NotesContext,
    account: Name | None = None,
    folder: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List notes, last edited first. A folder includes its subfolders."""
    notes = _select(ctx, account, folder, after, before)
    return ctx.paging(limit, cursor).slice(notes, partial(summary, ctx), total=len(notes))


def list_folders(
    ctx: NotesContext, account: Name | None = None, limit: Limit | None = None, cursor: Cursor | None = None
) -> Page:
    """List folders, with the number of notes directly in each."""
    selection = ctx.scope.select(account)
    counts = Counter(note.folder.id for note in ctx.source.notes(selection))
    folders = [folder for folder in ctx.source.containers() if selection.allows([folder.id])]
    folders.sort(key=lambda folder: (fold(folder.account.name if folder.account else ""), fold(folder.path).split("/")))

    def show(folder: Folder) -> dict[str, object]:
        return {
            "id": folder.id,
            "folder": folder.path,
            "account": folder.account.name if folder.account else None,
            "notes": counts[folder.id],
            "shared": folder.shared or None,
        }

    return ctx.paging(limit, cursor, NAMES_LIMIT).slice(folders, show, total=len(folders))


def list_accounts(ctx: NotesContext) -> Page:
    """List the Notes accounts, with their numbers of folders and notes."""
    folders = Counter(folder.account for folder in ctx.scope.containers.values())
    notes = Counter(note.folder.account for note in ctx.source.notes(ctx.scope.visible))
    return Page(
        [
            {"id": account.id, "name": account.name, "folders": folders[account], "notes": notes[account]}
            for account in ctx.scope.accounts
        ]
    )


def list_tags(
    ctx: NotesContext,
    account: Name | None = None,
    folder: Name | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List native and typed #tags with their numbers of notes, most used first."""
    tagged = _tags(ctx, _select(ctx, account, folder))
    counts = Counter(key for tags in tagged for key in tags)
    spellings = {key: tag for tags in reversed(tagged) for key, tag in tags.items()}  # the newest note's wins
    return ctx.paging(limit, cursor, NAMES_LIMIT).slice(
        sorted(counts, key=lambda key: (-counts[key], key)),
        lambda key: {"tag": spellings[key], "notes": counts[key]},
        total=len(counts),
    )


def search_by_tag(
    ctx: NotesContext,
    tag: QueryText,
    account: Name | None = None,
    folder: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List the notes that have a tag (with or without #), last edited first."""
    wanted = fold(tag).lstrip("# ")
    if not wanted:
        raise ToolError("The tag has no name.", "apple_notes_list_tags lists the tags in use.")
    notes = _select(ctx, account, folder, after, before)
    tagged = _tags(ctx, notes)
    found = [note for note, tags in zip(notes, tagged, strict=True) if wanted in tags]
    if not found:
        in_use = {key: spelling for tags in tagged for key, spelling in tags.items()}
        ctx.echo(similar_tags=similar(wanted, in_use.items())[:MAX_SIMILAR_TAGS] or None)
    return ctx.paging(limit, cursor).slice(found, partial(summary, ctx), total=len(found))


def get_tables(
    ctx: NotesContext,
    ref: Ref | None = None,
    title: Name | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """A note's tables as rows of cells: native ones, and those typed with pipes or tabs. A long one comes in parts."""
    content = _read(ctx, ref, title)
    max_bytes = ctx.settings.body_max_bytes
    tables = list(render.tables(content))
    parts = [part for number, table in enumerate(tables, 1) for part in table_parts(number, table, max_bytes)]
    paging = ctx.paging(limit, cursor)
    fitting = sum(total <= max_bytes for total in accumulate(size for size, _ in parts[paging.offset :]))
    paging = replace(paging, limit=max(1, min(paging.limit, fitting)))
    return paging.slice([part for _, part in parts], None, total=len(tables), **about(ctx, content.note))


def list_attachments(
    ctx: NotesContext,
    ref: Ref | None = None,
    title: Name | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List a note's files, images, scans, drawings, recordings and link cards."""
    content = _read(ctx, ref, title)
    if ctx.source.lacks and OBJECT in content.text:
        ctx.degrade("attachments", "The note embeds something that cannot be listed this way.", "Open it in Notes.")
    attached = [each for each in content.attachments.values() if each.kind not in (Kind.INLINE, Kind.TABLE)]
    show = partial(show_attachment, ctx, content.note)
    return ctx.paging(limit, cursor).slice(attached, show, total=len(attached), **about(ctx, content.note))


READ_TOOLS = (
    Tool(search_notes),
    Tool(find_notes),
    Tool(get_note, getter=True),
    Tool(list_notes),
    Tool(list_folders),
    Tool(list_accounts),
    Tool(list_tags),
    Tool(search_by_tag),
    Tool(get_tables),
    Tool(list_attachments),
)


def _select(
    ctx: NotesContext, account: str | None, folder: str | None, after: str | None = None, before: str | None = None
) -> list[Note]:
    dates = ctx.dates(after, before)
    notes = ctx.source.notes(ctx.scope.select(account, folder))
    return [note for note in notes if note.modified in dates] if dates else notes


def _read(ctx: NotesContext, ref: str | None, title: str | None) -> Content:
    """The content of the note that a call names. The result says what is missing from it."""
    (content,) = ctx.source.contents([find_note(ctx, ref, title)])
    if content.note.locked:
        ctx.degrade("content", "The note is locked, and Pomona never reads a locked note.", "Open it in Notes.")
    elif content.problem:
        ctx.degrade("content", content.problem, "Open the note in Notes, which downloads or repairs it.")
    return content


def _tags(ctx: NotesContext, notes: Sequence[Note]) -> list[Mapping[str, str]]:
    """The tags of each note. The result says how many notes could not tell."""
    taggings = ctx.source.taggings(notes)
    ctx.echo(locked_notes_skipped=sum(note.locked for note in notes) or None)
    if unread := sum(not tagging.complete for tagging in taggings):
        ctx.degrade(
            "tags",
            f"{unread} of {len(notes)} notes could be read only in part, so tags may be missing.",
            "apple_notes_diagnostics gives their refs.",
        )
    return [tagging.tags for tagging in taggings]
