"""The scripts, and how calendars and events are named to them. scripts/events.js describes the values."""

from __future__ import annotations

from collections import Counter
from typing import Any

from pomona.api import App, ToolError, quoted, scripts_in
from pomona_calendar.lookup import CalendarContext
from pomona_calendar.models.events import Calendar, Event

APP = App("Calendar", "com.apple.iCal")

Values = dict[str, Any]

SHOWN_NAMES = {"summary": "title", "location": "location", "description": "description", "url": "link"}
"""An event's texts as scripts call them, and as results do."""

_script = scripts_in("pomona_calendar", APP, shared="events")
READ = _script("read", "read")
CREATE, UPDATE, DELETE = (_script(name, "write") for name in ("create", "update", "delete"))


def destination(ctx: CalendarContext, account: str | None, name: str | None) -> Calendar:
    """The calendar for a new event: the one named, else the setting's, else the unshared one that is used most."""
    name = name or (None if account else ctx.settings.default_calendar)
    selection = ctx.scope.select(account, name)
    candidates = [each for each in ctx.source.containers() if selection.allows([each.id])]
    writable = [each for each in candidates if not each.read_only]
    if name and not writable:
        raise ToolError(f"The calendar {quoted(name)} is read-only.", "apple_calendar_list_calendars shows the others.")
    if len(writable) == 1:
        return writable[0]
    if not name and (own := [each for each in writable if not each.shared]):
        counts = Counter(event.calendar.id for event in ctx.source.schedule.events)
        ctx.echo(note="No calendar was named, so it is the unshared one with most events.")
        return max(own, key=lambda each: counts[each.id])
    raise ToolError(
        f"{len(writable)} calendars are called {quoted(name)}." if name else "There is no obvious calendar to add to.",
        "Pass the id of one as `calendar`." if writable else "This client sees no calendar that can be written to.",
        candidates=[
            {"id": each.id, "name": each.name, "account": each.account and each.account.name} for each in writable
        ],
    )


def calendar_address(ctx: CalendarContext, calendar: Calendar, landmark: str | None = None) -> Values:
    """Scripts know a calendar only by name. The id of an event in it tells it from its namesakes."""
    has_namesake = sum(each.name == calendar.name for each in ctx.source.containers()) > 1
    if has_namesake and not landmark:
        events = reversed(ctx.source.schedule.events)
        landmark = next((each.id for each in events if each.calendar.id == calendar.id and not each.series), None)
        if not landmark:
            raise ToolError(
                f"Another calendar is also called {quoted(calendar.name)}, and scripts cannot tell the two apart.",
                "Rename one in Calendar, or add the first event to this one there.",
            )
    return {"id": calendar.id, "name": calendar.name, "has_namesake": has_namesake, "landmark": landmark}


def event_address(ctx: CalendarContext, event: Event) -> Values:
    return {"calendar": calendar_address(ctx, event.calendar, event.id), "ids": [event.id, event.uid]}
