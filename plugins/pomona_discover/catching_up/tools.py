"""`apple_catch_up`."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import accumulate

from pomona.api import Categories, Category, Cursor, Date, DateRange, IndexedItem, Limit, Name, Page, Query, Surfaces
from pomona_discover.catching_up import conversations, summaries
from pomona_discover.catching_up.conversations import Conversation
from pomona_discover.debts import conversations as debts
from pomona_discover.debts import finding
from pomona_discover.debts.models import Loop
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author

DEFAULT_ROWS = 40
DEFAULT_EVENTS = 5
# Without a `limit`, the rows end where the result would pass this. The host adds a few fields of its own.
RESULT_CHARS = 7300
MIN_ROWS = 5
MAX_MORE_PEOPLE, MAX_MORE_STRANGERS = 60, 20


def catch_up(
    ctx: DiscoverContext,
    after: Date | None = None,
    before: Date | None = None,
    person: Name | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    category: Categories | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """What the user missed, by default since yesterday began: a row for each conversation (people first, with what
    they ask), new and changed events, and counts of what machines sent."""
    paging = ctx.paging(limit, cursor, DEFAULT_ROWS)
    wanted = Query(
        surfaces=surfaces or (),
        account=account,
        folder=folder,
        person=person,
        categories=category or (),
        dates=_range(ctx, after, before),
    )
    news = ctx.library.news(wanted)
    unread = {ref for ref, what in news.items() if what == "unread"}
    messages = [item for item in ctx.library.items(wanted) if _is_message(ctx, item)]
    automated = [item for item in messages if summaries.machine_category(item)]
    human = [item for item in messages if not summaries.machine_category(item)]
    loops = _asked(ctx, wanted)
    found = conversations.gather(human, unread, loops)
    events = summaries.events(ctx, wanted, news)
    received = [item for item in messages if "sent" not in item.labels]
    extra: dict[str, object] = {
        "totals": {
            "received": len(received),
            "unread": sum(item.ref in unread for item in received),
            "sent": len(messages) - len(received),
            "conversations": len(found),
            "asking": sum(bool(each.asks) and each.category == Category.PERSON for each in found),
            "strangers": sum(each.category == Category.STRANGER for each in found),
            "from_machines": len(automated),
            "events": len(events),
        }
    }
    most_events = paging.limit if limit or not found else DEFAULT_EVENTS
    if not paging.offset:
        extra["watches"] = ctx.ended_watches(wanted.dates.start) or None
        extra["events"] = events[:most_events] or None
        extra["machines"] = summaries.machines(ctx, automated, unread) or None

    found = found[paging.offset :]
    rows = conversations.rows(ctx, found[: paging.limit])
    if not limit:
        room = RESULT_CHARS - _size(extra) - _size(_more(ctx, found[MIN_ROWS:]))
        rows = rows[: max(bisect_right(list(accumulate(map(_size, rows))), room), MIN_ROWS)]
    rest = found[len(rows) :]
    page = replace(paging, limit=len(rows)).page([*rows, *rest[:1]], None, **_more(ctx, rest), **extra)
    return replace(page, truncated=page.truncated or (not paging.offset and len(events) > most_events))


def _range(ctx: DiscoverContext, after: str | None, before: str | None) -> DateRange:
    dates = ctx.dates(after, before)
    last_day = (dates.end - timedelta(seconds=1) if dates.end else ctx.now).date()
    start = dates.start or datetime.combine(last_day - timedelta(days=1), time.min, ctx.zone)
    ctx.echo(range={"after": start, "before": dates.end})
    return DateRange(start, dates.end)


def _is_message(ctx: DiscoverContext, item: IndexedItem) -> bool:
    spoken = item.thread or item.category or author(item)
    return bool(spoken) and item.surface not in ctx.agenda_tools and "draft" not in item.labels


def _asked(ctx: DiscoverContext, wanted: Query) -> list[Loop]:
    """What is still open of all that the user was asked in the range. A stranger's question is still a question."""
    hiding = finding.dismissals(ctx)
    loops = debts.find(ctx, wanted, wanted.dates.start)
    return finding.ranked(
        ctx, (each for each in loops if each.owed_by == "me" and each.minor != "aside" and not hiding(each))
    )


def _more(ctx: DiscoverContext, rest: Sequence[Conversation]) -> dict[str, object]:
    """The names of those whose rows did not fit. No known person who asks is left out."""

    def names(chosen: Sequence[Conversation]) -> list[str]:
        return list(dict.fromkeys(name for each in chosen for name in each.writers(ctx)[:1]))

    people = [each for each in rest if each.category == Category.PERSON]
    strangers = [each for each in rest if each.category == Category.STRANGER and each.asks]
    asking = names([each for each in people if each.asks])
    others = names([each for each in people if not each.asks][:MAX_MORE_PEOPLE])
    return {
        "more_asking": asking or None,
        "more_from": [name for name in others if name not in asking] or None,
        "more_strangers_asking": names(strangers[:MAX_MORE_STRANGERS]) or None,
    }


def _size(fields: dict[str, object]) -> int:
    """As the client will get it, with a time to the second."""
    shown = {name: value for name, value in fields.items() if value is not None}
    return len(
        json.dumps(shown, ensure_ascii=False, separators=(",", ":"), default=lambda _: "2000-01-01T00:00:00+00:00")
    )
