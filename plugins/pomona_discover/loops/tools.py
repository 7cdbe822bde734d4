"""`apple_open_loops` and `apple_dismiss_loop`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, get_args

from pydantic import BeforeValidator

from pomona.api import (
    Categories,
    Cursor,
    Date,
    DateRange,
    Limit,
    Name,
    Page,
    Query,
    QueryText,
    Ref,
    Surfaces,
    ToolError,
    parse_when,
    quoted,
    split_ref,
)
from pomona_discover.debts import finding, tasks
from pomona_discover.debts.dismissals import Dismissal, Dismissals
from pomona_discover.debts.models import Kind, Loop, OwedBy, day_in
from pomona_discover.naming import Naming
from pomona_discover.relevance import about
from pomona_discover.settings import DiscoverContext

DEFAULT_LOOPS = 25
KINDS: tuple[Kind, ...] = get_args(Kind)
SAME_TALK = timedelta(hours=1)
NOTE = "Candidates found by rule. One may have been settled elsewhere, and others may be missed: present them as such."

Kinds = Annotated[
    list[Kind], BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)
]


def open_loops(
    ctx: DiscoverContext,
    query: QueryText | None = None,
    person: Name | None = None,
    kind: Kinds | None = None,
    owed_by: OwedBy | None = None,
    dismissed: bool = False,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """What the user still owes people, and they the user: requests, promises, invoices, action items, overdue
    reminders. Candidates with quotes, most important first. Messages: the last 30 days by default."""
    paging = ctx.paging(limit, cursor, DEFAULT_LOOPS)
    wanted = Query(surfaces=surfaces or (), account=account, categories=category or (), dates=ctx.dates(after, before))
    found = _find(ctx, wanted, query, person)
    found = finding.once_each(
        [each for each in found if each.kind in (kind or KINDS) and owed_by in (None, each.owed_by)]
    )
    hiding = finding.dismissals(ctx)
    loops = finding.ranked(ctx, (loop for loop in found if bool(hiding(loop)) == dismissed))

    def row(loop: Loop) -> dict[str, object]:
        dismissal = hiding(loop)
        return loop.row() | {"until": dismissal.until if dismissal else None}

    return paging.slice(
        loops,
        row,
        total=len(loops),
        counts=Counter(loop.kind for loop in loops) or None,
        minor=sum(loop.minor is not None for loop in loops) or None,
        dismissed=None if dismissed else len(found) - len(loops) or None,
        messages_since=finding.recent(ctx, wanted.dates).start,
        note=NOTE,
    )


def dismiss_loop(ctx: DiscoverContext, id: Ref, until: Date | None = None, restore: bool = False) -> dict[str, object]:
    """On the user's word, close one of apple_open_loops by its `id`, or snooze it `until` a date. `restore` takes
    that back. No app is changed."""
    if until and restore:
        raise ToolError("A loop is either snoozed or restored.", "Give `until` or `restore`, not both.")
    wakes = parse_when(until, ctx.now).start if until is not None else None
    if wakes and wakes <= ctx.now:
        raise ToolError(f"{quoted(until or '')} has already begun.", "Give a later date, such as tomorrow or +1w.")
    loop = _with_id(ctx, id.strip())
    dismissal = None if restore else Dismissal(ids=list(loop.ids), at=ctx.now, until=wakes)
    Dismissals(ctx.data_folder).set(loop, dismissal)
    status = "restored" if restore else "snoozed" if wakes else "dismissed"
    return {"status": status, "id": id.strip(), "until": wakes, "quote": loop.quote, "ref": loop.ref}


def _with_id(ctx: DiscoverContext, an_id: str) -> Loop:
    """Looked for as this client sees things, so a loop that it may not see is one that does not exist."""
    if day := day_in(an_id):
        loops = finding.spoken(ctx, Query(dates=DateRange(day)))
    else:
        loops = [
            *tasks.overdue(ctx, Query()),
            *tasks.in_notes(ctx, tasks.notes(ctx, Query(), DateRange()), DateRange()),
        ]
    for loop in loops:
        if an_id in loop.ids:
            return loop
    hint = "It may have been settled since. apple_open_loops gives the ids, also with `dismissed`."
    raise ToolError(f"No open loop has the id {quoted(an_id)}.", hint)


def _find(ctx: DiscoverContext, wanted: Query, topic: str | None, person: str | None) -> list[Loop]:
    recent = finding.recent(ctx, wanted.dates)
    notes = tasks.notes(ctx, wanted, recent)
    spoken, written = finding.spoken(ctx, replace(wanted, person=person)), list(tasks.overdue(ctx, wanted))
    if topic:
        said = [mention.item.ref for loop in spoken for mention in loop.mentions]
        topical = _about(ctx, topic, [*said, *(loop.ref for loop in written), *(item.ref for item in notes)])
        in_talk = _follows_talk_about(ctx, replace(wanted, text=topic, person=person, dates=recent))
        spoken = [loop for loop in spoken if any(each.item.ref in topical for each in loop.mentions) or in_talk(loop)]
        written = [loop for loop in written if loop.ref in topical]
        notes = [item for item in notes if item.ref in topical]
    written += tasks.in_notes(ctx, notes, recent)
    if person:
        naming = Naming.of(ctx, person)[1]
        written = [loop for loop in written if naming.found_in(loop.wording)]
    return [*spoken, *written]


def _about(ctx: DiscoverContext, topic: str, refs: Sequence[str]) -> set[str]:
    if not refs:
        return set()
    surfaces, ids = zip(*map(split_ref, refs), strict=True)
    findings = about(ctx, Query(text=topic, surfaces=sorted(set(surfaces)), ids=set(ids)), any_part=True, echo=True)
    if not findings.complete:
        ctx.degrade("open-loops", "Too many are about this topic to consider them all.", "Narrow it by dates.")
    return {match.hit.ref for match in findings.matches}


def _follows_talk_about(ctx: DiscoverContext, query: Query) -> Callable[[Loop], bool]:
    """In a chat, the question seldom repeats the topic."""
    said = [(match.hit.thread, match.hit.date) for match in about(ctx, query).matches if match.hit.thread]
    return lambda loop: any(
        thread == each.item.thread and date and each.item.date and abs(each.item.date - date) <= SAME_TALK
        for thread, date in said
        for each in loop.mentions
    )
