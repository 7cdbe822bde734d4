import pytest

from pomona_safari.testing import BookmarksBuilder, HistoryBuilder


@pytest.fixture
def plugins():
    return ["safari"]


@pytest.fixture
def history(mac):
    return HistoryBuilder(mac.home)


@pytest.fixture
def work(mac, history):
    return HistoryBuilder(mac.home, "Work")


@pytest.fixture
def bookmarks(mac):
    return BookmarksBuilder(mac.home)


@pytest.fixture
def titles(client):
    """Call a Safari tool, and give the titles of its items."""
    return lambda tool="search_history", **arguments: [
        item["title"] for item in client.call(f"apple_safari_{tool}", **arguments)["items"]
    ]
