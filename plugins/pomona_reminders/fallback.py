"""Reminders as the app tells them, for when its stores cannot be read."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from pomona.api import Account, AppleEvents
from pomona_reminders.models import Reminder, ReminderList, Snapshot, priority_name
from pomona_reminders.scripting import READ, due_from_script, time_from_script
from pomona_reminders.source import RemindersSource


class Reading(NamedTuple):
    answer: object
    number: int
    snapshot: Snapshot


class EventsSource(RemindersSource):
    lacks = (
        "Subtasks look like other reminders. Tags, links, recurrence, alarms, assignees, attachments, groups and smart "
        "lists are missing, and all_day is a guess from a due time of midnight."
    )

    def __init__(self, events: AppleEvents) -> None:
        self._events = events
        self._last = Reading(None, 0, Snapshot())

    def stamp(self) -> Hashable:
        return self._read().number

    def snapshot(self) -> Snapshot:
        return self._read().snapshot

    def _read(self) -> Reading:
        answer, last = self._events.snapshot(READ), self._last
        if answer is not last.answer:
            last = self._last = Reading(answer, last.number + 1, _snapshot(answer))
        return last


def _snapshot(answer: Mapping[str, Any]) -> Snapshot:
    accounts = {key: Account(each["id"], each["name"]) for each in answer["accounts"] for key in each["lists"]}
    lists = [
        ReminderList(id=each["id"], name=each["name"], account=accounts.get(each["id"])) for each in answer["lists"]
    ]
    reminders = (
        Reminder(
            id=each["id"],
            list=owner,
            title=each["name"] or "",
            notes=each["body"] or "",
            due=due_from_script(each["dueDate"]),
            completed=bool(each["completed"]),
            completed_at=time_from_script(each["completionDate"]) if each["completed"] else None,
            created=time_from_script(each["creationDate"]),
            modified=time_from_script(each["modificationDate"]),
            priority=priority_name(each["priority"]),
            flagged=bool(each["flagged"]),
        )
        for owner, told in zip(lists, answer["lists"], strict=True)
        for each in told["reminders"]
    )
    return Snapshot(lists, reminders)
