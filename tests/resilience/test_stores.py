"""A store that is out of reach keeps its index and serves none of it. One that is replaced gives no wrong item."""

import json
import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager

import pytest

from pomona.index.sync import MIN_ITEMS_WORTH_KEEPING
from tests.host.fakes import gaps, refs
from tests.resilience.apps import APPS, Item


def let_go(mac, app):
    """Nobody can lock a WAL store that a reader has open."""
    for store in mac.host.plugins[app.name].surface.source.stores():
        store.close()


@contextmanager
def denied(mac, app):
    if mac.host.plugins[app.name].fallback:
        mac.app(app.name).permit("refused")
    with ExitStack() as stack:
        for folder in app.folders:
            stack.enter_context(mac.denied(folder))
        yield


@contextmanager
def locked(mac, app, stores=None):
    let_go(mac, app)
    with ExitStack() as stack:
        for path in stores or app.stores:
            connection = stack.enter_context(closing(sqlite3.connect(path)))
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        yield


@contextmanager
def moved_away(mac, app):
    present = [folder for folder in app.folders if folder.exists()]
    for folder in present:
        folder.rename(f"{folder}.away")
    yield
    for folder in present:
        shutil.rmtree(folder, ignore_errors=True)
        folder.with_name(f"{folder.name}.away").rename(folder)


@contextmanager
def empty(mac, app):
    """As while the app builds its store anew."""
    with moved_away(mac, app):
        with app.builder("Work"):
            pass
        yield


@contextmanager
def damaged(mac, app, stores):
    let_go(mac, app)
    whole = {path: path.read_bytes() for path in stores}
    for path in stores:
        path.write_bytes(b"\xde\xad" * 4096)
    yield
    for path, content in whole.items():
        path.write_bytes(content)


@pytest.fixture(autouse=True)
def _short_wait_for_locks(monkeypatch):
    monkeypatch.setattr("pomona.api.store.BUSY_TIMEOUT_SECONDS", 0.001)


def all_that_is_served(client, ref):
    client.index()
    calls = [("apple_search", {"query": "walrus"}), ("apple_search", {}), ("apple_get", {"refs": [ref]})]
    return json.dumps([client.session.call(*call).payload for call in calls])


def test_a_store_that_is_out_of_reach_keeps_its_index_and_serves_none_of_it(mac, app, embedded, client):
    made = app.add(*(Item(f"Walrus tusk{number}") for number in range(MIN_ITEMS_WORTH_KEEPING)))
    client.index()
    embedded.clear()
    for trouble in (denied, locked, moved_away, empty):
        with trouble(mac, app):
            assert "tusk" not in all_that_is_served(client, made[0]), trouble.__name__
            assert gaps(client.call("apple_search", query="walrus")), trouble.__name__
        client.index()
        found = client.call("apple_search", query="walrus", limit=50)
        assert (sorted(refs(found)), found["index"], embedded) == (sorted(made), "complete", []), trouble.__name__


@pytest.mark.parametrize("trouble", [locked, damaged])
@pytest.mark.parametrize("name", ["contacts", "reminders", "safari"])
def test_one_unreadable_store_of_several_keeps_its_index_and_serves_none_of_it(mac, embedded, client, name, trouble):
    mac.plugins, app = [name], APPS[name](mac.home)
    doomed = Item("Walrus ivory")
    stays, goes = app.add(Item("Walrus whiskers"), doomed)
    [away] = app.add(Item("Walrus tusk", account="Home"))
    client.index()
    with trouble(mac, app, [app.builder("Home").path]):
        app.remove(goes, doomed)
        served = all_that_is_served(client, away)
        assert "tusk" not in served
        assert "ivory" not in served
        assert gaps(client.call("apple_search", query="walrus"))
    embedded.clear()
    client.index()
    assert sorted(refs(client.call("apple_search", query="walrus"))) == sorted([stays, away])
    assert embedded == []


def test_an_old_ref_gives_no_other_item_of_a_store_that_was_replaced(mac, app, client):
    when = Item("").date
    old = app.add(*(Item(f"Walrus tusk{number}", file="old paper", date=when) for number in range(4)))
    client.index()
    old += [hit["attachment"]["ref"] for hit in client.call("apple_search", query="paper")["items"]]
    for folder in app.folders:
        shutil.rmtree(folder, ignore_errors=True)
    new = app.add(*(Item(f"Narwhal horn{number}", file="narwhal paper", date=when) for number in range(4)))

    by_ref = [name for name, tool in client.session.tools.items() if "ref" in tool.schema["properties"]]
    for ref in old:
        assert "Narwhal" not in json.dumps(client.session.call("apple_get", {"refs": [ref]}).payload)
        for tool in by_ref:
            outcome = client.session.call(tool, {"ref": ref})
            assert outcome.failed, (tool, outcome.payload)
    assert refs(client.call("apple_search", query="walrus")) == []
    client.index()
    assert sorted(refs(client.call("apple_search", query="narwhal"))) == sorted(new)
