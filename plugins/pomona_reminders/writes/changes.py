"""The write tools. Each reports what the app read back, never just what was asked for."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, Field

from pomona.api import AppleEventError, Batch, Body, Date, Name, NotMadeError, Ref, Refs, Subject, Tool, ToolError
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import Reminder, ReminderList, priority_name
from pomona_reminders.scripting import (
    CHANGE,
    CREATE,
    DELETE,
    FIELDS,
    MOVE,
    Fields,
    address,
    due_from_script,
    list_address,
    moved_id,
    not_applied,
    time_from_script,
)
from pomona_reminders.showing import place, short_title
from pomona_reminders.tools import TypedPriority
from pomona_reminders.writes import undo
from pomona_reminders.writes.requests import (
    Request,
    Wanted,
    changeable,
    default_list,
    refuse_clearing,
    require_alone,
    writable_list,
)

MAX_NEW_REMINDERS = 200
NOT_RUNNING = -600
UNSEEN_SUBTASKS = "Subtasks cannot be seen without Full Disk Access: any that there are may be affected."

Many = Annotated[
    list[Annotated[Wanted, BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)]],
    Field(min_length=1, max_length=MAX_NEW_REMINDERS),
]


def create_reminder(
    ctx: RemindersContext,
    name: Body | None = None,
    body: Body | None = None,
    list: Name | None = None,
    account: Name | None = None,
    due: Date | None = None,
    remind_me: Date | None = None,
    priority: TypedPriority | None = None,
    flagged: bool | None = None,
    link: Name | None = None,
    reminders: Many | None = None,
) -> dict[str, object]:
    """Create a reminder, or many with `reminders`, for which the other arguments are defaults. A `due` with no time
    ("friday") is all-day. `link` is the ref of the mail, note or other item that it came from, or a URL."""
    if (name is None) == (reminders is None) or any(each.name is None for each in reminders or ()):
        raise ToolError("Give either `name`, or `reminders` that each have a `name`.", "The name is the title.")
    shared = Wanted(name=name, body=body, due=due, remind_me=remind_me, priority=priority, flagged=flagged, link=link)
    wanted = [shared.model_copy(update=each.model_dump(exclude_none=True)) for each in reminders or [shared]]
    # All are checked first: a caller that corrects one and repeats the call must not get the others twice.
    requests = [Request(ctx, each) for each in wanted]
    plans = [each.plan for each in requests]
    try:
        target = writable_list(ctx, list, account) if list else default_list(ctx, account)
    except AppleEventError as error:
        if error.number == NOT_RUNNING:  # a dry run, which does not open the app
            with ctx.write({"create": plans, "list": "the app's default list"}, "Created the reminder", Subject("")):
                pass
        raise
    common = {"list": list_address(ctx, target), "read": [*FIELDS, "modificationDate"]}
    batch = Batch(requests, lambda each: each, lambda each: Subject(short_title(each.wanted.name or ""), [target.id]))

    def record(answer: Fields) -> Fields | None:
        return {"id": answer["id"], "list": target.id, "after": answer["after"]} if answer["id"] else None

    def create(request: Request) -> Fields:
        answer = write.run(CREATE, common | {"set": _with_link(request)}, undo=record)
        if not answer["id"]:
            return {"status": "unverified", "note": "It was made, but could not be read back. Do not create it again."}
        made = Reminder(id=answer["id"], list=target)
        return _read_back(ctx, made, answer, all_day=not isinstance(request.due, datetime)) | {"link": request.link}

    with ctx.write_batch({"create": plans, **place(target)}, "Created the reminder", batch) as write:
        write.each(create)
    result: Fields = batch.result()
    return result if reminders else dict(result["items"][0])


def update_reminder(
    ctx: RemindersContext,
    ref: Ref,
    name: Body | None = None,
    body: Body | None = None,
    due: Date | None = None,
    remind_me: Date | None = None,
    priority: TypedPriority | None = None,
    flagged: bool | None = None,
    link: Name | None = None,
) -> dict[str, object]:
    """Change the given fields of a reminder. `body` replaces its notes; `link` (a ref or URL) is added to them. A date
    cannot be removed."""
    reminder = changeable(ctx, ref)
    refuse_clearing(due, remind_me)
    wanted = Wanted(name=name, body=body, due=due, remind_me=remind_me, priority=priority, flagged=flagged, link=link)
    request = Request(ctx, wanted)
    if not request.fields and not request.link:
        raise ToolError("There is nothing to change.", "Pass name, body, due, remind_me, priority, flagged or link.")
    subject, extras = _subject(ctx, reminder), undo.unscriptable(ctx, [reminder])[reminder.id]
    plan = {"update": {"ref": subject.ref, "title": subject.title, **subject.details}, "to": request.plan}
    values = address(ctx, reminder) | {"set": request.fields, "append": request.link, "read": FIELDS}
    with ctx.write(plan, "Changed the reminder", subject) as write:
        answer = write.run(CHANGE, values)
        if answer["missed"] and answer["before"] == answer["after"]:
            missed = ", ".join(not_applied(answer))
            raise NotMadeError(f"Reminders did not take the new {missed}.", "Change it in the app.")
        if change := undo.recorded_change(reminder, extras, answer, alert_asked=request.alert is not None):
            write.undoable({"items": [change]})
    was_all_day = reminder.due is not None and reminder.due.all_day
    all_day = not isinstance(request.due, datetime) if request.due else was_all_day
    note = None if change else "This cannot be undone: scripts cannot remove a date."
    return _read_back(ctx, reminder, answer, all_day=all_day) | {"link": request.link, "note": note}


def complete_reminders(ctx: RemindersContext, refs: Refs, completed: bool = True) -> dict[str, object]:
    """Mark reminders as done, or with completed=false as open. A repeating one moves on to its next date instead."""
    # A ref that is given twice counts once, or a repeating reminder would advance twice.
    batch = Batch(refs, partial(changeable, ctx), partial(_subject, ctx))
    addresses, extras = _addresses(ctx, batch), undo.unscriptable(ctx, batch.items)
    change = {"set": {"completed": completed}, "read": [*FIELDS, "completionDate"]}

    def complete(reminder: Reminder) -> Fields:
        answer = write.run(CHANGE, addresses[reminder.id] | change)
        before, after = answer["before"], answer["after"]
        if not answer["missed"]:
            if before["completed"] == completed:
                return {"status": "unchanged", "completed": completed}
            write.undoable(undo.recorded_change(reminder, extras[reminder.id], answer))
            return {"completed": completed, "completed_at": time_from_script(after["completionDate"])}
        due = due_from_script(after["dueDate"], all_day=reminder.due is None or reminder.due.all_day)
        if due is None or after["dueDate"] == before["dueDate"]:
            failure = NotMadeError if before == after else ToolError
            raise failure("Reminders does not show the change.", "Look at it in the app before you repeat this.")
        note = "It repeats: this time is done, and it stays open for the next. Do not complete it again."
        return {"completed": False, "next_due": due.shown(ctx.zone), "note": note, "undoable": False}

    verb, action = ("complete", "Completed the reminder") if completed else ("reopen", "Reopened the reminder")
    with ctx.write_batch({verb: batch.plan}, action, batch) as write:
        write.each(complete)
    return batch.result()


def move_reminders(ctx: RemindersContext, refs: Refs, list: Name, account: Name | None = None) -> dict[str, object]:
    """Move reminders to another list. Their refs can change: use those in the result. Subtasks and their parents are
    refused."""
    target = writable_list(ctx, list, account)

    def movable(ref: str) -> Reminder:
        reminder = changeable(ctx, ref)
        if reminder.list.id != target.id:
            require_alone(ctx, reminder)
        return reminder

    batch = Batch(refs, movable, lambda each: _subject(ctx, each, target))
    addresses, extras = _addresses(ctx, batch), undo.unscriptable(ctx, batch.items)
    to = {"to": list_address(ctx, target), "read": FIELDS}

    def move(reminder: Reminder) -> Fields:
        if reminder.list.id == target.id:
            return {"status": "unchanged", **place(target)}
        record = partial(undo.recorded_move, reminder, extras[reminder.id], target.id)
        key = moved_id(write.run(MOVE, addresses[reminder.id] | to, undo=record))
        previous = ctx.ref(reminder.id) if key != reminder.id else None
        return {"ref": ctx.ref(key), "previous_ref": previous, **place(target), "url": replace(reminder, id=key).url}

    warning = {"warning": UNSEEN_SUBTASKS if ctx.source.lacks else None}
    with ctx.write_batch({"move": batch.plan, "to": place(target), **warning}, "Moved the reminder", batch) as write:
        write.each(move)
    return batch.result() | warning


def delete_reminders(ctx: RemindersContext, refs: Refs) -> dict[str, object]:
    """Delete reminders, with their subtasks. This cannot be undone; to tick one off, complete it instead."""
    subtasks = ctx.source.snapshot().subtasks

    def subject(each: Reminder) -> Subject:
        return _subject(ctx, each, with_subtasks=len(subtasks.get(each.id, ())) or None, repeats=each.extras.repeats)

    batch = Batch(refs, partial(changeable, ctx), subject)
    addresses = _addresses(ctx, batch)
    warning = UNSEEN_SUBTASKS if ctx.source.lacks else None
    plan = {"delete": batch.plan, "undoable": False, "warning": warning}
    with ctx.write_batch(plan, "Deleted the reminder", batch) as write:
        # Subtasks first: after their parent they would be gone, and look like failures.
        write.each(lambda each: write.run(DELETE, addresses[each.id]), order=lambda each: each.parent is None)
    return batch.result()


def _with_link(request: Request) -> Fields:
    notes = "\n\n".join(filter(None, [request.wanted.body, request.link]))
    return request.fields | ({"body": notes} if notes else {})


def _subject(ctx: RemindersContext, reminder: Reminder, *targets: ReminderList, **details: object) -> Subject:
    lists = [each.id for each in (reminder.list, *targets)]
    details = {"list": reminder.list.label, **details}
    return Subject(short_title(reminder.title), lists, reminder.handles, ctx.ref(reminder.id), details)


def _addresses(ctx: RemindersContext, batch: Batch[Reminder]) -> dict[str, Fields]:
    """All before the first script: after each one, the store would have to be read anew, and may be busy."""
    return {each.id: address(ctx, each) for each in batch.items}


def _read_back(ctx: RemindersContext, reminder: Reminder, answer: Fields, *, all_day: bool) -> Fields:
    """A reminder as the app has it after a write."""
    after = answer["after"]
    due = due_from_script(after["dueDate"], all_day=all_day)
    return {
        "status": "partial" if answer["missed"] else "done",
        "not_applied": not_applied(answer) or None,
        "ref": ctx.ref(reminder.id),
        "title": short_title(after["name"] or ""),
        **place(reminder.list),
        "due": due and due.shown(ctx.zone),
        "weekday": due and f"{due.start(ctx.zone).astimezone(ctx.zone):%A}",
        "all_day": due and due.all_day,
        "remind_me": time_from_script(after["remindMeDate"]),
        "priority": priority_name(after["priority"]) if after["priority"] else None,
        "flagged": after["flagged"] or None,
        "url": reminder.url,
    }


WRITE_TOOLS = (
    Tool(
        create_reminder,
        writes=True,
        only_adds=True,
        undo=undo.remove_created,
        trial={"name": "Pomona scratch reminder", "body": "Safe to delete.", "due": "tomorrow"},
    ),
    Tool(update_reminder, writes=True, undo=undo.restore_fields, trial_edit={"body": "Edited by Pomona"}),
    Tool(complete_reminders, writes=True, undo=undo.restore_fields),
    Tool(move_reminders, writes=True, needs_confirm=True, undo=undo.move_back),
    Tool(delete_reminders, writes=True, needs_confirm=True),
)
