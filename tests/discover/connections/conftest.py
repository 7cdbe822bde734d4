import time

import pytest

from pomona_notes.testing import NotesBuilder


@pytest.fixture
def plugins():
    return ["notes", "discover"]


@pytest.fixture
def notes(mac):
    return NotesBuilder(mac.home)


@pytest.fixture
def ask(client):
    """Calls a tool on a current index, until its result is not a stale one."""

    def call(tool, client=client, **arguments):
        client.index()
        while (result := client.call(tool, **arguments)).get("state", "ready") != "ready":
            time.sleep(0.02)
        return result

    return call
