"""Recurrence rules in words, for any app that has them. The parts are those of an iCalendar RRULE."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date

_UNITS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "hourly": "hour"}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def describe_recurrence(
    frequency: str,
    interval: int = 1,
    *,
    weekdays: Sequence[tuple[int, int]] = (),
    month_days: Sequence[int] = (),
    months: Sequence[int] = (),
    year_days: Sequence[int] = (),
    weeks: Sequence[int] = (),
    positions: Sequence[int] = (),
    count: int | None = None,
    until: date | None = None,
) -> str:
    """Such as "every 2 weeks on Monday and Friday, until 2026-06-30".

    `frequency` is daily, weekly, monthly or yearly. A weekday is (0 for Monday to 6, which one): 0 stands for each, 1
    for the first and -1 for the last. A rule with a part that means nothing is called unknown rather than half told.
    """
    unit = _UNITS.get(frequency.lower())
    if not unit or any(day not in range(7) for day, _ in weekdays) or any(each not in range(1, 13) for each in months):
        return "by an unknown rule"
    words = [f"every {interval} {unit}s" if interval > 1 else f"every {unit}"]
    if months:
        words.append(f"in {_listed(_MONTHS[month - 1] for month in months)}")
    if weeks:
        words.append(f"in the {_listed(map(_ordinal, weeks))} week")
    if sorted(weekdays) == [(day, 0) for day in range(5)]:
        words.append("on weekdays")
    elif weekdays:
        days = (f"the {_ordinal(which)} {_WEEKDAYS[day]}" if which else _WEEKDAYS[day] for day, which in weekdays)
        words.append(f"on {_listed(days)}")
    if month_days:
        words.append(f"on the {_listed(map(_ordinal, month_days))} day" + " of the month" * (unit != "month"))
    if year_days:
        words.append(f"on the {_listed(map(_ordinal, year_days))} day of the year")
    clauses = [" ".join(words)]
    if positions:
        clauses.append(f"only the {_listed(map(_ordinal, positions))} of them")
    if count:
        clauses.append("once" if count == 1 else f"{count} times")
    if until:
        clauses.append(f"until {until:%Y-%m-%d}")
    return ", ".join(clauses)


def _ordinal(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{_ordinal(-number)} to last"
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last
