"""What `apple_changes` calls a change, and what its cursor promises."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pomona.api import Category, StoreState, UnavailableError
from tests.host.fakes import ago, gaps, refs
from tests.host.processes import wait_until


class Reader:
    def __init__(self, client, **filters):
        self.client, self.filters, self.cursor = client, filters, None
        assert self.next() == []

    def next(self, **arguments):
        self.client.index()
        self.result = self.client.call("apple_changes", cursor=self.cursor, **self.filters, **arguments)
        self.cursor = self.result["next_cursor"]
        return [(item["change"], item["ref"]) for item in self.result["items"]]


def test_each_change_comes_once_across_pages_and_a_restart(mac, shelf, client):
    shelf.fill(3)
    reader = Reader(client)
    new = shelf.fill(3, "new")
    edited = shelf.put("filler0", "other words")
    first = reader.next(limit=3)
    assert reader.result["truncated"]
    mac.restart()
    assert sorted(first + reader.next(limit=3)) == [*(("added", ref) for ref in new), ("changed", edited)]
    assert reader.next() == []


def test_reading_moving_and_upgrading_are_no_change(mac, shelf, client):
    shelf.put("a", "words", details={"unread": True})
    shelf.put("b", "", problem="Not downloaded.")
    reader = Reader(client)
    shelf.put("a", "words", details={"unread": False}, context="a new neighbour")
    shelf.put("b", "the body at last")
    assert reader.next() == []
    shelf.move("a", "plans")
    assert reader.next() == []
    mac.restart()
    shelf.documents_version = 2
    shelf.put("a", "cleaner words")
    assert reader.next() == []


def test_a_wider_scope_brings_no_old_items_and_a_narrow_client_hides_no_new_ones(mac, shelf):
    shelf.put("old", "secret", folder="diary")
    mac.configure('[shelf]\nexclude_folders = ["Diary"]')
    reader = Reader(mac.client())
    mac.configure("")
    assert reader.next() == []
    mac.restart()
    new = shelf.put("new", "secret", folder="diary")
    narrow = Reader(mac.client(APPLE_SHELF_ACCOUNTS="Work"))
    assert reader.next() == [("added", new)]
    assert narrow.next() == []


def test_what_a_slow_pass_takes_in_from_before_the_first_call_is_no_change(shelf, client):
    client.index()
    shelf.put("earlier", "came while no host ran", date=ago(hours=2))
    with shelf.holding():
        cursor = client.call("apple_changes")["next_cursor"]
    later = shelf.put("later", "came after", date=ago())
    client.index()
    assert refs(client.call("apple_changes", cursor=cursor)) == [later]


def test_filters_and_all_words_apply(shelf, client):
    reader = Reader(client, query="the signed leases", folder="Plans", category=["person"])
    wanted = shelf.put("a", "Signing the lease", folder="plans", category=Category.PERSON)
    shelf.put("b", "the lease", folder="plans", category=Category.PERSON)
    shelf.put("c", "signed lease", category=Category.PERSON)
    shelf.put("d", "signed lease", folder="plans", category=Category.NEWSLETTER)
    assert reader.next() == [("added", wanted)]


def test_an_unreadable_apps_changes_come_later(shelf, crate, client):
    reader = Reader(client)
    late, prompt = crate.put("a", "words"), shelf.put("b", "words")
    client.index()
    crate.failure = UnavailableError(StoreState.DENIED, "It is locked.", "Wait.")
    assert reader.next() == [("added", prompt)]
    assert "locked" in gaps(reader.result)
    crate.failure = None
    assert reader.next() == [("added", late)]


@pytest.mark.parametrize("arguments", [{"action": "purge"}, {"action": "rebuild", "surfaces": ["shelf"]}])
def test_a_cursor_fails_clearly_once_its_record_is_gone(shelf, crate, client, arguments):
    shelf.fill(2)
    reader = Reader(client)
    client.call("apple_index", **arguments)
    assert "purged or rebuilt" in client.error("apple_changes", cursor=reader.cursor)["error"]
    assert "not a cursor" in client.error("apple_changes", cursor="12")["error"]
    assert Reader(client).next() == []


def test_a_wait_ends_with_an_event_or_when_cancelled(mac, shelf, client):
    shelf.paths = lambda: [mac.home / "store"]
    cursor = Reader(client).cursor
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(client.call, "apple_changes", cursor=cursor, wait_seconds=600)
        wait_until(lambda: mac.host.waiters)
        new = shelf.put("a", "words")
        (mac.home / "store").write_text("changed")
        assert refs(waiting.result(20)) == [new]
        waiting = threads.submit(client.call, "apple_changes", wait_seconds=600)
        wait_until(lambda: mac.host.waiters)
        client.cancelled.set()
        assert refs(waiting.result(20)) == []
    assert not mac.host.waiters
