"""A whole date at one place in a text: a day and a time in either order, or one of them."""

from __future__ import annotations

from datetime import datetime, time
from typing import NamedTuple

from pomona.api.dates import chinese, english
from pomona.api.dates.clock import Clock, at, during, read_clock, read_part
from pomona.api.dates.grammar import HALF_A_YEAR, Days, Pattern, UnclearDateError, Unsaid, Viewpoint
from pomona.api.dates.periods import ONE_DAY, When
from pomona.api.dates.stored import YEARS

_EDGE = Pattern(r"(?:the )?(?:(end)|start|beginning) of (?:the )?+(?!(?:day|week|month|quarter|year)\b)")
_END_OF_DAY = Pattern(r"(?:by )?(?:eod|cob|end of (?:the )?day|close of business)\b,? ?(?:on )?")
_TO_A_TIME = Pattern(r"\.?,? ?(?:[-|·•] )?")
_TO_NEXT_LINE = Pattern(r"\s{1,4}(?:time: ?)?")
_TO_A_DAY = Pattern(r",? (?:on )?")
_THROUGH = Pattern(r" ?[-~至到] ?| (?:to|through|until) ")
_TIME_WORDS = ("at", "noon", "mid", "eod", "cob", "end", "close")
_BLANK = Pattern(" ?")


class Phrase(NamedTuple):
    """A date, and the place in the text where it ends."""

    when: When
    end: int
    unsaid: Unsaid | None = None
    year_stated: bool = False
    time_stated: bool = False


class WrongDateError(ValueError):
    """Words up to the place `end` that are meant as a date, and cannot be one."""

    def __init__(self, end: int, cause: Exception) -> None:
        super().__init__(str(cause) if isinstance(cause, UnclearDateError) else "")
        self.end = end


def read_phrase(text: str, place: int, view: Viewpoint) -> Phrase | None:
    """The date that starts at `place` in a plain text. A time with no day is today's."""
    try:
        may_be_time = not view.prose or not "a" <= text[place] <= "z" or text.startswith(_TIME_WORDS, place)
        phrase = (_time_first(text, place, view) if may_be_time else None) or _day_first(text, place, view)
    except WrongDateError:
        raise
    except (ValueError, OverflowError) as error:
        raise WrongDateError(place + 1, error) from error
    return phrase if phrase and phrase.when.start.year in YEARS else None


def end_of_time(text: str, place: int, view: Viewpoint) -> int:
    """Where the time that follows a day ends, if one does."""
    try:
        return _time(text, _skip(_TO_A_TIME, text, place), view)[2]
    except ValueError:
        return place


def _skip(pattern: Pattern, text: str, place: int) -> int:
    found = pattern.regex.match(text, place)
    return found.end() if found else place


def _days(text: str, place: int, view: Viewpoint) -> tuple[Days | When, int] | None:
    first = text[place : place + 1]
    if first.isdecimal():
        rules = english.FROM_A_DIGIT if text[place : place + 6].isascii() else chinese.RULES + english.FROM_A_DIGIT
    elif not first.isascii():
        rules = chinese.RULES
    elif not first.isalpha():
        rules = [] if view.prose else english.FROM_A_SIGN
    elif (edge := _EDGE.regex.match(text, place)) and not _EDGE.regex.match(text, edge.end()):
        inner = _days(text, edge.end(), view)
        if not inner or isinstance(inner[0], When):
            return None
        return english.edge_of(inner[0], view, end=bool(edge[1])), inner[1]
    else:
        rules = english.BY_FIRST_LETTERS.get(text[place : place + 3], english.FROM_A_LETTER)
    for pattern, meaning in rules:
        if found := pattern.regex.match(text, place):
            try:
                if meant := meaning(found, view):
                    return meant, found.end()
            except (ValueError, OverflowError) as error:
                raise WrongDateError(found.end(), error) from error
    return None


def _time(text: str, place: int, view: Viewpoint) -> tuple[Clock | None, str | None, int]:
    """A clock time and a part of the day, in either order, and where they end."""
    if part := read_part(text, place):
        clock = read_clock(text, _skip(_BLANK, text, part[1]), view)
        return clock, part[0], clock.end if clock else part[1]
    clock = read_clock(text, place, view)
    if clock and (part := read_part(text, _skip(_BLANK, text, clock.end))):
        return clock, *part
    return clock, None, clock.end if clock else place


def _time_first(text: str, place: int, view: Viewpoint) -> Phrase | None:
    if eod := _END_OF_DAY.regex.match(text, place):
        return _day_first(text, eod.end(), view)
    clock, part, end = _time(text, place, view)
    if not clock and not part:
        return None
    days, unsaid = Days(view.today, view.today + ONE_DAY, "day"), True
    after = _skip(_TO_A_DAY, text, end)
    if clock and after > end and (found := _days(text, after, view)) and isinstance(found[0], Days):
        (days, end), unsaid = (found[0], found[1]), False
        if not part and (later := read_part(text, _skip(_BLANK, text, end))):
            part, end = later
    part = part or days.part
    if clock and not part and (clock.needs_part or (unsaid and not clock.alone)):
        return None
    if (not clock and view.prose) or days.following - days.first > ONE_DAY:
        return None
    return _joined(days, clock, part, end, view)


def _day_first(text: str, place: int, view: Viewpoint) -> Phrase | None:
    if not (found := _days(text, place, view)):
        return None
    days, end = found
    if isinstance(days, When):
        return Phrase(days, end, year_stated=text[place : place + 4].isdecimal(), time_stated=True)
    if days.following - days.first > ONE_DAY:
        return _joined(days, None, None, end, view)
    if through := _through(days, text, (place, end), view):
        return through
    after = _skip(_TO_A_TIME, text, end)
    if view.prose and text[end:after].startswith(". ") and not text[after : after + 1].isdecimal():
        after = end  # a new sentence
    if text.startswith(("\n", "\r"), after):
        after = _skip(_TO_NEXT_LINE, text, after)
    if eod := _END_OF_DAY.regex.match(text, after):
        return _joined(days, None, None, after + len(eod[0].rstrip(", ")), view)
    clock, part, time_end = _time(text, after, view)
    if clock and clock.needs_part and not (part or days.part):
        if not view.prose:
            raise UnclearDateError("The hour could be in the morning or in the evening.")
        clock, time_end = None, end
    if view.prose and days.doubtful and not clock and not part:
        return None
    return _joined(days, clock, part or days.part, time_end if clock or part else end, view)


def _through(days: Days, text: str, span: tuple[int, int], view: Viewpoint) -> Phrase | None:
    """ "28 Dec - 3 Jan 2027": a year at either end holds for both."""
    mark = _THROUGH.regex.match(text, span[1])
    if not mark or not (days.unsaid == "year" or days.year_stated):
        return None
    found = _days(text, mark.end(), _seen_from(days, view, past=False))
    if not found or isinstance(last := found[0], When) or not (last.unsaid == "year" or last.year_stated):
        return None
    if last.year_stated and (again := _days(text, span[0], _seen_from(last, view, past=True))):
        days = again[0] if isinstance(again[0], Days) else days
    stated = days.year_stated or last.year_stated
    if last.following <= days.first or (not stated and last.following - days.first > HALF_A_YEAR):
        return None
    if view.prose and mark[0].strip() == "to" and "move" in text[max(0, span[0] - 40) : span[0]]:
        return None  # "moved from 8 Jan to 11 Jan" is two dates
    return _joined(Days(days.first, last.following, None if stated else "year", stated), None, None, found[1], view)


def _seen_from(days: Days, view: Viewpoint, *, past: bool) -> Viewpoint:
    return Viewpoint(datetime.combine(days.first, time.min, view.now.tzinfo), past, view.prose, view.soon)


def _joined(days: Days, clock: Clock | None, part: str | None, end: int, view: Viewpoint) -> Phrase:
    if clock:
        moment = at(days.first, clock, part, view.now)
        when = When(moment, moment)
    elif part:
        when = during(days.first, part, view.now)
    else:
        zone = view.now.tzinfo
        when = When(datetime.combine(days.first, time.min, zone), datetime.combine(days.following, time.min, zone))
    return Phrase(when, end, days.unsaid, days.year_stated, clock is not None)
