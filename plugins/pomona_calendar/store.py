"""The SQL. Columns were only ever added to this store, so all but a few are probed."""

from __future__ import annotations

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from pomona.api import Account, IndexMode, Person, Store, Table, json_list, normalise_handle, one_line
from pomona_calendar.models import clock
from pomona_calendar.models.events import Attendee, Calendar, Details, Event, Repeat, Status
from pomona_calendar.models.rules import parse_rule

STORE_PATH = Path("Library/Group Containers/group.com.apple.calendar/Calendar.sqlitedb")
VENTURA_STORE_PATH = Path("Library/Calendars/Calendar.sqlitedb")
MONTEREY_STORE_PATH = Path("Library/Calendars/Calendar Cache")

REQUIRED = {
    "Calendar": ("title",),
    "CalendarItem": ("summary", "start_date", "end_date", "all_day", "calendar_id"),
}
EVENT_ENTITY, ATTENDEE_ENTITY, ORGANIZER_ENTITY = 2, 7, 8
HOLDS_EVENTS = 4
READ_ONLY_FLAG = 0x1
SUGGESTION_FLAGS = 0xC0000
OPTIONAL_ROLE = 2
ROOM_TYPES = (2, 3)
ACCOUNT_TYPES = {0: "local", 1: "exchange", 2: "caldav", 3: "mobileme", 4: "subscribed", 5: "other"}
REMINDERS_ACCOUNT_TYPE = 6
UNTRANSLATED_TITLES = {"DEFAULT_CALENDAR_NAME": "Calendar"}


class Contents(NamedTuple):
    events: list[Event]
    """By start."""
    undated: list[Calendar]
    """The calendar of each event that has no usable start."""


class OccurrenceCache(NamedTuple):
    """Calendar's own expansion of the series, between two instants."""

    low: float
    high: float
    zone_name: str
    midnight: float
    """One of its days' starts, by which a guess at its zone can be checked."""
    starts: Mapping[int, Sequence[float]]
    """Ascending instants, by the series' primary key. Even those of all-day events are instants here."""


class CalendarStore(Store):
    def __init__(self, path: Path, region: str, mode: IndexMode = "auto") -> None:
        super().__init__(path, "the Calendar store", required=REQUIRED, mode=mode)
        self._region = region
        self._items = Table(self, "CalendarItem")

    def calendars(self) -> Mapping[int, Calendar]:
        """The event calendars of the enabled accounts, by primary key."""
        return self.cached("calendars", self._read_calendars)

    def contents(self) -> Contents:
        calendars = self.calendars()
        rows = self._items.rows(
            "ROWID UUID:text unique_identifier:text summary:text calendar_id start_date:number end_date:number "
            "all_day:int start_tz:text status:int availability:int travel_time:int self_attendee_id:int",
            f"{self._is_event()} AND NOT {self._items.field('hidden:int')} "
            f"AND NOT {self._items.field('phantom_master:int')}",
        )
        responses = self._responses()
        events: dict[int, Event] = {}
        ids: set[str] = set()
        undated = []
        for pk, uuid, uid, title, calendar_pk, start, end, all_day, zone, status, availability, travel, me in rows:
            if (calendar := calendars.get(calendar_pk)) is None:
                continue
            if start is None or not clock.EARLIEST < start < clock.LATEST:
                undated.append(calendar)
                continue
            end = start if end is None else min(max(start, end), clock.LATEST)
            if all_day:  # it ends at 23:59:59 of its last day, or at the midnight after
                start, end = start - start % clock.DAY, (max(start, end - 1) // clock.DAY + 1) * clock.DAY
            key = uuid.upper()
            if not key or key in ids:
                key = hashlib.sha256(repr((calendar.id, uuid, uid, title, start)).encode()).hexdigest()[:20].upper()
            ids.add(key)
            wall = all_day or zone == clock.FLOATING
            own = responses.get(pk)
            events[pk] = Event(
                *(pk, key, uid or key, one_line(title), calendar, start, end - start, bool(all_day)),
                zone=None if wall else clock.zone_named(zone) or UTC,
                status=status,
                availability=availability,
                response=own.get(me, own.get(None)) if own else None,
                travel_seconds=min(max(travel, 0), clock.DAY),
            )
        self._add_repeats(events)
        return Contents(sorted(events.values(), key=lambda event: event.start), undated)

    def occurrence_cache(self) -> OccurrenceCache | None:
        cache = Table(self, "OccurrenceCache")
        if not cache.has("day", "event_id", "occurrence_date"):
            return None
        ((first, last),) = self.query(
            "SELECT MIN(day), MAX(day) FROM OccurrenceCache WHERE day BETWEEN ? AND ?", [clock.EARLIEST, clock.LATEST]
        )
        if first is None:
            return None
        # An occurrence has a row for each day that it touches, and those after the first name its true start.
        start = cache.field("occurrence_start_date|occurrence_date")
        rows = self.query(
            f"""SELECT event_id, group_concat(CAST({start} AS INTEGER)) FROM OccurrenceCache
                WHERE {start} BETWEEN ? AND ? AND {cache.field("next_reminder_date")} IS NULL
                    AND event_id IN (SELECT ROWID FROM CalendarItem WHERE {self._is_series()}) GROUP BY event_id""",
            [clock.EARLIEST, clock.LATEST],
        )
        properties = self._properties()
        try:
            low, high = float(properties["OccurrenceCacheStart"]), float(properties["OccurrenceCacheEnd"])
        except (KeyError, ValueError):
            low, high = first, last + clock.DAY
        starts = {pk: sorted(set(map(int, listed.split(",")))) for pk, listed in rows}
        return OccurrenceCache(low, high, properties.get("OccurrenceCacheTimeZone", ""), first, starts)

    def details(self, events: Iterable[Event]) -> dict[int, Details]:
        """By primary key. An event that has just been deleted has empty ones."""
        wanted = [event.pk for event in events]
        rows = self._among(
            "CalendarItem",
            "ROWID location_id description:text url:text conference_url:text conference_url_detected:text "
            "creation_date:number last_modified:number",
            "ROWID",
            wanted,
        )
        places = {
            pk: _place(title, address)
            for pk, title, address in self._among(
                "Location", "ROWID title:text address:text", "ROWID", [row[1] for row in rows]
            )
        }
        conferences = defaultdict(list)
        for pk, url in self._among("Conference", "owner_id url:text", "owner_id", wanted):
            conferences[pk].append(url)
        found = dict.fromkeys(wanted, Details("", "", "", (), None, None))
        for pk, place, notes, link, conference, detected, created, modified in rows:
            urls = tuple(filter(None, (conference, detected, *conferences.get(pk, ()))))
            found[pk] = Details(notes, places.get(place, ""), link, urls, created, modified)
        return found

    def attendees(self, events: Iterable[Event]) -> dict[int, list[Attendee]]:
        """By primary key, the organiser first. A changed occurrence that has none has those of its series."""
        owners = {event.pk: event.series.pk if event.series else event.pk for event in events}
        rows = self._among(
            "Participant",
            "owner_id identity_id email:text phone_number:text entity_type:int status is_self:int type:int role:int",
            "owner_id",
            {*owners, *owners.values()},
            "ROWID",
        )
        identities = self.cached("identities", self._read_identities)
        found: dict[int, dict[str, Attendee]] = defaultdict(dict)
        for pk, identity, email, phone, entity, status, is_me, kind, role in rows:
            name, address = identities.get(identity, ("", ""))
            handle = normalise_handle(email or phone or address, self._region)
            if not (key := handle or name):
                continue
            organizer = entity == ORGANIZER_ENTITY
            new = Attendee(
                handle, name, None if organizer else status, organizer, bool(is_me), kind in ROOM_TYPES,
                role == OPTIONAL_ROLE,
            )  # fmt: skip
            if twin := found[pk].get(key):  # the organiser can have an attendee's row too
                new = (twin if organizer else new)._replace(
                    name=name or twin.name, organizer=organizer or twin.organizer, is_me=new.is_me or twin.is_me
                )
            found[pk][key] = new
        return {
            pk: sorted((found.get(pk) or found.get(series, {})).values(), key=lambda each: not each.organizer)
            for pk, series in owners.items()
        }

    def events_with(self, person: Person) -> set[int]:
        """The primary keys of the events in which someone has the person's name."""
        identities = self.cached("identities", self._read_identities)
        called = [pk for pk, (name, _) in identities.items() if person.is_called(name)]
        return {row[0] for row in self._among("Participant", "owner_id", "identity_id", called)} if called else set()

    def alarms(self, event: Event) -> list[tuple[float | None, float | None]]:
        """Each as seconds from the start, or else as an instant."""
        rows = self._among(
            "Alarm", "trigger_interval:number trigger_date:number disabled:int", "calendaritem_owner_id", [event.pk]
        )
        return [(offset, at) for offset, at, disabled in rows if not disabled and (offset, at) != (None, None)]

    def attachment_names(self, event: Event) -> list[str]:
        files = [row[0] for row in self._among("Attachment", "file_id", "owner_id", [event.pk])]
        rows = self._among("AttachmentFile", "filename:text url:text", "ROWID", files)
        return [name or url for name, url in rows if name or url]

    def participant_count(self, event: Event) -> int:
        """Also of those that `attendees` merges or cannot name."""
        return len(self._among("Participant", "ROWID", "owner_id", [event.pk]))

    def extras(self, event: Event) -> dict[str, Any]:
        """What a user can set and no tool writes, as JSON values. What Calendar or a server adds is left out."""

        def listed(table: str, fields: str, key: str = "owner_id") -> list[list[Any]]:
            return sorted((list(row) for row in self._among(table, fields, key, [event.pk])), key=str)

        alarm = "default_alarm:int trigger_interval:number trigger_date:number disabled:int"
        links = listed("CalendarItem", "conference_url:text", "ROWID") + listed("Conference", "url:text")
        return {
            "alarms": [each for each in listed("Alarm", alarm, "calendaritem_owner_id") if not each[0]],
            "attachments": sorted(self.attachment_names(event)),
            "travel time": event.travel_seconds,
            "attendees": sorted(
                each.handle or each.name for each in self.attendees([event])[event.pk] if not each.is_me
            ),
            "video call": [url for (url,) in links if url],
            "status": event.status if event.status > Status.CONFIRMED else 0,
            "availability": max(event.availability, 0),
            "time zone": str(event.zone),
            "privacy": listed("CalendarItem", "privacy_level:int", "ROWID"),
            "repeats": listed("Recurrence", "frequency:int interval:int count:int end_date:number specifier:text"),
            "skipped dates": sorted(event.repeat.skipped) if event.repeat else [],
        }

    def edited(self, low: float, high: float) -> dict[int, bool]:
        """The events that were made, or last edited, between two times. For each, whether it was made then."""
        created, modified = (self._items.field(f"{name}:number") for name in ("creation_date", "last_modified"))
        made = f"{created} >= ? AND {created} < ?"
        sql = f"SELECT ROWID, {made} FROM CalendarItem WHERE ({made}) OR ({modified} >= ? AND {modified} < ?)"
        return {row[0]: bool(row[1]) for row in self.query(sql, [low, high] * 3)}

    def texts(self) -> dict[int, str]:
        """For each event, all of its document that `Event` lacks, run together: the matter of its revision."""
        item = self._items.field
        parts = [item(f"{name}:text") for name in ("description", "url", "conference_url", "conference_url_detected")]
        for table, key, owner, names in (
            ("Location", "ROWID", item("location_id"), "title address"),
            ("Participant", "owner_id", "CalendarItem.ROWID", "email phone_number identity_id entity_type"),
            ("Conference", "owner_id", "CalendarItem.ROWID", "url"),
        ):
            if child := Table(self, table):
                fields = " || ".join(child.field(f"{name}:text") for name in names.split())
                parts.append(f"IFNULL((SELECT group_concat({fields}) FROM {table} WHERE {table}.{key} = {owner}), '')")
        return {row[0]: row[1] for row in self.query(f"SELECT ROWID, {' || '.join(parts)} FROM CalendarItem")}

    def _read_calendars(self) -> dict[int, Calendar]:
        properties = self._properties()
        accounts = {
            row["ROWID"]: row
            for row in Table(self, "Store").rows(
                "ROWID name:text type disabled:int external_id:text persistent_id:text owner_name:text"
            )
        }
        rows = Table(self, "Calendar").rows(
            "ROWID store_id title:text UUID:text color:text flags:int supported_entity_types:int subcal_url:text "
            "sharing_status:int",
            order=f"{Table(self, 'Calendar').field('display_order:int')}, ROWID",
        )
        calendars = {}
        for pk, account_pk, title, uuid, color, flags, holds, feed, sharing in rows:
            account = accounts.get(account_pk)
            switched_off = account and (account["disabled"] or account["type"] == REMINDERS_ACCOUNT_TYPE)
            if switched_off or (holds and not holds & HOLDS_EVENTS):
                continue
            roles = {key for key, value in properties.items() if value == str(pk) and key.endswith("CalendarID")}
            calendars[pk] = Calendar(
                id=uuid or f"{account_pk}/{title}",
                name=UNTRANSLATED_TITLES.get(title, title) or "Untitled",
                aliases=(title,),
                account=_account(account) if account else None,
                # What Siri found in mail is a guess until the user adds it.
                hidden=bool(flags & SUGGESTION_FLAGS) or any("Suggestions" in role for role in roles),
                account_type=ACCOUNT_TYPES.get(account["type"]) if account else None,
                color=color[:7] or None,
                read_only=bool(flags & READ_ONLY_FLAG or feed),
                subscribed=bool(feed),
                shared=sharing > 0,
                birthdays=any("Birthday" in role for role in roles),
            )
        return calendars

    def _add_repeats(self, events: Mapping[int, Event]) -> None:
        rules = defaultdict(list)
        for pk, *rule in Table(self, "Recurrence").rows(
            "owner_id frequency:int interval:int count:int end_date:number specifier:text by_month_months:int"
        ):
            rules[pk].append(rule)
        links = "orig_item_id:int orig_date:number"
        for pk, zone, scale, parent, _ in self._items.rows(
            f"ROWID start_tz:text calendar_scale:text {links}", self._is_series()
        ):
            if pk in events and (rules[pk] or parent <= 0):
                events[pk].repeat = _repeat(events[pk], rules[pk], zone, scale)
        for pk, start in Table(self, "ExceptionDate").rows("owner_id date:number"):
            if (series := events.get(pk)) and series.repeat and start is not None:
                series.repeat.skipped.add(series.slot(start))
        invited = {row[0] for row in Table(self, "Participant").rows("owner_id", "1 GROUP BY owner_id")}
        detached = f"{self._items.field('orig_item_id:int')} > 0"
        for pk, parent, start in self._items.rows(f"ROWID {links}", detached):
            if pk != parent and (series := events.get(parent)) and series.repeat and start is not None:
                series.repeat.skipped.add(series.slot(start))
                if event := events.get(pk):
                    series.repeat.replacements[series.slot(start)] = event
                    event.series, event.uid, event.repeat = series, series.uid, None
                    event.response = event.response if pk in invited else series.response

    def _responses(self) -> dict[int, dict[int | None, int]]:
        """For each event, the status in each row that may be the user's: by its key, and under None if `is_self`."""
        field = Table(self, "Participant").field
        rows = Table(self, "Participant").rows(
            "owner_id ROWID status:int is_self:int",
            f"{field('entity_type:int')} != {ORGANIZER_ENTITY} AND ({field('is_self:int')} "
            f"OR ROWID IN (SELECT {self._items.field('self_attendee_id')} FROM CalendarItem))",
        )
        responses: dict[int, dict[int | None, int]] = defaultdict(dict)
        for owner, pk, status, is_self in rows:
            responses[owner] |= {pk: status, None: status} if is_self else {pk: status}
        return responses

    def _read_identities(self) -> dict[int, tuple[str, str]]:
        rows = Table(self, "Identity").rows("ROWID display_name:text first_name:text last_name:text address:text")
        return {pk: (one_line(name or f"{first} {last}"), unquote(address)) for pk, name, first, last, address in rows}

    def _properties(self) -> dict[str, str]:
        return {row[0]: row[1] for row in Table(self, "_SqliteDatabaseProperties").rows("key:text value:text")}

    def _is_event(self) -> str:
        return f"IFNULL({self._items.field('entity_type')}, {EVENT_ENTITY}) = {EVENT_ENTITY}"

    def _is_series(self) -> str:
        has_rule = "ROWID IN (SELECT owner_id FROM Recurrence)" if Table(self, "Recurrence") else "0"
        return f"({self._items.field('has_recurrences:int')} OR {has_rule})"

    def _among(self, table: str, fields: str, key: str, wanted: Iterable[object], order: str = "") -> list[sqlite3.Row]:
        """The rows whose `key` is one of `wanted`."""
        where = f"{key} IN (SELECT value FROM json_each(?))"
        return Table(self, table).rows(fields, where, [json_list(wanted)], order=order)


def _account(row: sqlite3.Row) -> Account:
    aliases = ("On My Mac",) if row["type"] == 0 else ()
    return Account(row["persistent_id"] or row["external_id"] or str(row["ROWID"]), row["name"], aliases)


def _repeat(event: Event, rows: Sequence[Sequence[Any]], zone: str, scale: str) -> Repeat:
    ends = [row[3] for row in rows]
    repeat = Repeat(until=max(ends) if ends and all(ends) else None)
    if not rows:
        repeat.problem = "its rule is missing from the store"
    elif scale.lower() not in ("", "gregorian"):
        repeat.problem = "it does not follow the Gregorian calendar"
    elif event.zone and zone and not clock.zone_named(zone):
        repeat.problem = "its time zone is unknown"
    elif any(month_mask and "O=" not in specifier for *_, specifier, month_mask in rows):
        repeat.problem = "its months are stored in a form that Pomona does not know"
    else:
        try:
            repeat.rules = [
                parse_rule(unit, step, count, end or None, parts) for unit, step, count, end, parts, _ in rows
            ]
        except ValueError:
            repeat.problem = "its rule has a part that Pomona does not know"
    return repeat


def _place(title: str, address: str) -> str:
    title, address = (", ".join(filter(None, map(one_line, text.splitlines()))) for text in (title, address))
    return title if address in title else address if title in address else f"{title}, {address}"
