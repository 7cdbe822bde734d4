import shutil
import sqlite3
from contextlib import closing

import pytest

from pomona_notes.store import STORE_PATH
from pomona_notes.testing import NotesBuilder
from tests.conftest import unpublished


@pytest.fixture
def notes(mac):
    return NotesBuilder(mac.home)


@pytest.fixture
def install(mac, samples):
    """Make a copy of an Apple-written sample the Mac's store, in place of any that it has."""

    def copy(name):
        container = (mac.home / STORE_PATH).parent
        shutil.rmtree(container, ignore_errors=True)
        shutil.copytree(unpublished(samples / "notes" / name), container, copy_function=shutil.copyfile)
        container.chmod(0o700)
        return container

    return copy


@pytest.fixture
def titles(client):
    """Call a Notes tool, and give the titles of its items."""
    return lambda tool, **arguments: [
        item["title"] for item in client.call(f"apple_notes_{tool}", **arguments)["items"]
    ]


@pytest.fixture
def writer(mac):
    return mac.client(APPLE_NOTES_ALLOW_WRITES="1")


@pytest.fixture
def app(mac):
    return mac.app("notes")


@pytest.fixture
def plugins():
    return ["notes"]


@pytest.fixture
def freeze(mac, notes, tmp_path):
    """Make Pomona read the store as it is now, while the app goes on; a second call lets the store catch up."""
    copy = tmp_path / "behind.sqlite"

    def snapshot():
        with closing(sqlite3.connect(notes.path)) as live, closing(sqlite3.connect(copy)) as behind:
            live.backup(behind)

    mac.environ["APPLE_NOTES_STORE"] = str(copy)
    mac.restart()
    return snapshot
