"""The SQL. Columns were only ever added to this store, so all but a few are probed."""

from __future__ import annotations

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from pomona.api import Account, IndexMode, Store, json_list, normalise_handle, one_line
from pomona_calendar.models import clock
from pomona_calendar.models.events import Attendee, Calendar, Details, Event, Repeat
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
ANY_OF = "IN (SELECT value FROM json_each(?))"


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

    def calendars(self) -> Mapping[int, Calendar]:
        """The event calendars of the enabled accounts, by primary key."""
        return self.cached("calendars", self._read_calendars)

    def contents(self) -> Contents:
        calendars = self.calendars()
        rows = self._select(
            "CalendarItem",
            "ROWID UUID:t unique_identifier:t summary:t calendar_id start_date:n end_date:n all_day:i start_tz:t "
            "status:i availability:i travel_time:i self_attendee_id:i",
            f"{self._is_event()} AND NOT {self._field('CalendarItem', 'hidden:i')} "
            f"AND NOT {self._field('CalendarItem', 'phantom_master:i')}",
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
        if not self.columns("OccurrenceCache") >= {"day", "event_id", "occurrence_date"}:
            return None
        ((first, last),) = self.query(
            "SELECT MIN(day), MAX(day) FROM OccurrenceCache WHERE day BETWEEN ? AND ?", [clock.EARLIEST, clock.LATEST]
        )
        if first is None:
            return None
        # An occurrence has a row for each day that it touches, and those after the first name its true start.
        start = self.column("OccurrenceCache", "occurrence_start_date", "occurrence_date")
        rows = self.query(
            f"""SELECT event_id, group_concat(CAST({start} AS INTEGER)) FROM OccurrenceCache
                WHERE {start} BETWEEN ? AND ? AND {self.column("OccurrenceCache", "next_reminder_date")} IS NULL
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
        rows = self._select(
            "CalendarItem",
            "ROWID location_id description:t url:t conference_url:t conference_url_detected:t creation_date:n "
            "last_modified:n",
            f"ROWID {ANY_OF}",
            wanted,
        )
        places = {
            pk: _place(title, address)
            for pk, title, address in self._select(
                "Location", "ROWID title:t address:t", f"ROWID {ANY_OF}", [row[1] for row in rows]
            )
        }
        conferences = defaultdict(list)
        for pk, url in self._select("Conference", "owner_id url:t", f"owner_id {ANY_OF}", wanted):
            conferences[pk].append(url)
        found = dict.fromkeys(wanted, Details("", "", "", (), None, None))
        for pk, place, notes, link, conference, detected, created, modified in rows:
            urls = tuple(filter(None, (conference, detected, *conferences.get(pk, ()))))
            found[pk] = Details(notes, places.get(place, ""), link, urls, created, modified)
        return found

    def attendees(self, events: Iterable[Event]) -> dict[int, list[Attendee]]:
        """By primary key, the organiser first. A changed occurrence that has none has those of its series."""
        owners = {event.pk: event.series.pk if event.series else event.pk for event in events}
        rows = self._select(
            "Participant",
            "owner_id identity_id email:t phone_number:t entity_type:i status is_self:i type:i role:i",
            f"owner_id {ANY_OF} ORDER BY ROWID",
            {*owners, *owners.values()},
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

    def alarms(self, event: Event) -> list[tuple[float | None, float | None]]:
        """Each as seconds from the start, or else as an instant."""
        rows = self._select(
            "Alarm", "trigger_interval:n trigger_date:n disabled:i", f"calendaritem_owner_id {ANY_OF}", [event.pk]
        )
        return [(offset, at) for offset, at, disabled in rows if not disabled and (offset, at) != (None, None)]

    def attachment_names(self, event: Event) -> list[str]:
        files = [row[0] for row in self._select("Attachment", "file_id", f"owner_id {ANY_OF}", [event.pk])]
        rows = self._select("AttachmentFile", "filename:t url:t", f"ROWID {ANY_OF}", files)
        return [name or url for name, url in rows if name or url]

    def texts(self) -> dict[int, str]:
        """For each event, all of its document that `Event` lacks, run together: the matter of its revision."""
        item = partial(self._field, "CalendarItem")
        parts = [item(f"{name}:t") for name in ("description", "url", "conference_url", "conference_url_detected")]
        for table, key, owner, names in (
            ("Location", "ROWID", item("location_id"), "title address"),
            ("Participant", "owner_id", "CalendarItem.ROWID", "email phone_number identity_id entity_type"),
            ("Conference", "owner_id", "CalendarItem.ROWID", "url"),
        ):
            if self.columns(table):
                fields = " || ".join(self._field(table, f"{name}:t") for name in names.split())
                parts.append(f"IFNULL((SELECT group_concat({fields}) FROM {table} WHERE {table}.{key} = {owner}), '')")
        return {row[0]: row[1] for row in self.query(f"SELECT ROWID, {' || '.join(parts)} FROM CalendarItem")}

    def _read_calendars(self) -> dict[int, Calendar]:
        properties = self._properties()
        accounts = {
            row["ROWID"]: row
            for row in self._select("Store", "ROWID name:t type disabled:i external_id:t persistent_id:t owner_name:t")
        }
        rows = self._select(
            "Calendar",
            "ROWID store_id title:t UUID:t color:t flags:i supported_entity_types:i subcal_url:t sharing_status:i",
            f"1 ORDER BY {self._field('Calendar', 'display_order:i')}, ROWID",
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
        for pk, *rule in self._select(
            "Recurrence", "owner_id frequency:i interval:i count:i end_date:n specifier:t by_month_months:i"
        ):
            rules[pk].append(rule)
        links = "orig_item_id:i orig_date:n"
        for pk, zone, scale, parent, _ in self._select(
            "CalendarItem", f"ROWID start_tz:t calendar_scale:t {links}", self._is_series()
        ):
            if pk in events and (rules[pk] or parent <= 0):
                events[pk].repeat = _repeat(events[pk], rules[pk], zone, scale)
        for pk, start in self._select("ExceptionDate", "owner_id date:n"):
            if (series := events.get(pk)) and series.repeat and start is not None:
                series.repeat.skipped.add(series.slot(start))
        invited = {row[0] for row in self._select("Participant", "owner_id", "1 GROUP BY owner_id")}
        detached = f"{self._field('CalendarItem', 'orig_item_id:i')} > 0"
        for pk, parent, start in self._select("CalendarItem", f"ROWID {links}", detached):
            if pk != parent and (series := events.get(parent)) and series.repeat and start is not None:
                series.repeat.skipped.add(series.slot(start))
                if event := events.get(pk):
                    series.repeat.replacements[series.slot(start)] = event
                    event.series, event.uid, event.repeat = series, series.uid, None
                    event.response = event.response if pk in invited else series.response

    def _responses(self) -> dict[int, dict[int | None, int]]:
        """For each event, the status in each row that may be the user's: by its key, and under None if `is_self`."""
        field = partial(self._field, "Participant")
        rows = self._select(
            "Participant",
            "owner_id ROWID status:i is_self:i",
            f"{field('entity_type:i')} != {ORGANIZER_ENTITY} AND ({field('is_self:i')} "
            f"OR ROWID IN (SELECT {self._field('CalendarItem', 'self_attendee_id')} FROM CalendarItem))",
        )
        responses: dict[int, dict[int | None, int]] = defaultdict(dict)
        for owner, pk, status, is_self in rows:
            responses[owner] |= {pk: status, None: status} if is_self else {pk: status}
        return responses

    def _read_identities(self) -> dict[int, tuple[str, str]]:
        rows = self._select("Identity", "ROWID display_name:t first_name:t last_name:t address:t")
        return {pk: (one_line(name or f"{first} {last}"), unquote(address)) for pk, name, first, last, address in rows}

    def _properties(self) -> dict[str, str]:
        return {row[0]: row[1] for row in self._select("_SqliteDatabaseProperties", "key:t value:t")}

    def _is_event(self) -> str:
        return f"IFNULL({self.column('CalendarItem', 'entity_type')}, {EVENT_ENTITY}) = {EVENT_ENTITY}"

    def _is_series(self) -> str:
        has_rule = "ROWID IN (SELECT owner_id FROM Recurrence)" if self.columns("Recurrence") else "0"
        return f"({self._field('CalendarItem', 'has_recurrences:i')} OR {has_rule})"

    def _select(
        self, table: str, fields: str, where: str = "1", among: Iterable[object] | None = None
    ) -> list[sqlite3.Row]:
        """Some `_field`s of a table, which has no rows if it is missing. `among` is the list for an `ANY_OF`."""
        if not self.columns(table):
            return []
        columns = ", ".join(f'{self._field(table, each)} AS "{each.partition(":")[0]}"' for each in fields.split())
        return self.query(f"SELECT {columns} FROM {table} WHERE {where}", [] if among is None else [json_list(among)])

    def _field(self, table: str, field: str) -> str:
        """SQL for a column that may be missing or hold anything. `name:t` gives text, `name:i` an integer (0 for
        none), and `name:n` a number or NULL."""
        name, _, kind = field.partition(":")
        column = f"{table}.ROWID" if name == "ROWID" else self.column(table, name)
        return {
            "": column,
            "t": f"IFNULL(CAST({column} AS TEXT), '')",
            "i": f"IFNULL(CAST({column} AS INTEGER), 0)",
            "n": f"CASE WHEN {column} BETWEEN -1e15 AND 1e15 THEN {column} END",
        }[kind]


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
