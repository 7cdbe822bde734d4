"""Builds a `Calendar.sqlitedb` with Apple's table and column names, for tests, benchmarks and the demo."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4
from zoneinfo import ZoneInfo

from pomona.api import make_ref, split_ref, to_apple_time
from pomona.testing import StoreBuilder
from pomona_calendar.models.clock import DAY, FLOATING
from pomona_calendar.models.events import SURFACE, Response
from pomona_calendar.models.rules import Frequency
from pomona_calendar.store import ATTENDEE_ENTITY, EVENT_ENTITY, HOLDS_EVENTS, ORGANIZER_ENTITY, STORE_PATH

CALDAV = 2

# Of macOS 26, the columns that Pomona reads or that matter to what it reads. Those with no type are integers.
TABLES = {
    "Store": "name:TEXT type disabled external_id:TEXT persistent_id:TEXT display_order owner_name:TEXT",
    "Calendar": """store_id title:TEXT flags color:TEXT supported_entity_types display_order UUID:TEXT sharing_status
        subcal_url:TEXT""",
    "CalendarItem": """summary:TEXT location_id description:TEXT start_date:REAL start_tz:TEXT end_date:REAL
        end_tz:TEXT all_day calendar_id orig_item_id orig_date:REAL organizer_id self_attendee_id status
        invitation_status availability url:TEXT last_modified:REAL unique_identifier:TEXT hidden has_recurrences
        has_attendees UUID:TEXT entity_type creation_date:REAL phantom_master calendar_scale:TEXT travel_time
        conference_url:TEXT conference_url_detected:TEXT""",
    "Recurrence": "frequency interval week_start count end_date:REAL specifier:TEXT by_month_months owner_id",
    "ExceptionDate": "owner_id date:REAL",
    "Location": "title:TEXT address:TEXT item_owner_id",
    "Participant": "entity_type type status role identity_id owner_id email:TEXT phone_number:TEXT is_self",
    "Alarm": "trigger_date:REAL trigger_interval calendaritem_owner_id disabled default_alarm",
    "Attachment": "owner_id file_id",
    "AttachmentFile": "url:TEXT filename:TEXT local_path:TEXT file_size",
    "Conference": "owner_id url:TEXT",
}
KEYLESS_TABLES = {
    "_SqliteDatabaseProperties": "key:TEXT value:TEXT",
    "Identity": "display_name:TEXT address:TEXT first_name:TEXT last_name:TEXT",
    "OccurrenceCache": """day:REAL event_id calendar_id store_id occurrence_date:REAL occurrence_start_date:REAL
        occurrence_end_date:REAL next_reminder_date:REAL""",
}
INDEXES = {
    "EventUUID": "CalendarItem (UUID)",
    "EventHiddenEndDateStartDate": "CalendarItem (hidden, end_date, start_date)",
    "CalendarItemOriginalItemId": "CalendarItem (orig_item_id)",
    "CalendarItemCalendarId": "CalendarItem (calendar_id)",
    "RecurrenceOwnerIdIndex": "Recurrence (owner_id)",
    "ExceptionDateOwnerId": "ExceptionDate (owner_id)",
    "OccurrenceCacheDayEventIdOccurrenceDate": "OccurrenceCache (day, event_id, occurrence_date)",
    "OccurrenceCacheEventIdOccurrenceDate": "OccurrenceCache (event_id, occurrence_date)",
    "LocationOwnerItemId": "Location (item_owner_id)",
    "ParticipantOwnerId": "Participant (owner_id)",
    "AlarmCalendarItemOwnerId": "Alarm (calendaritem_owner_id)",
    "AttachmentEventId": "Attachment (owner_id)",
    "ConferenceEventId": "Conference (owner_id)",
}


@dataclass(frozen=True)
class Guest:
    email: str
    name: str = ""
    response: int = Response.ACCEPTED
    me: bool = False
    organizer: bool = False


@dataclass(frozen=True)
class Every:
    """A repeat rule. `specifier` is in Apple's form, such as `D=0MO,0WE`."""

    frequency: str
    interval: int = 1
    specifier: str | None = None
    count: int = 0
    until: date | None = None


class CalendarBuilder(StoreBuilder):
    """Creates the store under `home`, or opens the one there.

    Wherever it takes a time, a `date` is all day, a naive `datetime` floats, and an aware one has its zone.
    """

    skips_missing_columns = True

    def __init__(self, home: Path, path: Path = STORE_PATH) -> None:
        super().__init__(home / path)
        self._identities: dict[tuple[str, str], int] = {}
        self.create(";".join(_schema()))

    def calendar(self, name: str, account: str = "iCloud", **columns: object) -> int:
        """The primary key of a calendar, which is made, with `columns`, if it is new."""
        with self.transaction():
            store = self.find_row("Store", name=account)
            store = store or self.insert("Store", name=account, type=CALDAV, persistent_id=_uuid())
            if found := self.find_row("Calendar", title=name, store_id=store):
                return found
            defaults = {"UUID": _uuid(), "flags": 0, "supported_entity_types": HOLDS_EVENTS, "color": "#1BADF8"}
            return self.insert("Calendar", store_id=store, title=name, **defaults | columns)

    def add_event(
        self,
        title: str,
        start: date,
        end: date | None = None,
        *,
        calendar: str | int = "Home",
        account: str = "iCloud",
        location: str | None = None,
        guests: Sequence[Guest] = (),
        repeat: Every | None = None,
        **columns: object,
    ) -> str:
        """Add an event and return its ref. It lasts an hour, or a day; an all-day `end` is the last day.

        `columns` are those of `CalendarItem`, such as `description` and `status`.
        """
        with self.transaction():
            now = to_apple_time(datetime.now(UTC))
            row = {
                **dict.fromkeys(("status", "availability", "hidden", "phantom_master", "orig_item_id"), 0),
                "UUID": _uuid(),
                "unique_identifier": _uuid(),
                "creation_date": now,
                "last_modified": now,
                "has_recurrences": bool(repeat),
                "has_attendees": bool(guests),
                "entity_type": EVENT_ENTITY,
                "calendar_id": calendar if isinstance(calendar, int) else self.calendar(calendar, account),
                **time_columns(start, end),
                **columns,
            }
            pk = self.insert("CalendarItem", summary=title, **row)
            if location:
                self._locate(pk, location)
            for guest in guests:
                self._invite(pk, guest)
            if repeat:
                self.insert(
                    "Recurrence",
                    owner_id=pk,
                    frequency=Frequency[repeat.frequency.upper()],
                    interval=repeat.interval,
                    specifier=repeat.specifier,
                    count=repeat.count,
                    end_date=repeat.until and stored(repeat.until),
                )
            return make_ref(SURFACE, str(row["UUID"]))

    def edit(self, ref: str, *, location: str | None = None, **columns: object) -> None:
        with self.transaction():
            pk = self.pk(ref)
            self.update("CalendarItem", pk, **{"last_modified": to_apple_time(datetime.now(UTC))} | columns)
            if location is not None:
                self._locate(pk, location)

    def delete(self, ref: str) -> None:
        with self.transaction() as connection:
            # A trigger in Apple's schema calls it, to remove the attached files.
            connection.create_function("CalNoteAttachmentDeleted", -1, lambda *_: None)
            self.sql("DELETE FROM CalendarItem WHERE ROWID = ?", self.pk(ref))

    def skip(self, series: str, start: date) -> None:
        """Delete one occurrence."""
        self.insert("ExceptionDate", owner_id=self.pk(series), date=stored(start))

    def detach(self, series: str, original: date, start: date, end: date | None = None, **more: Any) -> str:
        """Move or change one occurrence, and return its ref. `more` is `title`, or as for `add_event`."""
        ((pk, title, calendar, uid),) = self.sql(
            "SELECT ROWID, summary, calendar_id, unique_identifier FROM CalendarItem WHERE ROWID = ?", self.pk(series)
        )
        links = {"calendar": calendar, "orig_item_id": pk, "orig_date": stored(original), "unique_identifier": uid}
        return self.add_event(more.pop("title", title), start, end, **links | more)

    def cache_window(self, low: datetime, high: datetime) -> None:
        """Say that the occurrence cache reaches from `low` to `high`, and is in their zone."""
        for key, value in (("Start", int(stored(low))), ("End", int(stored(high))), ("TimeZone", low.tzinfo)):
            self.set_property(f"OccurrenceCache{key}", value)

    def cache(self, ref: str, starts: Iterable[datetime], length: timedelta = timedelta(hours=1)) -> None:
        """Put occurrences in the cache, with a row for each day that they touch in the zone of `starts`."""
        with self.transaction():
            pk = self.pk(ref)
            for start in starts:
                day = datetime.combine(start.date(), time.min, start.tzinfo)
                while day <= start or day < start + length:
                    self.insert(
                        "OccurrenceCache",
                        day=stored(day),
                        event_id=pk,
                        occurrence_date=stored(max(day, start)),
                        occurrence_start_date=stored(start) if day > start else None,
                        occurrence_end_date=stored(start + length),
                    )
                    day += timedelta(days=1)

    def set_property(self, key: str, value: object) -> None:
        self.sql("DELETE FROM _SqliteDatabaseProperties WHERE key = ?", key)
        self.insert("_SqliteDatabaseProperties", key=key, value=str(value))

    def pk(self, ref: str) -> int:
        return int(self.sql("SELECT ROWID FROM CalendarItem WHERE UUID = ?", split_ref(ref)[1])[0][0])

    def insert(self, table: str, **columns: object) -> int:
        return self.add_row(table, **columns)

    def update(self, table: str, pk: int, **columns: object) -> None:
        self.set_row(table, pk, **columns)

    def _locate(self, pk: int, location: str) -> None:
        self.update("CalendarItem", pk, location_id=self.insert("Location", title=location, item_owner_id=pk))

    def _invite(self, pk: int, guest: Guest) -> None:
        if (key := (guest.name, guest.email)) not in self._identities:
            known = {"display_name": guest.name, "address": f"mailto:{quote(guest.email, safe='@')}"}
            self._identities[key] = self.find_row("Identity", **known) or self.insert("Identity", **known)
        participant = self.insert(
            "Participant",
            owner_id=pk,
            entity_type=ORGANIZER_ENTITY if guest.organizer else ATTENDEE_ENTITY,
            identity_id=self._identities[key],
            email=guest.email,
            status=guest.response,
            is_self=guest.me,
            type=1,
            role=1,
        )
        if guest.organizer or guest.me:
            self.update("CalendarItem", pk, **{"organizer_id" if guest.organizer else "self_attendee_id": participant})


def stored(when: date) -> float:
    moment = when if isinstance(when, datetime) else datetime.combine(when, time.min)
    return to_apple_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def time_columns(start: date, end: date | None = None) -> dict[str, object]:
    """The columns of `CalendarItem` that say when an event is."""
    if not isinstance(start, datetime):
        zone, last = FLOATING, stored(end or start) + DAY - 1
    else:
        last = stored(end) if end else stored(start) + 3600
        zone = start.tzinfo.key if isinstance(start.tzinfo, ZoneInfo) else f"GMT{start:%z}".removesuffix("+0000")
        zone = zone if start.tzinfo else FLOATING
    all_day = not isinstance(start, datetime)
    return {"start_date": stored(start), "end_date": last, "start_tz": zone, "end_tz": zone, "all_day": all_day}


def _schema() -> Iterator[str]:
    for table, fields in (TABLES | KEYLESS_TABLES).items():
        key = ["ROWID INTEGER PRIMARY KEY AUTOINCREMENT"] if table in TABLES else []
        columns = [each.replace(":", " ") if ":" in each else f"{each} INTEGER" for each in fields.split()]
        yield f"CREATE TABLE {table} ({', '.join(key + columns)})"
    yield from (f"CREATE INDEX {name} ON {columns_of}" for name, columns_of in INDEXES.items())


def _uuid() -> str:
    return str(uuid4()).upper()
