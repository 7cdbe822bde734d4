"""Stores that cannot be read, and notes that cannot be decoded."""

import json
import sqlite3
from contextlib import closing

import pytest

from pomona_notes.models import RECORDING_UTI
from pomona_notes.store import OBJECTS, REQUIRED
from pomona_notes.testing import COLUMNS, INDEXED, Attached, NotesBuilder

LISTS = {
    "list_notes": {},
    "list_folders": {},
    "list_accounts": {},
    "list_tags": {},
    "search_by_tag": {"tag": "x"},
    "search_notes": {"query": "x"},
    "find_notes": {"query": "x"},
    "get_tables": {"title": "x"},
    "list_attachments": {"ref": "notes:x"},
}


def assert_unavailable(client, state, reason):
    for tool, arguments in LISTS.items():
        result = client.call(f"apple_notes_{tool}", **arguments)
        assert result["items"] == []
        assert any(reason in each["reason"] and each["hint"] for each in result["degraded"]), tool
    assert reason in client.error("apple_notes_get_note", title="x")["error"]
    assert f'"{state}"' in json.dumps(client.call("apple_notes_diagnostics"))


def test_a_denied_store_says_what_to_grant_and_recovers(mac, client, notes, titles):
    notes.add_note("Plan")
    with mac.denied(notes.path.parent):
        assert_unavailable(client, "denied", "denied access")
        assert "Full Disk Access" in client.error("apple_notes_get_note", title="Plan")["hint"]
    assert titles("list_notes") == ["Plan"]


def test_an_absent_store_is_not_an_empty_one(client):
    assert_unavailable(client, "absent", "Could not find")


def test_an_empty_store_is_an_empty_list(client, notes):
    assert client.call("apple_notes_list_notes") == {"items": [], "total": 0}


@pytest.mark.parametrize("size", [0, 50, 10_000])
def test_a_truncated_store_is_reported(client, notes, size):
    notes.add_note("Plan")
    notes.path.write_bytes(notes.path.read_bytes()[:size])
    assert_unavailable(client, "unknown_schema", "Could not understand")


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("DROP TABLE ZICNOTEDATA", "no table ZICNOTEDATA"),
        (f"ALTER TABLE {OBJECTS} DROP COLUMN ZISPASSWORDPROTECTED", "lacks ZISPASSWORDPROTECTED"),
        ("DELETE FROM Z_PRIMARYKEY WHERE Z_NAME = 'ICNote'", "no entity ICNote"),
        ("CREATE TABLE Z_12NOTES (Z_12FOLDERS, Z_9NOTES)", "macOS 10.13"),
        (f"UPDATE {OBJECTS} SET ZTITLE = ZTITLE1, ZTITLE1 = NULL", "no titles"),
    ],
)
def test_an_unknown_layout_is_reported(client, notes, statement, reason):
    for number in range(5):
        notes.add_note(f"Plan {number}")
    notes.sql(statement)
    assert_unavailable(client, "unknown_schema", reason)


def test_every_optional_column_may_be_missing(client, notes, titles):
    notes.add_note("Plan", "still legible", attachments=[Attached("a.png")])
    with notes:
        for name in INDEXED.split():
            notes.sql(f"DROP INDEX {OBJECTS}_{name}_INDEX")
        for name in set(" ".join(COLUMNS.values()).split()) - set(REQUIRED[OBJECTS]):
            notes.sql(f"ALTER TABLE {OBJECTS} DROP COLUMN {name}")
    client.index()
    assert titles("find_notes", query="legible") == ["Plan"]
    assert "still legible" in client.call("apple_notes_get_note", title="Plan")["text"]


def test_values_of_the_wrong_type_cost_only_themselves(client, notes):
    notes.update(notes.add_note("Odd"), ZTITLE1=b"Odd \xff", ZMODIFICATIONDATE1="never", ZCREATIONDATE3=1e300)
    (item,) = client.call("apple_notes_list_notes")["items"]
    assert (item["title"], item.get("date")) == ("Odd \ufffd", None)


def test_a_deletion_that_is_still_in_the_wal_is_seen(notes, titles):
    ref = notes.add_note("Plan")
    with closing(sqlite3.connect(notes.path)) as app:  # while Notes runs, nothing is checkpointed on close
        app.execute("SELECT * FROM Z_PRIMARYKEY").fetchall()
        before = notes.path.read_bytes()
        notes.trash(ref)
        assert titles("list_notes") == []
        assert notes.path.read_bytes() == before


def test_the_store_can_be_somewhere_else(mac, tmp_path):
    elsewhere = NotesBuilder(tmp_path / "a copy?")
    elsewhere.add_note("Moved")
    mac.configure(f"[notes]\nstore = {json.dumps(str(elsewhere.path))}")
    mac.restart()
    assert mac.client().call("apple_notes_list_notes")["items"][0]["title"] == "Moved"


@pytest.mark.parametrize("blob", [b"not gzip", None])
def test_an_undecodable_note_costs_only_that_note(client, notes, titles, blob):
    notes.add_note("Sound", "walrus #fine")
    ref = notes.add_note("Broken", "walrus preview\nlost line", attachments=[Attached("kept.png")])
    notes.set_body(ref, blob)
    client.index()

    assert titles("find_notes", query="walrus") == ["Broken", "Sound"]
    assert "could not be read" in json.dumps(client.call("apple_notes_find_notes", query="preview"))
    note = client.call("apple_notes_get_note", ref=ref)
    assert note["text"] == "Broken\nwalrus preview\n[image: kept.png]"
    assert "could not be read" in note["degraded"][0]["reason"]
    assert client.call("apple_notes_get_tables", ref=ref)["degraded"]
    tags = client.call("apple_notes_list_tags")
    assert (tags["items"][0]["tag"], tags["degraded"][0]["capability"]) == ("fine", "tags")
    assert ref in json.dumps(client.call("apple_notes_diagnostics"))


def test_a_stale_second_body_row_is_ignored(client, notes):
    ref = notes.add_note("Plan", "current")
    notes.sql("INSERT INTO ZICNOTEDATA (ZNOTE, ZDATA) SELECT ZNOTE, x'00' FROM ZICNOTEDATA")
    assert client.call("apple_notes_get_note", ref=ref)["text"] == "# Plan\ncurrent"


def test_a_missing_attachment_row_leaves_a_placeholder_not_a_shorter_list(client, notes):
    ref = notes.add_note("Plan", "before", attachments=[Attached("a.png")])
    notes.sql(f"DELETE FROM {OBJECTS} WHERE ZTITLE = 'a.png'")
    assert client.call("apple_notes_get_note", ref=ref)["text"].endswith("[missing image]")
    result = client.call("apple_notes_list_attachments", ref=ref)
    assert [item["downloaded"] for item in result["items"]] == [False]
    assert result["degraded"]


def test_a_damaged_table_or_transcript_costs_only_itself(client, notes):
    ref = notes.add_note("Plan", "| cell |\nafter", attachments=[Attached(uti=RECORDING_UTI, transcript=[("A", "hi")])])
    notes.sql(f"UPDATE {OBJECTS} SET ZMERGEABLEDATA1 = x'ff' WHERE ZMERGEABLEDATA1 NOT NULL")
    note = client.call("apple_notes_get_note", ref=ref)
    assert note["text"] == "# Plan\n[table]\n> cell\n\nafter\n\n[audio]"
    assert "A table could not" in note["degraded"][0]["reason"]
    assert "A transcript could not" in note["degraded"][0]["reason"]
