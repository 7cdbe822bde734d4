"""Finding the reminders that a call names, and showing them in results. Both keep to the caller's scope."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo

from pomona.api import Context, NotFoundError, Selection, excerpt
from pomona_reminders.models import PRIORITY_NUMBERS, Reminder, Snapshot
from pomona_reminders.settings import RemindersSettings
from pomona_reminders.source import RemindersSource

SNIPPET_CHARS = 100
TITLE_CHARS = 300
MAX_SHOWN_TAGS = 20
NEVER = float("inf")

RemindersContext = Context[RemindersSource, RemindersSettings]


def find_reminder(ctx: RemindersContext, ref: str) -> Reminder:
    reminder = ctx.source.snapshot().reminders.get(ctx.item_id(ref).upper())
    if reminder is None:
        raise NotFoundError(ref)
    ctx.require_visible(ref, [reminder.list.id], reminder.handles)
    return reminder


def selected(reminders: Iterable[Reminder], selection: Selection) -> list[Reminder]:
    allowed: dict[str, bool] = {}
    found = []
    for each in reminders:
        if each.list.id not in allowed:
            allowed[each.list.id] = selection.allows([each.list.id])
        if allowed[each.list.id] and (not each.extras.assignees or selection.allows([each.list.id], each.handles)):
            found.append(each)
    return found


def soonest_first(reminders: Iterable[Reminder], zone: tzinfo) -> list[Reminder]:
    """Open ones by due date and then priority, the undated last; then completed ones, the latest first."""

    def position(each: Reminder) -> tuple[object, ...]:
        made = each.created.timestamp() if each.created else 0
        if each.completed:
            return True, -(each.completed_at.timestamp() if each.completed_at else made), each.id
        due = each.due.start(zone).timestamp() if each.due else NEVER
        return False, due, PRIORITY_NUMBERS[each.priority] or NEVER, made, each.id

    return sorted(reminders, key=position)


def in_families(ordered: Sequence[Reminder]) -> Iterator[Reminder]:
    """Subtasks right after their parent. A family stands where its first member did, so nothing urgent sinks."""
    parents = {each.id for each in ordered if not each.parent}
    families = defaultdict(list)
    for each in ordered:
        families[each.parent if each.parent in parents else each.id].append(each)
    for head, members in families.items():
        yield from sorted(members, key=lambda each: each.id != head)


def heading(ctx: RemindersContext, reminder: Reminder) -> dict[str, object]:
    """The fields that every result has for a reminder."""
    extras, due = reminder.extras, reminder.due
    long_title = len(reminder.title) > TITLE_CHARS
    return {
        "ref": ctx.ref(reminder.id),
        "title": excerpt(reminder.title, size=TITLE_CHARS) if long_title else reminder.title,
        "due": due.shown(ctx.zone) if due else None,
        "all_day": due.all_day if due else None,
        "overdue": reminder.overdue(ctx.now) if due and not reminder.completed else None,
        "completed": reminder.completed,
        "completed_at": reminder.completed_at,
        "list": reminder.list.label,
        "account": reminder.list.account.name if reminder.list.account else None,
        "priority": None if reminder.priority == "none" else reminder.priority,
        "flagged": reminder.flagged or None,
        "urgent": reminder.urgent or None,
        "tags": extras.tags[:MAX_SHOWN_TAGS] or None,
        "repeats": extras.repeats,
        "assigned_to": ", ".join(person.name or person.handle for person in extras.assignees) or None,
        "url": reminder.url,
    }


def summary(ctx: RemindersContext, found: Snapshot, reminder: Reminder, around: str = "") -> dict[str, object]:
    """A reminder as an item of a list."""
    snippet = excerpt(reminder.notes, around, SNIPPET_CHARS)
    return heading(ctx, reminder) | parentage(ctx, found, reminder) | {"snippet": snippet or None}


def parentage(ctx: RemindersContext, found: Snapshot, reminder: Reminder) -> dict[str, object]:
    parent = found.reminders.get(reminder.parent or "")
    if parent is None or not ctx.scope.allows([parent.list.id], parent.handles):
        return {}
    return {"parent": ctx.ref(parent.id), "parent_title": excerpt(parent.title, size=SNIPPET_CHARS)}
