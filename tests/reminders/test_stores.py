"""Finding and opening the stores. Rows in Apple's schemas are synthetic: no populated store is published."""

import shutil
import sqlite3
from datetime import UTC, date, datetime
from uuid import uuid4

import pytest

from pomona.api import to_apple_time
from pomona_reminders.store.folder import OLD_STORES_PATH, STORES_PATH
from pomona_reminders.testing import RemindersBuilder


def test_every_store_is_read_even_if_its_rows_are_only_in_the_wal(mac, client, store, titles):
    store.add_reminder("Large", "x" * 100_000)
    small = RemindersBuilder(mac.home, "Work")
    holder = sqlite3.connect(small.path)
    holder.execute("SELECT * FROM Z_PRIMARYKEY").fetchall()  # keeps the builder from checkpointing
    small.add_reminder("Only in the WAL", list="Tasks")
    assert b"Only in the WAL" not in small.path.read_bytes()
    assert titles(client) == ["Large", "Only in the WAL"]
    assert titles(client, account="work") == ["Only in the WAL"]
    holder.close()


def test_a_new_account_and_an_edit_show_at_once(mac, client, store, titles):
    ref = store.add_reminder("One")
    assert titles(client) == ["One"]
    store.update(ref, ZTITLE="Uno")
    RemindersBuilder(mac.home, "Work").add_reminder("Two")
    assert titles(client) == ["Uno", "Two"]


def test_unused_files_are_skipped_and_with_none_left_it_says_so(mac, client, titles):
    folder = mac.home / STORES_PATH
    RemindersBuilder(mac.home, "No lists")
    (folder / "Data-local.sqlite").touch()
    (folder / "._Data-1.sqlite").write_bytes(b"resource fork" * 50)
    assert "Open Reminders once" in client.call("apple_reminders_list_reminders")["degraded"][0]["hint"]
    RemindersBuilder(mac.home).add_reminder("Milk")
    assert titles(client) == ["Milk"]
    assert "degraded" not in client.call("apple_reminders_list_reminders")


def test_a_damaged_store_costs_only_its_account_and_is_reported(client, store):
    store.add_reminder("Milk")
    store.path.with_name("Data-BAD.sqlite").write_bytes(b"not a database" * 100)
    result = client.call("apple_reminders_list_reminders")
    assert [item["title"] for item in result["items"]] == ["Milk"]
    assert "Data-BAD.sqlite" in result["degraded"][0]["reason"]
    assert "Data-BAD.sqlite" in client.call("apple_search", query="milk")["degraded"][0]["reason"]
    assert not client.call("apple_reminders_diagnostics")["probes"][0]["ok"]


def test_a_denied_store_does_not_look_empty(mac, client, store):
    ref = store.add_reminder("Milk")
    with mac.denied(store.path.parent):
        assert "Full Disk Access" in client.call("apple_reminders_list_reminders")["degraded"][0]["hint"]
        assert "denied" in client.error("apple_reminders_get_reminder", ref=ref)["error"]


def test_the_folder_of_macos_13_is_found(mac, client, store, titles):
    store.add_reminder("Milk")
    shutil.move(store.path.parent, mac.home / OLD_STORES_PATH)
    (mac.home / STORES_PATH).mkdir()
    assert titles(client) == ["Milk"]


@pytest.mark.parametrize("whole_folder", [True, False])
def test_the_store_setting_names_a_folder_or_a_file(mac, titles, whole_folder):
    elsewhere = RemindersBuilder(mac.home / "backup")
    elsewhere.add_reminder("Milk")
    mac.environ["APPLE_REMINDERS_STORE"] = str(elsewhere.path.parent if whole_folder else elsewhere.path)
    assert titles(mac.client()) == ["Milk"]


def test_apples_macos_26_schema_with_other_entity_numbers(mac, client, samples):
    store = RemindersBuilder(mac.home, schema=(samples / "reminders/schema-macos-26.6.sql").read_text())
    with store:
        ref = store.add_reminder("Rent", "By transfer", list="Home/Bills", due=date(2031, 5, 1), tags=["money"])
        store.repeat(ref, "monthly", ZDAYSOFTHEMONTH="[1]")
        store.add_alarm(ref, "Bank")
        store.add_section("Home/Bills", "Monthly", [ref])
        store.sql("UPDATE Z_PRIMARYKEY SET Z_ENT = Z_ENT + 100")
        for table in ("ZREMCDOBJECT", "ZREMCDBASELIST", "ZREMCDREMINDER"):
            store.sql(f"UPDATE {table} SET Z_ENT = Z_ENT + 100")
    expected = {
        "title": "Rent",
        "text": "By transfer",
        "due": "2031-05-01",
        "list": "Home/Bills",
        "account": "iCloud",
        "tags": ["money"],
        "repeats": "every month on the 1st day",
        "alarms": ["on arriving at Bank"],
        "section": "Monthly",
    }
    assert client.call("apple_reminders_get_reminder", ref=ref).items() >= expected.items()


def test_apples_single_table_schema(mac, client, samples):
    path = mac.home / OLD_STORES_PATH / "Data-1.sqlite"
    path.parent.mkdir(parents=True)
    connection = sqlite3.connect(path)
    connection.executescript((samples / "reminders/schema-single-table-2021.sql").read_text())
    connection.execute("CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME, Z_SUPER, Z_MAX)")
    entities = {"Account": 4, "Alarm": 5, "AlarmLocationTrigger": 8, "List": 21, "RecurrenceRule": 23, "Reminder": 24}

    def add(entity, **columns):
        connection.execute("REPLACE INTO Z_PRIMARYKEY VALUES (?, ?, 0, 0)", [entities[entity], f"REMCD{entity}"])
        columns |= {"Z_ENT": entities[entity], "ZIDENTIFIER": uuid4().bytes}
        statement = f"INSERT INTO ZREMCDOBJECT ({','.join(columns)}) VALUES ({','.join('?' * len(columns))})"
        return connection.execute(statement, list(columns.values())).lastrowid

    errands = add("List", ZNAME1="Errands", ZACCOUNT=add("Account", ZNAME="iCloud"))
    due = to_apple_time(datetime(2021, 3, 5, tzinfo=UTC))
    stamps = add("Reminder", ZTITLE1="Stamps", ZLIST=errands, ZDUEDATE=due, ZALLDAY=1)
    add("Reminder", ZTITLE1="Deleted", ZLIST=errands, ZMARKEDFORDELETION=1)
    add("RecurrenceRule", ZREMINDER3=stamps, ZFREQUENCY=0, ZINTERVAL=2)
    add("Alarm", ZREMINDER=stamps, ZTRIGGER=add("AlarmLocationTrigger", ZTITLE="Post office", ZPROXIMITY=2))
    connection.commit()
    connection.close()
    (item,) = client.call("apple_reminders_list_reminders")["items"]
    assert [item[key] for key in ("title", "due", "list", "account")] == ["Stamps", "2021-03-05", "Errands", "iCloud"]
    assert item["repeats"] == "every 2 days"
    assert client.call("apple_reminders_get_reminder", ref=item["ref"])["alarms"] == ["on leaving Post office"]


def test_an_unknown_schema_is_named(client, store):
    store.add_reminder("Milk")
    store.sql("ALTER TABLE ZREMCDREMINDER RENAME COLUMN ZDUEDATE TO ZWHEN")
    assert "ZDUEDATE" in client.call("apple_reminders_list_reminders")["degraded"][0]["reason"]
