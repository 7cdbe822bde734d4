"""Times of day, parts of a day, and the names of time zones."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from pomona.api.dates.chinese import NUMBER, number
from pomona.api.dates.grammar import WORD_END, Match, Pattern, UnclearDateError, Viewpoint, any_of
from pomona.api.dates.periods import ONE_DAY, When

# The hour at which each part begins, its usual hour, and the hour at which it ends. A night runs into the next day.
_PARTS = {
    "dawn": (0, 5, 6),
    "morning": (0, 9, 12),
    "midday": (11, 12, 14),
    "afternoon": (12, 15, 18),
    "evening": (17, 19, 24),
    "night": (17, 20, 30),
}
_CHINESE_PARTS = {"凌晨": "dawn", "早上": "morning", "早晨": "morning", "上午": "morning", "中午": "midday"}
_CHINESE_PARTS |= {"下午": "afternoon", "傍晚": "evening", "晚上": "night", "夜里": "night"}
# People write PST in July and mean the clock in California, so a name stands for its region all year.
_REGIONS = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "America/Anchorage": "akst akdt",
    "Pacific/Honolulu": "hst",
    "Europe/London": "bst",
    "Europe/Paris": "cet cest",
    "Europe/Athens": "eet eest",
    "Europe/Moscow": "msk",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Asia/Hong_Kong": "hkt",
    "Asia/Singapore": "sgt",
    "Australia/Sydney": "aet aest aedt",
    "Pacific/Auckland": "nzt nzst nzdt",
    "UTC": "utc gmt z",
}
_ZONES = {name: region for region, names in _REGIONS.items() for name in names.split()}
_SHARED_NAMES = ("ist", "ast", "gst")

_SHORT_PARTS = {"早": "morning", "晚": "night"}  # only before an hour, and 晚一点 is "a little later"
_PART = Pattern(
    rf"(?:(?:in the|at) )?(morning|afternoon|evening|night){WORD_END}|的?({any_of(_CHINESE_PARTS)})"
    rf"|([早晚])(?!一点)(?={NUMBER}[点:])"
)
_HALF = r"[ap](?:\.m\.?|m)"
_CLOCK = Pattern(
    r"(?P<at>(?:at|@|by|from|around|(?P<between>between)) ?)?(?:(?:12 )?(?P<word>noon|midday|midnight)"
    r"|(?P<hour>\d\d?)(?:(?P<mark>[:.h])(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?"
    rf"(?: ?(?P<half>{_HALF})|(?P<oclock> o'?clock)|(?<=12:00) noon)?"
    rf"(?P<until>(?: ?- ?| to |(?(between) and |(?!)))\d\d?(?:[:.]\d\d)? ?(?P<last_half>{_HALF}))?)"
    rf"(?:(?: ?(?:utc|gmt)| |(?<=:\d\d:\d\d)|(?=\+))(?P<offset>(?<=[ct])[+-]\d\d?(?::?\d\d)?|[+-]\d\d:?\d\d)"
    rf"| ?(?P<open>\()?(?P<zone>(?:africa|america|asia|atlantic|australia|europe|indian|pacific)(?:/[a-z_-]+)+"
    rf"|{any_of([*_ZONES, *_SHARED_NAMES])})(?: time)?(?(open)\)))?{WORD_END}(?![:./]\d|%)"
)
_LAST_HOUR = Pattern(r"\d+")
_CHINESE_CLOCK = Pattern(rf"(?P<hour>{NUMBER}) ?[点时](?:钟|整|(?P<named>半|一刻|三刻)|(?P<minute>{NUMBER})分?)?")


class Clock(NamedTuple):
    """A time of day as it was written, up to the place `end` in the text."""

    end: int
    hour: int
    minute: int = 0
    second: int = 0
    half: str | None = None  # "a" or "p"
    zone: tzinfo | None = None
    needs_part: bool = False  # "at 8" could be either half of the day
    alone: bool = True  # whether it is a time even with no day beside it, as "3:16" in prose is not


def read_part(text: str, place: int) -> tuple[str, int] | None:
    found = _PART.regex.match(text, place)
    return (found[1] or _CHINESE_PARTS.get(found[2]) or _SHORT_PARTS[found[3]], found.end()) if found else None


def read_clock(text: str, place: int, view: Viewpoint) -> Clock | None:
    if not text[place : place + 6].isascii() and (found := _CHINESE_CLOCK.regex.match(text, place)):
        minute = {"半": 30, "一刻": 15, "三刻": 45}.get(found["named"]) or number(found["minute"] or "0")
        hour = number(found["hour"])
        return Clock(found.end(), hour, minute, needs_part=hour < 7, alone=not view.prose)  # 一点 is "a little" too
    found = _CLOCK.regex.match(text, place)
    if not found or (found["until"] and not view.prose):
        return None
    zone = _zone(found, view)
    if found["word"]:
        return Clock(found.end(), 24 if found["word"] == "midnight" else 12, zone=zone)
    hour, half = int(found["hour"]), _half(found)
    marked = bool(half or found["mark"] in (":", "h") or (found["mark"] and (zone or found["at"] or not view.prose)))
    if not (marked or found["at"] or found["oclock"]):
        return None
    if half and not 1 <= hour <= 12:
        raise UnclearDateError("With am or pm, the hour is from 1 to 12.")
    needs_part = not marked and (hour <= 12 or view.prose)
    alone = not view.prose or bool(half or zone or (found["at"] and found["mark"] == ":"))
    return Clock(found.end(), hour, int(found["minute"] or 0), int(found["second"] or 0), half, zone, needs_part, alone)


def _half(found: Match) -> str | None:
    """In "3-4pm" the start takes the end's half of the day, and in "11-1pm" the other."""
    if found["half"] or not found["until"]:
        return found["half"][0] if found["half"] else None
    last = int(_LAST_HOUR.regex.findall(found["until"])[0])
    return "p" if (found["last_half"][0] == "p") == (int(found["hour"]) % 12 <= last % 12) else "a"


def _zone(found: Match, view: Viewpoint) -> tzinfo | None:
    if offset := found["offset"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        if offset[0] == "-" and ":" in offset and view.prose and found.string[found.start("offset") - 1].isspace():
            return None  # "10:00 -11:00"
        return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if offset[0] == "-" else 1))
    if not (name := found["zone"]):
        return None
    if _ZONES.get(name) != "UTC" and name == (view.now.tzname() or "").lower():  # CST in Shanghai, IST in Dublin
        return view.now.tzinfo
    if region := _ZONES.get(name) or ("/" in name and _zone_keys().get(name)):
        return ZoneInfo(region)
    raise UnclearDateError(f"{name.upper()} does not name one time zone: give an offset, such as +05:30.")


@cache
def _zone_keys() -> dict[str, str]:
    return {key.lower(): key for key in available_timezones()}


def at(day: date, clock: Clock, part: str | None, now: datetime) -> datetime:
    """That time on that day, in the zone of `now`. Midnight and a night's small hours come at the day's end."""
    hour = clock.hour
    if clock.half:
        hour = hour % 12 + (12 if clock.half == "p" else 24 if part == "night" and hour % 12 < 6 else 0)
    elif part in ("evening", "night") and hour <= 12:
        hour += 24 if part == "night" and hour < 5 else 12
    elif (part == "afternoon" and hour < 12) or (part == "midday" and hour < 4):
        hour += 12
    elif part == "dawn" and hour == 12:
        hour = 0
    if clock.hour > 24 or (clock.hour == 24 and clock.minute):
        raise UnclearDateError("There is no such time of day.")
    face = time(hour % 24, clock.minute, clock.second)
    moment = datetime.combine(day + hour // 24 * ONE_DAY, face, clock.zone or now.tzinfo)
    return moment.astimezone(now.tzinfo) if clock.zone else moment


def during(day: date, part: str, now: datetime) -> When:
    """A part of a day. Once its usual hour has gone by, what is left of it starts at the next full hour."""
    midnight = datetime.combine(day, time.min, now.tzinfo)
    start, usual, end = (midnight + timedelta(hours=hour) for hour in _PARTS[part])
    if usual <= now < end:
        usual = now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
    return When(start, end, usual)
