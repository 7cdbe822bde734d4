"""The SQL: everything in one account's `AddressBook-v22.abcddb`, read at once. An address book is small."""

from __future__ import annotations

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pomona.api import Store, Table, normalise_handle, to_apple_time
from pomona_contacts.decoders import NO_YEAR, read_label, stored_day
from pomona_contacts.models import Card, Labelled, StoredDate

FOLDER = Path("Library/Application Support/AddressBook")
FILE_NAME = "AddressBook-v22.abcddb"
RECORDS = "ZABCDRECORD"
REQUIRED = {RECORDS: ("Z_PK", "Z_ENT", "ZFIRSTNAME", "ZLASTNAME"), "Z_PRIMARYKEY": ("Z_ENT", "Z_NAME")}
COMPANY_FLAG = 1

FIELD_COLUMNS = {
    name: "Z" + name.replace("_", "").upper()
    for name in (
        *("title", "first_name", "middle_name", "last_name", "suffix", "nickname", "maiden_name"),
        *("phonetic_first_name", "phonetic_middle_name", "phonetic_last_name", "phonetic_organization"),
        *("organization", "department", "job_title"),
    )
}
# A value is those of its columns that are set, joined by commas.
LIST_TABLES = {
    "phones": ("ZABCDPHONENUMBER", ("ZFULLNUMBER",)),
    "emails": ("ZABCDEMAILADDRESS", ("ZADDRESS",)),
    "addresses": ("ZABCDPOSTALADDRESS", ("ZSTREET", "ZSUBLOCALITY", "ZCITY", "ZSTATE", "ZZIPCODE", "ZCOUNTRYNAME")),
    "urls": ("ZABCDURLADDRESS", ("ZURL",)),
    "related_names": ("ZABCDRELATEDNAME", ("ZNAME",)),
    "social_profiles": ("ZABCDSOCIALPROFILE", ("ZUSERNAME", "ZURLSTRING")),
    "instant_messages": ("ZABCDMESSAGINGADDRESS", ("ZADDRESS",)),
}
_RECORD_COLUMNS = (
    *("Z_PK", "ZUNIQUEID", "ZDISPLAYFLAGS", "ZLINKID", "ZPREFERREDFORLINKNAME", "ZCONTAINERWHERECONTACTISME"),
    *("ZBIRTHDAY", "ZBIRTHDAYYEAR", "ZBIRTHDAYYEARLESS", "ZCREATIONDATE", "ZMODIFICATIONDATE"),
    *FIELD_COLUMNS.values(),
)


class Group(NamedTuple):
    id: str
    name: str
    parent: str | None


class Contents(NamedTuple):
    cards: list[Card]
    groups: list[Group]


def read_contents(store: Store, account_id: str, region: str) -> Contents:
    """Every card and group. Tables and columns that this release of macOS lacks count as empty."""
    if "ABCDContact" not in store.entities() and store.query(f"SELECT 1 FROM {RECORDS} LIMIT 1"):
        raise store.unknown_schema("it has no entity ABCDContact")
    groups = _groups(store, account_id)
    memberships: dict[int, list[str]] = defaultdict(list)
    for contact, group in _group_links(store, "CONTACTS"):
        if group in groups:
            memberships[contact].append(groups[group].id)
    lists = {kind: _labelled(store, kind, region) for kind in LIST_TABLES}
    notes = {owner: text for owner, text in _rows(store, "ZABCDNOTE", "ZCONTACT", "ZTEXT") if _text(text)}
    dates, other_birthdays = _dates(store), _other_birthdays(store)

    def card(row: sqlite3.Row) -> Card:
        key = row["Z_PK"]
        fields = {name: _text(row[column]) for name, column in FIELD_COLUMNS.items() if row[column]}
        fields |= {"note": notes.get(key, ""), "other_calendar_birthday": other_birthdays.get(key, "")}
        return Card(
            # A row number alone could name someone else once the store is rebuilt.
            unique_id=_text(row["ZUNIQUEID"]) or _digest(account_id, key, row["ZFIRSTNAME"], row["ZLASTNAME"]),
            containers=(account_id, *sorted(memberships.get(key, ()))),
            fields={name: value for name, value in fields.items() if value},
            lists={kind: tuple(by_owner[key]) for kind, by_owner in lists.items() if key in by_owner},
            birthday=_seconds(row["ZBIRTHDAY"], row["ZBIRTHDAYYEAR"], row["ZBIRTHDAYYEARLESS"]),
            dates=tuple(dates.get(key, ())),
            company=isinstance(row["ZDISPLAYFLAGS"], int) and bool(row["ZDISPLAYFLAGS"] & COMPANY_FLAG),
            link_id=_text(row["ZLINKID"]) or None,
            names_the_link=bool(row["ZPREFERREDFORLINKNAME"]),
            is_me=bool(row["ZCONTAINERWHERECONTACTISME"]),
            created=row["ZCREATIONDATE"],
            modified=row["ZMODIFICATIONDATE"],
        )

    rows = _records(store, ("ABCDContact", "ABCDSubscribedContact"), *_RECORD_COLUMNS)
    return Contents([card(row) for row in rows], list(groups.values()))


def _records(store: Store, entities: tuple[str, ...], *columns: str) -> list[sqlite3.Row]:
    return Table(store, RECORDS).rows(" ".join(columns), entities=entities)


def _rows(store: Store, name: str, *columns: str) -> list[sqlite3.Row]:
    """A child table's rows, each owner's in the order that the app shows."""
    table = Table(store, name)
    order = f"{table.field('ZISPRIMARY:int')} DESC, {table.field('ZORDERINGINDEX')}, rowid"
    return table.rows(" ".join(columns), order=order)


def _labelled(store: Store, kind: str, region: str) -> Mapping[int, list[Labelled]]:
    table, columns = LIST_TABLES[kind]
    services = {row["Z_PK"]: row["ZSERVICENAME"] for row in _rows(store, "ZABCDSERVICE", "Z_PK", "ZSERVICENAME")}
    by_owner = defaultdict(list)
    for row in _rows(store, table, "ZOWNER", "ZLABEL", "ZSERVICE", "ZSERVICENAME", *columns):
        lines = (line.strip() for column in columns for line in _text(row[column]).splitlines())
        if value := ", ".join(filter(None, lines)):
            service = _text(row["ZSERVICENAME"] or services.get(row["ZSERVICE"])).removesuffix("Instant")
            handle = normalise_handle(value, region) if kind in ("phones", "emails") else ""
            by_owner[row["ZOWNER"]].append(Labelled(service or read_label(_text(row["ZLABEL"])), value, handle))
    return by_owner


def _dates(store: Store) -> Mapping[int, list[StoredDate]]:
    by_owner = defaultdict(list)
    for row in _rows(store, "ZABCDCONTACTDATE", "ZOWNER", "ZLABEL", "ZDATE", "ZDATEYEAR", "ZDATEYEARLESS"):
        if (seconds := _seconds(row["ZDATE"], row["ZDATEYEAR"], row["ZDATEYEARLESS"])) is not None:
            by_owner[row["ZOWNER"]].append(StoredDate(read_label(_text(row["ZLABEL"])), seconds))
    return by_owner


def _seconds(whole: object, year: object, into_year: object) -> float | None:
    """A date's own column, or else the date that its year and its seconds into the year spell."""
    if isinstance(whole, int | float):
        return whole
    if not isinstance(into_year, int | float) or not (day := stored_day(into_year, UTC)):
        return None
    try:
        return to_apple_time(
            datetime(year if isinstance(year, int) and year else NO_YEAR, day.month, day.day, tzinfo=UTC)
        )
    except (ValueError, OverflowError):
        return None


def _other_birthdays(store: Store) -> dict[int, str]:
    """Birthdays in the Chinese, Hebrew or Islamic calendar, which are shown and not converted."""
    rows = _rows(store, "ZABCDDATECOMPONENTS", "ZCONTACT", "ZCALENDARIDENTIFIER", "ZMONTH", "ZDAY", "ZISLEAPMONTH")
    return {
        row["ZCONTACT"]: f"{_text(row['ZCALENDARIDENTIFIER'])} calendar: "
        f"{'leap ' if row['ZISLEAPMONTH'] else ''}month {row['ZMONTH']}, day {row['ZDAY']}"
        for row in rows
        if row["ZMONTH"] and row["ZDAY"]
    }


def _groups(store: Store, account_id: str) -> dict[int, Group]:
    rows = _records(store, ("ABCDGroup", "ABCDSubscribedGroup"), "Z_PK", "ZUNIQUEID", "ZNAME")
    ids = {row["Z_PK"]: _text(row["ZUNIQUEID"]) or _digest(account_id, row["Z_PK"], row["ZNAME"]) for row in rows}
    parents = dict(_group_links(store, "CHILDGROUPS"))
    return {
        row["Z_PK"]: Group(ids[row["Z_PK"]], _text(row["ZNAME"]) or "Untitled", ids.get(parents.get(row["Z_PK"])))
        for row in rows
    }


def _group_links(store: Store, member_suffix: str) -> Iterator[tuple[int, int]]:
    """(member, group) pairs. The names of the table and its columns hold entity numbers, which differ by release."""
    for (table,) in store.query("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'Z_*PARENTGROUPS'"):
        member = next((name for name in store.columns(table) if name.endswith(member_suffix)), None)
        group = next((name for name in store.columns(table) if "PARENTGROUPS" in name), None)
        if member and group:
            yield from ((row[0], row[1]) for row in store.query(f'SELECT "{member}", "{group}" FROM "{table}"'))


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()
