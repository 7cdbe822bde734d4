"""Dates as people type them, and as Apple stores them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from pomona.api.errors import ToolError, quoted

APPLE_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
# Far wider than real use, and narrow enough that no zone conversion or day arithmetic overflows.
YEARS = range(1000, 9000)
DATE_HINT = "Use ISO (2026-03-14, 2026-03-14T09:00), today, yesterday, friday, next monday 09:00, -7d or +2w."

_WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAYS = {name[:length]: number for number, name in enumerate(_WEEKDAY_NAMES) for length in (3, 4, 5, None)}
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNITS = {
    spelling: unit
    for unit, short in {"minutes": "m min mins", "hours": "h hr hrs", "days": "d", "weeks": "w", "months": "mo"}.items()
    for spelling in (unit, unit[:-1], *short.split())
} | dict.fromkeys(("y", "year", "years"), "years")
_OFFSET = re.compile(r"(?P<sign>[+-]|in )? ?(?P<count>\d{1,7}) ?(?P<unit>[a-z]+)(?P<ago> ago)?")
_CLOCK = re.compile(r"(?P<day>.+?),? (?:at )?(?P<hour>\d{1,2})(?=:| ?[ap]m)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?")
_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")


def from_apple_time(seconds: object) -> datetime | None:
    """A stored count of seconds since 2001 as a time; None for NULL or nonsense."""
    return from_unix_time(seconds + APPLE_EPOCH.timestamp()) if isinstance(seconds, int | float) else None


def from_unix_time(seconds: object) -> datetime | None:
    """A stored count of seconds since 1970 as a time; None for NULL or nonsense."""
    if not isinstance(seconds, int | float):
        return None
    try:
        moment = datetime.fromtimestamp(seconds, UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.year in YEARS else None


def to_apple_time(moment: datetime) -> float:
    """Seconds since the start of 2001 in UTC, as Apple's stores keep a time."""
    return (moment - APPLE_EPOCH).total_seconds()


@dataclass(frozen=True)
class When:
    """A parsed date: an instant, or (with `all_day`) whole days from `start` up to but not including `end`."""

    start: datetime
    end: datetime

    @property
    def all_day(self) -> bool:
        return self.start != self.end


@dataclass(frozen=True)
class DateRange:
    """From `start` up to but not including `end`. Either may be open."""

    start: datetime | None = None
    end: datetime | None = None

    def __bool__(self) -> bool:
        return self.start is not None or self.end is not None

    def __contains__(self, moment: datetime | None) -> bool:
        if moment is None:
            return not self
        low, high = self.unix()
        return low <= moment.timestamp() < high

    def unix(self) -> tuple[float, float]:
        """The bounds in seconds since 1970, an open one being infinite: `WHERE t >= ? AND t < ?`."""
        return (
            self.start.timestamp() if self.start else float("-inf"),
            self.end.timestamp() if self.end else float("inf"),
        )

    def apple(self) -> tuple[float, float]:
        """The bounds in seconds since 2001."""
        low, high = self.unix()
        return low - APPLE_EPOCH.timestamp(), high - APPLE_EPOCH.timestamp()


def parse_when(text: str, now: datetime, *, past: bool = False) -> When:
    """Read a date in the zone of `now`. A bare weekday is the coming one, or with `past` the last; today counts."""
    try:
        when = _parse(" ".join(text.lower().replace("−", "-").split()), now, past)
        if when.start.year not in YEARS:
            raise ValueError("year out of range")
    except (ValueError, OverflowError) as error:
        raise ToolError(f"Could not read {quoted(text)} as a date.", DATE_HINT) from error
    return when


def parse_range(after: str | None, before: str | None, now: datetime, *, past: bool = True) -> DateRange:
    """The range that two arguments name. A bare day in either includes that day.

    "monday" to "friday" ends on the Friday after that Monday, on whichever day it is asked.
    """
    start = parse_when(after, now, past=past).start if after else None
    end = parse_when(before, now, past=past).end if before else None
    if start and end and end <= start and before and before.lower().split()[0].rstrip(",") in _WEEKDAYS:
        end = parse_when(before, start).end
    if start and end and start.timestamp() >= end.timestamp():
        raise ToolError(
            f"`after` ({start.isoformat()}) is not earlier than `before` ({end.isoformat()}).", "Swap or correct them."
        )
    return DateRange(start, end)


def _parse(text: str, now: datetime, past: bool) -> When:
    if text == "now":
        return When(now, now)
    if (offset := _OFFSET.fullmatch(text)) and (offset["sign"] or offset["ago"]) and offset["unit"] in _UNITS:
        count = int(offset["count"]) * (-1 if offset["ago"] or offset["sign"] == "-" else 1)
        moment = _shifted(now, _UNITS[offset["unit"]], count)
        return When(moment, moment)
    if days := _days(text, now.date(), past):
        return When(*(datetime.combine(day, time.min, now.tzinfo) for day in days))
    if (clock := _CLOCK.fullmatch(text)) and (days := _days(clock["day"], now.date(), past)):
        hour = int(clock["hour"])
        if clock["half"]:
            hour = range(1, 13).index(hour) + 1
            hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
        moment = datetime.combine(days[0], time(hour, int(clock["minute"] or 0)), now.tzinfo)
    else:
        moment = datetime.fromisoformat(text.upper())
        moment = moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    return When(moment, moment)


def _shifted(now: datetime, unit: str, count: int) -> datetime:
    if unit in ("minutes", "hours"):  # elapsed time, which a change of the clocks must not stretch
        return (now.astimezone(UTC) + timedelta(**{unit: count})).astimezone(now.tzinfo)
    if unit in ("days", "weeks"):
        return now + timedelta(**{unit: count})
    first, following = _month(now.year, now.month + count * (12 if unit == "years" else 1))
    return now.replace(year=first.year, month=first.month, day=min(now.day, (following - first).days))


def _month(year: int, month: int) -> tuple[date, date]:
    first, following = (date(year + index // 12, index % 12 + 1, 1) for index in (month - 1, month))
    return first, following


def _days(text: str, today: date, past: bool) -> tuple[date, date] | None:
    """The first day that `text` names and the day after its last."""
    direction, _, name = text.rpartition(" ")
    step = {"last": -1, "this": 0, "next": 1}.get(direction)
    if month := _MONTH.fullmatch(text):
        first = date(int(month[1]), int(month[2] or 1), 1)
        return _month(first.year, first.month) if month[2] else (first, date(first.year + 1, 1, 1))
    if step is not None and name == "week":
        monday = today + timedelta(weeks=step, days=-today.weekday())
        return monday, monday + timedelta(weeks=1)
    if step is not None and name == "month":
        return _month(today.year, today.month + step)
    if step is not None and name == "year":
        return date(today.year + step, 1, 1), date(today.year + step + 1, 1, 1)
    if text in _NAMED_DAYS:
        day = today + timedelta(days=_NAMED_DAYS[text])
    elif name in _WEEKDAYS and (step is not None or not direction):
        ahead = (_WEEKDAYS[name] - today.weekday()) % 7
        if step == 1:
            ahead = ahead or 7
        elif step == -1 or (past and ahead):
            ahead -= 7
        day = today + timedelta(days=ahead)
    elif written := _YEAR_FIRST.fullmatch(text):
        day = date(*map(int, written.groups()))
    elif text.isdecimal():
        day = date.fromisoformat(text)
    else:
        return None
    return day, day + timedelta(days=1)
