"""Dates as people say them, and as Apple stores them.

`arguments` reads a text that must be one date, and `finding` finds those in prose. Both use `phrases`, which joins a
day (`english`, `chinese`) to a time (`clock`). The grammar is ours because the libraries give an instant where a period
is meant, pick a side of 01/02/2026, and overlook a wrong weekday.
"""

from pomona.api.dates.arguments import parse_end, parse_range, parse_when
from pomona.api.dates.finding import FoundDate, find_dates
from pomona.api.dates.periods import DateRange, When
from pomona.api.dates.stored import from_apple_time, from_unix_time, to_apple_time

__all__ = [
    "DateRange",
    "FoundDate",
    "When",
    "find_dates",
    "from_apple_time",
    "from_unix_time",
    "parse_end",
    "parse_range",
    "parse_when",
    "to_apple_time",
]
