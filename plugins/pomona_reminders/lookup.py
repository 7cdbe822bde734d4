"""Finding the reminders that a call names, within the caller's scope."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Context, NotFoundError, Selection
from pomona_reminders.models import Reminder
from pomona_reminders.settings import RemindersSettings
from pomona_reminders.source import RemindersSource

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
