"""Labels, names and birthdays, between the form that Contacts stores and the form that people read."""

from __future__ import annotations

import calendar
import re
from datetime import date, time, tzinfo

from pomona.api import fold, from_apple_time

NO_YEAR = 1604
"""The year that Contacts gives to a date that has none. It is a leap year, so that 29 February fits."""

_TOKEN = re.compile(r"_\$!<(.*)>!\$_")
_WORD_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_BUILT_IN = ("Mobile", "Home", "Work", "Other", "Main", "School", "HomeFAX", "WorkFAX", "OtherFAX", "Pager", "HomePage")
# Han, kana and Hangul: names in these are written family name first, with no space.
_EAST_ASIAN = re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]+")


def read_label(stored: str) -> str:
    """`_$!<HomeFAX>!$_` is `home fax`. A label that the user typed stays as it is."""
    token = _TOKEN.fullmatch(stored)
    if not token:
        return stored
    return token[1] if token[1] == "iPhone" else _WORD_START.sub(" ", token[1]).lower()


def stored_label(label: str) -> str:
    """The token for a built-in label, which the app then shows in the user's language."""
    wanted = fold(label).replace(" ", "")
    if wanted == "iphone":
        return "iPhone"
    return next((f"_$!<{name}>!$_" for name in _BUILT_IN if name.lower() == wanted), label)


def full_name(first: str, middle: str, last: str, suffix: str) -> str:
    if _EAST_ASIAN.fullmatch(last + middle + first):
        return last + middle + first + suffix
    return " ".join(filter(None, (first, middle, last, suffix)))


def stored_day(seconds: float, zone: tzinfo) -> date | None:
    """The day that a stored birthday means. Noon or midnight in UTC is a plain date; other times were local ones."""
    moment = from_apple_time(seconds)
    if moment is None:
        return None
    return (moment if moment.time() in (time(0), time(12)) else moment.astimezone(zone)).date()


def written_day(day: date) -> str:
    """ISO, and as in a vCard (`--02-18`) if it has no year."""
    return day.isoformat() if day.year > NO_YEAR else f"--{day:%m-%d}"


def next_anniversary(day: date, today: date) -> date:
    """Today counts. In a common year, 29 February falls on the 28th."""
    this, following = (
        date(year, day.month, min(day.day, calendar.monthrange(year, day.month)[1]))
        for year in (today.year, today.year + 1)
    )
    return this if this >= today else following


def age(birthday: date, today: date) -> int | None:
    if birthday.year <= NO_YEAR or birthday > today:
        return None
    coming = next_anniversary(birthday, today)
    return coming.year - birthday.year - (coming != today)
