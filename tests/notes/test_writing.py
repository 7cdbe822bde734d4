"""Creating and updating notes, through the real scripts and the stand-in app."""

from datetime import UTC, datetime

import pytest

from pomona.testing import terms_not_in
from pomona_notes.testing import Attached
from pomona_notes.testing.standin import NotesApp
from pomona_notes.writes.html import writable
from pomona_notes.writes.markdown import paragraphs

HOSTILE = (
    'She said "hi" \\n \\\\ \\" C:\\dir $(rm -rf ~) `id` \'); <b>x</b> &amp; &lt a<;b 🙂 中文\n'
    "  two  spaces\tand a tab "
)
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def library(notes):
    notes.add_folder("Work")


def text(client, ref, format="text"):
    return client.call("apple_notes_get_note", ref=ref, format=format)["text"].removesuffix("\n")


def undo(client, result):
    return client.call("apple_undo", id=result["undo_id"], confirm=True)


def undo_error(client, result):
    return client.error("apple_undo", id=result["undo_id"], confirm=True)["error"]


def test_the_stand_in_has_only_apples_terms(samples):
    since_2018 = {"note.plaintext", "note.password protected", "note.shared", "folder.shared"}
    since_2018 |= {"application.default account", "account.default folder"}
    assert terms_not_in(NotesApp, samples / "notes" / "Notes-2018.sdef") == since_2018


def test_with_the_gate_off_there_is_no_write_tool_and_no_event(client, writer, app):
    names = ("create_note", "update_note", "move_note", "delete_notes", "add_attachment", "save_attachment")
    assert set(writer.tools) - set(client.tools) - {"apple_undo", "apple_export"} == {
        f"apple_notes_{name}" for name in names
    }
    client.error("apple_notes_create_note", title="No")
    assert app.events == []


def test_create_search_update_undo(writer, titles):
    made = writer.call("apple_notes_create_note", title="Jam", body="Buy quinces", folder="Work")
    assert (made["status"], made["folder"], made["verified"]) == ("created", "Work", True)
    writer.index()
    assert [hit["ref"] for hit in writer.call("apple_notes_search_notes", query="quinces")["items"]] == [made["ref"]]
    appended = writer.call("apple_notes_update_note", ref=made["ref"], body="and sugar", mode="append")
    assert text(writer, made["ref"]) == "Jam\nBuy quinces\nand sugar"
    replaced = writer.call("apple_notes_update_note", ref=made["ref"], body="Done")
    assert (text(writer, made["ref"]), replaced["previous_text"]) == ("Jam\nDone", "Jam\nBuy quinces\nand sugar")
    assert "changed since" in undo_error(writer, appended)
    undo(writer, replaced)
    undo(writer, appended)
    assert text(writer, made["ref"]) == "Jam\nBuy quinces"
    undo(writer, made)
    assert titles("list_notes") == []


def test_markdown_becomes_styles(writer):
    body = "**bold** *it* ~~no~~ [a](https://a.example/?x=1&y=2)\n\n"
    body += "- one\n    1. a\n    2. b\n- two\n7. late\n```\n*x*\n```"
    made = writer.call("apple_notes_create_note", body=f"# Plan\n{body}")
    assert text(writer, made["ref"], "markdown") == f"**Plan**\n{body}"


def test_hostile_text_arrives_unchanged_and_survives_an_append_and_an_undo(writer):
    title = '*"Q"* \\ $(x) <i>&amp; 🙂'
    made = writer.call("apple_notes_create_note", title=title, body=HOSTILE)
    assert (made["title"], text(writer, made["ref"])) == (title, f"{title}\n{HOSTILE}")
    appended = writer.call("apple_notes_update_note", ref=made["ref"], body="# *raw*", mode="append", format="text")
    assert text(writer, made["ref"]) == f"{title}\n{HOSTILE}\n# *raw*"
    undo(writer, appended)
    assert text(writer, made["ref"]) == f"{title}\n{HOSTILE}"


def test_a_megabyte_arrives_unchanged(mac, writer):
    body = "\n".join(f'{number} <é> & "🙂" ' + "word " * 200 + "end" for number in range(1000))
    made = writer.call("apple_notes_create_note", title="Big", body=body)
    source = mac.host.plugins["notes"].surface.source
    (document,) = source.documents([made["ref"].removeprefix("notes:")])
    assert made["verified"]
    assert document.text == body


def test_a_huge_line_is_taken_as_it_is():
    line = "*a* " * 10_000
    assert [each.text for each in paragraphs(f"{line}\n*b*")] == [line, "b"]


def test_entities_that_have_their_semicolon_get_no_second():
    assert writable("<div>a &amp; b</div>", "a & b") == "<div>a &amp; b</div>"
    assert writable("<div>a &amp; b</div>", "a &; b") == "<div>a &amp;; b</div>"


def test_what_scripts_cannot_make_stays_as_typed_with_a_warning(writer):
    body = "- [ ] milk #shop\n| a | b |\n| --- | --- |"
    made = writer.call("apple_notes_create_note", title="List", body=body)
    assert text(writer, made["ref"]) == f"List\n{body}"
    assert [each.split(":")[0].split()[-1] for each in made["warnings"]] == ["checklists", "tables", "tags"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"body": "new"}, "Old\nnew"),
        ({"body": "**Old**\nnew"}, "Old\nnew"),
        ({"body": "# Other\nnew"}, "Other\nnew"),
        ({"body": "new", "title": "Other"}, "Other\nnew"),
        ({"body": "# Other\nnew", "title": "Other"}, "Other\nnew"),
        ({"body": "- Old"}, "Old\nOld"),
    ],
)
def test_replacing_keeps_the_title_unless_another_is_given(writer, notes, arguments, expected):
    ref = notes.add_note("Old", "text")
    writer.call("apple_notes_update_note", ref=ref, **arguments)
    assert text(writer, ref) == expected


@pytest.mark.parametrize("mode", ["replace", "append"])
def test_an_update_says_all_that_it_would_lose(writer, notes, app, mode):
    ref = notes.add_note("Rich", "- [x] a\n- [ ] b #tag\n| c | d |", attachments=[Attached("p.png", b"x")])
    error = writer.error("apple_notes_update_note", ref=ref, body="more", mode=mode)
    assert error["would_lose"] == {"checklist_items": 2, "tags": 1, "tables": 1, "attachments": 1}
    assert app.changes == []
    done = writer.call("apple_notes_update_note", ref=ref, body="more", mode=mode, accept_loss=True)
    assert (done["lost"], text(writer, ref).split()[-1]) == (error["would_lose"], "more")
    undone = undo(writer, done)
    assert (undone["status"], undone["not_restored"]) == ("partial", error["would_lose"])


def test_a_plain_note_stays_editable_and_keeps_its_links(writer, notes):
    body = "- a\n    - b\n[site](https://a.example)"
    ref = notes.add_note("Plain", f"## Head\n{body}")
    done = writer.call("apple_notes_update_note", ref=ref, body="more", mode="append")
    assert text(writer, ref, "markdown") == f"**Plain**\n**Head**\n{body}\nmore"
    assert "heading styles" in done["warnings"][0]


def test_a_change_since_the_note_was_read_is_not_overwritten(mac, writer, client, notes):
    ref = notes.add_note("Plan", "first")
    version = writer.call("apple_notes_get_note", ref=ref)["version"]
    notes.edit(ref, "the user's edit")
    text(client, ref)  # another client's read is not this one's
    writer.call("apple_notes_update_note", ref=ref, body="more", mode="append")
    assert writer.error("apple_notes_update_note", ref=ref, body="x")["would_lose"] == {"changes_since_read": True}
    mac.restart()
    assert "changes since" in writer.error("apple_notes_update_note", ref=ref, body="x", version=version)["error"]
    assert text(writer, ref) == "Plan\nthe user's edit\nmore"
    writer.call("apple_notes_update_note", ref=ref, body="x")


def test_a_guard_that_cannot_tell_refuses(writer, notes, app):
    ref = notes.add_note("Plan", attachments=[Attached("p.png", b"x")])
    app.fail(-10000, on="get plaintext")
    assert "-10000" in writer.error("apple_notes_update_note", ref=ref, body="x")["error"]
    assert app.changes == []


def test_undo_refuses_once_bullets_have_become_a_checklist(writer, notes):
    ref = notes.add_note("Plan", "old")
    done = writer.call("apple_notes_update_note", ref=ref, body="- milk")
    notes.edit(ref, "- [x] milk")
    assert "changed since" in undo_error(writer, done)


def test_undoing_a_create_refuses_an_edited_note(writer, notes):
    made = writer.call("apple_notes_create_note", title="Plan")
    notes.edit(made["ref"], "the user's words")
    assert "changed since" in undo_error(writer, made)


def test_a_locked_note_is_neither_read_nor_written(writer, notes, app):
    ref = notes.add_note("Safe", locked=True)
    assert "locked" in writer.error("apple_notes_update_note", ref=ref, body="x", accept_loss=True)["error"]
    assert app.events == []


def test_a_dry_run_neither_opens_nor_changes_notes(writer, notes, app):
    ref, rich = notes.add_note("Plan", "text"), notes.add_note("Rich", "- [ ] a")
    assert writer.call("apple_notes_create_note", title="New", dry_run=True)["would"]["folder"] == "Notes"
    assert writer.call("apple_notes_update_note", ref=ref, body="x", dry_run=True)["would"]["title"] == "Plan"
    assert writer.error("apple_notes_update_note", ref=rich, body="x", dry_run=True)["would_lose"]
    assert writer.call("apple_notes_move_note", ref=ref, folder="Work", dry_run=True)["would"]["folder"] == "Work"
    assert writer.call("apple_notes_delete_notes", refs=[ref], dry_run=True)["would"]["delete"][0]["ref"] == ref
    assert not app.running


def test_a_new_note_goes_to_the_main_account_or_the_one_visible_folder(mac, writer, notes):
    notes.add_folder("Notes", "On My Mac")
    assert writer.call("apple_notes_create_note", title="A")["account"] == "iCloud"
    assert writer.call("apple_notes_create_note", title="A", account="on my mac")["account"] == "On My Mac"
    assert "More than one" in writer.error("apple_notes_create_note", title="A", folder="Notes")["error"]
    bounded = mac.client(APPLE_NOTES_ALLOW_WRITES="1", APPLE_NOTES_FOLDERS="Work")
    assert bounded.call("apple_notes_create_note", title="A")["folder"] == "Work"
    assert "empty" in writer.error("apple_notes_create_note", body=" \n")["error"]


@pytest.mark.parametrize("event", ["make note", "get plaintext"])
def test_a_write_without_an_answer_is_unknown_and_made_once(writer, app, titles, event):
    app.fail(-1712 if event == "make note" else -10000, on=event, after_acting=True)
    assert writer.error("apple_notes_create_note", title="Once")["status"] == "unknown"
    assert titles("list_notes") == ["Once"]


def test_a_note_can_be_written_again_before_the_store_has_it(writer, freeze):
    freeze()
    ref = writer.call("apple_notes_create_note", title="New", body="- [a](https://a.example)")["ref"]
    assert "few seconds" in writer.error("apple_notes_get_note", ref=ref)["hint"]
    writer.call("apple_notes_update_note", ref=ref, body="- b", mode="append")
    writer.call("apple_notes_move_note", ref=ref, folder="Work", confirm=True)
    freeze()
    assert text(writer, ref, "markdown") == "**New**\n- [a](https://a.example)\n- b"
    writer.error("apple_notes_get_note", ref="notes:00000000-" + ref.partition("-")[2])  # another store's row


def test_the_guards_hold_while_the_store_is_behind(writer, notes, app, freeze):
    ticked, locked, trashed = (notes.add_note(title, "- milk", modified=LONG_AGO) for title in "ABC")
    freeze()
    notes.edit(ticked, "- [x] milk")
    notes.lock(locked)
    notes.trash(trashed)
    assert writer.error("apple_notes_update_note", ref=ticked, body="x")["would_lose"] == {"possible_checklists": 1}
    assert "locked" in writer.error("apple_notes_update_note", ref=locked, body="x", accept_loss=True)["error"]
    assert "deleted since" in writer.error("apple_notes_delete_notes", refs=[trashed], confirm=True)["error"]
    assert app.changes == []


@pytest.mark.parametrize("name", ["macos-12", "macos-26"])
def test_writes_work_on_apples_own_stores(install, writer, name):
    install(name)
    made = writer.call("apple_notes_create_note", title="Mine", body="text")
    assert text(writer, made["ref"]) == "Mine\ntext"
    undo(writer, made)
    rich = writer.call("apple_notes_get_note", title="special formatting")["ref"]
    lost = writer.error("apple_notes_update_note", ref=rich, body="x", mode="append")["would_lose"]
    assert lost == {"checklist_items": 3, "tables": 1}
