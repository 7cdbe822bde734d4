"""Reminders, as the index and the tools read them."""

from __future__ import annotations

import hashlib
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time
from pathlib import Path

from pomona.api import Attachment, DateRange, Document, Entry, Occurrence, Source, Store, UnavailableError, fold
from pomona_reminders.models import Due, Reminder, ReminderList, Snapshot
from pomona_reminders.store.folder import RemindersStores

NOON = time(12)


class RemindersSource(Source):
    """What the store and the fallback through Apple Events have in common."""

    container_noun = "list"

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    def containers(self) -> Iterable[ReminderList]:
        return self.snapshot().lists.values()

    def gaps(self) -> list[UnavailableError]:
        return self.snapshot().gaps

    def entries(self) -> list[Entry]:
        return [
            Entry(each.id, _revision(each), (each.list.id,)) for each in reversed(self.snapshot().reminders.values())
        ]

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        reminders = self.snapshot().reminders
        return (self._document(reminders[key]) for key in ids if key in reminders)

    def occurrences(self, dates: DateRange) -> dict[str, Occurrence]:
        """Days and floating times have no instant until the caller's zone is known."""
        zone = next((end.tzinfo for end in (dates.start, dates.end) if end and end.tzinfo), UTC)
        found = {}
        for each in self.snapshot().reminders.values():
            when = each.when
            if when and when.within(dates, zone):
                shown = when.shown(zone)
                found[each.id] = Occurrence(when.start(zone), {"date": shown, "due": shown if each.due else None})
        return found

    def attachments(self, reminder: Reminder) -> list[Attachment]:
        return [
            replace(file.attachment, downloaded=self.attachment(reminder.id, file.attachment.id) is not None)
            for file in reminder.extras.files
        ]

    def _document(self, reminder: Reminder) -> Document:
        extras, when = reminder.extras, reminder.when
        details: dict[str, object] = {"completed": reminder.completed}
        if reminder.due:
            value = reminder.due.value
            # A hit's own `date` is an instant, which would name the wrong day or hour in another zone.
            details |= dict.fromkeys(("due", "date"), value if isinstance(value, datetime) else value.isoformat())
        places = [alarm for alarm in extras.alarms if isinstance(alarm, str) and alarm.startswith("on ")]
        return Document(
            id=reminder.id,
            title=reminder.title,
            text=reminder.notes,
            context=" ".join([*(f"#{tag}" for tag in extras.tags), *extras.links, *places]),
            date=_instant(when) if when else None,
            containers=(reminder.list.id,),
            people=tuple(extras.assignees),
            url=reminder.url,
            labels=frozenset([f"tag:{fold(tag)}" for tag in extras.tags] + ["open"] * (not reminder.completed)),
            details=details,
            attachments=tuple(self.attachments(reminder)),
        )


class StoreSource(RemindersSource):
    def __init__(self, stores: RemindersStores) -> None:
        self._stores = stores

    def stamp(self) -> Hashable:
        return self._stores.stamp()

    def snapshot(self) -> Snapshot:
        return self._stores.snapshot()

    def stores(self) -> list[Store]:
        return self._stores.stores()

    def attachment(self, item_id: str, attachment_id: str) -> Path | None:
        reminder = self.snapshot().reminders.get(item_id)
        for attachment, digest in reminder.extras.files if reminder else ():
            if attachment.id == attachment_id and digest:
                return self._stores.attachment(digest)
        return None


def _instant(when: Due) -> datetime:
    """For ordering. Noon in this Mac's zone is the same day in most others."""
    moment = when.value if isinstance(when.value, datetime) else datetime.combine(when.value, NOON)
    return moment if moment.tzinfo else moment.astimezone()


def _revision(reminder: Reminder) -> str:
    """Not the time of the last edit, which a flag or a priority also moves."""
    indexed = (reminder.title, reminder.notes, reminder.when, bool(reminder.due), reminder.completed, reminder.extras)
    return hashlib.blake2b(ascii(indexed).encode(), digest_size=8).hexdigest()
