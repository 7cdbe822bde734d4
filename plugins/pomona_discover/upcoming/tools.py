"""`apple_upcoming`."""

from __future__ import annotations

from collections import Counter
from datetime import datetime, time, timedelta

from pomona.api import BookingKind, Cursor, Date, DateRange, IndexedItem, Limit, Page, ToolError, excerpt, parse_range
from pomona_discover.agenda import Row
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author, name_of
from pomona_discover.upcoming.finding import plans_in
from pomona_discover.upcoming.models import News, Plan, Slot
from pomona_discover.upcoming.prose import QUOTE_CHARS
from pomona_discover.upcoming.scheduled import Entry, entries_in, event_for, turned_down

DEFAULT_DAYS, MAX_DAYS = 30, 366
DEFAULT_ROWS = 40
MAX_CANCELLED = 10
TITLE_CHARS, UNTITLED_CHARS = 100, 50


def upcoming(
    ctx: DiscoverContext,
    after: Date | None = None,
    before: Date | None = None,
    bookings_only: bool = False,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """What is coming, soonest first (default 30 days): events, reminders, and the flights, stays, tables, deliveries,
    bills and invitations in mail and messages."""
    dates = _period(ctx, after, before)
    paging = ctx.paging(limit, cursor, DEFAULT_ROWS)
    plans, entries = plans_in(ctx, dates), entries_in(ctx, dates)
    refused = turned_down(ctx, dates) if any(plan.kind == BookingKind.INVITATION for plan in plans) else []
    listed = {entry.row["ref"]: (entry.slot, _entry_row(entry)) for entry in entries}
    rows: list[tuple[Slot, Row]] = []
    cancelled: list[Row] = []
    # A booking that stands has the first claim to an event: it may have replaced a cancelled one.
    for plan in sorted(plans, key=lambda each: (each.ended is not None, each.leg.slot.start)):
        event = event_for(plan, [entry for entry in entries if entry.row["ref"] in listed])
        event_ref = event.row["ref"] if event else None
        if plan.ended is News.CANCELLED:
            cancelled.append(_booking_row(ctx, plan, event) | {"quote": plan.latest.quote})
            if event_ref:
                listed[event_ref][1].update(booking_cancelled=plan.latest.item.ref)
        elif plan.ended or (not event and plan.kind == BookingKind.INVITATION and event_for(plan, refused)):
            continue
        elif _is_coming(plan, dates):
            rows.append((plan.leg.slot, _booking_row(ctx, plan, event)))
            listed.pop(event_ref, None)
        elif event_ref:
            listed[event_ref][1].update(booking_moved={"ref": plan.latest.item.ref, **plan.leg.slot.shown()})
    rows += [] if bookings_only else listed.values()
    rows.sort(key=lambda each: (each[0].start.timestamp(), each[1]["ref"]))
    return paging.slice(
        [row for _, row in rows],
        total=len(rows),
        counts=Counter(row["kind"] for _, row in rows) or None,
        cancelled=None if cursor else cancelled[:MAX_CANCELLED] or None,
    )


def _period(ctx: DiscoverContext, after: str | None, before: str | None) -> DateRange:
    asked = parse_range(after, before, ctx.now, past=False)
    start = asked.start or ctx.now
    midnight = datetime.combine(start.date(), time.min, ctx.zone)
    end, furthest = asked.end or midnight + timedelta(DEFAULT_DAYS + 1), midnight + timedelta(MAX_DAYS)
    if end <= start:
        raise ToolError("`before` has gone by.", "Give a later one, or give `after` too.")
    if end > furthest:
        end = furthest
        reason = f"A period is cut to {MAX_DAYS} days, so nothing from {end.date()} on was looked at."
        ctx.degrade("range", reason, "Call again with that day as `after`.")
    ctx.echo(range={"after": start, "before": end})
    return DateRange(start, end)


def _is_coming(plan: Plan, dates: DateRange) -> bool:
    slot = plan.leg.slot
    # A parcel that is promised for ten may still come at three.
    today = plan.kind == BookingKind.DELIVERY and dates.start is not None and slot.day == dates.start.date()
    return today or slot.overlaps(dates)


def _entry_row(entry: Entry) -> Row:
    return {
        "kind": "event" if entry.is_event else "reminder",
        "title": excerpt(entry.row.get("title", ""), size=TITLE_CHARS) or None,
        **entry.slot.shown(),
        "location": entry.row.get("location"),
        "ref": entry.row["ref"],
    }


def _later(item: IndexedItem, text: str) -> Row:
    return {"ref": item.ref, "quote": excerpt(f"{item.title}\n{text}", size=QUOTE_CHARS)}


def _booking_row(ctx: DiscoverContext, plan: Plan, event: Entry | None) -> Row:
    item, slot = plan.latest.item, plan.leg.slot
    writer = author(item)
    sender = name_of(ctx, writer) if writer and "sent" not in item.labels else None
    differs = event and plan.was and not event.slot.agrees_with(slot)
    return {
        "kind": plan.kind.value,
        "title": excerpt(plan.title or (event.row.get("title", "") if event else ""), size=TITLE_CHARS)
        or excerpt(plan.leg.quote, size=UNTITLED_CHARS),
        **slot.shown(),
        "from": sender,
        "from_me": "sent" in item.labels or None,
        "quote": plan.leg.quote or None,
        "code": plan.codes[0] if plan.codes else None,
        "ref": item.ref,
        "changed_from": plan.was.shown()["start"] if plan.was else None,
        "later": _later(*plan.later) if plan.later else None,
        "in_calendar": event.row["ref"] if event else None,
        "calendar_has": event.slot.shown()["start"] if event and differs else None,
    }
