"""Reminders as results show them, and in what order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo

from pomona.api import excerpt
from pomona_reminders.lookup import RemindersContext
from pomona_reminders.models import PRIORITY_NUMBERS, Reminder, ReminderList, Snapshot

SNIPPET_CHARS = 100
TITLE_CHARS = 300
MAX_SHOWN_TAGS = 20
NEVER = float("inf")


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


def short_title(title: str) -> str:
    return excerpt(title, size=TITLE_CHARS) if len(title) > TITLE_CHARS else title


def place(target: ReminderList) -> dict[str, object]:
    return {"list": target.label, "account": target.account and target.account.name, "shared": target.shared or None}


def heading(ctx: RemindersContext, reminder: Reminder) -> dict[str, object]:
    """The fields that every result has for a reminder."""
    extras, due = reminder.extras, reminder.due
    return {
        "ref": ctx.ref(reminder.id),
        "title": short_title(reminder.title),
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
