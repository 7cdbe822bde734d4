"""Moving and deleting notes, and their attachments."""

from pathlib import Path

import pytest

from pomona_notes.testing import Attached


@pytest.fixture
def ref(notes):
    notes.add_folder("Work/Old")
    return notes.add_note("Plan", "- [x] done", attachments=[Attached("map.png", b"png")])


def folder_of(client, ref):
    return client.call("apple_notes_get_note", ref=ref)["folder"]


def test_a_move_needs_confirm_and_can_be_undone(writer, ref):
    assert "confirm" in writer.error("apple_notes_move_note", ref=ref, folder="Old")["error"]
    moved = writer.call("apple_notes_move_note", ref=ref, folder="Old", confirm=True)
    assert folder_of(writer, ref) == "Work/Old"
    again = writer.call("apple_notes_move_note", ref=ref, folder="Old", confirm=True)
    assert (again["status"], again["undoable"]) == ("unchanged", False)
    writer.call("apple_undo", id=moved["undo_id"], confirm=True)
    assert folder_of(writer, ref) == "Notes"


def test_undo_leaves_a_note_that_was_moved_on(writer, notes, ref):
    moved = writer.call("apple_notes_move_note", ref=ref, folder="Old", confirm=True)
    notes.move(ref, "Work")
    assert "moved" in writer.error("apple_undo", id=moved["undo_id"], confirm=True)["error"]
    assert folder_of(writer, ref) == "Work"


def test_a_move_stays_in_the_notes_account(writer, notes, ref):
    notes.add_folder("Work", "On My Mac")
    notes.add_folder("Local", "On My Mac")
    assert writer.call("apple_notes_move_note", ref=ref, folder="Work", confirm=True)["account"] == "iCloud"
    assert "another account" in writer.error("apple_notes_move_note", ref=ref, folder="Local", confirm=True)["error"]


def test_what_notes_ignored_is_not_reported_as_done(mac, writer, app, ref):
    app.remember(ignores=["move", "delete", "make"])
    assert "did not move" in writer.error("apple_notes_move_note", ref=ref, folder="Old", confirm=True)["error"]
    assert "did not delete" in writer.error("apple_notes_delete_notes", refs=[ref], confirm=True)["error"]
    file = writer.call("apple_notes_list_attachments", ref=ref)["items"][0]["ref"]
    assert writer.call("apple_notes_add_attachment", ref=ref, path=file)["status"] == "unknown"


def test_a_delete_reports_each_note_and_is_undone_whole(writer, notes, ref, titles):
    other, trashed = notes.add_note("Other", folder="Work"), notes.add_note("Trashed")
    notes.trash(trashed)
    result = writer.call("apple_notes_delete_notes", refs=[ref, trashed, other, ref.lower()], confirm=True)
    assert {item["ref"]: item["status"] for item in result["items"]} == {
        ref: "deleted",
        other: "deleted",
        trashed: "failed",
    }
    assert titles("list_notes") == []
    writer.call("apple_undo", id=result["undo_id"], confirm=True)
    assert (folder_of(writer, ref), folder_of(writer, other)) == ("Notes", "Work")
    assert "- [x] done" in writer.call("apple_notes_get_note", ref=ref)["text"]


def test_the_scope_bounds_every_write(mac, notes, app, ref):
    inside = notes.add_note("Inside", folder="Work")
    bounded = mac.client(APPLE_NOTES_ALLOW_WRITES="1", APPLE_NOTES_FOLDERS="Work")
    file = mac.client().call("apple_notes_list_attachments", ref=ref)["items"][0]["ref"]
    for tool, arguments in [
        ("update_note", {"ref": ref, "body": "x", "accept_loss": True}),
        ("move_note", {"ref": ref, "folder": "Work", "confirm": True}),
        ("delete_notes", {"refs": [ref], "confirm": True}),
        ("add_attachment", {"ref": ref, "path": file}),
        ("add_attachment", {"ref": inside, "path": file}),
        ("save_attachment", {"ref": file}),
    ]:
        assert "Nothing has the ref" in bounded.error(f"apple_notes_{tool}", **arguments)["error"]
    assert "Unknown folder" in bounded.error("apple_notes_create_note", title="x", folder="Notes")["error"]
    assert "Unknown folder" in bounded.error("apple_notes_move_note", ref=inside, folder="Notes", confirm=True)["error"]
    assert app.events == []


def test_a_file_from_the_outbox_is_attached_and_saved_again(mac, writer, ref):
    (mac.home / "private.txt").write_text("no")
    assert "outbox" in writer.error("apple_notes_add_attachment", ref=ref, path=str(mac.home / "private.txt"))["error"]
    (mac.data_dir / "outbox" / "a 'b'.pdf").write_bytes(b"%PDF")
    result = writer.call("apple_notes_add_attachment", ref=ref, path="a 'b'.pdf")
    assert (result["status"], result["undoable"]) == ("attached", False)
    assert "- [x] done" in writer.call("apple_notes_get_note", ref=ref)["text"]
    _, attached = writer.call("apple_notes_list_attachments", ref=ref)["items"]
    saved = Path(writer.call("apple_notes_save_attachment", ref=attached["ref"])["path"])
    assert (saved.parent.name, saved.name, saved.read_bytes()) == ("Downloads", "a 'b'.pdf", b"%PDF")
