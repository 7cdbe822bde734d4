"""Writing a thread, a chat or a search to a file. It is allowed exactly where saving an attachment is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from pomona.api import (
    Date,
    Document,
    Limit,
    Name,
    NotFoundError,
    Query,
    QueryText,
    Ref,
    Subject,
    Surfaces,
    Tool,
    ToolError,
    UnknownNameError,
    make_ref,
    one_line,
    split_ref,
)
from pomona.index.chunking import storable
from pomona.index.labelling import admits
from pomona.tools.context import HostContext
from pomona.tools.markdown import render

MAX_ITEMS = 20_000
MAX_FILE_CHARS = 50_000_000
ITEMS_AT_A_TIME = 200
NAME_CHARS = 60
CLOSED_HINT = "Only the user can switch them on, for an app whose attachments can be saved."


def export(
    ctx: HostContext,
    ref: Annotated[Ref | None, Field(description="A chat, or any message of a thread or chat.")] = None,
    query: QueryText | None = None,
    surfaces: Surfaces | None = None,
    person: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    directory: Annotated[Name | None, Field(description="A folder inside the attachment folder.")] = None,
    overwrite: bool = False,
) -> dict[str, object]:
    """Write a whole thread or chat, or a search's hits in full, to a Markdown file in the user's attachment folder."""
    if bool(ref) == bool(query or person) or (ref and (surfaces or limit)):
        hint = "Give a `ref`, with dates at most. Or give a `query` or a `person`, with any filters."
        raise ToolError("It is not clear what to export.", hint)
    wanted = Query(text=query or "", person=person, dates=ctx.dates(after, before))
    if ref:
        apps = _permitted(ctx, [split_ref(ref)[0]])
        title, items = _conversation(ctx, ref.strip(), replace(wanted, surfaces=apps, oldest_first=True))
        more = False
    else:
        apps = _permitted(ctx, surfaces) if surfaces else ctx.saving_apps
        count = ctx.paging(limit, None).limit
        hits = ctx.search(replace(wanted, surfaces=apps), count + 1, echo=True)
        title, more = f"Search for {query or person}", len(hits) > count
        items = _live(ctx, [hit.ref for hit in hits[:count]])
    if not items:
        raise ToolError("There is nothing to export, so no file was written.", "Try the same with apple_search.")

    notes = [f"{len(items):,} item(s) from {', '.join(apps)}, exported on {ctx.now:%Y-%m-%d}. Times are in {ctx.zone}."]
    notes += ["More matched than is here."] * more + [
        f"May be incomplete: {each.reason}" for each in ctx.state.degraded
    ]
    names = ctx.names({each.handle for _, document in items for each in document.people})
    title = storable(title)
    text = render(title, notes, items, names, ctx.zone)
    # With the date in it, nobody can choose a name that other programs give a meaning to.
    stem = one_line(re.sub(r"[/\\:]", " ", title))[:NAME_CHARS].strip()
    name = f"{stem} {ctx.now:%Y-%m-%d}.md"
    ctx.echo(items_written=len(items), surfaces=apps, truncated=more or None)
    subjects = [_subject(ctx, each, document) for each, document in items]
    path = ctx.save_export(subjects, name, text.encode(errors="replace"), directory, overwrite=overwrite)
    return {"status": "saved", "path": path, "size": path.stat().st_size}


EXPORT = Tool(export, writes=True)


def _permitted(ctx: HostContext, names: Sequence[str]) -> list[str]:
    apps = [name.strip().lower() for name in names]
    for app in apps:
        ctx.state.view(app)
        if app not in ctx.saving_apps:
            raise ToolError(f"This client may not write files from {app}: that needs its writes.", CLOSED_HINT)
    return apps


def _conversation(ctx: HostContext, ref: str, within: Query) -> tuple[str, list[tuple[str, Document]]]:
    app, item_id = split_ref(ref)
    view = ctx.state.view(app)
    try:
        named = view.document(ref, item_id)
    except NotFoundError as missing:  # a chat's own ref is a name of its container
        try:
            listed = ctx.library.items(replace(within, folder=ref, include_hidden=True), MAX_ITEMS + 1)
        except UnknownNameError:
            raise missing from None
        refs, title = [each.ref for each in listed], ""
    else:
        refs, title = [ref], named.title
        if named.thread:
            hidden = any(view.scope.containers[key].hidden for key in named.containers if key in view.scope.containers)
            listed = ctx.library.items(replace(within, thread=named.thread, include_hidden=hidden), MAX_ITEMS + 1)
            refs, title = [each.ref for each in listed], (listed[0].title if listed and title else "")
    if len(refs) > MAX_ITEMS:
        raise ToolError(f"It has more than {MAX_ITEMS:,} messages.", "Export it in parts, by `after` and `before`.")
    items = _live(ctx, refs)
    if not title and items and (place := view.scope.place(items[0][1].containers)):
        names = ctx.names(place.people)
        title = ", ".join(names.get(each, each) for each in place.label.split(", "))
    return title or "Export", items


def _live(ctx: HostContext, refs: Sequence[str]) -> list[tuple[str, Document]]:
    """As the stores have them now, within the scope, and with secrets redacted as in the index."""
    found: dict[str, Document] = {}
    room = MAX_FILE_CHARS
    for app in {split_ref(ref)[0] for ref in refs}:
        view = ctx.state.view(app)
        ids = [item_id for surface, item_id in map(split_ref, refs) if surface == app]
        for start in range(0, len(ids), ITEMS_AT_A_TIME):
            for key, each in view.surface.documents(ids[start : start + ITEMS_AT_A_TIME]).items():
                if admits(view.scope.visible, each):
                    found[make_ref(app, key)] = replace(each, title=storable(each.title), text=storable(each.text))
                    room -= len(each.text)
            if room < 0:
                raise ToolError(f"It has more than {MAX_FILE_CHARS:,} characters.", "Export it in parts.")
    return [(ref, found[ref]) for ref in refs if ref in found]


def _subject(ctx: HostContext, ref: str, document: Document) -> Subject:
    visible = ctx.state.view(split_ref(ref)[0]).scope.containers
    places = [key for key in document.containers if key in visible]
    return Subject(document.title, places, [each.handle for each in document.people], ref)
