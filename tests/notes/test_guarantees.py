"""What every write promises: its undo, its place in the history, and its time limit."""

import json
import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import pytest

LATER = datetime.now(UTC) + timedelta(hours=1)
BODY = "milk [shop](https://shop.example)"
WRITES = ("create", "update", "move", "delete")


@pytest.fixture
def ref(notes):
    notes.add_folder("Work")
    return notes.add_note("Plan", BODY)


@pytest.fixture
def write(writer, ref):
    """Make one write, after which a note called Plan says BODY. Gives the result, with the note's ref."""
    calls = {
        "create": ("create_note", {"title": "Plan", "body": BODY}),
        "update": ("update_note", {"ref": ref, "body": BODY}),
        "move": ("move_note", {"ref": ref, "folder": "Work", "confirm": True}),
        "delete": ("delete_notes", {"refs": [ref], "confirm": True}),
    }
    return lambda kind: {"ref": ref} | writer.call(f"apple_notes_{calls[kind][0]}", **calls[kind][1])


def undo(client, result):
    return client.attempt("apple_undo", id=result["undo_id"], confirm=True).payload


def journal(mac):
    return closing(sqlite3.connect(mac.data_dir / "journal.sqlite", isolation_level=None))


@pytest.mark.parametrize("kind", WRITES)
def test_a_store_denied_after_the_script_costs_neither_result_nor_undo(mac, writer, notes, app, write, kind):
    with ExitStack() as denials:
        mac.after_script = lambda: app.changes and denials.enter_context(mac.denied(notes.path.parent))
        done = write(kind)
        mac.after_script = lambda: None
    assert done["status"] == f"{kind}d"
    assert undo(writer, done)["status"] == "undone"


TOUCHES = {
    "text": "eggs [shop](https://shop.example)",
    "bold": "**milk** [shop](https://shop.example)",
    "checklist": f"- [ ] {BODY}",
    "highlight": "==milk== [shop](https://shop.example)",
    "quotation": f"> {BODY}",
    "link": "[milk](https://dairy.example) [shop](https://shop.example)",
    "no link": "milk shop",
    "pin": {"ZISPINNED": 1},
    "share": {"ZSERVERSHAREDATA": b"x"},
    "lock": {"ZISPASSWORDPROTECTED": 1},
}


@pytest.mark.parametrize(
    ("kind", "touch"),
    [("create", touch) for touch in TOUCHES] + [("update", "link"), ("update", "pin"), ("move", "checklist")],
)
def test_undo_refuses_a_note_that_was_touched_in_any_way(writer, notes, app, write, kind, touch):
    done = write(kind)
    if isinstance(change := TOUCHES[touch], str):
        notes.edit(done["ref"], change, modified=LATER)
    else:
        notes.update(done["ref"], **change)
    before = app.changes
    assert "changed since" in undo(writer, done)["error"]
    assert app.changes == before


@pytest.mark.parametrize("kind", ["create", "update"])
def test_a_later_date_alone_does_not_stop_an_undo(mac, writer, notes, write, kind):
    done = write(kind)
    notes.edit(done["ref"], modified=LATER)
    mac.restart()
    assert undo(writer, done)["status"] == "undone"


@pytest.mark.parametrize("caught_up", [True, False])
def test_undo_sees_a_new_link_though_the_store_lagged_at_the_write(writer, notes, ref, freeze, write, caught_up):
    freeze()
    done = write("create")
    identifier = notes.value("SELECT ZIDENTIFIER FROM ZICCLOUDSYNCINGOBJECT ORDER BY Z_PK DESC")
    notes.edit(identifier, TOUCHES["link"], modified=LATER)
    if caught_up:
        freeze()
    assert "changed since" in undo(writer, done)["error"]


@pytest.mark.parametrize("kind", WRITES)
def test_an_entry_in_the_first_releases_shape_is_undone(mac, writer, write, kind):
    done = write(kind)
    with journal(mac) as db:
        state = json.loads(db.execute("SELECT state FROM writes").fetchone()[0])
        if moves := state.get("items") or state.get("moves"):
            state = {"moves": [{key: move[key] for key in ("ref", "title", "id", "from", "to")} for move in moves]}
        state = {key: value for key, value in state.items() if key not in ("pinned", "shared", "marks")}
        db.execute("UPDATE writes SET state = ?", [json.dumps(state)])
    assert undo(writer, done)["status"] == "undone"


@pytest.mark.parametrize("kind", WRITES)
def test_a_write_and_its_undo_fit_the_time_limit_even_as_one_script(writer, app, write, kind):
    done = write(kind)
    spent = len(app.events)
    undo(writer, done)
    assert max(spent, len(app.events) - spent) <= 25


def test_a_timeout_loses_one_note_of_a_batch(mac, writer, notes, app, titles):
    refs = [notes.add_note(f"Note {number}") for number in range(12)]
    mac.after_script = lambda: len(app.changes) == 4 and app.fail(-1712, on="delete", after_acting=True)
    done = writer.call("apple_notes_delete_notes", refs=refs, confirm=True)
    assert done["status"] == "partial"
    assert [item["status"] for item in done["items"]] == ["deleted"] * 4 + ["unknown"] + ["failed"] * 7
    assert len(app.events) <= 5 * 5
    mac.after_script = lambda: None
    app.fail(None)
    undo(writer, done)
    assert len(titles("list_notes", limit=20)) == 11


def test_a_partial_undo_goes_on_with_the_rest(writer, notes, ref, titles):
    other = notes.add_note("Other")
    done = writer.call("apple_notes_delete_notes", refs=[ref, other], confirm=True)
    notes.move(other, "Work")
    assert undo(writer, done)["status"] == "partial"
    notes.trash(other)
    again = undo(writer, done)
    assert (again["status"], [item["title"] for item in again["items"]]) == ("undone", ["Other"])
    assert sorted(titles("list_notes", folder="Notes")) == ["Other", "Plan"]


def test_an_update_without_an_answer_leaves_the_old_text_in_the_journal(mac, writer, app, ref):
    app.fail(-1712, on="set body", after_acting=True)
    assert writer.error("apple_notes_update_note", ref=ref, body="new")["status"] == "unknown"
    with journal(mac) as db:
        assert "milk" in db.execute("SELECT state FROM writes").fetchone()[0]


def test_every_write_is_in_the_history_with_its_title(mac, writer, ref, write):
    for kind in ("create", "update", "move"):
        write(kind)
    (mac.data_dir / "outbox").mkdir(exist_ok=True)
    (mac.data_dir / "outbox" / "map.pdf").write_bytes(b"%PDF")
    writer.call("apple_notes_add_attachment", ref=ref, path="map.pdf")
    write("delete")
    lines = [item["title"] for item in writer.call("apple_undo")["items"]]
    assert [line.split()[0] for line in lines] == ["Deleted", "Attached", "Moved", "Updated", "Created"]
    assert all(line.endswith("the note “Plan”") for line in lines)


@pytest.mark.parametrize("plugins", [["notes", "discover"]])
def test_another_tools_read_is_not_the_clients(writer, notes):
    ref = notes.add_note("Jobs", "- [ ] call the plumber", plain=True)
    writer.call("apple_notes_get_note", ref=ref)
    notes.edit(ref, "- [ ] call the plumber\n- [ ] pay the rent", plain=True)
    writer.index()
    assert "pay the rent" in json.dumps(writer.call("apple_open_loops"))
    assert writer.error("apple_notes_update_note", ref=ref, body="x")["would_lose"] == {"changes_since_read": True}
    writer.call("apple_get", refs=[ref])
    assert writer.call("apple_notes_update_note", ref=ref, body="x")["status"] == "updated"
