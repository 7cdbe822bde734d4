"""The scripts, and the form in which values go to them and come back. See scripts/shared.js."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal

from pomona.api import App, AppleEventError, OutcomeUnknownError, Script, ToolError, from_unix_time
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import Due, Reminder, ReminderList

APP = App("Reminders", "com.apple.reminders")
SCRIPTS = Path(__file__).parent / "scripts"
# Reminders can take a second for each event, and the timeout is for a whole script.
ITEMS_PER_SCRIPT = 5
OUT_OF_REACH = (-1743, -1744, -600)
FIELDS = ("name", "body", "completed", "priority", "flagged", "remindMeDate", "dueDate")
"""What the user can see of a reminder and a script can set, in the order of setting: the due date has the last word."""

Fields = dict[str, Any]


def _script(name: str, effect: Literal["read", "write"]) -> Script:
    return Script(APP, SCRIPTS / f"{name}.js", effect, (SCRIPTS / "shared.js",))


READ, DEFAULT_LIST = (_script(name, "read") for name in ("read", "default_list"))
CREATE, CHANGE, MOVE, DELETE = (_script(name, "write") for name in ("create", "change", "move", "delete"))


def run_all(ctx: RemindersContext, script: Script, items: Sequence[Fields | ToolError]) -> list[Fields | ToolError]:
    """Each item's outcome. An item that is an error already stays one. Once the app stops answering, so does this."""
    skipped = ToolError("Not tried, since Reminders had stopped answering.", "This one is safe to repeat.")
    outcomes: list[Fields | ToolError] = [item if isinstance(item, ToolError) else skipped for item in items]
    waiting = [at for at, item in enumerate(items) if not isinstance(item, ToolError)]
    for start in range(0, len(waiting), ITEMS_PER_SCRIPT):
        batch = waiting[start : start + ITEMS_PER_SCRIPT]
        try:
            results = ctx.actions.run_each(script, {"items": [items[at] for at in batch]})
            stopped = any(map(_is_out_of_reach, results))
        except ToolError as error:
            results, stopped = [error] * len(batch), True
        for at, result in zip(batch, results, strict=True):
            outcomes[at] = result
        if stopped:
            break
        ctx.progress(start + len(batch), len(waiting))
    return outcomes


def _is_out_of_reach(outcome: object) -> bool:
    return isinstance(outcome, OutcomeUnknownError) or (
        isinstance(outcome, AppleEventError) and outcome.number in OUT_OF_REACH
    )


def list_address(ctx: RemindersContext, target: ReminderList) -> Fields:
    unique = sum(each.name == target.name for each in ctx.source.containers()) == 1
    return {"id": target.id, "name": target.name if unique else None}


def address(ctx: RemindersContext, reminder: Reminder) -> Fields:
    return {"id": reminder.id, "list": list_address(ctx, reminder.list)}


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
