"""The dates in prose: a query, a mail or a text."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from pomona.api.dates import chinese, english
from pomona.api.dates.grammar import Pattern, Viewpoint, any_of, plain, word_before
from pomona.api.dates.periods import ONE_DAY, When
from pomona.api.dates.phrases import Phrase, WrongDateError, end_of_time, read_phrase

_NAMES = [*english.MONTHS, *english.WEEKDAYS]
_COUNT = rf"(?:\d+(?:\.\d+)? ?|{english.COUNT} )"
_AFTER_A_STEP = any_of([*_NAMES, "week", "month", "quarter", "year", "hour", "fortnight", "day", "night", "q"])
_OPENING_WORDS = [*_NAMES, *english.NAMED_DAYS, *english.ENDS, "noon", "midday", "midnight", "q1", "q2", "q3", "q4"]
_OPENING_WORDS += ["end of", "end-of", "start of", "beginning of", "the end of", "the weekend", "the day after"]
_OPENING_WORDS += ["the day before", "this morning", "this afternoon", "this evening"]
_LEADING_WORDS = [*english.STEPS, *english.COUNTS, "in", "within", "at", "the", "first", "second", "third", "fourth"]
_FIRST_LETTERS = any_of({f"{word} "[:3] for word in _LEADING_WORDS + _OPENING_WORDS if word != "a"})
# Where a date may begin. The rules run only there, so text without dates costs one scan. Starting at the character
# before lets the scan skip through words, and leaves out prices, paths, addresses and the insides of numbers.
_OPENING = Pattern(
    r"[^a-z0-9$€£¥#/.:@_=+&?\\]"
    rf"(?=\d|a\s|{_FIRST_LETTERS})(?<![\d/]-)(?="
    rf"\d(?!\d\d[-/.:])(?:\d{{0,3}}(?:[-/.:h]\d|(?:st|nd|rd|th)\b"
    rf"|(?:\.? ?|-| of )(?:{english.MONTH}|[ap]\.?m\b|q\d|o'?clock|noon)"
    rf"| ?(?:-|to) ?\d| ?{english.UNIT} (?:ago|back|from|on))|(?<=[12])[09]\d\d\b)"
    rf"|{any_of(_OPENING_WORDS)}(?![a-z])"
    rf"|{any_of(english.STEPS)} (?:{_AFTER_A_STEP}|{_COUNT}{english.UNIT})"
    rf"|{english.COUNT} {english.UNIT} (?:ago|back|from|on)"
    rf"|(?:in|within) {_COUNT}{english.UNIT}\b|at \d|the (?:\d\d?[snrt]|last (?:week|month|year))"
    r"|(?:first|second|third|fourth) quarter)"
)
_CHINESE_OPENING = Pattern(
    rf"(?<![\d{chinese.NUMERALS}])(?:{chinese.NUMBER}|半) ?个?[年月日号天周星礼小分钟季]|第.季度|[月年][底末]"
    r"|[上下这本]{1,2}一?个?(?:[周月]|星期|礼拜|季度)|(?:周|星期|礼拜)[一二三四五六日天末]"
    r"|大?[前昨今明后去][天日年晚夜早]"
    r"|最近|过去|近|未来|接下来|凌晨|早[上晨]|[上中下]午|傍晚|晚上|(?<=[一-鿿]:)\d"
)
_TOO_FAR_AHEAD = timedelta(days=300)
_HAS_CHINESE = Pattern("[一-鿿]")
_BEFORE_A_NUMBER = {"v", "version", "ver", "release", "build", "order", "invoice", "ref", "no.", "number", "id", "tel"}
_BEFORE_A_NUMBER |= {"phone", "code", "sku", "ticket", "tracking"}


@dataclass(frozen=True)
class FoundDate:
    """A date in a text, at `text[span[0]:span[1]]`. The flags say what the words gave, and was not inferred."""

    span: tuple[int, int]
    when: When
    year_stated: bool
    time_stated: bool
    day_stated: bool


def find_dates(text: str, now: datetime, *, past: bool = False, soon: bool = False) -> list[FoundDate]:
    """The dates in free text, in order, as seen from `now`. With `past`, "Friday" and "5 Dec" are the last ones.

    What is unclear or impossible (01/02/2026, a weekday that is not its date's) is left out. With `soon`, for text
    about the weeks ahead, such figures count if only one way to read them falls from a month back to two ahead.
    """
    words, view = " " + plain(text), Viewpoint(now, past, prose=True, soon=soon)
    found: list[FoundDate] = []
    done = 0
    for place in _openings(words):
        if place < done or (words[place].isdecimal() and _is_a_number(words, place)):
            continue
        try:
            phrase = _phrase(words, place, view)
        except WrongDateError as wrong:
            done = end_of_time(words, wrong.end, view)  # or its time would be taken for today's
            continue
        if phrase:
            done = phrase.end
            span = (place - 1, done - 1)
            found.append(FoundDate(span, phrase.when, phrase.year_stated, phrase.time_stated, phrase.unsaid != "day"))
    return found


def _openings(words: str) -> list[int]:
    places = [found.end() for found in _OPENING.regex.finditer(words)]
    if not words.isascii() and _HAS_CHINESE.regex.search(words):
        place = 0
        while found := _CHINESE_OPENING.regex.search(words, place):  # they can overlap: 以后天 and 后天
            places.append(found.start())
            place = found.start() + 1
    return sorted(set(places))


def _is_a_number(words: str, place: int) -> bool:
    """Whether figures follow a word such as "version" or "order", with no month's name to make them a date."""
    figures = words[place : place + 6]
    return figures.isascii() and not any(map(str.isalpha, figures)) and word_before(words, place) in _BEFORE_A_NUMBER


def _phrase(words: str, place: int, view: Viewpoint) -> Phrase | None:
    phrase = read_phrase(words, place, view)
    if phrase and phrase.unsaid == "year" and not view.past and phrase.when.start - view.now > _TOO_FAR_AHEAD:
        # "Your letter of 20 September", written in October, is not about next year.
        with suppress(WrongDateError):
            return read_phrase(words, place, view._replace(past=True))
    if (
        phrase
        and phrase.unsaid == "day"
        and not view.past
        and phrase.when.end < view.now.replace(second=0, microsecond=0)
    ):
        tomorrow = datetime.combine(view.today + ONE_DAY, time.min, view.now.tzinfo)
        return read_phrase(words, place, view._replace(now=tomorrow))
    return phrase
