"""Damage to the index gets a clear message, and heals."""

import shutil
import socket
import sqlite3
from contextlib import closing

import pytest

from pomona.index.writer import Writer
from tests.host.fakes import gaps, refs


def scramble(*paths):
    for path in filter(lambda path: path.is_file(), paths):
        path.write_bytes(b"\xde\xad" * 2000)


def scramble_all_but_the_header(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xde" * (len(data) - 4096))


DAMAGE = {
    "catalogue scrambled": lambda index: scramble(index / "catalogue.sqlite"),
    "catalogue's pages scrambled": lambda index: scramble_all_but_the_header(index / "catalogue.sqlite"),
    "catalogue deleted": lambda index: (index / "catalogue.sqlite").unlink(),
    "vectors deleted": lambda index: shutil.rmtree(index / "vectors"),
    "vectors scrambled": lambda index: scramble(*(index / "vectors").rglob("*")),
    "segments deleted": lambda index: shutil.rmtree(index / "vectors/shelf/segments"),
}


@pytest.fixture
def cat(embedded, shelf, client):
    ref = shelf.put("a", "cat")
    client.index()
    return ref


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_heals(mac, cat, client, search, damage):
    mac.restart()
    DAMAGE[damage](mac.data_dir / "index")
    first = client.call("apple_search", query="cat")
    assert refs(first) == [cat] or gaps(first)
    assert refs(client.call("apple_get", refs=cat)) == [cat]
    healed = search("feline")
    assert (refs(healed), healed["index"]) == ([cat], "complete")


def test_an_apps_vectors_are_opened_and_repaired_only_once_it_is_searched(mac, cat, crate, client, search):
    other = crate.put("b", "cat")
    client.index()
    mac.restart()
    shutil.rmtree(lost := mac.data_dir / "index/vectors/crate")
    assert refs(client.call("apple_search", query="feline", surfaces=["shelf"])) == [cat]
    assert not lost.exists()
    first = client.call("apple_search", query="cat")
    assert other in refs(first) or gaps(first)
    assert sorted(refs(search("feline"))) == sorted([cat, other])


def test_an_index_deleted_under_a_running_host_is_built_again(mac, cat, client):
    shutil.rmtree(mac.data_dir / "index")
    assert client.index()["surfaces"]["shelf"]["embedded"] == 1
    assert mac.host.indexer.storage.exists


def test_an_index_from_a_newer_pomona_is_left_alone_until_a_rebuild(mac, cat, client, search):
    mac.restart()
    with closing(sqlite3.connect(mac.data_dir / "index/catalogue.sqlite")) as catalogue:
        catalogue.execute("PRAGMA user_version = 99")
    for _ in range(2):
        assert "newer Pomona" in gaps(client.call("apple_search", query="cat"))
    client.call("apple_index", action="rebuild")
    assert refs(search("cat")) == [cat]


def test_a_full_disk_is_named_and_costs_no_embedding(cat, embedded, shelf, client, search, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    dog = shelf.put("b", "dog")
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "put", full)
        report = client.index()
    assert report["state"] == "failed"
    assert "disk is full" in gaps(report)
    assert refs(search("dog")) == [dog]
    assert embedded == ["cat", "dog"]


@pytest.mark.parametrize("change", [{"POMONA_MODEL": "32"}, {"POMONA_VECTOR_STORE": "local"}])
def test_a_change_of_model_or_back_end_embeds_again_without_reading_again(mac, cat, embedded, shelf, search, change):
    before = dict(mac.environ)
    for environ in (before | change, before):
        mac.environ = environ
        mac.restart()
        assert refs(search("feline")) == [cat]
    assert (embedded, shelf.read) == (["cat"] * 3, ["a"])


def test_without_the_model_keywords_work_and_the_result_says_what_is_missing(mac, shelf, search, tmp_path):
    (half_downloaded := tmp_path / "model").mkdir()
    mac.environ["POMONA_MODEL"] = str(half_downloaded)
    ref = shelf.put("a", "cat")
    found = search("cat")
    assert (refs(found), found["index"]) == ([ref], "incomplete")
    assert "semantic-search: The embedding model" in gaps(found)


def test_an_unreachable_qdrant_server_is_named_and_live_reads_go_on(mac, shelf, client):
    ref = shelf.put("a", "cat")
    with socket.socket() as closed:  # bound, so that the port is ours, but not listening
        closed.bind(("127.0.0.1", 0))
        mac.environ["POMONA_VECTOR_STORE"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "Qdrant server could not be used" in gaps(client.call("apple_search", query="cat"))
        assert refs(client.call("apple_get", refs=ref)) == [ref]
        assert "Qdrant server" in client.error("apple_index")["error"]
