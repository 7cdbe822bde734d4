import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from pomona.api import Store, StoreState, UnavailableError


def create(path, *names):
    app = sqlite3.connect(path, isolation_level=None)
    app.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; CREATE TABLE things (name)")
    app.executemany("INSERT INTO things VALUES (?)", [(name,) for name in names])
    return app


def names(store):
    return [row["name"] for row in store.query("SELECT name FROM things")]


def failure(store):
    with pytest.raises(UnavailableError) as raised:
        names(store)
    assert raised.value.hint
    return raised.value


@pytest.fixture
def store(mac):
    with closing(Store(mac.home / "odd ?#% name.sqlite", "the toy store", required={"things": ["name"]})) as store:
        yield store


def test_an_absent_store_is_not_created_and_is_read_once_it_appears(store):
    assert failure(store).state is StoreState.ABSENT
    assert not store.path.exists()
    create(store.path, "a").close()
    assert names(store) == ["a"]


def test_a_revoked_grant_is_noticed_though_the_store_is_open(mac, store):
    create(store.path, "a").close()
    assert names(store) == ["a"]
    with mac.denied(mac.home):
        error = failure(store)
    assert error.state is StoreState.DENIED
    assert "Full Disk Access" in error.hint
    assert "Privacy_AllFiles" in error.pane
    assert names(store) == ["a"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:5000], lambda data: b"no database" * 500])
def test_a_damaged_store_is_an_unknown_schema(store, damage):
    create(store.path, "a").close()
    store.path.write_bytes(damage(store.path.read_bytes()))
    assert failure(store).state is StoreState.UNKNOWN_SCHEMA


def test_an_upgrade_under_a_running_host_is_noticed(store):
    with closing(create(store.path, "a")) as app:
        assert store.column("things", "colour") == "NULL"
        app.execute("ALTER TABLE things ADD colour")
        store.stamp()
        assert store.column("things", "hue", "colour") == 'things."colour"'
        app.execute("ALTER TABLE things RENAME name TO title")
        assert "things lacks name" in failure(store).message


def test_a_commit_to_the_wal_moves_the_stamp_and_is_read(store):
    with closing(create(store.path, "a")) as app:
        before = store.stamp()
        app.executescript("BEGIN; INSERT INTO things VALUES ('b')")
        assert (names(store), store.stamp()) == (["a"], before)
        app.execute("COMMIT")
        assert store.stamp() != before
        assert names(store) == ["a", "b"]


def test_a_replaced_store_is_read_anew(store):
    create(store.path, "old").close()
    before = store.stamp()
    create(restored := store.path.with_name("restored"), "new").close()
    restored.replace(store.path)
    assert store.stamp() != before
    assert names(store) == ["new"]


def test_the_store_is_never_written(store):
    create(store.path, "a").close()
    before = store.path.read_bytes()
    with pytest.raises(UnavailableError):
        store.query("DELETE FROM things")
    assert names(store) == ["a"]
    store.close()
    assert store.path.read_bytes() == before


def test_reopening_keeps_the_lock_of_a_query_under_way(store):
    """Without it the app, on quitting, would delete the WAL from under our connections."""
    create(store.path, "a").close()
    quit_app = (
        "import sqlite3, sys; app = sqlite3.connect(sys.argv[1]); app.execute('PRAGMA schema_version'); app.close()"
    )
    with store._connection() as under_way:
        under_way.execute("SELECT * FROM things").fetchall()
        os.utime(store.path, (0, 0))  # as after a checkpoint
        store.stamp()
    subprocess.run([sys.executable, "-S", "-c", quit_app, store.path], check=True)
    assert store.path.with_name(store.path.name + "-wal").exists()
