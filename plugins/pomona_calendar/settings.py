"""`APPLE_CALENDAR_*`, or `[calendar]` in config.toml."""

from __future__ import annotations

import re
from datetime import timedelta
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from pomona.api import Authority, Names, Settings, UserPath
from pomona_calendar.models.clock import zone_named

WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_CLOCK = re.compile(r"(\d\d?)(?:[:.]([0-5]\d))?(?::00)? ?([ap]m)?")


def time_of_day(text: str) -> timedelta:
    """How far round the clock 09:00, 9 or 5:30pm is. 24:00 is the day's end."""
    if match := _CLOCK.fullmatch(text.strip().lower()):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if half and 1 <= hour <= 12:
            return timedelta(hours=hour % 12 + (12 if half == "pm" else 0), minutes=minute)
        if not half and (hour, minute) <= (24, 0):
            return timedelta(hours=hour, minutes=minute)
    raise ValueError("must be a time of day, such as 09:00")


def weekday_numbers(names: tuple[str, ...]) -> set[int]:
    """The days that names (mon, Tuesday) and spans (sun-thu) stand for. Monday is 0."""

    def number(name: str) -> int:
        found = [day for day, full in enumerate(WEEKDAY_NAMES) if full.startswith(name.strip().lower())]
        if len(found) != 1:
            raise ValueError("must name days, such as mon,wed or mon-fri")
        return found[0]

    spans = [(number(first), number(last or first)) for first, _, last in (name.partition("-") for name in names)]
    return {(first + step) % 7 for first, last in spans for step in range((last - first) % 7 + 1)}


def _checked_time(text: str) -> str:
    time_of_day(text)
    return text


def _checked_days(names: tuple[str, ...]) -> tuple[str, ...]:
    if not weekday_numbers(names):
        raise ValueError("must name at least one day")
    return names


def _checked_zone(name: str) -> str:
    if not zone_named(name):
        raise ValueError("must be a time zone, such as Europe/Paris")
    return name


TimeOfDay = Annotated[str, AfterValidator(_checked_time)]
Weekdays = Annotated[Names, AfterValidator(_checked_days)]


class CalendarSettings(Settings):
    folders_word: ClassVar[str] = "calendars"

    store: Annotated[UserPath | None, Authority.HOST] = Field(
        None, description="The path of Calendar.sqlitedb, if it is not in its usual place."
    )
    default_calendar: str | None = Field(None, description="Where a new event goes when no calendar is named.")
    default_range_days: int = Field(7, ge=1, le=3660, description="How far a list reaches without `before`.")
    max_range_days: Annotated[int, Authority.CEILING] = Field(
        366, ge=1, le=3660, description="The longest range of one list; a longer one is cut."
    )
    default_event_duration_minutes: int = Field(60, ge=1, le=1440, description="The length of a new event with no end.")
    workday_start: TimeOfDay = Field("09:00", description="Free time is looked for from this time of day.")
    workday_end: TimeOfDay = Field("18:00", description="Free time is looked for up to this time of day.")
    workdays: Weekdays = Field(("mon-fri",), description="Free time is looked for on these days.")
    include_declined: bool = Field(False, description="Whether declined events count unless a call says otherwise.")
    include_cancelled: bool = Field(False, description="Whether cancelled events count unless a call says otherwise.")
    timezone: Annotated[str, AfterValidator(_checked_zone)] | None = Field(
        None, description="The zone of Calendar's own tools. `POMONA_TIMEZONE` sets that of all tools."
    )
