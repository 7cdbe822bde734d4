"""Days and periods in English and in figures."""

from __future__ import annotations

from datetime import date, datetime

from pomona.api.dates import grammar
from pomona.api.dates.grammar import (
    NUMBER_END,
    WORD_END,
    Days,
    Match,
    Pattern,
    UnclearDateError,
    Viewpoint,
    any_of,
    one_day,
    rules,
    word_before,
)
from pomona.api.dates.periods import ONE_DAY, When, months, period, shifted

_MONTH_NAMES = "january february march april may june july august september october november december"
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
_COUNT_NAMES = "one two three four five six seven eight nine ten eleven twelve"
SOON_DAYS = range(-31, 63)
MONTHS = {name[:cut]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for cut in (3, None)} | {"sept": 9}
WEEKDAYS = {name[:cut]: number for number, name in enumerate(_WEEKDAY_NAMES.split()) for cut in (3, 4, 5, None)}
WEEKDAYS["weds"] = 2
COUNTS: dict[str, float] = {name: number for number, name in enumerate(_COUNT_NAMES.split(), 1)}
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
COUNTS |= {name: number for number, name in enumerate(_TEENS.split(), 13)}
COUNTS |= {name: 10 * number for number, name in enumerate(_TENS.split(), 2)}
COUNTS |= {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "half an": 0.5}
STEPS = {"last": -1, "previous": -1, "past": -1, "this past": -1, "this": 0, "current": 0, "next": 1}
STEPS |= {"coming": 1, "this coming": 1}
NAMED_DAYS = {"today": 0, "tonight": 0, "tonite": 0, "yesterday": -1, "last night": -1, "day before yesterday": -2}
NAMED_DAYS |= {"tomorrow": 1, "tmrw": 1, "tmr": 1, "day after tomorrow": 2}
ENDS = {"eod": "day", "cob": "day", "close of business": "day", "eow": "week", "eom": "month", "eoq": "quarter"}
ENDS |= {"eoy": "year"}
_SHORT_UNITS = {"minute": "m min mins", "hour": "h hr hrs", "day": "d", "week": "w wk wks", "fortnight": ""}
_SHORT_UNITS |= {"month": "mo mos mth mths", "quarter": "", "year": "y yr yrs"}
_UNITS = {word: unit for unit, short in _SHORT_UNITS.items() for word in (unit, f"{unit}s", *short.split())}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}

# In prose these are other words or names at least as often as they are dates.
_DOUBTFUL_MONTHS = {name for name in MONTHS if len(name) <= 4 and name != "july"} | {"march", "april", "august"}
_DOUBTFUL_WEEKDAYS = {name for name in WEEKDAYS if not name.endswith("day")} - {"tue", "tues", "thur", "thurs", "fri"}
_BEFORE_A_DAY = {"on", "by", "until", "till", "til", "before", "after", "since", "due", "date", "deadline"}
_BEFORE_A_MONTH = {"in", "since", "during", "until", "till", "by", "before", "early", "mid", "late", "last", "next"}
_BEFORE_A_NAME = {"black", "cyber", "good", "every", "each", "happy"}
_PLANNED_FOR = Pattern(r"\b(?:book|(?:re)?schedul|reserv|confirm|postpon|moved|pushed)\w* (?:\w+ ){0,3}(?:for|to) $")
_PHRASE_GOES_ON = Pattern(r" (?!(?:at|and|or|to|from|for|in|if|so|then|please|pls|i|we|with|about|is|works)\b)[a-z]")

MONTH, UNIT = any_of(MONTHS), any_of(_UNITS)
COUNT = rf"{any_of(COUNTS)}(?:(?<=ty)(?: |-){any_of(_COUNT_NAMES.split()[:9])})?"
_MONTH = rf"(?P<month>{MONTH})(?![a-z])"
_STEP = any_of(STEPS)
_WEEKDAY = rf"(?P<weekday>{any_of(WEEKDAYS)})"
_ON = rf"(?:(?:{_STEP} )?{_WEEKDAY}\.?,? )?"
_TH = "(?:st|nd|rd|th)"
_DAY = rf"(?P<day>\d\d?)(?P<th>{_TH})?(?:(?: ?- ?| to )(?P<last>\d\d?){_TH}?(?![:.]\d| ?[ap]\.?m\b))?"
_YEAR = (
    rf"(?:(?:\.?,? ?|-| of )(?P<year>(?:19|2[01])\d\d|'\d\d|(?<=[a-z]-)\d\d){NUMBER_END}"
    r"| (?:of )?(?P<years>last|this|next) year)?"
)
_AMOUNT = rf"(?P<count>\d{{1,7}}(?:\.\d+)?|{COUNT}(?= )) ?(?P<unit>{UNIT}){WORD_END}"
_PERIOD = "(?P<unit>weekend|week|month|quarter|year)"


def _key(words: str) -> str:
    return " ".join(words.split())


def _count(found: Match) -> float:
    words = _key(found["count"])
    if words[0].isdecimal():
        return float(words)
    return COUNTS.get(words) or sum(COUNTS[word] for word in words.replace("-", " ").split())


def _year(found: Match, view: Viewpoint) -> int | None:
    if found["year"]:
        return _full_year(found["year"].lstrip("'"), view)
    return view.today.year + STEPS[found["years"]] if found["years"] else None


def _full_year(digits: str, view: Viewpoint) -> int:
    if len(digits) > 2:
        return int(digits)
    return 2000 + int(digits) - (100 if 2000 + int(digits) > view.today.year + 30 else 0)


def _follows(found: Match, words: set[str]) -> bool:
    return word_before(found.string, found.start()) in words


def _goes_on(found: Match) -> bool:
    """Whether the next word may belong with these: "sun cream", "the 5th floor", "this may be"."""
    return bool(_PHRASE_GOES_ON.regex.match(found.string, found.end()))


def _iso_moment(found: Match, view: Viewpoint) -> When:
    moment = datetime.fromisoformat(found[0].upper())
    moment = moment.astimezone(view.now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=view.now.tzinfo)
    return When(moment, moment)


def _year_first(found: Match, view: Viewpoint) -> Days:
    month = MONTHS.get(found["month"]) or int(found["month"])
    return grammar.dated(view, int(found["year"]), month, int(found["day"]), WEEKDAYS.get(found["weekday"]))


def _run_together(found: Match, view: Viewpoint) -> Days | None:
    return None if view.prose else one_day(date.fromisoformat(found[0]))._replace(year_stated=True)


def _figures(found: Match, view: Viewpoint) -> Days | None:
    year, first, second = found["year"], int(found["first"]), int(found["second"])
    if found["mark"] != "/" and len(year or "") < 4:
        return None
    if view.prose and not (year or found["weekday"]) and (_goes_on(found) or not _follows(found, _BEFORE_A_DAY)):
        return None
    if view.prose and found[0] == "24/7":
        return None
    full_year, weekday = _full_year(year, view) if year else None, WEEKDAYS.get(found["weekday"])
    month, day = sorted((first, second))
    if month != day and day <= 12:
        month, day = _the_nearer(view, full_year, weekday, first, second)
    return grammar.dated(view, full_year, month, day, weekday)


def _the_nearer(view: Viewpoint, year: int | None, weekday: int | None, first: int, second: int) -> tuple[int, int]:
    """The month and the day, of two numbers that could each be either."""
    years = [year] if year else [view.today.year + step for step in (-1, 0, 1)]
    readings = [(first, second), (second, first)] if view.soon else []
    days = (date(each, *pair) for pair in readings for each in years)
    near = [day for day in days if (day - view.today).days in SOON_DAYS and weekday in (None, day.weekday())]
    if len(near) != 1:
        raise UnclearDateError("Either number could be the month.")
    return near[0].month, near[0].day


def _day_and_month(found: Match, view: Viewpoint) -> Days | None:
    year, weekday = _year(found, view), WEEKDAYS.get(found["weekday"])
    last = int(found["last"]) if found["last"] else None
    days = grammar.dated(view, year, MONTHS[found["month"]], int(found["day"]), weekday, last)
    is_verb = found["month"] in ("may", "march") and not (year or found["weekday"] or found["th"] or last)
    return days._replace(doubtful=True) if is_verb and _goes_on(found) and not _follows(found, _BEFORE_A_DAY) else days


def _ordinal_day(found: Match, view: Viewpoint) -> Days | None:
    if found["step"]:
        return one_day(period(view.today, "month", STEPS[found["step"]])[0].replace(day=int(found["day"])))
    if not view.prose or found["weekday"]:
        return grammar.day_of_month(view, int(found["day"]), WEEKDAYS.get(found["weekday"]))
    has_article = found[0].startswith("the")
    planned = has_article and _PLANNED_FOR.regex.search(found.string, max(0, found.start() - 60), found.start())
    led = planned or _follows(found, _BEFORE_A_DAY)
    if _goes_on(found) or not (led or has_article):
        return None
    return grammar.day_of_month(view, int(found["day"]))._replace(doubtful=not led)


def _some_months(found: Match, view: Viewpoint, month: int, count: int) -> Days:
    """ "Last March" is over and "next March" has not begun."""
    year, step = _year(found, view), STEPS.get(_key(found["step"] or ""))
    if year is not None or step is None:
        return grammar.in_year(lambda each: months(each, month, count), year, view)
    first, following = months(view.today.year, month, count)
    if (step < 0 and following > view.today) or (step > 0 and first <= view.today):
        return Days(*months(first.year + step, month, count))
    if step == 0 and not view.past and following <= view.today:
        return Days(*months(first.year + 1, month, count))
    return Days(first, following)


def _month(found: Match, view: Viewpoint) -> Days | None:
    if view.prose and found["month"] in _DOUBTFUL_MONTHS and not (found["year"] or found["years"]):
        led = found["step"] or _follows(found, _BEFORE_A_MONTH) or _is_edge(found)
        is_verb = found["step"] == "this" and found["month"] in ("may", "march", "mar") and _goes_on(found)
        if not led or is_verb or found.string.startswith("'s", found.end()):
            return None
    return _some_months(found, view, MONTHS[found["month"]], 1)


def _is_edge(found: Match) -> bool:
    return found.string.endswith(("end of ", "start of ", "beginning of "), 0, found.start())


def _quarter(found: Match, view: Viewpoint) -> Days:
    return _some_months(found, view, 3 * (_ORDINALS.get(found["nth"]) or int(found["number"])) - 2, 3)


def _year_and_quarter(found: Match, view: Viewpoint) -> Days:
    return Days(*months(int(found[1]), 3 * int(found[2]) - 2, 3), year_stated=True)


def _year_and_month(found: Match, view: Viewpoint) -> Days | None:
    if view.prose and (_goes_on(found) or not _follows(found, {"in", "since", "during"})):
        return None
    first = date(int(found["year"]), int(found["month"] or 1), 1)
    return Days(*months(first.year, first.month, 1 if found["month"] else 12), year_stated=True)


def _named_day(found: Match, view: Viewpoint) -> Days:
    name = _key(found["name"])
    day = one_day(view.today + NAMED_DAYS[name] * ONE_DAY)
    return day._replace(part="night") if name.endswith(("night", "nite")) else day


def _weekday(found: Match, view: Viewpoint) -> Days | None:
    weekday, word = WEEKDAYS[found["weekday"]], _key(found["step"] or "")
    if week := found["week"] or found["week_first"]:
        return grammar.weekday_of_week(view, weekday, STEPS[week])
    if view.prose and _follows(found, _BEFORE_A_NAME):
        return None
    step, ahead = STEPS.get(word), (weekday - view.today.weekday()) % 7
    if step is None:
        days = grammar.nearest_weekday(view, weekday)
    elif step == 0 and view.past:
        days = grammar.weekday_of_week(view, weekday, 0)
    else:
        days = one_day(view.today + ONE_DAY * {-1: ahead - 7, 0: ahead, 1: ahead or 7}[step])
    if found["weekday"] in _DOUBTFUL_WEEKDAYS and (_goes_on(found) or not (word or _follows(found, _BEFORE_A_DAY))):
        return days._replace(doubtful=True)
    return days


def _period(found: Match, view: Viewpoint) -> Days | When:
    word, unit = _key(found["step"]), found["unit"]
    if unit == "weekend" and "coming" in word:
        return Days(*period(view.today, unit, 0))
    if unit != "weekend" and (word.endswith(("past", "coming")) or (found["the"] and word == "last")):
        return grammar.stretch(view, unit, STEPS[word])
    return Days(*period(view.today, unit, STEPS[word]))


def _stretch(found: Match, view: Viewpoint) -> Days | When | None:
    step = STEPS[_key(found["step"])]
    return grammar.stretch(view, _UNITS[found["unit"]], step * _count(found)) if step else None


def _last_hour(found: Match, view: Viewpoint) -> Days | When:
    return grammar.stretch(view, found["unit"] or "day", STEPS[found["step"] or "past"])


def _ahead(found: Match, view: Viewpoint) -> Days | When | None:
    if view.prose and len(found["unit"]) == 1 and found["unit"] != "h":  # "in 3D", "within 5m"
        return None
    if found["minutes"] or found["half"]:
        if _UNITS[found["unit"]] != "hour":
            return None
        return grammar.away(view, "minute", 60 * _count(found) + int(found["minutes"] or 30))
    return grammar.away(view, _UNITS[found["unit"]], _count(found))


def _ago(found: Match, view: Viewpoint) -> Days | When:
    return grammar.away(view, _UNITS[found["unit"]], _count(found) * (-1 if found["ago"] else 1))


def _weeks_from(found: Match, view: Viewpoint) -> Days:
    name = found["name"]
    day = view.today + ONE_DAY if name == "tomorrow" else grammar.nearest_weekday(view, WEEKDAYS[name]).first
    return one_day(shifted(datetime.combine(day, view.now.timetz()), _UNITS[found["unit"]], _count(found)).date())


def _signed(found: Match, view: Viewpoint) -> When:
    moment = shifted(view.now, _UNITS[found["unit"]], _count(found) * (-1 if found["sign"] == "-" else 1))
    return When(moment, moment)


def _end(found: Match, view: Viewpoint) -> Days | None:
    unit = found["unit"] or ENDS[_key(found["short"])]
    if view.prose and (found["short"] == "cob" or (unit == "day" and "the" in found[0])):
        return _last_day(view, unit) if _follows(found, _BEFORE_A_DAY) else None  # "at the end of the day, ..."
    if found["edge"] in ("start", "beginning"):
        return one_day(period(view.today, unit, 0 if view.past or unit == "day" else 1)[0])
    return _last_day(view, unit)


def _last_day(view: Viewpoint, unit: str) -> Days:
    return edge_of(Days(*period(view.today, unit, 0)), view, end=True)


def edge_of(days: Days, view: Viewpoint, *, end: bool) -> Days:
    """The first or last day. In what people write to each other, a week ends on Friday."""
    day = days.following - ONE_DAY if end else days.first
    if end and view.prose and (days.following - days.first).days == 7 and day - 2 * ONE_DAY >= view.today:
        day -= 2 * ONE_DAY
    return days._replace(first=day, following=day + ONE_DAY)


_YEAR_FIRST = rf"{_ON}(?P<year>\d{{4}})([-/.])(?P<month>\d\d?|{MONTH})[-/.](?P<day>\d\d?)(?!-\d){NUMBER_END}"
_FIGURES = rf"{_ON}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?:(?P=mark)(?P<year>(?:19|20)?\d\d))?(?!-\d)"
_EITHER_WAY = rules(
    (rf"{_ON}(?:the )?{_DAY}(?: of |\.? ?|-){_MONTH}{_YEAR}{WORD_END}", _day_and_month),
    (_YEAR_FIRST, _year_first),
    (_FIGURES + NUMBER_END, _figures),
    (rf"{_AMOUNT} (?:(?P<ago>ago|back)|from (?:now|today)){WORD_END}", _ago),
    (rf"{_AMOUNT} (?:from|on) (?P<name>tomorrow|{any_of(WEEKDAYS)}){WORD_END}", _weeks_from),
    (rf"{_ON}(?:the )?(?P<day>\d\d?){_TH}(?: of (?P<step>last|this|next) month)?{WORD_END}", _ordinal_day),
)
# The first rule that gives a meaning wins, so a longer phrase stands above its own beginning.
FROM_A_DIGIT = [
    *rules((r"\d{4}-\d\d-\d\dt\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?(?! ?[a-z])", _iso_moment)),
    *_EITHER_WAY,
    *rules(
        (rf"\d{{8}}{WORD_END}", _run_together),
        (rf"(\d{{4}})(?: |-)?q([1-4]){WORD_END}", _year_and_quarter),
        (rf"(?P<year>\d{{4}})(?:[-/](?P<month>\d\d?))?(?!-\d){NUMBER_END}", _year_and_month),
    ),
]
FROM_A_LETTER = [
    *rules(
        (rf"(?:the )?(?P<name>{any_of(NAMED_DAYS)}){WORD_END}", _named_day),
        (rf"{_ON}{_MONTH}(?:\.? ?|-)(?:the )?{_DAY}{_YEAR}{NUMBER_END}(?! ?[ap]m\b)", _day_and_month),
    ),
    *_EITHER_WAY,
    *rules(
        (
            rf"(?:(?P<week_first>last|this|next) week,? (?:on )?|(?P<step>{_STEP}) )?{_WEEKDAY}"
            rf"(?:,? (?:of )?(?P<week>last|this|next) week)?{WORD_END}(?! of (?:the|each|every|{MONTH})\b)",
            _weekday,
        ),
        (rf"(?:(?P<step>{_STEP}) )?{_MONTH}{_YEAR}{WORD_END}", _month),
        (rf"(?P<the>the )?(?P<step>{_STEP}) {_PERIOD}{WORD_END}(?! of\b)", _period),
        (
            rf"(?:in|within) {_AMOUNT}(?: (?:and )?(?P<minutes>\d\d?) ?m(?:in(?:ute)?s?)?\b|(?P<half> and a half))?"
            r"(?:'? time)?(?! ago)",
            _ahead,
        ),
        (rf"(?:the )?(?P<step>{_STEP}) {_AMOUNT}", _stretch),
        (rf"(?:the )?(?:(?P<step>last|past|next) (?P<unit>hour|fortnight)|past day){WORD_END}", _last_hour),
        (rf"(?:the )?weekend{WORD_END}", lambda found, view: grammar.nearest_weekend(view)),
        (r"this(?= (?:morning|afternoon|evening)\b)", lambda found, view: one_day(view.today)),
        (
            rf"(?:the )?(?:(?P<step>{_STEP}) )?(?:q(?P<number>[1-4])|(?P<nth>{any_of(_ORDINALS)}) quarter)"
            rf"{_YEAR}{WORD_END}",
            _quarter,
        ),
        (
            rf"(?:the )?(?:(?P<edge>end|start|beginning)(?: |-)of(?: |-)(?:the )?(?P<unit>day|week|month|quarter|year)"
            rf"|(?P<short>{any_of(ENDS)})){WORD_END}",
            _end,
        ),
    ),
]


def _only(*meanings: grammar.Meaning) -> list[grammar.Rule]:
    return [rule for rule in FROM_A_LETTER if rule[1] in meanings]


# Most dates in prose begin with one of these, and need not try every rule.
BY_FIRST_LETTERS = {name[:3]: _only(_day_and_month, _month) for name in MONTHS} | {
    name[:3]: _only(_day_and_month, _year_first, _figures, _ordinal_day, _weekday) for name in WEEKDAYS
}
FROM_A_SIGN = rules(
    (rf"- ?{_AMOUNT} (?P<ago>ago)", _ago),
    (rf"(?P<sign>[+-]) ?{_AMOUNT}", _signed),
    (r"--(\d\d)-(\d\d)", lambda found, view: grammar.dated(view, None, int(found[1]), int(found[2]))),  # a birthday
)
