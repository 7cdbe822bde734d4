"""When an event is to be, from what a call says and what the event is now."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, NamedTuple, Self

from pomona.api import ToolError, When, parse_end, parse_when, quoted
from pomona_calendar.settings import time_of_day

ONE_DAY = timedelta(days=1)
MAX_LENGTH = timedelta(days=3660)


class Timing(NamedTuple):
    """Two aware times; or, for an all-day event, the midnights that begin its first and last day."""

    start: datetime
    end: datetime
    all_day: bool

    @classmethod
    def read(cls, when: Mapping[str, Any], zone: tzinfo) -> Self:
        """From `start`, `end` and `all_day`, as scripts and results have them."""
        start, end = (datetime.fromisoformat(when[key]) for key in ("start", "end"))
        start, end = (each.astimezone(zone) if each.tzinfo else each.replace(tzinfo=zone) for each in (start, end))
        return cls(start, end, when["all_day"])

    def shown(self) -> dict[str, object]:
        start, end = (each.date().isoformat() if self.all_day else each.isoformat() for each in (self.start, self.end))
        return {"start": start, "end": end, "all_day": self.all_day}

    def for_script(self) -> dict[str, object]:
        """Spelt as JavaScript does, so that what is read back can be compared."""
        if self.all_day:
            return self.shown()
        start, end = (f"{each.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z" for each in (self.start, self.end))
        return {"start": start, "end": end, "all_day": False}


class Request(NamedTuple):
    """The arguments about time, of which any may be left out."""

    start: str | None
    end: str | None
    duration_minutes: int | None
    all_day: bool | None

    @property
    def is_empty(self) -> bool:
        return all(each is None for each in self)


def resolve(request: Request, current: Timing | None, now: datetime, usual_minutes: int) -> Timing:
    """What is left out stays as it is: a moved event keeps its length, and its time of day if only a day is given."""
    if request.end is not None and request.duration_minutes:
        raise ToolError("Both `end` and `duration_minutes` were given.", "Pass one of them.")
    if request.start is not None:
        its_day = current.start.date() if current else None  # "move it to 3pm" keeps the day
        asked = _one_day_or_time(request.start, parse_when(request.start, now, day=its_day))
    else:
        assert current
        asked = When(current.start, current.start + ONE_DAY if current.all_day else current.start)
    all_day = request.all_day
    if all_day is None:
        all_day = asked.all_day and (current is None or current.all_day)
    start = asked.start
    if asked.all_day and not all_day:
        if current is None or current.all_day:
            raise ToolError("`start` has no time of day.", "Add one (friday 14:00), or make the event all day.")
        start = datetime.combine(start.date(), current.start.time(), start.tzinfo)
    end = None if request.end is None else _end(request.end, start, now)
    if all_day:
        timing = _whole_days(start, end, request, current)
    elif end and end.all_day:
        raise ToolError("`end` has no time of day.", "Add one, or pass all_day=true.")
    else:
        length = timedelta(minutes=request.duration_minutes or usual_minutes)
        if current and not current.all_day and not request.duration_minutes:
            length = _utc(current.end) - _utc(current.start)
        timing = Timing(_tidy(start, start), _tidy(end.start if end else _utc(start) + length, start), False)
    length = _utc(timing.end) - _utc(timing.start)
    if length < timedelta() or length > MAX_LENGTH:
        problem = "end before it starts" if length < timedelta() else f"last more than {MAX_LENGTH.days} days"
        raise ToolError(f"The event would {problem}.", "Correct `start` or `end`.", **timing.shown())
    return timing


def _whole_days(start: datetime, end: When | None, request: Request, current: Timing | None) -> Timing:
    first = last = start.date()
    if end:
        last = end.start.date()
        if not end.all_day and request.all_day is None:
            raise ToolError("`end` has a time of day, and `start` has none.", "Give both one, or neither.")
        if not end.all_day and end.start.time() == time.min and last > first:  # "until midnight"
            last -= ONE_DAY
    elif request.duration_minutes:
        length = timedelta(minutes=request.duration_minutes)
        if length % ONE_DAY:
            raise ToolError("An all-day event lasts whole days.", "Give `start` a time of day, or drop the duration.")
        last = first + length - ONE_DAY
    elif current and current.all_day:
        last = first + (current.end.date() - current.start.date())
    elif current and request.start is None:
        last = max(first, (current.end - timedelta(seconds=1)).date())
    return Timing(_midnight(first, start), _midnight(last, start), True)


def _end(text: str, start: datetime, now: datetime) -> When:
    """A bare time, or even a bare hour, is on the day of `start`, and a bare weekday is the first from then."""
    try:
        moment = _midnight(start.date(), start) + time_of_day(text)
    except ValueError:
        return _one_day_or_time(text, parse_end(text, start, now))
    return When(moment, moment)


def _one_day_or_time(text: str, when: When) -> When:
    if when.moment:
        return When(when.moment, when.moment)
    if not when.all_day or when.end - when.start > ONE_DAY:
        problem = "more than one day" if when.all_day else "a stretch of time"
        raise ToolError(f"{quoted(text)} is {problem}.", "Name a day, with or without a time.")
    return when


def _midnight(day: date, like: datetime) -> datetime:
    return datetime.combine(day, time.min, like.tzinfo)


def _utc(moment: datetime) -> datetime:
    """Arithmetic within one zone goes by the clock's face, and a length must not change when the clocks do."""
    return moment.astimezone(UTC)


def _tidy(moment: datetime, like: datetime) -> datetime:
    return _utc(moment).astimezone(like.tzinfo).replace(microsecond=0)
