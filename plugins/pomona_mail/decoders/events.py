"""An invitation in words. Exchange sends its title, time and place only as a calendar part."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta
from typing import Any

from pomona.api import decode_text, one_line
from pomona_mail.decoders.bookings import MAX_CALENDAR_BYTES

MAX_EVENTS = 20

_FOLD = re.compile(rb"\r?\n[ \t]")


def as_utf8(calendar: bytes, charset: str | None) -> bytes:
    """Lines are folded by bytes, so also inside a character."""
    return decode_text(_FOLD.sub(b"", calendar[:MAX_CALENDAR_BYTES]), charset).encode()


def event_text(calendar: bytes, *, with_notes: bool) -> str:
    """Raises `ValueError` if it is damaged."""
    import icalendar

    try:
        parsed = icalendar.Calendar.from_ical(calendar.decode())
        cancelled = str(parsed.get("METHOD", "")).upper() == "CANCEL"
        events = [*parsed.walk("VEVENT"), *parsed.walk("VTODO")][:MAX_EVENTS]
        return "\n\n".join(dict.fromkeys(_described(each, cancelled, with_notes) for each in events))
    except Exception as error:  # the library has no one error for a damaged part
        raise ValueError("not a calendar") from error


def _described(event: Any, cancelled: bool, with_notes: bool) -> str:
    title, place, when = one_line(str(event.get("SUMMARY", ""))), one_line(str(event.get("LOCATION", ""))), _when(event)
    lines = [
        f"{title} (cancelled)" if cancelled or str(event.get("STATUS", "")).upper() == "CANCELLED" else title,
        when and f"When: {when}{', and it repeats' if 'RRULE' in event else ''}",
        place and f"Where: {place}",
        str(event.get("DESCRIPTION", "")).strip() if with_notes else "",
    ]
    return "\n".join(filter(None, lines))


def _when(event: Any) -> str:
    """In the event's own time zone: the index is shared by clients in any."""
    start = _time(event, "DTSTART") or _time(event, "DUE")
    return time_in_words(start, _time(event, "DTEND")) if start else ""


def time_in_words(start: date, end: date | None) -> str:
    """Days, or times in the zone of `start`. As in a calendar file, whole days end on the day after the last."""
    if not isinstance(start, datetime):
        last = end - timedelta(days=1) if end and not isinstance(end, datetime) else start
        return f"{_day(start)} to {_day(last)}" if last > start else _day(start)
    text = f"{_day(start)}, {start:%H:%M}"
    if isinstance(end, datetime):
        end = end.astimezone(start.tzinfo) if start.tzinfo and end.tzinfo else end
        text += f" to {end:%H:%M}" if end.date() == start.date() else f" to {_day(end)}, {end:%H:%M}"
    zone = getattr(start.tzinfo, "key", None) or (start.tzinfo and f"UTC{start:%z}")
    return f"{text} ({zone})" if zone else text


def _time(event: Any, name: str) -> date | None:
    try:
        value = getattr(event.get(name), "dt", None)
    except ValueError:  # the title and the place are still good
        return None
    return value if isinstance(value, date) else None


def _day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"
