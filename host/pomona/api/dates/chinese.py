"""Days and periods in Chinese, which has no spaces to show where a word begins."""

from __future__ import annotations

from pomona.api.dates import grammar
from pomona.api.dates.grammar import Days, Match, Viewpoint, any_of, one_day, rules
from pomona.api.dates.periods import ONE_DAY, When, months, period

_DIGITS = str.maketrans("零〇一二两三四五六七八九", "001223456789")
_STEPS = {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_YEARS = {"前": -2, "去": -1, "今": 0, "明": 1, "后": 2}
_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_UNITS = {"分钟": "minute", "小时": "hour", "钟头": "hour", "天": "day", "日": "day", "月": "month", "年": "year"}
_UNITS |= {"周": "week", "星期": "week", "礼拜": "week", "季度": "quarter"}
_WEEKDAYS = {name: min(number, 6) for number, name in enumerate("一二三四五六日天")}

NUMERALS = "零〇一二两三四五六七八九十"
NUMBER = rf"(?:\d{{1,4}}|[{NUMERALS}]{{1,4}})"
_WEEK = "(?:周|星期|礼拜)"
_WEEKDAY = "(?P<weekday>[一二三四五六日天])(?![次直起定些样共般气]|下(?!午))"
# The look-behinds keep out the ends of other words: 马上, 晚上, 一下, 日本, 目前, 以后, 如今, 说明, 过去.
_STEP = r"(?P<step>上上|下下|(?<![马晚早以线网加])上|(?<![一以线])下|这|(?<![日基成版])本)一?个?"
_OWN_WORD = "(?<![目之以提当从然最如至说证聪过失])"
_YEAR = rf"(?:(?P<year>\d{{4}}|[{NUMERALS}]{{4}}) ?年|{_OWN_WORD}(?P<years>[前去今明后])年)"
_AMOUNT = rf"(?P<count>{NUMBER}|半) ?个?(?P<unit>{any_of(_UNITS)})"
_EDGE = "(?P<edge>[底末初])?"


def number(text: str) -> int:
    tens, ten, ones = text.translate(_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)


def _year(found: Match, view: Viewpoint) -> int | None:
    if found["years"]:
        return view.today.year + _YEARS[found["years"]]
    return number(found["year"]) if found["year"] else None


def _amount(found: Match) -> tuple[str, float]:
    unit = _UNITS[found["unit"]]
    if found["count"] == "半":
        return {"year": ("month", 6), "month": ("day", 15)}.get(unit, (unit, 0.5))
    return unit, number(found["count"])


def _or_edge(found: Match, days: Days) -> Days:
    if not found["edge"]:
        return days
    day = days.first if found["edge"] == "初" else days.following - ONE_DAY
    return days._replace(first=day, following=day + ONE_DAY)


def _date(found: Match, view: Viewpoint) -> Days:
    last = number(found["last"]) if found["last"] else None
    month, day = number(found["month"]), number(found["day"])
    return grammar.dated(view, _year(found, view), month, day, _WEEKDAYS.get(found["weekday"]), last)


def _months(found: Match, view: Viewpoint) -> Days:
    month, count = (number(found["month"]), 1) if found["month"] else (3 * number(found["quarter"]) - 2, 3)
    if not 1 <= month <= 12:
        raise ValueError("no such month")
    return _or_edge(found, grammar.in_year(lambda year: months(year, month, count), _year(found, view), view))


def _whole_year(found: Match, view: Viewpoint) -> Days:
    return _or_edge(found, grammar.in_year(lambda year: months(year, 1, 12), _year(found, view), view))


def _week(found: Match, view: Viewpoint) -> Days:
    step = _STEPS[found["step"]]
    if found["weekday"]:
        return grammar.weekday_of_week(view, _WEEKDAYS[found["weekday"]], step)
    return Days(*period(view.today, "weekend" if found["weekend"] else "week", step))


def _weekday(found: Match, view: Viewpoint) -> Days:
    name = found["weekday"]
    return grammar.nearest_weekday(view, _WEEKDAYS[name]) if name else grammar.nearest_weekend(view)


def _period(found: Match, view: Viewpoint) -> Days:
    days = Days(*period(view.today, _UNITS[found["unit"]], _STEPS[found["step"]]))
    return one_day(days.first.replace(day=number(found["day"]))) if found["day"] else _or_edge(found, days)


def _end(found: Match, view: Viewpoint) -> Days:
    return _or_edge(found, Days(*period(view.today, _UNITS[found["unit"]], 0)))


def _named_day(found: Match, view: Viewpoint) -> Days:
    part = {"晚": "night", "夜": "night", "早": "morning"}.get(found["part"])
    return one_day(view.today + _DAYS[found["day"]] * ONE_DAY)._replace(part=part)


def _away(found: Match, view: Viewpoint) -> Days | When | None:
    if found["unit"] == "日" or (found["unit"] == "月" and "个" not in found[0]):  # "before the 5th", "before May"
        return None
    unit, count = _amount(found)
    if unit == "year" and count > 999:
        return None
    return grammar.away(view, unit, -count if found["way"] == "前" else count)


def _stretch(found: Match, view: Viewpoint) -> Days | When:
    unit, count = _amount(found)
    return grammar.stretch(view, unit, count if found["ahead"] else -count)


def _day_of_month(found: Match, view: Viewpoint) -> Days:
    return grammar.day_of_month(view, number(found["day"]))._replace(doubtful=True)  # 5号 is a house or a line too


RULES = rules(
    (
        rf"{_YEAR}? ?(?P<month>{NUMBER}) ?月 ?(?P<day>{NUMBER})(?: ?[日号]?[-~至到](?P<last>{NUMBER})[日号]| ?[日号]|$)"
        rf"(?: ?[(,]?{_WEEK}{_WEEKDAY}\)?)?",
        _date,
    ),
    (rf"{_AMOUNT}[之以]?(?P<way>[前后内])", _away),
    (rf"{_YEAR}? ?(?:(?P<month>{NUMBER}) ?月份?|第?(?P<quarter>[1-4一二三四])季度){_EDGE}", _months),
    (rf"{_YEAR}{_EDGE}", _whole_year),
    (rf"{_STEP}{_WEEK}(?:{_WEEKDAY}(?!点)|(?P<weekend>末))?", _week),
    (rf"(?<![每{NUMERALS}\d]){_WEEK}(?:{_WEEKDAY}|末)", _weekday),
    (rf"{_STEP}(?P<unit>月|季度)(?:(?P<day>{NUMBER})[日号]|{_EDGE})", _period),
    (r"(?P<unit>[月年])(?P<edge>[底末])", _end),
    (rf"{_OWN_WORD}(?P<day>{any_of(_DAYS)})(?:天|(?<![前后])日|(?<!后)(?P<part>[晚夜早])上?)", _named_day),
    (rf"(?:最近|过去|近|(?P<ahead>未来|接下来))的?{_AMOUNT}", _stretch),
    (rf"(?P<day>{NUMBER})[日号]", _day_of_month),
)
