import os
import queue
import select
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from pomona.api import FileEvents


@pytest.fixture
def heard():
    return queue.Queue()


@pytest.fixture
def events(heard):
    with closing(FileEvents(heard.put)) as events:
        yield events


def until(heard, path):
    """All that is told before `path`."""
    return set(iter(lambda: heard.get(timeout=20), path.resolve()))


def test_a_commit_is_heard_while_the_app_keeps_its_wal_open(tmp_path, events, heard):
    with closing(sqlite3.connect(tmp_path / "chat.db", isolation_level=None)) as app:
        app.executescript("PRAGMA journal_mode = WAL; CREATE TABLE message (text)")
        assert events.follow([tmp_path / "chat.db-wal"]) == set()
        (tmp_path / "other").write_text("not followed")
        app.execute("INSERT INTO message VALUES ('hello')")
        assert until(heard, tmp_path / "chat.db-wal") == set()


def test_a_file_saved_by_renaming_deep_in_a_folder_is_named(tmp_path, events, heard):
    (folder := tmp_path / "documents" / "2026").mkdir(parents=True)
    events.follow([folder.parent])
    (tmp_path / "draft").write_text("words")
    (tmp_path / "draft").replace(folder / "plan.md")
    assert (tmp_path / "draft").resolve() not in until(heard, folder / "plan.md")


def test_a_path_without_a_folder_is_given_back_and_can_be_retried(tmp_path, events, heard):
    path = tmp_path / "later" / "store"
    assert events.follow([path]) == {path}
    path.parent.mkdir()
    assert events.follow([path]) == set()
    path.write_text("here")
    until(heard, path)


@pytest.mark.skipif(hasattr(select, "kqueue"), reason="the real one is used above")
def test_kqueue_is_given_only_the_wal_and_again_when_that_is_replaced(tmp_path, monkeypatch, events, heard):
    registered, pending = [], queue.Queue()

    def control(changes, _count):
        return registered.extend(changes) if changes else [SimpleNamespace(ident=pending.get())]

    names = dict.fromkeys(["FILTER_VNODE", "EV_ADD", "EV_CLEAR", "NOTE_WRITE", "NOTE_EXTEND", "NOTE_DELETE"], 1)
    system = SimpleNamespace(
        kqueue=lambda: SimpleNamespace(control=control, close=lambda: None),
        kevent=lambda ident, *_: ident,
        KQ_NOTE_RENAME=1,
        **{f"KQ_{name}": value for name, value in names.items()},
    )
    monkeypatch.setattr("pomona.api.file_events.select", system)
    store, wal, next_wal = (tmp_path / name for name in ("chat.db", "chat.db-wal", "next"))
    for path in (store, wal, next_wal):
        path.touch()
    events.follow([store, wal])
    stop, descriptor = registered
    assert os.path.samestat(os.fstat(descriptor), wal.stat())
    pending.put(descriptor)
    until(heard, wal)
    next_wal.replace(wal)
    until(heard, wal)
    assert len(registered) == 3
    assert os.path.samestat(os.fstat(registered[-1]), wal.stat())
    pending.put(stop)
