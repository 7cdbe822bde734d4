"""The scripts, and the form in which values go to them and come back. See scripts/shared.js."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from pomona.api import App, ToolError, from_unix_time, scripts_in
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import Due, Reminder, ReminderList

APP = App("Reminders", "com.apple.reminders")
FIELDS = ("name", "body", "completed", "priority", "flagged", "remindMeDate", "dueDate")
"""What the user can see of a reminder and a script can set, in the order of setting: the due date has the last word."""
ARGUMENT_NAMES = {"dueDate": "due", "remindMeDate": "remind_me", "completionDate": "completed_at"}

Fields = dict[str, Any]

_script = scripts_in("pomona_reminders", APP, shared="shared")
READ, DEFAULT_LIST = (_script(name, "read") for name in ("read", "default_list"))
CREATE, CHANGE, MOVE, DELETE = (_script(name, "write") for name in ("create", "change", "move", "delete"))


def list_address(ctx: RemindersContext, target: ReminderList) -> Fields:
    unique = sum(each.name == target.name for each in ctx.source.containers()) == 1
    return {"id": target.id, "name": target.name if unique else None}


def address(ctx: RemindersContext, reminder: Reminder) -> Fields:
    return {"id": reminder.id, "list": list_address(ctx, reminder.list)}


def not_applied(answer: Fields) -> list[str]:
    return [ARGUMENT_NAMES.get(field, field) for field in answer["missed"]]


def moved_id(answer: Fields) -> str:
    if not answer["id"]:
        raise ToolError(
            "The reminder left its list, but is not yet to be seen in the other.",
            "Do not repeat the move. Search for it in a moment, for its new ref.",
            status="unknown",
        )
    return str(answer["id"])


def date_for_script(value: date | datetime) -> Fields:
    if isinstance(value, datetime):
        return {"seconds": int(value.timestamp())}
    return {"day": [value.year, value.month, value.day]}


def time_from_script(value: Mapping[str, Any] | None) -> datetime | None:
    return from_unix_time(value["seconds"]) if value else None


def due_from_script(value: Mapping[str, Any] | None, *, all_day: bool = True) -> Due | None:
    """The app gives a day as its midnight, and does not say which it meant. With `all_day`, midnight is a day."""
    moment = time_from_script(value)
    if value is None or moment is None:
        return None
    return Due(date(*value["day"]) if all_day and value["midnight"] else moment)
