"""Against what Apple's software wrote. No published store has events, so those here are the builder's."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from pomona.testing import check_plugin, terms_not_in
from pomona_calendar.store import STORE_PATH
from pomona_calendar.testing import INDEXES, KEYLESS_TABLES, TABLES, CalendarBuilder
from pomona_calendar.testing.standin import CalendarApp


def install(mac, samples, year):
    path = mac.home / STORE_PATH
    path.parent.mkdir(parents=True)
    if year == 2023:
        shutil.copyfile(samples / "calendar" / "Calendar-2023-empty.sqlitedb", path)
    else:
        with closing(sqlite3.connect(path)) as connection:
            schema = (samples / "calendar" / "calendar-2026.schema.sql").read_text()
            connection.executescript(f"BEGIN; {schema}; COMMIT")


def test_a_fresh_store_of_2023(mac, client, samples):
    install(mac, samples, 2023)
    accounts = client.call("apple_calendar_list_accounts")["items"]
    assert [(each["name"], each["type"]) for each in accounts] == [("Default", "local"), ("Other", "other")]
    calendars = client.call("apple_calendar_list_calendars")["items"]
    assert {each["name"]: ("read_only" in each, "suggestions" in each) for each in calendars} == {
        "Default": (False, False),
        "Calendar": (False, False),
        "Birthdays": (True, False),
        "Facebook Birthdays": (True, False),
        "Found in Mail": (True, True),
        "Found in Natural Language": (True, True),
    }
    assert client.call("apple_calendar_list_events").keys() == {"items", "total", "range"}


@pytest.mark.parametrize("year", [2023, 2026])
def test_the_demo_reads_the_same_in_apples_schemas(mac, samples, listed, year):
    install(mac, samples, year)
    mac.build_demo(datetime(2026, 3, 2, tzinfo=UTC))
    check_plugin(mac, "calendar")
    assert listed("title", "2026-03-03") == ["Stand-up", "Atlas pilot review with Priya"]


def test_the_builder_has_only_apples_columns_and_indexes(mac, samples):
    install(mac, samples, 2026)
    apples = CalendarBuilder(mac.home)
    for table, fields in (TABLES | KEYLESS_TABLES).items():
        columns = {row[0] for row in apples.sql("SELECT name FROM pragma_table_info(?)", table)}
        assert {field.partition(":")[0] for field in fields.split()} <= columns
    assert INDEXES.keys() <= {row[0] for row in apples.sql("SELECT name FROM sqlite_master")}


def test_only_two_tables_are_essential(mac, client, store, listed):
    ref = store.add_event("Bare", datetime(2026, 3, 2, tzinfo=UTC))
    for table in (TABLES | KEYLESS_TABLES).keys() - {"Calendar", "CalendarItem"}:
        store.sql(f"DROP TABLE {table}")
    for column in ("conference_url", "phantom_master", "travel_time", "self_attendee_id"):
        store.sql(f"ALTER TABLE CalendarItem DROP COLUMN {column}")
    assert listed("ref", "2026-03-02") == [ref]
    check_plugin(mac, "calendar")


def test_the_stand_in_has_only_the_dictionarys_terms(samples):
    assert not terms_not_in(CalendarApp, samples / "calendar" / "Calendar-2018.sdef")
