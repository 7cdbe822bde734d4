"""What the rules of every language share: patterns, what a rule gives, and filling in what was left unsaid."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from pomona.api.dates.periods import ONE_DAY, When, period, shifted

HALF_A_YEAR = timedelta(days=183)
# Each stands for one character, so that a place in the plain text is the same place in the original.
_PLAIN = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | dict(
    zip("‐‑‒–—−’İ週個這後禮號點時鐘兩過來", "------'i周个这后礼号点时钟两过来", strict=True)
)
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")

Unsaid = Literal["day", "week", "month", "year"]


class UnclearDateError(ValueError):
    """A refusal whose reason is worth telling the user."""


class Viewpoint(NamedTuple):
    """When a text is read, which way it looks, and whether it is prose, where most words are no dates."""

    now: datetime
    past: bool
    prose: bool = False
    soon: bool = False

    @property
    def today(self) -> date:
        return self.now.date()


class Days(NamedTuple):
    """From `first` up to but not including `following`."""

    first: date
    following: date
    unsaid: Unsaid | None = None  # what the viewpoint's direction had to supply
    year_stated: bool = False
    part: str | None = None  # of the day, where one word names both: "tonight"
    doubtful: bool = False  # in prose, a date only if a time follows: "sat"


class Pattern:
    """A regular expression that is compiled on first use. A space in it stands for one or two blanks on a line."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self._source.replace(" ", r"(?:[^\S\n]{1,2})"))


Match = re.Match[str]
Meaning = Callable[[Match, Viewpoint], Days | When | None]
"""Gives None if the words are no date after all, and raises ValueError if they are a wrong one."""
Rule = tuple[Pattern, Meaning]

WORD_END = r"(?![a-z0-9])"  # unlike \b, this holds before a Chinese character
NUMBER_END = r"(?![a-z0-9%]|[:./]\d|,\d{3}(?!\d))"


def rules(*pairs: tuple[str, Meaning]) -> list[Rule]:
    return [(Pattern(source), meaning) for source, meaning in pairs]


def plain(text: str) -> str:
    """In lower case, without full-width or traditional forms, and as long as it was."""
    return (text if text.isascii() else _NOT_PLAIN.sub(lambda found: _PLAIN[found[0]], text)).lower()


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of the words, grouped by first letter, which makes it several times faster to refuse."""
    endings: dict[str, list[str]] = {}
    for word in sorted(words, key=lambda word: (-len(word), word)):
        endings.setdefault(word[0], []).append(word[1:])
    return "(?:" + "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items()) + ")"


def word_before(text: str, place: int) -> str:
    words = text[max(0, place - 16) : place].split()
    return words[-1].strip(":#(-") if words else ""


def one_day(day: date, unsaid: Unsaid | None = None) -> Days:
    return Days(day, day + ONE_DAY, unsaid)


def in_year(
    build: Callable[[int], tuple[date, date]], year: int | None, view: Viewpoint, weekday: int | None = None
) -> Days:
    """The days that `build` gives for a year. With no year, the last or the coming ones; today counts as both."""
    today = view.today
    if year is not None:
        chosen = Days(*build(year), year_stated=True)
    else:
        step = -1 if view.past else 1
        chosen = _first_from(build, today, step)
        if weekday is not None and chosen.first.weekday() != weekday:
            # The weekday may point the other way, but not far: a year off, a slip of one day would fit.
            other = _first_from(build, today, -step)
            if other.first.weekday() == weekday and abs(other.first - today) < HALF_A_YEAR:
                chosen = other
    if weekday is not None and chosen.first.weekday() != weekday:
        raise UnclearDateError(f"{chosen.first} is a {chosen.first:%A}.")
    return chosen


def _first_from(build: Callable[[int], tuple[date, date]], today: date, step: int) -> Days:
    for year in range(today.year - (step > 0), today.year + 9 * step, step):  # 29 February can be eight years away
        with suppress(ValueError):
            first, following = build(year)
            if following > today if step > 0 else first <= today:
                return Days(first, following, "year")
    raise UnclearDateError("There is no such day.")


def dated(
    view: Viewpoint, year: int | None, month: int, day: int, weekday: int | None = None, last: int | None = None
) -> Days:
    """A day of a month, or the days from it to the `last`."""
    if last is not None and last < day:
        raise UnclearDateError("It ends before it starts.")
    return in_year(lambda each: (date(each, month, day), date(each, month, last or day) + ONE_DAY), year, view, weekday)


def day_of_month(view: Viewpoint, day: int, weekday: int | None = None) -> Days:
    """The last or the coming day with this number."""
    for distance in range(63):
        found = view.today + timedelta(days=-distance if view.past else distance)
        if found.day == day:
            return dated(view, found.year, found.month, day, weekday)._replace(unsaid="month", year_stated=False)
    raise UnclearDateError("There is no such day.")


def nearest_weekday(view: Viewpoint, weekday: int) -> Days:
    ahead = (weekday - view.today.weekday()) % 7
    return one_day(view.today + timedelta(days=ahead - 7 if view.past and ahead else ahead), "week")


def weekday_of_week(view: Viewpoint, weekday: int, step: int) -> Days:
    return one_day(period(view.today, "week", step)[0] + timedelta(days=weekday))


def nearest_weekend(view: Viewpoint) -> Days:
    return Days(*period(view.today, "weekend", -1 if view.past and view.today.weekday() < 5 else 0), "week")


def away(view: Viewpoint, unit: str, count: float) -> Days | When:
    """ "In an hour" is a moment, and "in 3 days" a whole day."""
    moment = shifted(view.now, unit, count)
    return When(moment, moment) if unit in ("minute", "hour") else one_day(moment.date())


def stretch(view: Viewpoint, unit: str, count: float) -> Days | When:
    """From now to so far back or ahead. Days are whole at both ends."""
    other = shifted(view.now, unit, count)
    start, end = (other, view.now) if count < 0 else (view.now, other)
    return When(start, end) if unit in ("minute", "hour") else Days(start.date(), end.date() + ONE_DAY)
