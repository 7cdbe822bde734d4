"""What the stored values mean. Each function takes whatever a damaged row may hold."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pomona.api import describe_recurrence, from_apple_time
from pomona_reminders.models import Due

FREQUENCIES = {0: "daily", 1: "weekly", 2: "monthly", 3: "yearly"}
ALERT_UNITS = {0: "minute", 1: "hour", 2: "day", 3: "week", 4: "month"}
UNREADABLE = (ValueError, TypeError, KeyError, AttributeError, OverflowError, OSError, RecursionError)


def text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def identifier(written: object, binary: object = None) -> str:
    """A UUID in upper case, from its text or else its 16 bytes."""
    if not written and isinstance(binary, bytes) and len(binary) == 16:
        written = UUID(bytes=binary)
    return text(written).upper()


def due(seconds: object, *, all_day: bool, zoned: bool, shown: object = None) -> Due | None:
    """A day, and a time with no zone, are stored as if they were UTC. `shown` is the instant that the app displays."""
    stored = from_apple_time(seconds)
    if stored is None:
        return None
    if all_day:
        return Due(stored.date())
    # Where the app shows the very instant that is stored, it is an instant, whatever the zone's column says.
    return Due(stored if zoned or shown == seconds else stored.replace(tzinfo=None))


def alarm_time(data: Any) -> Due | None:
    try:
        parts = json.loads(data)
        zone = parts.get("timeZone")
        name = zone.get("identifier") if isinstance(zone, dict) else zone
        hour, minute, second = (parts.get(unit) or 0 for unit in ("hour", "minute", "second"))
        moment = datetime(parts["year"], parts["month"], parts["day"], hour, minute, second)  # noqa: DTZ001
        if not 1900 < moment.year < 9000:
            return None
        return Due(moment.date() if "hour" not in parts else moment.replace(tzinfo=ZoneInfo(name) if name else None))
    except UNREADABLE:
        return None


def alarm_offset(seconds: object) -> str | None:
    if not isinstance(seconds, int | float) or not abs(seconds) < 1e9:
        return None
    minutes = round(seconds / 60)
    size, unit = next(each for each in ((1440, "day"), (60, "hour"), (1, "minute")) if minutes % each[0] == 0)
    return _relative(minutes // size, unit)


def early_alerts(data: Any) -> list[str]:
    try:
        alerts = json.loads(data)["dueDateDeltaAlerts"]
        return [_relative(each["dueDateDeltaCount"], ALERT_UNITS[each["dueDateDeltaUnit"]]) for each in alerts]
    except UNREADABLE:
        return []


def section_members(data: Any) -> dict[str, str]:
    """The id of each reminder's section."""
    try:
        members = json.loads(data)["memberships"]
        return {identifier(each["memberID"]): identifier(each.get("groupID")) for each in members}
    except UNREADABLE:
        return {}


def recurrence(rule: Mapping[str, Any]) -> str:
    try:
        parts = {
            name: [int(number) for number in json.loads(rule[name] or "[]") or ()]
            for name in ("month_days", "months", "year_days", "weeks", "positions")
        }
        days = json.loads(rule["weekdays"] or "[]") or ()
        until = from_apple_time(rule["until"])
        return describe_recurrence(
            FREQUENCIES[rule["frequency"]],
            int(rule["interval"] or 1),
            # The store counts from 1 for Sunday.
            weekdays=[((day["dayOfTheWeek"] - 2) % 7, day.get("weekNumber") or 0) for day in days],
            count=rule["count"],
            until=until.astimezone().date() if until else None,
            **parts,
        )
    except UNREADABLE:
        return "by an unknown rule"


def _relative(count: int, unit: str) -> str:
    if not count:
        return "when it is due"
    return f"{abs(count)} {unit}{'s' * (abs(count) != 1)} {'before' if count < 0 else 'after'}"
