"""The write tools. Each reports what the app read back, never just what was asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, Field

from pomona.api import (
    AppleEventError,
    Body,
    Date,
    JournalEntry,
    Name,
    Ref,
    Refs,
    Tool,
    ToolError,
    batch_result,
    excerpt,
)
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import Reminder, ReminderList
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
    run_all,
    time_from_script,
)
from pomona_reminders.tools import TypedPriority
from pomona_reminders.writes import undo
from pomona_reminders.writes.outcomes import (
    attempt,
    batch,
    named,
    not_applied,
    paired,
    place,
    planned,
    read_back,
    succeeded,
    successes,
)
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
            ctx.actions.begin({"create": plans, "list": "the app's default list"})
        raise
    ctx.actions.begin({"create": plans, **place(target)})
    entry = ctx.actions.journal(_summary("Created", [each.name or "" for each in wanted]), {}, [target.id])
    common = {"list": list_address(ctx, target), "read": [*FIELDS, "modificationDate"]}
    outcomes = run_all(ctx, CREATE, [{**common, "set": _with_link(each)} for each in requests])
    if made := [{"id": each["id"], "list": target.id, "after": each["after"]} for each in successes(outcomes)]:
        entry.done({"items": made})

    def show(request: Request, outcome: Fields) -> Fields:
        reminder = Reminder(id=outcome["id"], list=target)
        return read_back(ctx, reminder, outcome, all_day=not isinstance(request.due, datetime)) | {"link": request.link}

    shown = paired(show, requests, outcomes)
    return batch([{"title": plan["title"]} for plan in plans], shown) if reminders else succeeded(shown[0])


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
    ctx.actions.begin({"update": named(ctx, reminder), "to": request.plan})
    entry = ctx.actions.journal(_summary("Changed", [reminder.title]), {}, [reminder.list.id], reminder.handles)
    item = {**address(ctx, reminder), "set": request.fields, "append": request.link, "read": FIELDS}
    outcome = succeeded(run_all(ctx, CHANGE, [item])[0])
    if outcome["missed"] and outcome["before"] == outcome["after"]:
        raise ToolError(f"Reminders did not take the new {', '.join(not_applied(outcome))}.", "Change it in the app.")
    was_all_day = reminder.due is not None and reminder.due.all_day
    change = undo.recorded_change(reminder, outcome, alert_asked=request.alert is not None)
    if change:
        entry.done({"items": [change]})
    all_day = not isinstance(request.due, datetime) if request.due else was_all_day
    note = None if change else "This cannot be undone: scripts cannot remove a date."
    return read_back(ctx, reminder, outcome, all_day=all_day) | {"link": request.link, "note": note}


def complete_reminders(ctx: RemindersContext, refs: Refs, completed: bool = True) -> dict[str, object]:
    """Mark reminders as done, or with completed=false as open. A repeating one moves on to its next date instead."""
    subjects, found = _find_all(ctx, refs, partial(changeable, ctx))
    ctx.actions.begin({"complete" if completed else "reopen": planned(subjects, found)})
    entry = _journal(ctx, "Completed" if completed else "Reopened", found)
    change = {"set": {"completed": completed}, "read": [*FIELDS, "completionDate"]}
    outcomes = run_all(ctx, CHANGE, attempt(lambda each: address(ctx, each) | change, found))
    changes = []

    def show(reminder: Reminder, outcome: Fields) -> Fields:
        before, after = outcome["before"], outcome["after"]
        if not outcome["missed"]:
            if before["completed"] == completed:
                return {"status": "unchanged", "completed": completed}
            changes.append(undo.recorded_change(reminder, outcome))
            return {"completed": completed, "completed_at": time_from_script(after["completionDate"])}
        due = due_from_script(after["dueDate"], all_day=reminder.due is None or reminder.due.all_day)
        if due is None or after["dueDate"] == before["dueDate"]:
            raise ToolError("Reminders does not show the change.", "Look at it in the app before you repeat this.")
        note = "It repeats: this time is done, and it stays open for the next. Do not complete it again."
        return {"completed": False, "next_due": due.shown(ctx.zone), "note": note, "undoable": False}

    shown = paired(show, found, outcomes)
    if changes:
        entry.done({"items": changes})
    return batch(subjects, shown)


def move_reminders(ctx: RemindersContext, refs: Refs, list: Name, account: Name | None = None) -> dict[str, object]:
    """Move reminders to another list. Their refs can change: use those in the result. Subtasks and their parents are
    refused."""
    target = writable_list(ctx, list, account)

    def movable(ref: str) -> Reminder:
        reminder = changeable(ctx, ref)
        if reminder.list.id != target.id:
            require_alone(ctx, reminder)
        return reminder

    subjects, found = _find_all(ctx, refs, movable)
    warning = UNSEEN_SUBTASKS if ctx.source.lacks else None
    ctx.actions.begin({"move": planned(subjects, found), "to": place(target), "warning": warning})
    entry = _journal(ctx, "Moved", found, target)
    leaving = [each for each in successes(found) if each.list.id != target.id]
    to = {"to": list_address(ctx, target), "read": FIELDS}
    moved = run_all(ctx, MOVE, [address(ctx, each) | to for each in leaving])
    outcomes = dict(zip([each.id for each in leaving], moved, strict=True))
    moves = []

    def show(reminder: Reminder) -> Fields:
        if reminder.id not in outcomes:
            return {"status": "unchanged", **place(target)}
        outcome = succeeded(outcomes[reminder.id])
        key = undo.moved_id(outcome)
        moves.append({"id": key, "list": target.id, "from": reminder.list.id, "after": outcome["after"]})
        previous = ctx.ref(reminder.id) if key != reminder.id else None
        return {"ref": ctx.ref(key), "previous_ref": previous, **place(target), "url": replace(reminder, id=key).url}

    shown = attempt(show, found)
    if moves:
        entry.done({"items": moves})
    return batch(subjects, shown) | {"warning": warning}


def delete_reminders(ctx: RemindersContext, refs: Refs) -> dict[str, object]:
    """Delete reminders, with their subtasks. This cannot be undone; to tick one off, complete it instead."""
    subjects, found = _find_all(ctx, refs, partial(changeable, ctx))
    subtasks = ctx.source.snapshot().subtasks
    for subject, each in zip(subjects, found, strict=True):
        if isinstance(each, Reminder):
            subject |= {"with_subtasks": len(subtasks.get(each.id, ())) or None, "repeats": each.extras.repeats}
    warning = UNSEEN_SUBTASKS if ctx.source.lacks else None
    ctx.actions.begin({"delete": planned(subjects, found), "undoable": False, "warning": warning})
    # Subtasks first: after their parent they would be gone, and look like failures.
    order = sorted(successes(found), key=lambda each: each.parent is None)
    deleted = run_all(ctx, DELETE, [address(ctx, each) for each in order])
    outcomes = dict(zip([each.id for each in order], deleted, strict=True))
    return batch(subjects, [each if isinstance(each, ToolError) else outcomes[each.id] for each in found])


def _with_link(request: Request) -> Fields:
    notes = "\n\n".join(filter(None, [request.wanted.body, request.link]))
    return request.fields | ({"body": notes} if notes else {})


def _find_all(
    ctx: RemindersContext, refs: Sequence[str], find: Callable[[str], Reminder]
) -> tuple[list[Fields], list[Reminder | ToolError]]:
    """What names each reminder, and the reminder or why not. No repeats: a recurring one would advance twice."""
    refs = list({ref.strip().upper(): ref for ref in refs}.values())
    found = attempt(find, refs)
    subjects = [
        {"ref": ref} if isinstance(each, ToolError) else named(ctx, each) for ref, each in zip(refs, found, strict=True)
    ]
    if not successes(found):
        batch_result(zip(subjects, [each for each in found if isinstance(each, ToolError)], strict=True))  # raises
    return subjects, found


def _journal(
    ctx: RemindersContext, verb: str, found: Sequence[Reminder | ToolError], *targets: ReminderList
) -> JournalEntry:
    reminders = successes(found)
    prior = [{"id": each.id, "list": each.list.id, "completed": each.completed} for each in reminders]
    lists = {each.id for each in (*targets, *(reminder.list for reminder in reminders))}
    handles = {handle for each in reminders for handle in each.handles}
    return ctx.actions.journal(_summary(verb, [each.title for each in reminders]), {"items": prior}, lists, handles)


def _summary(verb: str, titles: Sequence[str]) -> str:
    more = f" and {len(titles) - 1} more" if titles[1:] else ""
    return f"{verb} the reminder “{excerpt(titles[0], size=80)}”{more}"


WRITE_TOOLS = (
    Tool(
        create_reminder,
        writes=True,
        only_adds=True,
        undo=undo.remove_created,
        trial={"name": "Pomona scratch reminder", "body": "Safe to delete.", "due": "tomorrow"},
    ),
    Tool(update_reminder, writes=True, undo=undo.restore_fields),
    Tool(complete_reminders, writes=True, undo=undo.restore_fields),
    Tool(move_reminders, writes=True, needs_confirm=True, undo=undo.move_back),
    Tool(delete_reminders, writes=True, needs_confirm=True),
)
