"""How good a result says that it is, and what it shows of the conversation around a hit."""

from datetime import UTC, datetime

import pytest

from pomona.api import Category, Participant
from tests.host.fakes import ago, refs

MARCUS, ME = Participant("marcus@work.example", "Marcus"), Participant("me@work.example", "Me")
SHOP = Participant("55512", "Corner Shop", "from")


def say(source, key, text, days, *, mine=False, **fields):
    author, reader = (ME, MARCUS) if mine else (MARCUS, ME)
    people = (author._replace(role="from"), reader._replace(role="to"))
    labels = frozenset(["sent"] if mine else [])
    fields = {"thread": "chat", "category": Category.PERSON, **fields}
    return source.put(key, text, date=ago(days=days), people=people, labels=labels, **fields)


def from_shop(source, key, text, days=1):
    return source.put(key, text, date=ago(days=days), people=(SHOP,), category=Category.TRANSACTION)


@pytest.fixture(params=["keywords", "meaning"])
def either_way(request):
    if request.param == "meaning":
        request.getfixturevalue("embedded")


def test_what_is_nowhere_is_low_and_three_hits_and_the_rest_can_still_be_reached(either_way, shelf, search):
    everything = shelf.fill(8, "I root for the cats of course, every single season")
    found = search("Beekeeping course")
    assert (found["confidence"], found["missing_words"], len(found["items"])) == ("low", ["Beekeeping"], 3)
    assert "Nothing matches well" in found["note"]
    rest = search("Beekeeping course", cursor=found["next_cursor"])
    assert refs(found) + refs(rest) == refs(search("Beekeeping course", limit=20))
    assert sorted(refs(found) + refs(rest)) == sorted(everything)


def test_a_default_page_ends_with_the_good_hits(either_way, shelf, search):
    ref = shelf.put("a", "lease return is on Monday")
    shelf.fill(5, "return the library books before they are overdue")
    found = search("lease return")
    assert (refs(found), found["confidence"], found["missing_words"]) == ([ref], "high", [])
    assert [hit.get("weak") for hit in search("lease return", limit=3)["items"]] == [None, True, True]


@pytest.mark.parametrize(
    ("query", "confidence", "missing"),
    [
        ("sourdough", "high", []),
        ("sourdugh", "high", []),
        ('"to be"', "high", []),
        ("What did we decide about sourdough?", "high", []),
        ("降压药叫什么", "high", []),
        ("围棋班的学费", "low", ["围棋班"]),
        ("zanzibar", "low", ["zanzibar"]),
    ],
)
def test_any_kind_of_query_is_judged_in_a_tiny_library(shelf, search, query, confidence, missing):
    shelf.put("a", "Sourdough has to be fed.")
    shelf.put("b", "医生换了降压药，中文课学费两千")
    found = search(query)
    assert (found["confidence"], found["missing_words"]) == (confidence, missing)


def test_a_list_in_date_order_is_not_judged(shelf, search):
    shelf.put("a", "quince")
    assert "confidence" not in search(surfaces="shelf")


def test_a_word_that_only_hidden_items_have_is_as_missing_as_one_that_is_nowhere(mac, shelf, search):
    shelf.put("a", "clinic opening hours")
    shelf.fill(30, "fertility", folder="diary")
    assert search("fertility clinic")["missing_words"] == []
    narrow = mac.client(APPLE_SHELF_ACCOUNTS="Work")
    for word in ("fertility", "astrology"):
        found = narrow.call("apple_search", query=f"{word} clinic")
        assert (found["confidence"], found["missing_words"]) == ("low", [word])


def test_near_copies_are_one_row_unless_they_differ_in_what_was_asked_for(shelf, search):
    copies = [from_shop(shelf, f"c{n}", f"Your order {7000 + n} is ready at the counter", n + 1) for n in range(6)]
    cancelled = from_shop(shelf, "x", "We had to cancel an order, and will refund you", 9)
    rows = {hit["ref"]: hit.get("similar") for hit in search("order")["items"]}
    assert rows == {copies[0]: 5, cancelled: None}
    assert refs(search(similar_to=copies[0])) == copies[1:]
    assert sorted(refs(search("order", similar_to=copies[0]))) == copies[1:]
    [hit] = search("order 7003")["items"]
    assert (hit["ref"], hit.get("similar")) == (copies[3], None)


def test_a_flood_of_copies_hides_nothing_and_no_page_repeats_one(shelf, search):
    copies = [from_shop(shelf, f"c{n}", f"Ticket {n}, your ticket", n + 1) for n in range(100)]
    others = shelf.fill(12, "a longer text that has a ticket somewhere in it")
    first = search("ticket", limit=7)
    assert first["items"][0]["similar"] == 99
    paged = refs(first) + refs(search("ticket", limit=7, cursor=first["next_cursor"]))
    assert sorted(paged) == sorted([copies[0], *others])


def test_what_a_person_wrote_is_folded_only_if_it_is_the_same(shelf, search):
    for price in (39, 49):
        say(shelf, f"p{price}", f"I would go with {price} a seat for the first two years", price)
    assert len(search("seat")["items"]) == 2


def test_people_come_before_machines_unless_those_are_asked_for(shelf, search):
    machine = from_shop(shelf, "a", "grinder receipt")
    person = say(shelf, "b", "that new grinder came with no receipt", 1)
    assert refs(search("grinder")) == [person, machine]
    assert refs(search("receipt")) == [machine, person]


def test_the_code_of_a_flight_is_no_one_time_code(shelf, search):
    code = shelf.put("a", "Your confirmation code is 4417", people=(SHOP,), category=Category.CODE)
    ticket = from_shop(shelf, "b", "Your flight to Denver has the record locator QX7K2P")
    shelf.fill(3, "dress code")
    assert refs(search("flight confirmation code"))[0] == ticket
    assert refs(search("confirmation code"))[0] == code


def test_a_weak_hit_gets_no_room_for_being_from_another_app(shelf, crate, search):
    wanted = crate.fill(10, "atlas launch", date=ago(days=900))
    shelf.put("a", "launch launch", title="Launch", date=ago(days=1))
    assert sorted(refs(search("atlas launch", limit=10))) == sorted(wanted)


@pytest.mark.parametrize("when", ["in March 2024", "on 14 March 2024", "2024年3月"])
def test_a_date_in_the_query_favours_that_time(shelf, search, when):
    shelf.fill(60, "board update", date=ago(days=1))
    ref = shelf.put("then", "board update on runway", date=datetime(2024, 3, 14, 12, tzinfo=UTC))
    found = search(f"board update {when}")
    assert (refs(found)[0], found["confidence"]) == (ref, "high")


def test_a_question_brings_its_answer_and_the_way_to_the_end_of_the_chat(mac, shelf, search):
    say(shelf, "q", "whats the wifi at the cabin?", 9, mine=True)
    answer = say(shelf, "a", "pinecone2291", 8.99)
    last = say(shelf, "b", "back home now", 3)
    say(shelf, "c", "in private", 8.98, folder="diary")
    search("wifi")
    [hit] = mac.client(APPLE_SHELF_ACCOUNTS="Work").call("apple_search", query="cabin wifi", before="-8d")["items"]
    assert hit["followed_by"] == [{"ref": answer, "from": "Marcus", "text": "pinecone2291"}]
    assert hit["later"] == {"count": 2, "ref": last}


@pytest.mark.parametrize("looked_up", [1, 200])
def test_a_thread_that_ended_points_to_the_exchange_in_another_app(mac, shelf, crate, search, monkeypatch, looked_up):
    monkeypatch.setattr("pomona.search.conversation.MAX_LOOKED_UP", looked_up)
    shelf.categorises = crate.categorises = True
    say(shelf, "agreed", "Agreed, $49.", 40, mine=True, title="Re: price")
    say(crate, "a", "Priya pushed back hard", 26)
    last = say(crate, "b", "39 if they sign for two years", 25)
    assert search("price")["items"][0]["later"] == {"count": 2, "ref": last, "with": MARCUS.handle}
    assert "later" not in mac.client(POMONA_SURFACES="shelf").call("apple_search", query="price")["items"][0]
