"""What else is on at an event's time. A conflict is told, and never stops the write."""

from __future__ import annotations

from pomona.api import UnavailableError, excerpt, to_apple_time
from pomona_calendar.lookup import CalendarContext, expand, viewer, wanted_events, without_copies
from pomona_calendar.models.events import Availability, Event, Instance
from pomona_calendar.source.documents import times
from pomona_calendar.writes.timing import Timing

MAX_CONFLICTS = 10


def report_conflicts(ctx: CalendarContext, timing: Timing, own: Event | None = None) -> None:
    """Add `conflicts` to the result, a dry run's too. As for free time, an all-day event takes up no hours."""
    try:
        found = [] if timing.all_day else _overlapping(ctx, timing, own)
    except UnavailableError as error:
        ctx.degrade("conflicts", f"Conflicts could not be looked for. {error.message}", error.hint or "")
        return
    shown = [
        {
            "ref": ctx.ref(each.id),
            "title": excerpt(each.event.title),
            **times(each, viewer(ctx)),
            "calendar": each.event.calendar.name,
        }
        for each in found[:MAX_CONFLICTS]
    ]
    ctx.echo(conflicts=shown, more_conflicts=len(found) - len(shown) or None)


def _overlapping(ctx: CalendarContext, timing: Timing, own: Event | None) -> list[Instance]:
    low, high = to_apple_time(timing.start), to_apple_time(timing.end)
    held = wanted_events(ctx, ctx.scope.select(), declined=False, cancelled=False)

    def blocks(event: Event) -> bool:
        is_own = own is not None and (event.id == own.id or bool(own.uid and event.uid == own.uid))
        return held(event) and not is_own and (not event.all_day or event.availability == Availability.UNAVAILABLE)

    return without_copies([each for each in expand(ctx, low, high, blocks).instances if each.end > low])
