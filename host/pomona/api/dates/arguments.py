"""An argument that must be one date, and the range between two of them."""

from __future__ import annotations

import re
import unicodedata
from datetime import date, datetime, time

from pomona.api.dates.grammar import HALF_A_YEAR, Viewpoint, plain
from pomona.api.dates.periods import ONE_DAY, DateRange, When
from pomona.api.dates.phrases import Phrase, WrongDateError, read_phrase
from pomona.api.dates.stored import YEARS
from pomona.api.errors import ToolError, quoted

DATE_HINT = "Use ISO (2026-03-14, 2026-03-14T09:00), 5 Dec, today, friday 2pm, last week, in 3 days, -7d or +2w."

_CAPITAL_M = re.compile(r"(?<=\d) ?M\b")  # months, where a small m is minutes
_SINCE = re.compile(r"(?i)^\s*(?:since|from) (?=\S)")
_FILLER = re.compile(r"^(?:(?:on|by|during|in|over|within) (?=the |last |past |next )|on |by |during )|[.。,]$")


def parse_when(text: str, now: datetime, *, past: bool = False, day: date | None = None) -> When:
    """Read a date in the zone of `now`. "Friday" or "5 Dec" is the coming one, or with `past` the last; today counts.

    A time alone is on `day`. With no `day` it is today's, or tomorrow's if it has gone by and `past` is not set.
    """
    phrase = _read(text, now, past)
    if phrase.unsaid == "day" and (day or (not past and phrase.when.end < now.replace(second=0, microsecond=0))):
        return _read(text, datetime.combine(day or now.date() + ONE_DAY, time.min, now.tzinfo), past).when
    return phrase.when


def parse_end(text: str, start: datetime, now: datetime, *, past: bool = False) -> When:
    """Read the end of what begins at `start`: a time alone is on that day, and "friday" is not before it."""
    phrase = _read(text, now, past)
    if phrase.unsaid == "day" or (phrase.unsaid and phrase.when.end <= start):
        later = _read(text, start, past=False).when
        if _is_likely(start, later):
            return later
    return phrase.when


def parse_range(after: str | None, before: str | None, now: datetime, *, past: bool = True) -> DateRange:
    """The range that two arguments name. A day, week or month in either is included whole.

    "monday" to "friday" ends on the Friday after that Monday, on whichever day it is asked.
    """
    after = _SINCE.sub("", after) if after else after
    first = _read(after, now, past) if after else None
    start = first.when.start if first else None
    if not before:
        return DateRange(start)
    last = parse_end(before, start, now, past=past) if start else _read(before, now, past).when
    if after and first and first.unsaid in ("month", "year") and not past:
        # "1 Dec" to "31 Dec", asked between the two, is this December.
        begun, ending = _read(after, now, past=True).when.start, _read(before, now, past).when
        if ending.end <= first.when.start and _is_likely(begun, ending):
            start, last = begun, ending
    if start and start.timestamp() >= last.end.timestamp():
        raise ToolError(
            f"`after` ({start.isoformat()}) is not earlier than `before` ({last.end.isoformat()}).",
            "Swap or correct them.",
        )
    return DateRange(start, last.end)


def _is_likely(start: datetime, last: When) -> bool:
    """ "10 Dec" to "5 Dec" is a slip, and not most of a year."""
    return last.start.year == start.year or last.start - start < HALF_A_YEAR


def _read(text: str, now: datetime, past: bool) -> Phrase:
    words = " ".join(plain(_CAPITAL_M.sub("mo", unicodedata.normalize("NFKC", text))).split())
    words, view, reason = _FILLER.sub("", words), Viewpoint(now, past), ""
    if words in ("now", "right now", "现在"):
        return Phrase(When(now, now), len(words))
    if when := _iso(words, now):
        return Phrase(when, len(words))
    try:
        for each in dict.fromkeys((words, words.removeprefix("in "))):  # "in 3 days", but also "in March"
            if (phrase := read_phrase(each, 0, view)) and phrase.end == len(each):
                return phrase
    except WrongDateError as error:
        reason = str(error)
    raise ToolError(f"Could not read {quoted(text)} as a date. {reason}".strip(), DATE_HINT)


def _iso(words: str, now: datetime) -> When | None:
    try:
        moment = datetime.fromisoformat(words.upper())
        moment = moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    except (ValueError, OverflowError):
        return None
    if moment.year not in YEARS:
        return None
    is_day = re.fullmatch(r"\d{8}|\d{4}-\d\d-\d\d", words)
    return When(moment, moment + ONE_DAY if is_day else moment)
