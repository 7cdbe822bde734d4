"""The events and reminders of a period, and which event is a booking's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from pomona.api import BookingKind, DateRange, Query
from pomona_discover import agenda
from pomona_discover.agenda import Row
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author
from pomona_discover.upcoming import cues
from pomona_discover.upcoming.likeness import has_code, telling_words
from pomona_discover.upcoming.models import Plan, Slot

ROWS_A_CALL, MAX_CALLS = 200, 10
# People enter the time at which they must leave for it.
NEAR = timedelta(hours=3)


class Entry(NamedTuple):
    """An event or a reminder, as its app lists it."""

    slot: Slot
    row: Row

    @property
    def is_event(self) -> bool:
        return "start" in self.row


def entries_in(ctx: DiscoverContext, dates: DateRange) -> list[Entry]:
    assert dates.start
    found: dict[str, Entry] = {}
    for surface in ctx.agenda_tools:
        start = datetime.combine(dates.start.date(), time.min, ctx.zone)  # what is due today has no hour
        for _ in range(MAX_CALLS):
            listing = agenda.listed(ctx, [surface], DateRange(start, dates.end), ROWS_A_CALL)
            entries = [Entry(slot, row) for row in listing.rows if (slot := _slot(row, ctx.zone))]
            found |= {entry.row["ref"]: entry for entry in entries}
            if not listing.truncated or not entries or entries[-1].slot.start <= start:
                break
            start = entries[-1].slot.start
        if listing.truncated:
            reason = f"What {surface} has from {start.date()} on is not all listed."
            ctx.degrade(surface, reason, "Ask for a shorter period.")
    return [entry for entry in found.values() if entry.slot.overlaps(dates) and not entry.row.get("completed")]


def turned_down(ctx: DiscoverContext, dates: DateRange) -> list[Entry]:
    """Events that the user declined or that were cancelled. Their apps leave them out of a list."""
    items = ctx.library.items(Query(surfaces=list(ctx.agenda_tools), dates=dates)) if ctx.agenda_tools else []
    rows = [{**item.details, "ref": item.ref, "title": item.title} for item in items]
    off = (row for row in rows if row.get("declined") or row.get("cancelled"))
    return [Entry(slot, row) for row in off if (slot := _slot(row, ctx.zone))]


def event_for(plan: Plan, entries: Iterable[Entry]) -> Entry | None:
    """The event that stands for a booking: at its time, or at the time that it had."""
    for slot in filter(None, (plan.leg.slot, plan.was)):
        near = [each for each in entries if each.is_event and each.slot.day == slot.day]
        fits = [(fit, each) for each in near if (fit := _fit(plan, slot, each))]
        if fits:
            return max(fits, key=lambda each: each[0])[1]
    return None


def _fit(plan: Plan, slot: Slot, event: Entry) -> int:
    """Zero if it is another event. The less the times agree, the more the words must."""
    title = event.row.get("title", "")
    text = f"{title} {event.row.get('location', '')}"
    exact = slot.start == event.slot.start and slot.all_day == event.slot.all_day
    if plan.kind == BookingKind.INVITATION and plan.leg.name:
        ours, theirs = telling_words(plan.leg.name), telling_words(title)
        return int(exact and (title == plan.leg.name or 2 * len(ours & theirs) > min(len(ours), len(theirs))))
    writer = author(plan.first.item)
    words = telling_words(f"{plan.title} {plan.leg.quote} {plan.first.item.title} {writer.name if writer else ''}")
    fit = len(words & telling_words(text)) + cues.KINDS[plan.kind](title)
    fit += 3 * any(has_code(text, code) for code in plan.codes)
    near = slot.all_day or event.slot.all_day or abs(slot.start - event.slot.start) <= NEAR
    return fit + exact if fit >= (1 if exact and not slot.all_day else 2 if near else 3) else 0


def _slot(row: Mapping[str, object], zone: tzinfo) -> Slot | None:
    start = _when(row.get("start") or row.get("due"))
    return Slot.of(start, _when(row.get("end")), zone) if start else None


def _when(value: object) -> date | None:
    try:
        return datetime.fromisoformat(str(value)) if ":" in str(value) else date.fromisoformat(str(value))
    except ValueError:
        return None
