"""What a question is after: the user's own recent life, what is coming, or what was decided."""

from datetime import UTC, datetime

import pytest

from pomona.api import Category, Participant
from pomona.search.asking import Concern
from pomona.search.parsing import parse
from tests.host.fakes import ago, refs

AIRLINE = (Participant("trips@air.example", "Air", "from"),)
OWN, COMING, DECISION = Concern.OWN_LIFE, Concern.COMING, Concern.DECISION


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("when is my train", OWN | COMING),
        ("what time does the concert start", COMING),
        ("our next checkup", OWN | COMING),
        ("where did I park", OWN),
        ("which tiles did we pick", OWN | DECISION),
        ("what did we decide about the logo", OWN | DECISION),
        ("我的航班是什么时候", OWN | COMING),
        ("when was the bridge built", Concern.NONE),
        ("what did I write about sourdough", Concern.NONE),
        ("what did we decide last March", Concern.NONE),
        ("next steps for the audit", Concern.NONE),
        ("thanks for my present", Concern.NONE),
    ],
)
def test_the_wording_tells(query, expected):
    assert parse(query, (), datetime.now(UTC)).concerns == expected


def test_the_coming_flight_leads_among_many_closer_matches(shelf, search):
    shelf.categorises = True
    shelf.fill(80, "flight")
    past = shelf.put(
        "past", "Your flight to Oslo leaves tomorrow", date=ago(days=9), people=AIRLINE, category=Category.TRANSACTION
    )
    text = f"Record locator K7Q2. Your flight to Rome now leaves on {ago(days=-12):%B %d}, from another gate"
    coming = shelf.put("coming", text, date=ago(days=20), people=AIRLINE, category=Category.TRANSACTION)
    assert refs(search("when is my flight and what's the confirmation code"))[:2] == [coming, past]


def test_a_question_about_ones_own_life_prefers_these_months_but_not_their_adverts(shelf, search):
    old = shelf.put("old", "locker code", date=ago(days=900))
    new = shelf.put("new", "the locker by the pool has a new code", date=ago(days=20))
    advert = shelf.put("ad", "locker code", date=ago(days=1), people=AIRLINE, category=Category.NEWSLETTER)
    assert refs(search("locker code"))[0] == old
    assert refs(search("what is my code for the locker", limit=3)) == [new, old, advert]


def test_a_question_about_a_decision_prefers_where_it_was_made(shelf, search):
    shelf.put("talk", "logo ideas")
    settled = shelf.put("settled", "Agreed, the round logo then")
    assert refs(search("logo"))[0] != settled
    assert refs(search("what did we decide about the logo"))[0] == settled


def test_having_more_of_the_words_counts_for_more_than_repeating_one(shelf, search):
    shelf.fill(5, "end date")
    shelf.put("a", "kettle kettle kettle")
    ref = shelf.put("b", "The kettle that we bought for the office kitchen last spring has its end date in May")
    assert refs(search("kettle end date"))[0] == ref


def test_a_trade_helps_to_find_who_does_it_but_is_not_taken_for_the_word(shelf, search):
    shelf.fill(3, "order")
    ref = shelf.put("a", "Baywater Plumbing did the bathroom")
    found = search("number for a plumber")
    assert (refs(found)[0], found["confidence"], "plumber" in found["missing_words"]) == (ref, "low", True)


def test_the_repeats_of_a_chore_leave_room_for_other_hits(shelf, search):
    for week in range(4):
        shelf.put(f"chore{week}", "Back up the laptop")
    ref = shelf.put("a", "The laptop is insured against theft and water damage until June")
    assert refs(search("laptop")).index(ref) == 1
