"""Items that an earlier analysis or reading made are brought up to date, and keep their embeddings."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from pomona.api import Participant
from pomona.index.versions import fold_of
from pomona.index.writer import Writer
from tests.host.fakes import gaps, refs

BOOK = "كِتَاب ٤٥٦٧٨ cat"


def catalogue(mac):
    return closing(sqlite3.connect(mac.data_dir / "index/catalogue.sqlite"))


@pytest.fixture
def format_1(mac, embedded, shelf, client, monkeypatch):
    """An index as the first release wrote it."""
    shelf.put("book", BOOK, people=(Participant("a@example.com", "أحمد", "from"),))
    shelf.attach("plain", "a dog", files={"plan.txt": b"kennel"})
    with monkeypatch.context() as patch:
        for module in ("api.tokens", "index.filters", "index.versions"):
            patch.setattr(f"pomona.{module}.fold", lambda text: text.lower() if text.isascii() else fold_of(1)(text))
        client.index()
    mac.restart()
    with catalogue(mac) as db:
        assert db.execute("SELECT 1 FROM terms WHERE term = '٤٥٦٧٨'").fetchall()
        db.executescript("DROP TRIGGER tags_added; DROP TRIGGER tags_dropped")
        db.executescript("".join(f"ALTER TABLE {name} DROP tags_only;" for name in ("terms", "chunks", "totals")))
        db.executescript("ALTER TABLE items DROP analysis; ALTER TABLE items DROP reading; DROP TABLE news")
        db.execute("PRAGMA user_version = 1")
    for record in (embedded, shelf.files_read):
        record.clear()


def test_a_new_analysis_rewrites_only_what_differs(format_1, mac, embedded, shelf, search, monkeypatch):
    placed, mark = [], Writer.mark_placed
    monkeypatch.setattr(Writer, "mark_placed", lambda self, app, ids: (placed.extend(ids), mark(self, app, ids)))
    for query in ("كتاب", "45678", '"كتاب 45678"'):
        assert refs(search(query)) == ["shelf:book"]
    assert refs(search(person="احمد")) == refs(search("feline")) == ["shelf:book"]
    assert refs(search("kennel")) == ["shelf:plain"]
    assert (len(placed), embedded, shelf.files_read) == (1, [], [])
    with catalogue(mac) as db:
        assert not db.execute("SELECT 1 FROM terms WHERE term = '٤٥٦٧٨'").fetchall()
        assert not db.execute("""SELECT rowid FROM trigrams WHERE trigrams MATCH '"٤٥٦"'""").fetchall()
    mac.restart()
    shelf.read.clear()
    assert search("dog")["index"] == "complete"
    assert shelf.read == []


def test_an_item_deleted_before_its_upgrade_leaves_no_trigrams(format_1, mac, shelf, client):
    shelf.remove("book")
    client.index()
    with catalogue(mac) as db:
        assert not db.execute("""SELECT rowid FROM trigrams WHERE trigrams MATCH '"٤٥٦"'""").fetchall()


def test_a_new_reading_answers_honestly_meanwhile(mac, embedded, shelf, client, search, monkeypatch):
    monkeypatch.setattr("pomona.search.engine.CATCH_UP_SECONDS", 0.01)
    same, cleaner = shelf.put("same", "cat food"), shelf.put("cleaner", "cat secret")
    client.index()
    mac.restart()
    embedded.clear()
    shelf.items["cleaner"] = replace(shelf.items["cleaner"], text="cat toy")
    shelf.documents_version += 1
    with shelf.holding():
        meanwhile = client.call("apple_search", query="cat")
    assert (refs(meanwhile), meanwhile["index"]) == ([same], "incomplete")
    assert "brought up to date" in gaps(meanwhile)
    assert refs(search("toy")) == [cleaner]
    assert refs(search("secret")) == []
    assert embedded == ["cat toy"]
