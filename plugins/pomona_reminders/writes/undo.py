"""Reversing writes. The scripts compare each reminder with its journalled state, and leave a changed one alone."""

from __future__ import annotations

from collections.abc import Callable

from pomona.api import Script, ToolError, excerpt
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import Reminder
from pomona_reminders.scripting import CHANGE, DELETE, FIELDS, MOVE, Fields, list_address, run_all
from pomona_reminders.writes.outcomes import attempt, batch, not_applied
from pomona_reminders.writes.requests import require_alone, writable_list


def recorded_change(reminder: Reminder, outcome: Fields, *, alert_asked: bool = False) -> Fields | None:
    """What `restore_fields` needs. None if a date would have to be removed, which scripts cannot do."""
    before, after = outcome["before"], outcome["after"]
    restore = {field: value for field, value in before.items() if value != after[field]}
    # Also when only its kind changed: a day and its midnight read alike.
    redated = restore.keys() & {"dueDate", "remindMeDate"} or "dueDate" in outcome["asked"]
    if redated and reminder.due and (due := before["dueDate"]):
        restore["dueDate"] = {"day": due["day"]} if reminder.due.all_day and due["midnight"] else due
    # These follow the due date and the completion by themselves.
    for field in ("completionDate",) if alert_asked else ("completionDate", "remindMeDate"):
        if before.get(field) is None:
            restore.pop(field, None)
    if None in restore.values():
        return None
    return {"id": reminder.id, "list": reminder.list.id, "after": after, "restore": restore}


def moved_id(outcome: Fields) -> str:
    if not outcome["id"]:
        raise ToolError(
            "The reminder left its list, but is not yet to be seen in the other.",
            "Do not repeat the move. Search for it in a moment, for its new ref.",
            status="unknown",
        )
    return str(outcome["id"])


def remove_created(ctx: RemindersContext, state: Fields) -> dict[str, object]:
    def step(item: Fields) -> Fields:
        expect = dict(item["after"])
        if not ctx.source.lacks:
            del expect["modificationDate"]  # syncing may move it, and the store shows what scripts cannot see
            found = ctx.source.snapshot()
            if (reminder := found.reminders.get(item["id"])) and _has_grown(reminder, item["id"] in found.subtasks):
                raise ToolError("The reminder has changed since: something was added to it.", "Delete it instead.")
        return {"expect": expect}

    return _reverse(ctx, state, "delete", DELETE, step, lambda outcome: {"deleted": True})


def restore_fields(ctx: RemindersContext, state: Fields) -> dict[str, object]:
    def step(item: Fields) -> Fields:
        read = [*FIELDS, "completionDate"]
        values = {field: item["restore"][field] for field in read if field in item["restore"]}
        return {"expect": item["after"], "set": values, "read": read}

    def show(outcome: Fields) -> Fields:
        if outcome["missed"] and outcome["before"] == outcome["after"]:
            raise ToolError("Reminders did not take the earlier values.", "Change it in the app.")
        return {"status": "partial", "not_applied": not_applied(outcome)} if outcome["missed"] else {}

    return _reverse(ctx, state, "restore", CHANGE, step, show)


def move_back(ctx: RemindersContext, state: Fields) -> dict[str, object]:
    def step(item: Fields) -> Fields:
        if reminder := ctx.source.snapshot().reminders.get(item["id"]):
            require_alone(ctx, reminder)
        return {"expect": item["after"], "to": list_address(ctx, writable_list(ctx, item["from"])), "read": []}

    return _reverse(ctx, state, "move_back", MOVE, step, lambda outcome: {"ref": ctx.ref(moved_id(outcome))})


def _reverse(
    ctx: RemindersContext,
    state: Fields,
    verb: str,
    script: Script,
    step: Callable[[Fields], Fields],
    show: Callable[[Fields], Fields],
) -> dict[str, object]:
    # The store may not have a new reminder yet, so it is addressed by what the journal says.
    def addressed(item: Fields) -> Fields:
        return {"id": item["id"], "list": list_address(ctx, writable_list(ctx, item["list"])), **step(item)}

    items = state["items"]
    subjects = [{"ref": ctx.ref(item["id"]), "title": excerpt(item["after"]["name"] or "")} for item in items]
    steps = attempt(addressed, items)
    ctx.actions.begin({verb: subjects})
    return batch(subjects, attempt(show, run_all(ctx, script, steps)))


def _has_grown(reminder: Reminder, has_subtasks: bool) -> bool:
    extras = reminder.extras
    places = [alarm for alarm in extras.alarms if isinstance(alarm, str)]
    return any(
        [
            has_subtasks,
            reminder.parent,
            extras.tags,
            extras.links,
            extras.files,
            extras.repeats,
            extras.assignees,
            places,
        ]
    )
