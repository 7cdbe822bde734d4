"""What is embedded, in which order, and when not."""

import os
import threading

import pytest

from pomona.api import Category, Participant
from pomona.index import embedder
from pomona.system import pace
from tests.host.fakes import DEADLINE_SECONDS, ago, gaps, refs

SHOP = (Participant("shop@post.example", "Shop", "from"),)


@pytest.fixture
def power(tmp_path, monkeypatch):
    """`power("lowpowermode 1")` sets what `pmset -g` says."""
    program = tmp_path / "bin" / "pmset"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    monkeypatch.setattr(pace, "POWER_LOOK_SECONDS", 0)

    def say(setting):
        program.write_text(f"#!/bin/sh\necho 'Currently in use:\n standby              1\n {setting}\n sleep 1'\n")
        program.chmod(0o700)

    return say


def test_peoples_last_year_comes_before_machines_and_older_years(embedded, shelf, client, monkeypatch):
    monkeypatch.setattr("pomona.index.embedding.CORES", 1)
    shelf.put("a", "old letter", date=ago(days=500), category=Category.PERSON)
    shelf.put("b", "new receipt", date=ago(days=1), category=Category.TRANSACTION)
    shelf.put("c", "spring letter", date=ago(days=200), category=Category.PERSON)
    shelf.put("d", "summer note", date=ago(days=100))
    client.index()
    assert embedded == ["summer note", "spring letter", "new receipt", "old letter"]


def test_a_machines_template_is_embedded_once_and_each_copy_is_found_by_meaning(embedded, shelf, search):
    orders = [shelf.put(str(n), f"cat food order {n}7", people=SHOP, category=Category.TRANSACTION) for n in range(3)]
    [hit] = search("feline")["items"]
    assert (hit["ref"] in orders, hit["similar"]) == (True, 2)
    assert embedded == ["cat food order 0"]


def test_peoples_texts_do_not_make_the_job_forget_a_template(embedded, shelf, client, monkeypatch):
    monkeypatch.setattr("pomona.index.embedding.REMEMBERED_TEXTS", 2)
    for year in (2, 9):
        shelf.put(f"order {year}", f"order {year}", date=ago(days=365 * year), category=Category.TRANSACTION)
    for year in range(3, 9):
        shelf.put(f"letter {year}", f"letter {year}", date=ago(days=365 * year), category=Category.PERSON)
    client.index()
    assert embedded.count("order 0") == 1


def test_of_a_newsletter_only_the_beginning_is_embedded_and_all_is_found_by_keyword(embedded, shelf, search):
    ref = shelf.put("a", "Garden news. " * 400 + "Sow quinces.", people=SHOP, category=Category.NEWSLETTER)
    found = search("quinces")
    assert (refs(found), found["index"]) == ([ref], "complete")
    assert [len(text) < 500 for text in embedded] == [True]


def test_a_chats_line_is_embedded_once_and_lends_its_meaning_to_its_neighbour(embedded, shelf, search):
    asked = shelf.put("a", "cat", thread="chat", context="under the bed")
    answer = shelf.put("b", "under the bed", thread="chat", context="cat")
    assert refs(search("feline", limit=5)) == [asked, answer]
    assert sorted(embedded) == ["cat", "under the bed"]


@pytest.mark.parametrize(
    ("setting", "low"),
    [("lowpowermode         1", True), ("powermode 1", True), ("lowpowermode 0", False), ("powermode 2", False)],
)
def test_low_power_mode_is_read_from_pmset(power, setting, low):
    power(setting)
    assert pace.in_low_power_mode() == low


def test_embedding_pauses_in_low_power_mode_says_so_and_goes_on_afterwards(mac, embedded, shelf, client, power):
    power("lowpowermode 1")
    ref, indexer = shelf.put("a", "cat"), mac.host.indexer
    client.call("apple_search", query="cat")
    assert indexer.wait(DEADLINE_SECONDS)
    found = client.call("apple_search", query="cat")
    assert (refs(found), embedded) == ([ref], [])
    assert "Low Power Mode" in gaps(found)
    assert "Low Power Mode" in gaps(client.call("apple_index_health"))
    power("lowpowermode 0")
    indexer.resume()
    assert indexer.wait(DEADLINE_SECONDS)
    assert embedded == ["cat"]


def test_someone_who_waits_gets_full_priority_even_in_low_power_mode(embedded, shelf, client, power, monkeypatch):
    lowered, embed = set(), embedder.Model.embed
    monkeypatch.setattr("pomona.index.embedding.lower_priority", lambda: lowered.add(threading.get_ident()))
    gently = []
    monkeypatch.setattr(
        embedder.Model, "embed", lambda *given: gently.append(threading.get_ident() in lowered) or embed(*given)
    )
    power("lowpowermode 1")
    shelf.put("a", "cat")
    client.index()
    monkeypatch.setattr(pace.Pace, "hurried", False)
    power("lowpowermode 0")
    shelf.put("b", "dog")
    client.index()
    assert gently == [False, True]
