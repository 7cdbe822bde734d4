"""Notes without Full Disk Access."""

import json

import pytest

from pomona_notes.testing import Attached


@pytest.fixture
def denied(mac, notes, app):
    """Call it once the notes are written."""
    app.open()
    return lambda: mac.denied(notes.path.parent)


def test_notes_are_listed_searched_and_read_and_say_what_is_missing(client, notes, denied):
    notes.add_note("Jam", "Buy quinces #fruit", folder="Home/Kitchen")
    notes.add_note("Local", account="On My Mac")
    notes.trash(notes.add_note("Old quinces"))
    with denied():
        client.index()
        found = client.call("apple_notes_search_notes", query="quinces", folder="Home")
        (hit,) = found["items"]
        assert "plain text only" in found["degraded"][0]["reason"]
        assert [each["ref"] for each in client.call("apple_search", query="quinces")["items"]] == [hit["ref"]]
        note = client.call("apple_notes_get_note", ref=hit["ref"])
        assert (note["text"], note["folder"]) == ("Jam\nBuy quinces [object]", "Home/Kitchen")
        assert "url" not in note
        accounts = client.call("apple_notes_list_accounts")["items"]
        assert [(each["name"], each["notes"]) for each in accounts] == [("iCloud", 1), ("On My Mac", 1)]
    assert client.call("apple_notes_get_note", ref=hit["ref"])["tags"] == ["fruit"]  # the ref outlasts the denial


def test_a_locked_notes_text_is_never_returned(mac, client, notes, app, denied):
    notes.add_note("Safe", locked=True)
    app.remember(unlocked_text="Safe\nthe code is xylophone")
    with denied():
        client.index()
        results = [client.call("apple_notes_get_note", title="Safe"), client.call("apple_notes_list_notes")]
        assert results[0]["locked"]
        assert not client.call("apple_notes_find_notes", query="xylophone")["items"]
    assert "get plaintext" in app.events
    assert "xylophone" not in json.dumps(results)
    assert not any(b"xylophone" in path.read_bytes() for path in mac.data_dir.rglob("*") if path.is_file())


def test_notes_are_read_in_bulk_once_each_and_in_their_real_folder(client, notes, app, denied):
    for number in range(30):
        notes.add_note("Same", str(number), folder="Work")
    notes.add_folder("Smart")
    app.remember(listed_twice=True, smart_folders={"Smart": ["Same"]})
    with denied():
        items = client.call("apple_notes_list_notes", limit=100)["items"]
    assert [item["folder"] for item in items] == ["Work"] * 30
    assert app.events.count("get plaintext") == 1
    assert app.changes == []


def test_a_note_whose_folder_is_in_doubt_is_not_guessed_into_one(client, notes, app, denied):
    notes.add_note("Diary", folder="Private")
    notes.add_folder("Smart")
    app.remember(smart_folders={"Smart": ["Diary"]})
    app.fail(-10000, on="get container")
    with denied():
        result = client.call("apple_notes_list_notes")
    assert not result["items"]
    assert "which of two folders" in result["degraded"][0]["hint"]


def test_the_scope_holds(mac, notes, denied):
    notes.add_note("Open")
    notes.add_note("Diary", folder="Private/Deep")
    with denied():
        ref = mac.client().call("apple_notes_get_note", title="Diary")["ref"]
        bounded = mac.client(APPLE_NOTES_EXCLUDE_FOLDERS="Private", APPLE_NOTES_ALLOW_WRITES="1")
        assert [item["title"] for item in bounded.call("apple_notes_list_notes")["items"]] == ["Open"]
        bounded.error("apple_notes_get_note", ref=ref)
        bounded.error("apple_notes_delete_notes", refs=[ref], confirm=True)


@pytest.mark.parametrize("trash_name", ["Recently Deleted", "Nedavno izbrisano"])
def test_a_trash_of_unknown_name_never_loses_a_note_for_good(mac, notes, denied, trash_name):
    notes.trash(notes.add_note("Old"))
    notes.add_note("Filed", folder="Work")
    notes.add_note("Loose")
    notes.sql("UPDATE ZICCLOUDSYNCINGOBJECT SET ZTITLE2 = ? WHERE ZFOLDERTYPE = 1", trash_name)
    with denied():
        writer = mac.client(APPLE_NOTES_ALLOW_WRITES="1")
        refs = [item["ref"] for item in writer.call("apple_notes_list_notes")["items"]]
        items = writer.call("apple_notes_delete_notes", refs=refs, confirm=True)["items"]
    deleted = {item["title"] for item in items if item["status"] == "deleted"}
    assert deleted == ({"Filed", "Loose"} if trash_name == "Recently Deleted" else {"Loose"})


def test_reading_does_not_open_notes(client, notes, app, denied):
    notes.add_note("Plan")
    app.quit()
    with denied():
        assert "not running" in client.call("apple_notes_list_notes")["degraded"][0]["hint"]
    assert not app.running


def test_writes_work_and_what_may_be_rich_is_guarded(writer, notes, denied):
    notes.add_note("List", "- [x] milk")
    notes.add_note("Photo", attachments=[Attached("p.png", b"x")])
    with denied():
        made = writer.call("apple_notes_create_note", title="New", body="- a")
        appended = writer.call("apple_notes_update_note", ref=made["ref"], body="b", mode="append")
        assert writer.call("apple_notes_get_note", ref=made["ref"])["text"] == "New\na\nb"
        for result in (appended, made):
            writer.call("apple_undo", id=result["undo_id"], confirm=True)
        refs = {item["title"]: item["ref"] for item in writer.call("apple_notes_list_notes")["items"]}
        assert {
            title: list(writer.error("apple_notes_update_note", ref=ref, body="x")["would_lose"])
            for title, ref in refs.items()
        } == {"List": ["possible_checklists"], "Photo": ["attachments_tables_or_tags"]}
        listed = writer.call("apple_notes_list_attachments", ref=refs["Photo"])
        assert "attachments" in [each["capability"] for each in listed["degraded"]]


def test_the_events_of_a_read_do_not_grow_with_the_folders(client, notes, app, denied):
    for number in range(40):
        notes.add_note(f"Note {number}", folder=f"Area {number % 4}/Project {number}")
    notes.add_note("Local", account="On My Mac")
    notes.add_folder("Smart")
    app.remember(smart_folders={"Smart": ["Note 3", "Note 9", "Local"]})
    with denied():
        assert client.call("apple_notes_get_note", title="Note 9")["folder"] == "Area 1/Project 9"
    assert len(app.events) <= 35


def test_folders_are_read_one_by_one_when_a_column_fails(client, notes, app, denied):
    notes.add_note("Jam", folder="Home/Kitchen")
    app.fail(-10000, on="get shared")
    with denied():
        assert client.call("apple_notes_get_note", title="Jam")["folder"] == "Home/Kitchen"
