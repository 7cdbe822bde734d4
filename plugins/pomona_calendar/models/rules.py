"""Apple's repeat rules, and the days that they name. Knows nothing of times of day or zones."""

from __future__ import annotations

import calendar
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
MAX_COUNTED_YEARS = 100
"""A rule with a count can only be followed from its start. This is how far."""

_WEEKDAY = re.compile(rf"([+-]?\d{{1,2}})?({'|'.join(WEEKDAYS)})")
_LARGEST = {"M": 31, "O": 12, "S": 366}
# dateutil looks for a rule's next day until the year 9999, which for 30 February takes seconds. So each year is
# expanded as its twin: the last year before 9999 that has the same weekdays and length.
_TWIN_YEARS = {(calendar.weekday(year, 1, 1), calendar.isleap(year)): year for year in range(9971, 9999)}


class Frequency(IntEnum):
    DAILY = 1
    WEEKLY = 2
    MONTHLY = 3
    YEARLY = 4


class Rule(NamedTuple):
    frequency: Frequency
    interval: int = 1
    times: int | None = None
    """The count of occurrences."""
    until: float | None = None
    """The last moment at which an occurrence may start, encoded like the series' start."""
    weekdays: tuple[tuple[int, int], ...] = ()
    """(ordinal, weekday) pairs. The ordinal 0 is every such day, and the weekday 0 is Monday."""
    month_days: tuple[int, ...] = ()
    months: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()


def parse_rule(frequency: int, interval: int, count: int, until: float | None, specifier: str) -> Rule:
    """A `Recurrence` row as a rule. Raises `ValueError` if any part is unknown: without it the days would be wrong."""
    parts = dict(part.split("=") for part in specifier.replace(" ", "").upper().split(";") if part)
    values = {key: text.split(",") for key, text in parts.items() if text}
    weekdays = tuple(map(_weekday, values.pop("D", ())))
    numbers = {key: tuple(map(int, texts)) for key, texts in values.items()}
    in_range = all(0 < abs(number) <= _LARGEST.get(key, 0) for key in numbers for number in numbers[key])
    if not in_range or min(interval, count, *numbers.get("O", ())) < 0:
        raise ValueError("unknown key, or a value out of range")
    month_days, months, positions = (numbers.get(key, ()) for key in "MOS")
    ordinals = {abs(ordinal) for ordinal, _ in weekdays}
    weeks = 53 if frequency == Frequency.YEARLY and not months else 5
    if max(ordinals, default=0) > weeks or (0 in ordinals and len(ordinals) > 1):
        raise ValueError("a ninth Monday, or every Monday beside a first Friday, which dateutil gets wrong")
    return Rule(Frequency(frequency), interval or 1, count or None, until, weekdays, month_days, months, positions)


def days_in_year(rule: Rule, first: date, year: int) -> tuple[int, ...]:
    """The ordinals of the days after `first` that the rule names in `year`, whatever its count and end."""
    from dateutil import rrule

    begin = _first_period(rule, first, year)
    if begin is None:
        return ()
    # These default to those of the rule's start, which here is not the series' own.
    weekdays, month_days, months = rule.weekdays, rule.month_days, rule.months
    if not weekdays and not month_days:
        weekdays = ((0, first.weekday()),) if rule.frequency is Frequency.WEEKLY else ()
        month_days = (first.day,) if rule.frequency >= Frequency.MONTHLY else ()
        months = months or ((first.month,) if rule.frequency is Frequency.YEARLY else ())
    twin = _TWIN_YEARS[calendar.weekday(year, 1, 1), calendar.isleap(year)]
    shift = date(twin, 1, 1) - date(year, 1, 1)
    moments = rrule.rrule(
        getattr(rrule, rule.frequency.name),
        dtstart=datetime.combine(begin + shift, time.min),
        until=datetime.combine(date(twin, 12, 31), time.min),
        interval=rule.interval,
        wkst=rrule.MO,
        byweekday=[rrule.weekday(weekday, ordinal or None) for ordinal, weekday in weekdays] or None,
        bymonthday=month_days or None,
        bymonth=months or None,
        bysetpos=rule.positions or None,
    )
    earliest = max(first + timedelta(days=1), date(year, 1, 1)).toordinal()
    days = []
    with suppress(ValueError):  # the next period, long after the twin year, is a week that ends after 9999
        for moment in moments:
            days.append(moment.toordinal() - shift.days)
    return tuple(day for day in days if day >= earliest)


@lru_cache(maxsize=4096)
def last_counted_day(rule: Rule, first: date) -> int | None:
    """The ordinal of the day on which the rule's count runs out; None if that is beyond `MAX_COUNTED_YEARS`."""
    remaining = (rule.times or 0) - 1  # the first day counts, even if the rule does not name it
    if remaining == 0:
        return first.toordinal()
    for year in range(first.year, first.year + MAX_COUNTED_YEARS):
        days = days_in_year(rule, first, year)
        if len(days) >= remaining:
            return days[remaining - 1]
        remaining -= len(days)
    return None


def _first_period(rule: Rule, first: date, year: int) -> date | None:
    """The start of the rule's first day, week, month or year that touches `year`, if its interval leaves one."""
    if rule.frequency <= Frequency.WEEKLY:
        length = 7 if rule.frequency is Frequency.WEEKLY else 1
        origin = first.toordinal() - first.weekday() % length
        periods = max(0, (date(year, 1, 1).toordinal() - origin) // length)
        day = origin + (periods + -periods % rule.interval) * length
        return date.fromordinal(day) if day <= date(year, 12, 31).toordinal() else None
    length = 12 if rule.frequency is Frequency.YEARLY else 1
    origin = first.year * 12 + first.month - 1 - (first.month - 1) % length
    periods = max(0, (year * 12 - origin) // length)
    month = origin + (periods + -periods % rule.interval) * length
    return date(year, month % 12 + 1, 1) if month // 12 == year else None


def _weekday(text: str) -> tuple[int, int]:
    if not (match := _WEEKDAY.fullmatch(text)):
        raise ValueError("not a weekday")
    return int(match[1] or 0), WEEKDAYS.index(match[2])
