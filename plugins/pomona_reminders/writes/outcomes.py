"""Plans and results of writes, in which each item succeeds or fails by itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from pomona.api import ToolError, batch_result, excerpt
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import Reminder, ReminderList, priority_name
from pomona_reminders.scripting import Fields, due_from_script, time_from_script
from pomona_reminders.showing import TITLE_CHARS

ARGUMENT_NAMES = {"dueDate": "due", "remindMeDate": "remind_me", "completionDate": "completed_at"}

T = TypeVar("T")
R = TypeVar("R")


def attempt(act: Callable[[T], R], items: Iterable[T | ToolError]) -> list[R | ToolError]:
    """`act` on each item, so that one bad item costs only itself."""
    results: list[R | ToolError] = []
    for item in items:
        try:
            results.append(item if isinstance(item, ToolError) else act(item))
        except ToolError as error:
            results.append(error)
    return results


def succeeded(outcome: T | ToolError) -> T:
    if isinstance(outcome, ToolError):
        raise outcome
    return outcome


def successes(outcomes: Iterable[T | ToolError]) -> list[T]:
    return [each for each in outcomes if not isinstance(each, ToolError)]


def paired(
    show: Callable[[T, Fields], Fields], items: Sequence[T | ToolError], outcomes: Sequence[Fields | ToolError]
) -> list[Fields | ToolError]:
    """`show` for each item that the app answered for."""
    return attempt(lambda at: show(succeeded(items[at]), succeeded(outcomes[at])), range(len(items)))


def batch(subjects: Sequence[Fields], outcomes: Sequence[Fields | ToolError]) -> dict[str, object]:
    result = batch_result(zip(subjects, outcomes, strict=True))
    partly = any(each.get("status") == "partial" for each in successes(outcomes))
    return result | {"status": "partial"} if partly else result


def planned(subjects: Sequence[Fields], found: Sequence[Reminder | ToolError]) -> list[Fields]:
    problems = (each.message if isinstance(each, ToolError) else None for each in found)
    return [subject | {"error": problem} for subject, problem in zip(subjects, problems, strict=True)]


def place(target: ReminderList) -> Fields:
    return {"list": target.label, "account": target.account and target.account.name, "shared": target.shared or None}


def named(ctx: RemindersContext, reminder: Reminder) -> Fields:
    return {"ref": ctx.ref(reminder.id), "title": _short(reminder.title), "list": reminder.list.label}


def not_applied(outcome: Fields) -> list[str]:
    return [ARGUMENT_NAMES.get(field, field) for field in outcome["missed"]]


def read_back(ctx: RemindersContext, reminder: Reminder, outcome: Fields, *, all_day: bool) -> Fields:
    """A reminder as the app has it after a write."""
    after = outcome["after"]
    due = due_from_script(after["dueDate"], all_day=all_day)
    return {
        "status": "partial" if outcome["missed"] else "done",
        "not_applied": not_applied(outcome) or None,
        "ref": ctx.ref(reminder.id),
        "title": _short(after["name"] or ""),
        **place(reminder.list),
        "due": due and due.shown(ctx.zone),
        "weekday": due and f"{due.start(ctx.zone).astimezone(ctx.zone):%A}",
        "all_day": due and due.all_day,
        "remind_me": time_from_script(after["remindMeDate"]),
        "priority": priority_name(after["priority"]) if after["priority"] else None,
        "flagged": after["flagged"] or None,
        "url": reminder.url,
    }


def _short(title: str) -> str:
    return excerpt(title, size=TITLE_CHARS) if len(title) > TITLE_CHARS else title
