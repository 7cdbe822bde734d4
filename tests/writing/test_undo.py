import sqlite3
from contextlib import closing

import pytest

from tests.writing import jotter


@pytest.fixture
def edited(writer):
    return writer.call("apple_jotter_edit", ref="jotter:a", text="second draft")["undo_id"]


def journal_sql(mac, sql):
    with closing(sqlite3.connect(mac.data_dir / "journal.sqlite")) as db, db:
        db.execute(sql)


def test_a_write_is_undone_once(writer, edited, text_of):
    assert [(item["id"], item["undoable"]) for item in writer.call("apple_undo")["items"]] == [(edited, True)]
    assert writer.call("apple_undo", id=edited, dry_run=True)["would"] == {"restore": "a"}
    assert "confirm" in writer.error("apple_undo", id=edited)["error"]
    assert text_of("a") == "second draft"
    assert writer.call("apple_undo", id=edited, confirm=True)["status"] == "undone"
    assert text_of("a") == "first draft"
    assert "already" in writer.error("apple_undo", id=edited, confirm=True)["error"]


def test_a_later_change_is_not_overwritten(mac, writer, edited, text_of):
    jotter.save(mac.home, {"a": {"text": "by hand", "folder": "Work"}})
    assert "changed since" in writer.error("apple_undo", id=edited, confirm=True)["error"]
    assert text_of("a") == "by hand"


def test_the_journal_is_private_and_outlives_the_index_and_the_host(mac, writer, edited, text_of):
    writer.call("apple_index", action="rebuild")
    mac.restart()
    assert (mac.data_dir / "journal.sqlite").stat().st_mode & 0o077 == 0
    writer.call("apple_undo", id=edited, confirm=True)
    assert text_of("a") == "first draft"


def test_a_client_sees_only_writes_in_its_scope(connect, edited):
    outsider = connect(APPLE_JOTTER_FOLDERS="Home")
    assert outsider.call("apple_undo")["items"] == []
    assert "no write" in outsider.error("apple_undo", id=edited, confirm=True)["error"]
    assert connect(APPLE_JOTTER_FOLDERS="Work").call("apple_undo")["items"]


def test_a_failed_write_leaves_no_entry_and_an_unanswered_one_cannot_be_undone(writer, app):
    app.fail(-10000, on="set text")
    writer.error("apple_jotter_edit", ref="jotter:a", text="x")
    assert writer.call("apple_undo")["items"] == []
    app.fail(-1712, on="set text")
    writer.error("apple_jotter_edit", ref="jotter:a", text="x")
    [entry] = writer.call("apple_undo")["items"]
    assert "never said" in writer.error("apple_undo", id=entry["id"], confirm=True)["error"]


def test_entries_go_after_thirty_days(mac, writer, edited):
    journal_sql(mac, "UPDATE writes SET time = time - 29 * 86400")
    assert writer.call("apple_undo")["items"]
    journal_sql(mac, "UPDATE writes SET time = time - 2 * 86400")
    assert writer.call("apple_undo")["items"] == []


def test_no_reversible_write_is_made_without_its_journal(mac, writer, edited, text_of):
    journal_sql(mac, "PRAGMA user_version = 2")
    assert "newer Pomona" in writer.error("apple_jotter_edit", ref="jotter:a", text="third")["error"]
    assert text_of("a") == "second draft"
