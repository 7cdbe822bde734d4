"""Robin's calendars on the sample Mac. The events are in demo.toml."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Any

from pomona.testing import CAST, Demo
from pomona_calendar.models.events import Response
from pomona_calendar.testing.builder import CalendarBuilder, Every, Guest


def build(demo: Demo) -> list[str]:
    """Write the store, and return searches that show it off."""
    story = demo.story(__file__)
    with CalendarBuilder(demo.home) as builder:
        calendars = {each["name"]: builder.calendar(**each) for each in story["calendars"]}
        builder.set_property("BirthdayCalendarID", calendars["Birthdays"])
        for event in story["events"]:
            days, clock, minutes = event.pop("days"), event.pop("clock", None), event.pop("minutes", 60)
            skipped, moved = event.pop("skipped", ()), event.pop("moved", ())
            start, end = _times(demo, days, clock, minutes)
            ref = builder.add_event(
                event.pop("title"),
                start,
                _times(demo, event.pop("last_day"), None, 0)[0] if "last_day" in event else end,
                calendar=calendars[event.pop("calendar")],
                guests=_guests(event),
                repeat=Every(**event.pop("repeat")) if "repeat" in event else None,
                **event,
            )
            for day in skipped:
                builder.skip(ref, demo.at(day, clock))
            for change in moved:
                builder.detach(ref, demo.at(change["from"], clock), *_times(demo, change["to"], change["at"], minutes))
    return list(story["searches"])


def _times(demo: Demo, days: int, clock: str | None, minutes: int) -> tuple[date, date | None]:
    if clock is None:
        return demo.at(days).date(), None
    return demo.at(days, clock), demo.at(days, clock) + timedelta(minutes=minutes)


def _guests(event: dict[str, Any]) -> list[Guest]:
    """Takes `with` and `my_response` out of the event. The first of `with` is the organiser."""
    cast = event.pop("with", ())
    mine = Response[event.pop("my_response", "accepted").upper()]
    return [
        Guest(CAST[key].email, CAST[key].name, mine if key == "me" else Response.ACCEPTED, key == "me", key == cast[0])
        for key in cast
    ]
