"""Finding the events that a call asks for, within the caller's scope."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from datetime import datetime, time, timedelta, tzinfo
from typing import NamedTuple

from pomona.api import (
    Context,
    DateRange,
    NotFoundError,
    Selection,
    parse_range,
    quoted,
    to_apple_time,
)
from pomona_calendar.models import clock
from pomona_calendar.models.events import Event, Instance
from pomona_calendar.settings import CalendarSettings
from pomona_calendar.source.documents import CalendarSource, iso
from pomona_calendar.source.schedule import Expansion

MAX_NAMED_SERIES = 3

CalendarContext = Context[CalendarSource, CalendarSettings]


class Window(NamedTuple):
    """The range that a call covers, as instants."""

    low: float
    high: float
    cut: bool


def viewer(ctx: CalendarContext) -> tzinfo:
    return (clock.zone_named(ctx.settings.timezone) if ctx.settings.timezone else None) or ctx.zone


def now(ctx: CalendarContext) -> datetime:
    return ctx.now.astimezone(viewer(ctx))


def dates(ctx: CalendarContext, after: str | None, before: str | None) -> DateRange:
    """A call's range, in which "friday" is the coming one."""
    asked = parse_range(after, before, now(ctx), past=False)
    if asked:
        ctx.echo(range={"after": asked.start and _iso(asked.start), "before": asked.end and _iso(asked.end)})
    return asked


def window(ctx: CalendarContext, after: str | None, before: str | None) -> Window:
    """The range with its open ends closed, and cut to the longest allowed. The result states it."""
    asked, settings = dates(ctx, after, before), ctx.settings
    usual = timedelta(days=min(settings.default_range_days, settings.max_range_days))
    today = datetime.combine(now(ctx).date(), time.min, viewer(ctx))
    start = asked.start or (asked.end - usual if asked.end and asked.end <= today else today)
    end, furthest = asked.end or start + usual, start + timedelta(days=settings.max_range_days)
    if cut := end > furthest:
        end = furthest
        reason = f"A range is cut to {settings.max_range_days} days, so nothing after {_iso(end)} was looked at."
        ctx.degrade("calendar-range", reason, "Call again with that as `after`.")
    ctx.echo(range={"after": _iso(start), "before": _iso(end)})
    return Window(to_apple_time(start), to_apple_time(end), cut)


def wanted_events(
    ctx: CalendarContext, selection: Selection, declined: bool | None, cancelled: bool | None
) -> Callable[[Event], bool]:
    """The test for being in one of the selected calendars, and neither declined nor cancelled unless those count."""
    calendars = {key for key in ctx.scope.containers if selection.allows([key])}
    declined = ctx.settings.include_declined if declined is None else declined
    cancelled = ctx.settings.include_cancelled if cancelled is None else cancelled
    return lambda event: (
        event.calendar.id in calendars and (declined or not event.declined) and (cancelled or not event.cancelled)
    )


def expand(
    ctx: CalendarContext, low: float, high: float, wanted: Callable[[Event], bool], person: str | None = None
) -> Expansion:
    """The occurrences in a range, in order. If any may be missing, the result says so."""
    instances, incomplete = ctx.source.schedule.between(low, high, viewer(ctx), wanted)
    if person or ctx.scope.visible.exclude_people:
        kept = visible(ctx, {each.event for each in instances}.union(incomplete), person)
        instances = [each for each in instances if each.event in kept]
        incomplete = {event: problem for event, problem in incomplete.items() if event in kept}
    if incomplete:
        named = [f"{quoted(event.title)} ({why})" for event, why in list(incomplete.items())[:MAX_NAMED_SERIES]]
        reason = f"Occurrences of {len(incomplete)} repeating event(s) may be missing: {'; '.join(named)}."
        ctx.degrade("calendar-recurrence", reason, "Look at these days in Calendar, or ask for a nearer range.")
    # Of a meeting's copies, that on a calendar of the user's own comes first.
    instances.sort(key=lambda each: (each.start, not each.event.all_day, each.event.calendar.read_only, each.event.pk))
    return Expansion(instances, incomplete)


def without_copies(instances: list[Instance]) -> list[Instance]:
    """A meeting has a row on each calendar that holds it: the user's, a colleague's, the room's."""
    first: dict[tuple[str, float, float], Instance] = {}
    for each in instances:
        first.setdefault((each.event.uid, each.start, each.end), each)
    return list(first.values())


def visible(ctx: CalendarContext, events: Collection[Event], person: str | None = None) -> set[Event]:
    """Those of `events` that involve nobody who is hidden from this client, and `person` if one is given."""
    hidden = ctx.scope.visible.exclude_people
    if not hidden and not person:
        return set(events)
    who = ctx.person(person) if person else None
    attendees = ctx.source.store.attendees(events)
    return {
        event
        for event in events
        if hidden.isdisjoint(each.handle for each in attendees[event.pk])
        and (who is None or any(who.matches(each.handle, each.name) for each in attendees[event.pk]))
    }


def event_counts(ctx: CalendarContext) -> Counter[str]:
    """The visible events by calendar id. A series counts once."""
    events = [event for event in ctx.source.schedule.events if event.calendar.id in ctx.scope.containers]
    return Counter(event.calendar.id for event in visible(ctx, events) if not event.series)


def find(ctx: CalendarContext, ref: str) -> Instance:
    """The event or occurrence with that ref."""
    instance = ctx.source.schedule.find(ctx.item_id(ref), viewer(ctx))
    if instance is None or not ctx.scope.allows([instance.event.calendar.id]) or not visible(ctx, [instance.event]):
        raise NotFoundError(ref)
    return instance


def _iso(moment: datetime) -> str:
    assert moment.tzinfo
    return iso(to_apple_time(moment), moment.tzinfo)
