"""Moments, periods and ranges, and the calendar's arithmetic."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from pomona.api.dates.stored import APPLE_EPOCH

ONE_DAY = timedelta(days=1)
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class When:
    """A parsed date: an instant, or a period from `start` up to but not including `end`.

    A period is whole days (`all_day`) or some hours. For a part of a day, `usual` is the hour to schedule at.
    """

    start: datetime
    end: datetime
    usual: datetime | None = None

    @property
    def all_day(self) -> bool:
        return self.start != self.end and self.start.time() == self.end.time() == time.min

    @property
    def moment(self) -> datetime | None:
        """The one time that this stands for: None for whole days, and for "the next 3 hours"."""
        return self.start if self.start == self.end else self.usual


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


def shifted(now: datetime, unit: str, count: float) -> datetime:
    if unit in ("minute", "hour"):  # elapsed time, which a change of the clocks must not stretch
        return (now.astimezone(UTC) + timedelta(**{f"{unit}s": count})).astimezone(now.tzinfo)
    if count != int(count):
        raise ValueError("only hours and minutes can be halved")
    if unit not in MONTHS_IN:
        return now + timedelta(days=count * {"day": 1, "week": 7, "fortnight": 14}[unit])
    first, following = months(now.year, now.month + int(count) * MONTHS_IN[unit])
    return now.replace(year=first.year, month=first.month, day=min(now.day, (following - first).days))


def months(year: int, month: int, count: int = 1) -> tuple[date, date]:
    """The first day of a month, which may lie outside 1 to 12, and the day after `count` months."""
    first, following = (date(year + index // 12, index % 12 + 1, 1) for index in (month - 1, month - 1 + count))
    return first, following


def period(today: date, unit: str, step: int) -> tuple[date, date]:
    """The first day of this day, week, weekend, month, quarter or year, or of one `step` on, and the day after it."""
    if unit == "day":
        return today + step * ONE_DAY, today + (step + 1) * ONE_DAY
    if length := MONTHS_IN.get(unit):
        return months(today.year, today.month - (today.month - 1) % length + step * length, length)
    monday = today + timedelta(weeks=step, days=-today.weekday())
    return monday + timedelta(days=5 if unit == "weekend" else 0), monday + timedelta(weeks=1)
