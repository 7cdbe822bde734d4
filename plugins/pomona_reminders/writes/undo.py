"""Reversing writes. A reminder that has been touched since is left alone: the scripts compare its fields with the
journal's record, and this module what only the store shows."""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime

from pomona.api import Batch, NotMadeError, Script, Subject, excerpt, require_untouched
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import Due, Reminder, Snapshot
from pomona_reminders.scripting import CHANGE, DELETE, FIELDS, MOVE, Fields, list_address, moved_id, not_applied
from pomona_reminders.writes.requests import require_alone, writable_list

DATES = {"dueDate", "remindMeDate"}


def unscriptable(ctx: RemindersContext, reminders: Collection[Reminder]) -> dict[str, Fields | None]:
    """What only the store shows of each, by id. Taken before a write, so it does not depend on the store keeping up."""
    found = ctx.source.snapshot()
    return {each.id: None if ctx.source.lacks else _extras(found, each) for each in reminders}


def recorded_change(
    reminder: Reminder, extras: Fields | None, answer: Fields, *, alert_asked: bool = False
) -> Fields | None:
    """What `restore_fields` needs. None if a date would have to be removed, which scripts cannot do."""
    before, after = answer["before"], answer["after"]
    restore = {field: value for field, value in before.items() if value != after[field]}
    # Also when only its kind changed: a day and its midnight read alike.
    redated = restore.keys() & DATES or "dueDate" in answer["asked"]
    if redated and reminder.due and (due := before["dueDate"]):
        restore["dueDate"] = {"day": due["day"]} if reminder.due.all_day and due["midnight"] else due
    # These follow the due date and the completion by themselves.
    for field in ("completionDate",) if alert_asked else ("completionDate", "remindMeDate"):
        if before.get(field) is None:
            restore.pop(field, None)
    if None in restore.values():
        return None
    record = {"id": reminder.id, "list": reminder.list.id, "after": after, "restore": restore}
    return record | {"extras": extras, "may_lose": ["alarms"] if redated else []}


def recorded_move(reminder: Reminder, extras: Fields | None, target: str, answer: Fields) -> Fields | None:
    """What `move_back` needs. A new id means a copy, which may lack anything."""
    if not answer["id"]:
        return None
    record = {"id": answer["id"], "list": target, "from": reminder.list.id, "after": answer["after"]}
    return record | {"extras": extras, "may_lose": ["section"] if answer["id"] == reminder.id else list(extras or ())}


def remove_created(ctx: RemindersContext, state: Fields) -> dict[str, object]:
    def values(record: Fields, stored: Reminder | None) -> Fields:
        expect = dict(record["after"])
        if stored:  # syncing may move this date, so it counts only where the store cannot be asked
            del expect["modificationDate"]
        return {"expect": expect}

    records = [record | {"extras": {}} for record in state["items"]]
    return _reverse(ctx, records, "delete", DELETE, values, lambda _: {"deleted": True})


def restore_fields(ctx: RemindersContext, state: Fields) -> dict[str, object]:
    def values(record: Fields, _: Reminder | None) -> Fields:
        read = [*FIELDS, "completionDate"]
        earlier = {field: record["restore"][field] for field in read if field in record["restore"]}
        return {"expect": record["after"], "set": earlier, "read": read}

    def show(answer: Fields) -> Fields:
        if answer["missed"] and answer["before"] == answer["after"]:
            raise NotMadeError("Reminders did not take the earlier values.", "Change it in the app.")
        return {"status": "partial", "not_applied": not_applied(answer)} if answer["missed"] else {}

    return _reverse(ctx, state["items"], "restore", CHANGE, values, show)


def move_back(ctx: RemindersContext, state: Fields) -> dict[str, object]:
    def values(record: Fields, stored: Reminder | None) -> Fields:
        if stored:
            require_alone(ctx, stored)
        return {"expect": record["after"], "to": list_address(ctx, writable_list(ctx, record["from"])), "read": []}

    return _reverse(ctx, state["items"], "move_back", MOVE, values, lambda answer: {"ref": ctx.ref(moved_id(answer))})


def _reverse(
    ctx: RemindersContext,
    records: list[Fields],
    verb: str,
    script: Script,
    values: Callable[[Fields, Reminder | None], Fields],
    show: Callable[[Fields], Fields],
) -> dict[str, object]:
    found = ctx.source.snapshot()

    def prepared(record: Fields) -> tuple[Fields, Fields]:
        stored = None if ctx.source.lacks else found.reminders.get(record["id"])
        if stored and record.get("extras") is not None:
            _require_same_extras(record, _extras(found, stored))
        # The store may not have a new reminder yet, so it is addressed by what the journal says.
        place = {"id": record["id"], "list": list_address(ctx, writable_list(ctx, record["list"]))}
        return record, place | values(record, stored)

    named = [each | {"ref": ctx.ref(each["id"]), "title": excerpt(each["after"]["name"] or "")} for each in records]
    batch = Batch.undoing(named, prepared, lambda each: Subject(each[0]["title"], ref=each[0]["ref"]))
    with ctx.write_batch({verb: batch.plan}, "Took back the change to", batch) as write:
        write.each(lambda each: show(write.run(script, each[1])))
    return batch.result()


def _extras(found: Snapshot, reminder: Reminder) -> Fields:
    extras = reminder.extras
    kinds: dict[str, list[object]] = {
        "tags": [*extras.tags],
        "links": [*extras.links],
        "attachments": [each.attachment.name for each in extras.files],
        "alarms": [_alarm(each) for each in extras.alarms],
        "assignees": [*reminder.handles],
        "subtasks": [each.id for each in found.subtasks.get(reminder.id, ())],
        "recurrence": [extras.repeats],
        "section": [extras.section],
        "parent": [reminder.parent],
        "urgency": [reminder.urgent],
    }
    return {kind: sorted(str(each) for each in values if each) for kind, values in kinds.items()}


def _alarm(alarm: Due | str) -> object:
    if isinstance(alarm, str):
        return alarm
    return int(alarm.value.timestamp()) if isinstance(alarm.value, datetime) else alarm.value


def _require_same_extras(record: Fields, now: Fields) -> None:
    """The one alarm that scripts see is theirs to compare. Where the write may have lost some, only new ones count."""
    alerts = (record["after"]["remindMeDate"], record.get("restore", {}).get("remindMeDate"))
    scripted = {str(each["seconds"]) for each in alerts if each}
    written = {kind: record["extras"].get(kind, []) for kind in now}
    for kind in record.get("may_lose", ()):
        written[kind] = [each for each in written[kind] if each in now[kind]]
    for side in (written, now):
        side["alarms"] = [each for each in side["alarms"] if each not in scripted]
    require_untouched("reminder", written, now)
