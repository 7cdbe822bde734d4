"""`apple_open_loops`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import zip_longest
from typing import get_args

from pomona.api import Cursor, Date, DateRange, Limit, Name, Page, Query, QueryText, Surfaces, split_ref
from pomona_discover.debts import conversations, tasks
from pomona_discover.debts.models import OWED_TO_ME, Kind, Loop
from pomona_discover.naming import Naming
from pomona_discover.relevance import ANY_PART, about
from pomona_discover.settings import DiscoverContext

DEFAULT_LOOPS = 25
DEFAULT_DAYS = 30
SAME_TALK = timedelta(hours=1)
KINDS: tuple[Kind, ...] = get_args(Kind)
NOTE = "Candidates found by rule. One may have been settled elsewhere, and others may be missed: present them as such."


def open_loops(
    ctx: DiscoverContext,
    query: QueryText | None = None,
    person: Name | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """What the user still owes people, and they the user: unanswered questions, promises, mail with no reply, unticked
    items, overdue reminders. Candidates, each with its quote. Messages: the last 30 days by default."""
    paging = ctx.paging(limit, cursor, DEFAULT_LOOPS)
    wanted = Query(surfaces=surfaces or (), account=account, dates=ctx.dates(after, before))
    last_day = (wanted.dates.end or ctx.now).date()
    since = wanted.dates.start or datetime.combine(last_day - timedelta(days=DEFAULT_DAYS), time.min, ctx.zone)
    recent = replace(wanted, person=person, dates=DateRange(since, wanted.dates.end))

    lists = tasks.checklists(ctx, wanted)
    spoken, written = conversations.find(ctx, recent), list(tasks.overdue(ctx, wanted))
    if query:
        topical = _about(ctx, query, [loop.ref for loop in spoken + written] + [item.ref for item in lists])
        in_talk = _follows_talk_about(ctx, replace(recent, text=query))
        spoken = [loop for loop in spoken if loop.ref in topical or in_talk(loop)]
        written = [loop for loop in written if loop.ref in topical]
        lists = [item for item in lists if item.ref in topical]
    written += tasks.unticked(ctx, lists)
    if person:
        naming = Naming.of(ctx, person)[1]
        written = [loop for loop in written if naming.found_in(f"{loop.quote}\n{loop.shown.get('title') or ''}")]

    loops = _in_turns([*spoken, *written])
    counts = Counter(loop.kind for loop in loops)
    page = paging.slice(loops, total=len(loops), counts=counts or None, messages_since=since, note=NOTE)
    shown = sorted(loops[paging.offset : paging.offset + paging.limit], key=lambda loop: KINDS.index(loop.kind))
    return replace(page, items=list(map(_row, shown)))


def _about(ctx: DiscoverContext, topic: str, refs: Sequence[str]) -> set[str]:
    if not refs:
        return set()
    surfaces, ids = zip(*map(split_ref, refs), strict=True)
    findings = about(ctx, Query(text=topic, surfaces=sorted(set(surfaces)), ids=set(ids)), ANY_PART, echo=True)
    if not findings.complete:
        ctx.degrade("open-loops", "Too many are about this topic to consider them all.", "Narrow it by dates.")
    return {match.hit.ref for match in findings.matches}


def _follows_talk_about(ctx: DiscoverContext, query: Query) -> Callable[[Loop], bool]:
    """In a chat, the question seldom repeats the topic."""
    said = [(match.hit.thread, match.hit.date) for match in about(ctx, query).matches if match.hit.thread]
    return lambda loop: any(
        thread == loop.thread and date and loop.date and abs(loop.date - date) <= SAME_TALK for thread, date in said
    )


def _in_turns(loops: list[Loop]) -> list[Loop]:
    """The newest of each kind in turn, so that a shopping list cannot push a client's question off the page."""
    newest = sorted(loops, key=lambda loop: -loop.date.timestamp() if loop.date else 0)
    by_kind = ([loop for loop in newest if loop.kind == kind] for kind in KINDS)
    return [loop for turn in zip_longest(*by_kind) for loop in turn if loop]


def _row(loop: Loop) -> dict[str, object]:
    owed_by = "them" if loop.kind in OWED_TO_ME else "me"
    return {"kind": loop.kind, "owed_by": owed_by, "quote": loop.quote, **loop.shown, "from_me": None}
