from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from pomona_messages.testing import MessagesBuilder

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


@pytest.fixture
def plugins():
    return ["messages"]


@pytest.fixture
def store(mac):
    with closing(MessagesBuilder(mac.home)) as builder:
        yield builder


@pytest.fixture
def say(store):
    """Adds a message five minutes after the one before, starting on 2 March 2026."""
    times = (START + timedelta(minutes=5 * step) for step in count())
    return lambda chat, body="", **more: store.add_message(chat, body, **{"at": next(times), **more})


@pytest.fixture
def listed(client):
    return lambda **arguments: client.call("apple_messages_list_messages", **arguments)["items"]


@pytest.fixture
def texts(listed):
    return lambda **arguments: [item.get("text") for item in listed(**arguments)]


@pytest.fixture
def get(client):
    return lambda ref, **arguments: client.call("apple_messages_get_message", ref=ref, **arguments)


@pytest.fixture
def found(client):
    """The refs that a search gives once the index is current."""

    def search(query=None, *, by=client, **arguments):
        by.index()
        return [hit["ref"] for hit in by.call("apple_messages_search_messages", query=query, **arguments)["items"]]

    return search
