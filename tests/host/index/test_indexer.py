"""The index follows its stores."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from sqlite3 import connect

import pytest

from pomona.api import StoreState, UnavailableError
from pomona.index.reader import BATCH_ITEMS
from pomona.index.sync import MIN_ITEMS_WORTH_KEEPING
from pomona.search.engine import Search
from tests.host.fakes import DEADLINE_SECONDS, FOLDERS, ago, gaps, refs

WORDS = "apple pear quince medlar plum cherry fig olive 紅葉 café AR-15".split()  # noqa: SIM905


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("pomona.search.engine.CATCH_UP_SECONDS", 0)


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr("pomona.search.engine.CATCH_UP_SECONDS", DEADLINE_SECONDS)


def test_a_search_starts_the_index_and_follows_edits_and_deletions(shelf, client, patient):
    def found(query):
        return refs(client.call("apple_search", query=query))

    ref = shelf.put("a", "apple")
    shelf.put("b", "bystander")
    assert found("apple") == [ref]
    shelf.put("a", "quince")
    assert (found("apple"), found("quince")) == ([], [ref])
    shelf.remove("a")
    assert found("quince") == []
    assert shelf.read.count("b") == 1


def test_a_new_host_finds_the_newest_of_a_large_store_without_waiting_for_the_rest(
    mac, shelf, client, patient, monkeypatch
):
    monkeypatch.setattr("pomona.index.sync.LARGE_STORE_ITEMS", 2)
    shelf.fill(2)
    old = shelf.put("old", "apple tart")
    client.index()
    mac.restart()
    new = shelf.put("new", "apple pie")
    entries, listed = list(shelf.entries()), threading.Event()
    monkeypatch.setattr(shelf, "newest", lambda _: [entry for entry in entries if entry.id == "new"])
    monkeypatch.setattr(shelf, "entries", lambda: listed.wait(DEADLINE_SECONDS) and entries)
    meanwhile = client.call("apple_search", query="apple")
    listed.set()
    assert (set(refs(meanwhile)), meanwhile["index"]) == ({old, new}, "incomplete")
    client.index()
    assert client.call("apple_search", query="apple")["index"] == "complete, keywords only"


def test_with_nothing_changed_a_search_starts_no_job(shelf, search, client):
    shelf.put("a", "apple")
    assert search("apple")["index"] == "complete, keywords only"
    search("pear")
    assert client.call("apple_index_health")["job"] == {"id": 1, "state": "done"}


def test_checking_for_changes_starts_nothing(mac, shelf, client):
    shelf.fill(3)
    assert client.call("apple_check_changes")["surfaces"]["shelf"] == {"added": 3, "changed": 0, "removed": 0}
    assert "job" not in client.call("apple_index_health")
    assert not (mac.data_dir / "index").exists()
    client.index()
    shelf.read.clear()
    shelf.move("filler0", "diary")
    shelf.remove("filler1")
    assert client.call("apple_check_changes")["surfaces"]["shelf"] == {"added": 0, "changed": 1, "removed": 1}
    assert not client.call("apple_index_health")["complete"]
    assert shelf.read == []


def test_a_move_and_a_restart_keep_the_embeddings(mac, embedded, shelf, search):
    ref = shelf.put("a", "cat")
    assert refs(search("feline", folder="Inbox")) == [ref]
    shelf.move("a", "diary")
    assert refs(search("feline", folder="Inbox")) == []
    mac.restart()
    assert refs(search("feline", folder="Diary")) == [ref]
    assert embedded == ["cat"]


def test_the_newest_is_embedded_first(embedded, shelf, client, monkeypatch):
    monkeypatch.setattr("pomona.index.embedding.CORES", 1)
    for days in (5, 1, 9):
        shelf.put(str(days), str(days), date=ago(days=days))
    client.index()
    assert embedded == ["1", "5", "9"]


def test_while_the_index_lags_a_search_says_so_and_serves_nothing_stale(shelf, client, impatient):
    kept, *_ = shelf.fill(5)
    client.index()
    with shelf.holding() as reached:
        shelf.put("filler1", "now locked")
        client.call("apple_index", wait_seconds=0)
        assert reached.wait(DEADLINE_SECONDS)
        shelf.remove("filler2")
        shelf.move("filler3", "diary")
        shelf.poisoned.add("filler4")
        found = client.call("apple_search", query="filler", account="Work")
    assert refs(found) == [kept]
    assert found["index"] == "incomplete"
    assert "being brought up to date" in gaps(found)


def test_an_item_that_breaks_its_plugin_costs_only_itself_and_is_tried_again(mac, shelf, search, client):
    shelf.fill(9)
    shelf.poisoned.add("filler4")
    assert len(search("filler")["items"]) == 8
    assert client.call("apple_index_health")["surfaces"]["shelf"]["incomplete_items"] == 1
    shelf.poisoned.clear()
    mac.restart()
    assert len(search("filler")["items"]) == 9


@pytest.mark.parametrize("odd", [{"title": None}, {"title": "\ud83d\0"}, {"copy_of": "\udcff"}, {"people": ("ann",)}])
def test_a_malformed_document_costs_only_itself(shelf, search, odd):
    shelf.put("odd", "strange", **odd)
    ref = shelf.put("a", "apple")
    assert refs(search("apple")) == [ref]


def test_a_cancelled_job_keeps_what_it_has_done(mac, shelf, client, monkeypatch):
    monkeypatch.setattr("pomona.tools.indexing.DEFAULT_WAIT_SECONDS", 0)
    shelf.fill(BATCH_ITEMS + 5)
    with shelf.holding() as reached:
        assert client.call("apple_index", wait_seconds=0)["state"] == "running"
        assert reached.wait(DEADLINE_SECONDS)
        client.call("apple_index", action="cancel")
    assert mac.host.indexer.wait(DEADLINE_SECONDS)
    health = client.call("apple_index_health")
    assert (health["job"]["state"], health["surfaces"]["shelf"]["items"]) == ("cancelled", BATCH_ITEMS)
    assert client.index()["surfaces"]["shelf"]["items"] == len(shelf.read) == BATCH_ITEMS + 5
    assert client.call("apple_index", action="cancel") == {"state": "idle"}


def test_a_half_done_purge_is_made_good_when_the_exclusion_is_lifted(mac, shelf, client, search):
    ref = shelf.put("a", "apple", folder="diary")
    shelf.fill(1)
    client.index()
    with shelf.holding() as reached:  # by then the folder is gone, and the rest is read again for its people
        mac.configure('exclude_people = ["ex@post.example"]\n[shelf]\nexclude_folders = ["Diary"]')
        client.call("apple_index", wait_seconds=0)
        assert reached.wait(DEADLINE_SECONDS)
        mac.host.indexer.cancel(0)
    assert mac.host.indexer.wait(DEADLINE_SECONDS)
    mac.configure("")
    assert refs(search("apple")) == [ref]


def test_a_call_never_waits_longer_than_a_client_would(shelf, client, monkeypatch):
    monkeypatch.setattr("pomona.tools.indexing.MAX_WAIT_SECONDS", 0.01)
    shelf.put("a")
    with shelf.holding():
        assert client.call("apple_index", wait_seconds=3600)["state"] == "running"


def test_rebuilding_one_app_leaves_the_others_alone(shelf, crate, client, search):
    both = [shelf.put("a", "apple"), crate.put("a", "apple")]
    client.index()
    client.call("apple_index", action="rebuild", surfaces=["crate"])
    assert sorted(refs(search("apple"))) == sorted(both)
    assert (shelf.read, crate.read) == (["a"], ["a", "a"])


@pytest.mark.parametrize("config", ["", 'surfaces = ["shelf"]'])
def test_a_purge_deletes_every_file(mac, shelf, crate, client, search, config):
    mac.configure(config)
    ref = shelf.put("a", "apple")
    client.index()
    assert client.call("apple_index", action="purge") == {"state": "purged"}
    assert not (mac.data_dir / "index").exists()
    assert refs(search("apple")) == [ref]


def test_a_purge_in_the_midst_of_a_search_is_not_taken_for_no_match(mac, shelf, client, monkeypatch):
    shelf.put("a", "apple")
    client.index()
    ranking = Search.ranking
    monkeypatch.setattr(Search, "ranking", lambda *given: mac.host.indexer.purge() or ranking(*given))
    assert client.call("apple_search", query="apple")["index"] == "incomplete"


def test_a_denied_store_keeps_its_index_and_serves_none_of_it(shelf, search):
    ref = shelf.put("a", "apple")
    search("apple")
    shelf.failure = UnavailableError(StoreState.DENIED, "Denied.", "Grant it.")
    found = search("apple")
    assert (refs(found), gaps(found)) == ([], "shelf: Denied. Grant it.")
    shelf.failure = None
    assert refs(search("apple")) == [ref]
    assert shelf.read == ["a"]


def test_a_briefly_empty_store_keeps_its_index_and_a_lastingly_empty_one_loses_it(embedded, shelf, search, monkeypatch):
    shelf.fill(MIN_ITEMS_WORTH_KEEPING)
    search("filler")
    items = dict(shelf.items)
    shelf.remove(*items)
    found = search("filler")
    assert refs(found) == []
    assert "suddenly empty" in gaps(found)
    shelf.items, shelf.version = dict(items), shelf.version + 1
    assert search("filler")["index"] == "complete"
    assert len(embedded) == len(items)

    shelf.remove(*items)
    search("filler")
    monkeypatch.setattr("pomona.index.sync.EMPTY_STORE_GRACE_SECONDS", -1)
    found = search("filler")
    assert (found["items"], found["index"], found.get("degraded")) == ([], "complete", None)


def edit_at_random(shelf, chance):
    key, folder = str(chance.randrange(12)), chance.choice(FOLDERS).id
    action = chance.random() if key in shelf.items else 1
    if action < 0.2:
        shelf.remove(key)
    elif action < 0.4:
        shelf.move(key, folder)
    elif action < 0.6:
        shelf.put(key, f"{shelf.items[key].text} {chance.choice(WORDS)}", folder=folder)
    else:
        text = " ".join(chance.choices(WORDS, k=chance.choice([0, 3, 500])))
        shelf.put(key, text, title=chance.choice(WORDS), folder=folder, date=ago(days=chance.randrange(999)))


def snapshot(mac, search):
    """What the index holds and answers, without the ids that depend on its history."""
    asked = [(word, account) for word in (*WORDS, '"apple pear"', "edla") for account in (None, "Home")]
    answers = [search(query, account=account, limit=50) for query, account in asked]
    with closing(connect(mac.data_dir / "index/catalogue.sqlite")) as catalogue:
        tables = [
            catalogue.execute(sql).fetchall()
            for sql in (
                "SELECT key, revision, items.date, start, end, digest, placed, embedded"
                " FROM items JOIN chunks ON item = items.id ORDER BY 1, 4",
                "SELECT term, chunks FROM terms ORDER BY 1",
                "SELECT surface, chunks, embedded FROM totals",
            )
        ]
    with mac.host.indexer.storage.use() as parts:
        return [sorted(refs(answer)) for answer in answers], tables, parts.shards.ensure("shelf").count()


@pytest.mark.parametrize("seed", range(1 + int(os.environ.get("POMONA_SOAK", "1"))))
def test_random_edits_indexed_as_they_come_equal_a_rebuild(mac, embedded, shelf, client, search, seed):
    chance = random.Random(seed)
    for _ in range(80):
        edit_at_random(shelf, chance)
        step = chance.random()
        if step < 0.5:
            client.call("apple_index", wait_seconds=0 if step < 0.3 else 20)
        elif step < 0.6:
            client.call("apple_index", action="cancel")
        elif step < 0.62:
            mac.restart()
    incremental = snapshot(mac, search)
    client.call("apple_index", action="rebuild")
    assert snapshot(mac, search) == incremental


def test_clients_that_search_edit_cancel_and_rebuild_at_once_get_no_error_and_converge(mac, embedded, shelf, search):
    steady = shelf.put("steady", "zanzibar", folder="diary")
    mac.host  # noqa: B018 (one host, before the threads ask for it)

    def use(seed):
        chance, client = random.Random(seed), mac.client(APPLE_SHELF_ACCOUNTS="Home" if seed % 2 else "")
        for _ in range(25):
            if seed == 0:
                edit_at_random(shelf, chance)
            if seed == 1 and chance.random() < 0.3:
                client.call("apple_index", action=chance.choice(["cancel", "rebuild", "purge"]), wait_seconds=0)
            found = client.call("apple_search", query="zanzibar")
            assert steady in refs(found) or "index: " in gaps(found)
            assert "could not be used" not in gaps(found)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(4)))
    incremental = snapshot(mac, search)
    mac.client().call("apple_index", action="rebuild")
    assert snapshot(mac, search) == incremental
