"""The weeks that an item looks ahead to, so that a booking made months ago is found without reading all mail."""

from __future__ import annotations

from datetime import date, timedelta

from pomona.api import Category, DateRange, Document, find_dates
from pomona.api.search import DATED_OPENING_CHARS

MAX_SPAN = timedelta(days=62)
MAX_RANGE = timedelta(days=3660)
# The index reads a text in this Mac's time zone, and a client may have another.
MARGIN = timedelta(days=1)


def weeks_named(document: Document) -> set[str]:
    spans = [(each.start, each.end or each.start) for each in document.bookings if each.start]
    has_author = any(person.role == "from" for person in document.people)
    if document.date and has_author and document.category != Category.NEWSLETTER:
        written = document.date.astimezone()
        found = find_dates(f"{document.title}\n{document.text[:DATED_OPENING_CHARS]}", written, soon=True)
        spans += [(each.when.start, each.when.end) for each in found if each.day_stated and each.when.end > written]
    return {week for first, last in spans for week in _weeks(first, last, MAX_SPAN)}


def weeks_in(dates: DateRange) -> list[str]:
    if dates.start is None or dates.end is None:
        raise ValueError("`looks_ahead_to` needs both a start and an end")
    return _weeks(dates.start - MARGIN, dates.end + MARGIN, MAX_RANGE)


def _weeks(first: date, last: date, longest: timedelta) -> list[str]:
    low = first.toordinal()
    high = min(max(last.toordinal(), low), low + longest.days)
    return [str(week) for week in range(low // 7, high // 7 + 1)]
