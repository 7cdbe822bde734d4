"""What has changed since a cursor, and standing watches."""

from __future__ import annotations

import secrets
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from pomona.api import (
    Categories,
    Date,
    Hit,
    Limit,
    Name,
    Query,
    QueryText,
    Surfaces,
    ToolError,
    handle_kind,
    normalise_handle,
    quoted,
    split_ref,
)
from pomona.api.dates import parse_range
from pomona.tools.context import HostContext
from pomona.tools.indexing import MAX_WAIT_SECONDS
from pomona.tools.served import plain
from pomona.watching.look import Look
from pomona.watching.mark import Mark
from pomona.watching.waiting import await_changes, report
from pomona.watching.watches import Filters, Watch

DEFAULT_LIFE = timedelta(days=7)
MAX_LIFE = timedelta(days=92)
FIRST_CHECK_SECONDS = 3
WITHOUT_SERVICE = (
    "After a restart of the Mac or `pomona stop`, nothing is watched until a client next starts Pomona; what came "
    "meanwhile fires then. `pomona service install` closes that gap."
)


def changes(
    ctx: HostContext,
    cursor: Annotated[str, Field(max_length=2000)] | None = None,
    query: QueryText | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    person: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    wait_seconds: Annotated[float, Field(ge=0, description=f"At most {MAX_WAIT_SECONDS}.")] = 0,
    limit: Limit | None = None,
) -> dict[str, object]:
    """Items added or changed since `cursor` (the last `next_cursor`; without one, from now on). Can wait for the
    first. All words of `query` must occur."""
    filters = _filters(ctx, query, surfaces, account, folder, person, category, after, before)
    if person:
        ctx.person(person)
    mark, size = Mark.parse(cursor) if cursor else None, ctx.paging(limit, None).limit
    found = await_changes(ctx.watcher, filters.as_query(), mark, size, min(wait_seconds, MAX_WAIT_SECONDS))
    return {"items": found.hits, "next_cursor": str(found.mark), "truncated": found.truncated or None}


def watch(
    ctx: HostContext,
    action: Literal["add", "list", "remove"] | None = None,
    query: QueryText | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    person: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    until: Annotated[Date | None, Field(description="Default: a week.")] = None,
    id: Name | None = None,
) -> dict[str, object]:
    """ "Tell me when…": add a watch that shows a Mac notification, once, when a matching item arrives or changes.
    `person` is the sender; all words of `query` must occur. Also lists watches, and removes one by `id`."""
    filters = _filters(ctx, query, surfaces, account, folder, person, category, after, before)
    describes_one = filters != Filters() or bool(until)
    action = action or ("add" if describes_one else "list")
    if (action != "add" and describes_one) or (action == "remove") != bool(id):
        raise ToolError(f"These arguments do not go with {action}.", "add takes filters and `until`; remove, an `id`.")
    if action == "add":
        return _add(ctx, filters, _end(ctx, until))
    if action == "list":
        return {"items": [shown for each in reversed(_visible(ctx)) if (shown := _shown(ctx, each))]}
    if id not in {each.id for each in _visible(ctx)}:
        raise ToolError(f"There is no watch {quoted(id or '')}.", "List the watches to get an id.")
    ctx.keeper.watches.remove(id or "")
    return {"id": id, "state": "removed"}


def ended_watches(ctx: HostContext, since: datetime | None) -> list[dict[str, object]]:
    """See `Context.ended_watches`."""
    try:
        if any(each.state == "waiting" for each in _visible(ctx)):
            ctx.keeper.has_checked.wait(FIRST_CHECK_SECONDS)
        watches = _visible(ctx)
    except ToolError as error:
        ctx.degrade("watch", error.message, error.hint or "")
        return []
    rows = []
    for each in watches:
        if each.ended and (not each.told or (since and each.ended >= since)) and (shown := _shown(ctx, each)):
            rows.append(plain(shown, ctx.zone))  # so that the catch-up can measure it
            if not each.told:
                ctx.keeper.watches.update(each.id, told=True)
    return rows


def _filters(
    ctx: HostContext,
    query: str | None,
    surfaces: list[str] | None,
    account: str | None,
    folder: str | None,
    person: str | None,
    category: Categories | None,
    after: str | None,
    before: str | None,
) -> Filters:
    dates = ctx.dates(after, before, past=False)
    return Filters(
        query=query,
        surfaces=tuple(sorted({name.strip().lower() for name in surfaces or ()})),
        account=account,
        folder=folder,
        person=person,
        category=category or (),
        after=dates.start,
        before=dates.end,
    )


def _end(ctx: HostContext, until: str | None) -> datetime:
    end = parse_range(None, until, ctx.now, past=False).end or ctx.now + DEFAULT_LIFE
    if not ctx.now < end <= ctx.now + MAX_LIFE:
        hint = f"Give a time within the next {MAX_LIFE.days} days, such as friday or +2w."
        raise ToolError(f"A watch cannot last until {end.isoformat(timespec='minutes')}.", hint)
    return end


def _add(ctx: HostContext, filters: Filters, until: datetime) -> dict[str, object]:
    if filters == Filters():
        raise ToolError("There is nothing to watch for.", "Give a `person`, a `query` or another filter.")
    card = None
    if filters.person:
        person = ctx.person(filters.person)
        is_name = handle_kind(normalise_handle(filters.person, ctx.mac.region)) == "other"
        card = person.ref if is_name else None
    fresh = ctx.watcher.afresh()
    look = Look(fresh, filters.as_query())
    mark = look.start()
    report(fresh, ctx.watcher)
    if not look.targets:
        raise ToolError("None of the apps to watch can be read, so no watch was added.", "See apple_diagnostics.")
    scope = dict(fresh.scope_settings)
    made = ctx.now.replace(microsecond=0)  # some stores keep whole seconds
    new = Watch(id=secrets.token_hex(4), filters=filters, scope=scope, made=made, until=until, cursor=str(mark))
    saved = ctx.keeper.watches.add(replace(new, card=card))
    return {**(_shown(ctx, saved) or {}), "note": None if ctx.is_service else WITHOUT_SERVICE}


def _visible(ctx: HostContext) -> list[Watch]:
    """Without those on a person or place that has since been excluded: their filters would name it."""
    call = ctx.watcher
    return [
        each
        for each in ctx.keeper.watches.all()
        if each.is_visible_to(call.scope_settings)
        and not call.hides(each.filters.account, each.filters.folder, each.filters.person)
    ]


def _shown(ctx: HostContext, watch: Watch) -> dict[str, object] | None:
    """None for one that fired for items which are since deleted, or hidden from this client."""
    hits = _hits(ctx, watch.refs)
    if watch.refs and not hits:
        return None
    waiting = watch.state == "waiting"
    return {
        "id": watch.id,
        "state": watch.state,
        "filters": {name: value for name, value in asdict(watch.filters).items() if value},
        "made": watch.made,
        "until": None if hits else watch.until,
        "fired": watch.ended if hits else None,
        "notified": watch.notified if hits else None,
        "items": hits or None,
        "problems": (waiting and ctx.keeper.problems.get(watch.id)) or None,
    }


def _hits(ctx: HostContext, refs: tuple[str, ...]) -> list[Hit]:
    pairs = [split_ref(ref) for ref in refs]
    ids = {app: [key for name, key in pairs if name == app] for app, _ in pairs if app in ctx.surfaces}
    return [hit for app, keys in ids.items() for hit in ctx.search(Query(surfaces=[app], ids=keys), len(keys))]
