"""Free time. A wrong slot makes a double booking, so where anything is unknown none is offered."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import tzinfo
from typing import Annotated

from pydantic import Field

from pomona.api import Cursor, Date, Limit, Name, Page, ToolError, excerpt, to_apple_time
from pomona_calendar.lookup import CalendarContext, expand, viewer, wanted_events, window, without_copies
from pomona_calendar.models import clock
from pomona_calendar.models.events import Availability, Instance
from pomona_calendar.settings import WEEKDAY_NAMES, TimeOfDay, Weekdays, time_of_day, weekday_numbers
from pomona_calendar.source.documents import iso, times

MAX_ALL_DAY_EVENTS = 20

Span = tuple[float, float]
Minutes = Annotated[int, Field(ge=1, le=1440)]


def find_availability(
    ctx: CalendarContext,
    duration_minutes: Minutes,
    after: Date | None = None,
    before: Date | None = None,
    account: Name | None = None,
    calendar: Name | None = None,
    day_start: TimeOfDay | None = None,
    day_end: TimeOfDay | None = None,
    weekdays: Weekdays | None = None,
    granularity_minutes: Minutes = 15,
    all_day_busy: bool = False,
    respect_free_marking: bool = False,
    include_declined: bool | None = None,
    include_cancelled: bool | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Find the user's free time, in slots at least this long. Default: the next 7 days, mon-fri, 09:00 to 18:00."""
    zone, settings = viewer(ctx), ctx.settings
    low, high, cut = window(ctx, after, before)
    if low < to_apple_time(ctx.now) < high:
        low = to_apple_time(ctx.now)
        ctx.echo(range={"after": iso(low, zone), "before": iso(high, zone)})
    opens, closes = day_start or settings.workday_start, day_end or settings.workday_end
    hours = (time_of_day(opens).total_seconds(), time_of_day(closes).total_seconds() or clock.DAY)
    if hours[0] >= hours[1]:
        raise ToolError(f"The day would start at {opens} and end at {closes}.", "Correct `day_start` or `day_end`.")
    days = weekday_numbers(weekdays or settings.workdays)
    ctx.echo(hours=f"{opens} to {closes}", weekdays=[WEEKDAY_NAMES[day][:3] for day in sorted(days)])

    selection = ctx.scope.select(account, calendar)
    wanted = wanted_events(ctx, selection, include_declined, include_cancelled)
    # The journey to an event can begin a day before it.
    instances, incomplete = expand(ctx, low, high + clock.DAY, wanted)
    if undated := sum(selection.allows([each.id]) for each in ctx.source.schedule.undated):
        ctx.degrade("calendar", f"{undated} event(s) have no readable date, and were left out.", "Check in Calendar.")
    if incomplete:
        reason = "No slot is offered, since a repeating event that could not be expanded might fill any of them."
        ctx.degrade("availability", reason, "Pass `calendar` to leave that event's calendar out, or look in Calendar.")
        return Page([], truncated=True)

    def blocks(instance: Instance) -> bool:
        event = instance.event
        if event.calendar.birthdays or (respect_free_marking and event.availability == Availability.FREE):
            return False
        return not event.all_day or all_day_busy or event.availability == Availability.UNAVAILABLE

    busy = [(each.start - each.event.travel_seconds, each.end) for each in instances if blocks(each)]
    free = _outside(_working_hours(low, high, zone, days, hours), busy)
    rounded = ((_rounded_up(start, granularity_minutes * 60, zone), end) for start, end in free)
    slots = [(start, end) for start, end in rounded if end - start >= duration_minutes * 60]
    all_day = without_copies([each for each in instances if each.event.all_day and each.overlaps(low, high)])
    bounds = ctx.scope.visible
    page = ctx.paging(limit, cursor).slice(
        slots,
        lambda slot: {"start": iso(slot[0], zone), "end": iso(slot[1], zone), "minutes": int(slot[1] - slot[0]) // 60},
        all_day_events=[
            {"ref": ctx.ref(each.id), "title": excerpt(each.event.title), **times(each, zone), "blocks": blocks(each)}
            for each in all_day[:MAX_ALL_DAY_EVENTS]
        ]
        or None,
        more_all_day_events=max(len(all_day) - MAX_ALL_DAY_EVENTS, 0) or None,
        note="The settings may hide some events from this client, and those were not counted."
        if bounds.include is not None or bounds.exclude or bounds.exclude_people
        else None,
    )
    return replace(page, truncated=page.truncated or cut)


def _working_hours(low: float, high: float, zone: tzinfo, weekdays: set[int], hours: Span) -> Iterator[Span]:
    first, last = (clock.ordinal_of(clock.to_wall(edge, zone)) for edge in (low, high))
    for midnight in map(clock.midnight, range(first, last + 1)):
        if clock.day_of(midnight).weekday() in weekdays:
            opens, closes = (clock.to_instant(midnight + seconds, zone) for seconds in hours)
            yield max(opens, low), min(closes, high)


def _outside(spans: Iterable[Span], busy: Iterable[Span]) -> Iterator[Span]:
    """What is left of ascending `spans` without the `busy` ones."""
    pending = sorted((span for span in busy if span[0] < span[1]), reverse=True)
    busy_until = float("-inf")
    for start, end in spans:
        while pending and pending[-1][0] < end:
            begins, ends = pending.pop()
            if (free_from := max(start, busy_until)) < begins:
                yield free_from, begins
            busy_until = max(busy_until, ends)
        if (free_from := max(start, busy_until)) < end:
            yield free_from, end


def _rounded_up(instant: float, step: int, zone: tzinfo) -> float:
    """The next time at which the clock shows a whole number of steps."""
    whole = math.ceil(instant)
    return whole + -(clock.to_wall(whole, zone) % clock.DAY) % step
