"""Builds Reminders stores with Apple's table and column names, for tests, benchmarks and the demo."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid4, uuid5

from pomona.api import make_ref, split_ref, to_apple_time
from pomona.testing import StoreBuilder
from pomona_reminders.models import PRIORITY_NUMBERS, SURFACE, Priority
from pomona_reminders.store.folder import STORES_PATH
from pomona_reminders.store.layout import LISTS, OBJECTS, REMINDERS

SECTIONS = "ZREMCDBASESECTION"
LABELS = "ZREMCDHASHTAGLABEL"
ENTITIES = {
    "REMCDList": 3,
    "REMCDSmartList": 4,
    "REMCDListSection": 6,
    "REMCDHashtagLabel": 11,
    "REMCDAccount": 14,
    "REMCDAlarm": 15,
    "REMCDAlarmDateTrigger": 17,
    "REMCDAlarmLocationTrigger": 18,
    "REMCDAlarmTimeIntervalTrigger": 19,
    "REMCDAssignment": 21,
    "REMCDImageAttachment": 25,
    "REMCDURLAttachment": 26,
    "REMCDHashtag": 32,
    "REMCDRecurrenceRule": 34,
    "REMCDSharee": 36,
    "REMCDReminder": 39,
}
TABLES = {
    "REMCDReminder": REMINDERS,
    "REMCDList": LISTS,
    "REMCDSmartList": LISTS,
    "REMCDListSection": SECTIONS,
    "REMCDHashtagLabel": LABELS,
}
# The columns are those of macOS 26. An indexed one ends in "!".
_SYNCED = "Z_ENT! Z_OPT ZMARKEDFORDELETION ZACCOUNT! ZCKIDENTIFIER! ZIDENTIFIER"
COLUMNS = {
    REMINDERS: f"""{_SYNCED} ZALLDAY ZCOMPLETED ZDISPLAYDATEISALLDAY ZFLAGGED ZISURGENTSTATEENABLEDFORCURRENTUSER
        ZPRIORITY ZLIST! ZPARENTREMINDER! ZCOMPLETIONDATE ZCREATIONDATE ZDISPLAYDATEDATE ZDUEDATE ZLASTMODIFIEDDATE
        ZNOTES ZTIMEZONE ZTITLE ZICSURL ZDUEDATEDELTAALERTSDATA""",
    LISTS: f"""{_SYNCED} ZDAISREADONLY ZISGROUP ZSHARINGSTATUS ZPARENTLIST ZPARENTLIST1 ZNAME ZSMARTLISTTYPE
        ZMEMBERSHIPSOFREMINDERSINSECTIONSASDATA""",
    SECTIONS: f"{_SYNCED} ZLIST! ZDISPLAYNAME",
    LABELS: "Z_ENT Z_OPT ZCANONICALNAME ZNAME",
    OBJECTS: f"""{_SYNCED} ZINACTIVE ZTYPE ZREMINDER! ZTRIGGER ZALARM ZPROXIMITY ZASSIGNEE ZREMINDER1! ZREMINDER2!
        ZFILESIZE ZHASHTAGLABEL ZREMINDER3! ZFIRSTDAYOFTHEWEEK ZFREQUENCY ZINTERVAL ZOCCURRENCECOUNT ZREMINDER4! ZLIST
        ZTIMEINTERVAL ZENDDATE ZNAME ZADDRESS ZTITLE ZUTI ZFILENAME ZSHA512SUM ZNAME1 ZADDRESS1 ZDISPLAYNAME ZFIRSTNAME
        ZLASTNAME ZURL ZDATECOMPONENTSDATA ZDAYSOFTHEMONTH ZDAYSOFTHEWEEK ZDAYSOFTHEYEAR ZMONTHSOFTHEYEAR ZSETPOSITIONS
        ZWEEKSOFTHEYEAR""",
}
FREQUENCIES = ("daily", "weekly", "monthly", "yearly")
WEEKDAYS = ("SU", "MO", "TU", "WE", "TH", "FR", "SA")


class RemindersBuilder(StoreBuilder):
    """One account's store under `home`, created if need be.

    `schema` is DDL of the split layout, to use in place of the builder's own. `path` opens that very file.
    """

    def __init__(self, home: Path, account: str = "iCloud", *, schema: str = "", path: Path | None = None) -> None:
        super().__init__(path or home / STORES_PATH / f"Data-{str(uuid5(NAMESPACE_OID, account)).upper()}.sqlite")
        self._lists: dict[str, int] = {}
        new = self.create(schema or _schema(), ENTITIES)
        self._entities = dict(self.sql("SELECT Z_NAME, Z_ENT FROM Z_PRIMARYKEY"))
        self._account: int | None = None
        if new:
            self.insert("REMCDAccount", ZNAME=account)
        self._account = self.find_row(OBJECTS, Z_ENT=self._entities.get("REMCDAccount"))

    def __exit__(self, error_type: object, *_: object) -> None:
        self._lists.clear()
        super().__exit__(error_type)

    def add_list(self, path: str, *, smart: bool = False, **columns: object) -> str:
        """Add a list, or find it, and return its id. In "Home/Garden", Home is a group."""
        with self.transaction():
            pk = self._list(path)
            if smart:
                kind = "com.apple.reminders.smartlist.custom"
                columns |= {"Z_ENT": self._entities["REMCDSmartList"], "ZSMARTLISTTYPE": kind}
            self.set_row(LISTS, pk, **columns)
            return str(self.sql(f"SELECT ZCKIDENTIFIER FROM {LISTS} WHERE Z_PK = ?", pk)[0][0])

    def add_reminder(
        self,
        title: str | None,
        notes: str | None = None,
        *,
        list: str = "Reminders",
        due: date | datetime | None = None,
        completed: bool | datetime = False,
        priority: Priority = "none",
        flagged: bool = False,
        parent: str | None = None,
        tags: Sequence[str] = (),
        link: str | None = None,
        created: datetime | None = None,
        **columns: object,
    ) -> str:
        """Add a reminder and return its ref. A `due` that is a date is all-day, and a naive time is floating."""
        made = to_apple_time(created or datetime.now(UTC))
        done = to_apple_time(completed) if isinstance(completed, datetime) else made if completed else None
        with self.transaction():
            values = {
                "ZCKIDENTIFIER": str(uuid4()).upper(),
                "ZTITLE": title,
                "ZNOTES": notes,
                "ZLIST": columns.get("ZLIST") or self._list(list),
                "ZCOMPLETED": bool(completed),
                "ZCOMPLETIONDATE": done,
                "ZPRIORITY": PRIORITY_NUMBERS[priority],
                "ZFLAGGED": flagged,
                "ZPARENTREMINDER": self.pk(parent) if parent else None,
                "ZCREATIONDATE": made,
                "ZLASTMODIFIEDDATE": done or made,
                **due_columns(due),
                **columns,
            }
            pk = self.insert("REMCDReminder", **values)
            for tag in tags:
                known = self.find_row(LABELS, ZNAME=tag)
                label = known or self.insert("REMCDHashtagLabel", ZNAME=tag, ZCANONICALNAME=tag.lower())
                self.insert("REMCDHashtag", ZREMINDER3=pk, ZHASHTAGLABEL=label, ZNAME1=tag)
            if link:
                self.insert("REMCDURLAttachment", ZREMINDER2=pk, ZURL=link, ZUTI="public.url")
        return make_ref(SURFACE, str(values["ZCKIDENTIFIER"]).upper())

    def repeat(self, ref: str, frequency: str, interval: int = 1, days: Sequence[str] = (), **columns: object) -> None:
        """`days` are as in iCalendar: MO, or -1FR for the last Friday."""
        weekdays = [{"dayOfTheWeek": WEEKDAYS.index(day[-2:]) + 1, "weekNumber": int(day[:-2] or 0)} for day in days]
        rule = {"ZFREQUENCY": FREQUENCIES.index(frequency), "ZDAYSOFTHEWEEK": _json(weekdays) if days else None}
        self.insert("REMCDRecurrenceRule", ZREMINDER4=self.pk(ref), ZINTERVAL=interval, **rule | columns)

    def add_alarm(self, ref: str, when: datetime | float | str, *, leaving: bool = False) -> None:
        """An alarm at a time, some seconds from the due date, or at a place."""
        with self.transaction():
            alarm = self.insert("REMCDAlarm", ZREMINDER=self.pk(ref))
            if isinstance(when, datetime):
                moment = when.astimezone(UTC) if when.tzinfo else when
                parts = {name: getattr(moment, name) for name in ("year", "month", "day", "hour", "minute", "second")}
                data = _json(parts | ({"timeZone": {"identifier": "GMT"}} if when.tzinfo else {}))
                trigger = self.insert("REMCDAlarmDateTrigger", ZALARM=alarm, ZDATECOMPONENTSDATA=data)
            elif isinstance(when, str):
                trigger = self.insert("REMCDAlarmLocationTrigger", ZALARM=alarm, ZTITLE=when, ZPROXIMITY=1 + leaving)
            else:
                trigger = self.insert("REMCDAlarmTimeIntervalTrigger", ZALARM=alarm, ZTIMEINTERVAL=when)
            self.set_row(OBJECTS, alarm, ZTRIGGER=trigger)

    def assign(self, ref: str, name: str, address: str) -> None:
        sharee = self.insert("REMCDSharee", ZDISPLAYNAME=name, ZADDRESS1=address)
        self.insert("REMCDAssignment", ZREMINDER1=self.pk(ref), ZASSIGNEE=sharee)

    def attach_image(self, ref: str, name: str, data: bytes | None) -> None:
        """Without `data`, its file is not on this Mac."""
        digest = hashlib.sha512(data or name.encode()).hexdigest()
        size = len(data) if data else None
        self.insert("REMCDImageAttachment", ZREMINDER2=self.pk(ref), ZFILENAME=name, ZSHA512SUM=digest, ZFILESIZE=size)
        if data:
            folder = self.path.parent.parent / "Files" / self.path.stem.replace("Data", "Account") / "Attachments"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{digest}{Path(name).suffix}").write_bytes(data)

    def add_section(self, list: str, name: str, refs: Sequence[str]) -> None:
        column = "ZMEMBERSHIPSOFREMINDERSINSECTIONSASDATA"
        with self.transaction():
            pk, section = self._list(list), str(uuid4()).upper()
            self.insert("REMCDListSection", ZLIST=pk, ZDISPLAYNAME=name, ZCKIDENTIFIER=section)
            members = json.loads(self.sql(f"SELECT {column} FROM {LISTS} WHERE Z_PK = ?", pk)[0][0] or "{}")
            added = [{"memberID": split_ref(ref)[1], "groupID": section} for ref in refs]
            self.set_row(LISTS, pk, **{column: _json({"memberships": members.get("memberships", []) + added})})

    def update(self, ref: str, **columns: object) -> None:
        """Set a reminder's columns, as an edit does."""
        with self.transaction():
            self.set_row(REMINDERS, self.pk(ref), **{"ZLASTMODIFIEDDATE": to_apple_time(datetime.now(UTC)), **columns})

    def delete(self, ref: str) -> None:
        self.update(ref, ZMARKEDFORDELETION=1)

    def pk(self, ref: str) -> int:
        return int(self.sql(f"SELECT Z_PK FROM {REMINDERS} WHERE ZCKIDENTIFIER IN (?1, lower(?1))", ref[-36:])[0][0])

    def insert(self, entity: str, **columns: Any) -> int:
        """Add a row of any entity, and return its `Z_PK`."""
        values: dict[str, Any] = {"Z_ENT": self._entities[entity], "Z_OPT": 1}
        if entity != "REMCDHashtagLabel":
            key = columns.get("ZCKIDENTIFIER") or str(uuid4()).upper()
            values |= {"ZCKIDENTIFIER": key, "ZIDENTIFIER": UUID(key).bytes}
            values |= {"ZACCOUNT": self._account, "ZMARKEDFORDELETION": 0}
        return self.add_row(TABLES.get(entity, OBJECTS), **values | columns)

    def _list(self, path: str, *, group: bool = False) -> int:
        if path not in self._lists:
            above, _, name = path.rpartition("/")
            parent = self._list(above, group=True) if above else None
            found = self.find_row(LISTS, ZNAME=name, ZPARENTLIST=parent)
            self._lists[path] = found or self.insert("REMCDList", ZNAME=name, ZPARENTLIST=parent, ZISGROUP=group)
        return self._lists[path]


def due_columns(due: date | datetime | None) -> dict[str, object]:
    """A due date as the store holds it: a day or a floating time is written as if it were UTC."""
    if due is None:
        return {"ZDUEDATE": None, "ZALLDAY": False, "ZTIMEZONE": None, "ZDISPLAYDATEDATE": None}
    moment = due if isinstance(due, datetime) else datetime.combine(due, time.min)
    return {
        "ZDUEDATE": to_apple_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC)),
        "ZALLDAY": moment is not due,
        "ZTIMEZONE": str(moment.tzinfo) if moment.tzinfo else None,
        "ZDISPLAYDATEDATE": to_apple_time(moment) if moment.tzinfo else None,
    }


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


def _schema() -> str:
    statements = [
        "CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER)"
    ]
    for table, columns in COLUMNS.items():
        statements.append(f"CREATE TABLE {table} (Z_PK INTEGER PRIMARY KEY, {', '.join(columns.split())})")
        indexed = [name[:-1] for name in columns.split() if name.endswith("!")]
        statements += [f"CREATE INDEX {table}_{name}_INDEX ON {table} ({name})" for name in indexed]
    return ";".join(statements).replace("!", "")
