"""A model of Reminders for running the scripts without a Mac. It changes the sample stores.

`memory` calls up quirks: `default_list` (an id), `dates_move_together`, `ignores_moves`,
`no_nested_reads`, `no_properties`.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any, ClassVar
from uuid import uuid4

from dateutil.relativedelta import relativedelta

from pomona.api import from_apple_time, to_apple_time
from pomona.testing import ScriptApp, ScriptError, ScriptObject
from pomona_reminders import decoders
from pomona_reminders.models import Due
from pomona_reminders.scripting import APP
from pomona_reminders.store.folder import STORES_PATH
from pomona_reminders.store.layout import LISTS, OBJECTS, REMINDERS
from pomona_reminders.testing.builder import RemindersBuilder, due_columns

LIVE = "NOT IFNULL(ZMARKEDFORDELETION, 0)"
OF_ENTITY = "Z_ENT = (SELECT Z_ENT FROM Z_PRIMARYKEY WHERE Z_NAME = ?)"
STEPS = (relativedelta(days=1), relativedelta(weeks=1), relativedelta(months=1), relativedelta(years=1))
WRONG_TYPE, TIMED_OUT, MOVE_REFUSED = -1700, -1712, -3002


def _column(name: str, kind: type) -> Any:
    """A property that is one column of the reminder's row."""

    def get(self: Reminder) -> Any:
        (value,) = self.columns(name)
        return from_apple_time(value) if kind is datetime else value if kind is str else kind(value or 0)

    def set_(self: Reminder, value: Any) -> None:
        _require(value, kind)
        self.store.update(self.uuid, **{name: to_apple_time(value) if kind is datetime else value})

    return property(get, set_)


def _require(value: object, kind: type) -> None:
    if not isinstance(value, kind):  # so a date cannot be cleared
        raise ScriptError(WRONG_TYPE, "Can't convert types.")


class Reminder(ScriptObject):
    term = "reminder"
    read_only = ("id", "creation date", "modification date", "properties")
    writable = (
        *("name", "body", "completed", "completion date", "priority", "flagged"),
        *("due date", "allday due date", "remind me date"),
    )

    name = _column("ZTITLE", str)
    body = _column("ZNOTES", str)
    priority = _column("ZPRIORITY", int)
    flagged = _column("ZFLAGGED", bool)
    completion_date = _column("ZCOMPLETIONDATE", datetime)
    creation_date = _column("ZCREATIONDATE", datetime)
    modification_date = _column("ZLASTMODIFIEDDATE", datetime)

    def __init__(self, owner: List, pk: int, uuid: str) -> None:
        self.owner, self.store, self.pk, self.uuid = owner, owner.store, pk, uuid
        self.id = f"x-apple-reminder://{uuid.upper()}"

    def columns(self, names: str) -> Any:
        return self.store.sql(f"SELECT {names} FROM {REMINDERS} WHERE Z_PK = ?", self.pk)[0]

    @property
    def properties(self) -> dict[str, Any]:
        if self.owner.memory.get("no_properties"):
            raise ScriptError(WRONG_TYPE, "Can't convert types.")
        terms = [term for term in (*self.read_only, *self.writable) if term != "properties"]
        return {term[0] + term.title().replace(" ", "")[1:]: getattr(self, term.replace(" ", "_")) for term in terms}

    @property
    def completed(self) -> bool:
        return bool(self.columns("ZCOMPLETED")[0])

    @completed.setter
    def completed(self, value: bool) -> None:
        _require(value, bool)
        rules = self.store.sql(f"SELECT ZFREQUENCY, ZINTERVAL FROM {OBJECTS} WHERE ZREMINDER4 = ? AND {LIVE}", self.pk)
        if value and rules and (due := self._due):
            self.store.update(self.uuid, **due_columns(due.value + STEPS[rules[0][0]] * (rules[0][1] or 1)))
        else:
            done = to_apple_time(datetime.now(UTC)) if value else None
            self.store.update(self.uuid, ZCOMPLETED=value, ZCOMPLETIONDATE=done)

    @property
    def due_date(self) -> datetime | None:
        """A day is its local midnight."""
        if not (due := self._due):
            return None
        return (due.value if isinstance(due.value, datetime) else datetime.combine(due.value, time.min)).astimezone()

    @due_date.setter
    def due_date(self, value: datetime) -> None:
        _require(value, datetime)
        self._set_due(value, value)

    @property
    def allday_due_date(self) -> datetime | None:
        """Filled for timed reminders too, so it does not tell the kinds apart."""
        return self.due_date

    @allday_due_date.setter
    def allday_due_date(self, value: datetime) -> None:
        _require(value, datetime)
        self._set_due(value.astimezone().date(), value + timedelta(hours=9))

    @property
    def remind_me_date(self) -> datetime | None:
        rows = self.store.sql(
            f"SELECT ZDATECOMPONENTSDATA FROM {OBJECTS} WHERE ZDATECOMPONENTSDATA IS NOT NULL AND Z_PK IN "
            f"(SELECT ZTRIGGER FROM {OBJECTS} WHERE ZREMINDER = ? AND {LIVE})",
            self.pk,
        )
        alarm = decoders.alarm_time(rows[0][0]) if rows else None
        return alarm.value.astimezone() if alarm and isinstance(alarm.value, datetime) else None

    @remind_me_date.setter
    def remind_me_date(self, value: datetime) -> None:
        _require(value, datetime)
        self._set_alarm(value)
        if self._due is None or self.owner.memory.get("dates_move_together"):
            self.store.update(self.uuid, **due_columns(value))

    @property
    def _due(self) -> Due | None:
        seconds, all_day, zone = self.columns("ZDUEDATE, ZALLDAY, ZTIMEZONE")
        return decoders.due(seconds, all_day=bool(all_day), zoned=bool(zone))

    def _set_due(self, due: date | datetime, alarm: datetime) -> None:
        self.store.update(self.uuid, **due_columns(due))
        if self.owner.memory.get("dates_move_together") and self.remind_me_date:
            self._set_alarm(alarm)

    def _set_alarm(self, when: datetime) -> None:
        self.store.sql(
            f"UPDATE {OBJECTS} SET ZMARKEDFORDELETION = 1 WHERE ZREMINDER = ? AND ZTRIGGER IN "
            f"(SELECT Z_PK FROM {OBJECTS} WHERE ZDATECOMPONENTSDATA IS NOT NULL)",
            self.pk,
        )
        self.store.add_alarm(self.uuid, when)


class List(ScriptObject):
    term = "list"
    read_only = ("id", "name")
    elements: ClassVar[Mapping[str, str]] = {"reminders": "reminder"}

    def __init__(self, store: RemindersBuilder, memory: dict[str, Any], row: tuple[Any, ...]) -> None:
        self.store, self.memory = store, memory
        self.pk, self.id, self.name, self.shared = row
        self.asked_by_id = False

    @property
    def reminders(self) -> list[Reminder]:
        """Subtasks are listed flat."""
        if self.memory.get("no_nested_reads") and not self.asked_by_id:
            raise ScriptError(WRONG_TYPE, "Can't convert types.")
        rows = self.store.sql(f"SELECT Z_PK, ZCKIDENTIFIER FROM {REMINDERS} WHERE ZLIST = ? AND {LIVE}", self.pk)
        return [Reminder(self, *row) for row in rows]

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> Reminder:
        uuid = self.store.add_reminder(None, ZLIST=self.pk)[-36:]
        made = Reminder(self, self.store.pk(uuid), uuid)
        for name, value in properties.items():
            setattr(made, name, value)
        return made


class Account(ScriptObject):
    term = "account"
    read_only = ("id", "name")
    elements: ClassVar[Mapping[str, str]] = {"lists": "list"}

    def __init__(self, store: RemindersBuilder, memory: dict[str, Any], pk: int, uuid: str, name: str) -> None:
        self.id, self.name = uuid, name
        rows = store.sql(
            f"SELECT Z_PK, ZCKIDENTIFIER, ZNAME, ZSHARINGSTATUS FROM {LISTS} "
            f"WHERE ZACCOUNT = ? AND {OF_ENTITY} AND NOT IFNULL(ZISGROUP, 0) AND {LIVE}",
            pk,
            "REMCDList",
        )
        self.lists = [List(store, memory, row) for row in rows]


class RemindersApp(ScriptApp):
    app = APP
    classes = (Account, List, Reminder)
    read_only = ("default list",)
    elements: ClassVar[Mapping[str, str]] = {"accounts": "account", "lists": "list", "reminders": "reminder"}
    commands: ClassVar[Mapping[str, tuple[str, ...]]] = {"move": ("to",), "delete": ()}

    def __init__(self, home: Path, memory: dict[str, Any]) -> None:
        super().__init__(home, memory)
        self._open = ExitStack()
        self.accounts = list(self._accounts())
        self.lists = [each for account in self.accounts for each in account.lists]

    def finish(self) -> None:
        self._open.close()

    def by_id(self, plural: str, wanted: object) -> ScriptObject:
        found = super().by_id(plural, wanted)
        if isinstance(found, List):
            found.asked_by_id = True
        return found

    @property
    def default_list(self) -> List:
        wanted = self.memory.get("default_list")
        return min(self.lists, key=lambda each: (each.id != wanted, each.name != "Reminders"))

    @property
    def reminders(self) -> list[Reminder]:
        raise ScriptError(TIMED_OUT, "AppleEvent timed out.")  # as on a big library

    def delete(self, reminder: Reminder, named: Mapping[str, Any]) -> None:
        doomed = f"UPDATE {REMINDERS} SET ZMARKEDFORDELETION = 1 WHERE ? IN (Z_PK, ZPARENTREMINDER)"
        reminder.store.sql(doomed, reminder.pk)

    def move(self, reminder: Reminder, named: Mapping[str, Any]) -> None:
        target, store = named["to"], reminder.store
        if not isinstance(target, List):
            raise ScriptError(MOVE_REFUSED)
        if store.sql(f"SELECT 1 FROM {REMINDERS} WHERE ZPARENTREMINDER = ? AND {LIVE}", reminder.pk):
            raise ScriptError(MOVE_REFUSED)
        if self.memory.get("ignores_moves"):
            return
        if target.store is not store:
            self._copy(reminder, target)
            self.delete(reminder, {})
        else:
            renamed = {"ZCKIDENTIFIER": str(uuid4()).upper()} if target.shared or reminder.owner.shared else {}
            store.update(reminder.uuid, ZLIST=target.pk, ZPARENTREMINDER=None, **renamed)

    def _copy(self, reminder: Reminder, target: List) -> None:
        """To another account: a new id, with the fields, the alarm, the links and the recurrence."""
        kept = "ZTITLE ZNOTES ZDUEDATE ZALLDAY ZTIMEZONE ZCOMPLETED ZCOMPLETIONDATE ZPRIORITY ZFLAGGED ZCREATIONDATE"
        made = target.make("reminder", {})
        target.store.update(made.uuid, **dict(zip(kept.split(), reminder.columns(kept.replace(" ", ",")), strict=True)))
        if alarm := reminder.remind_me_date:
            target.store.add_alarm(made.uuid, alarm)
        for entity, owner, names in (
            ("REMCDURLAttachment", "ZREMINDER2", ["ZURL", "ZUTI"]),
            ("REMCDHashtag", "ZREMINDER3", ["ZNAME1"]),
            ("REMCDRecurrenceRule", "ZREMINDER4", ["ZFREQUENCY", "ZINTERVAL", "ZDAYSOFTHEWEEK"]),
        ):
            query = f"SELECT {', '.join(names)} FROM {OBJECTS} WHERE {owner} = ? AND {OF_ENTITY} AND {LIVE}"
            for row in reminder.store.sql(query, reminder.pk, entity):
                target.store.insert(entity, **{owner: made.pk}, **dict(zip(names, row, strict=True)))

    def _accounts(self) -> Iterator[Account]:
        for path in sorted((self.home / STORES_PATH).glob("Data-*.sqlite")):
            try:
                store = self._open.enter_context(RemindersBuilder(self.home, path=path))
            except sqlite3.DatabaseError:  # never used
                continue
            query = f"SELECT Z_PK, ZCKIDENTIFIER, ZNAME FROM {OBJECTS} WHERE {OF_ENTITY} AND {LIVE}"
            yield from (Account(store, self.memory, *row) for row in store.sql(query, "REMCDAccount"))
