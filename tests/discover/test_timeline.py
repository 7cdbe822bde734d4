from functools import partial

import pytest

from pomona.api import StoreState, UnavailableError
from tests.discover.planner import ADA, BOB, ME, day, say
from tests.host.fakes import gaps, refs


@pytest.fixture
def plugins():
    return ["discover"]


@pytest.fixture
def shelf(app):
    return app("shelf")


@pytest.fixture
def letters(app):
    return app("letters")


@pytest.fixture
def timeline(client, shelf, letters):
    def timeline(query=None, **arguments):
        client.index()
        return client.call("apple_timeline", query=query, **arguments)

    return timeline


@pytest.mark.parametrize("query", ["Orion launch", "everything about the orion launch", "Oriom launches"])
def test_a_topic_has_its_items_in_date_order_and_no_tail(shelf, letters, timeline, query):
    plan = shelf.put("plan", "We launch in May.", title="Orion", date=day(-900))
    undated = shelf.put("undated", "Orion launch checklist", date=None)
    letter = say(letters, ADA, "Is the Orion launch still on?")
    shelf.put("rocket", "The rocket launch was scrubbed.")
    shelf.put("stars", "We saw Orion from the roof.")
    result = timeline(query)
    assert refs(result) == [letter, plan, undated]
    assert (result["total"], result["by_surface"]) == (3, {"letters": 1, "shelf": 2})
    assert result["weak_matches_left_out"] == 2
    assert "truncated" not in result
    assert refs(timeline(query, oldest_first=True)) == [plan, letter, undated]


def test_a_conversation_may_shorten_the_topic(letters, timeline):
    named = say(letters, ADA, "When is the Orion launch?")
    shortened = say(letters, ME, "The launch is on Monday.")
    say(letters, ADA, "Pizza tonight?")
    say(letters, ADA, "My book launch was fun.", date=day(-40))
    assert refs(timeline("Orion launch")) == [shortened, named]


def test_a_chinese_topic(shelf, timeline):
    wanted = shelf.put("a", "离线地图需要先做转换。")
    shelf.put("b", "地图在桌子上。")
    assert refs(timeline("离线地图")) == [wanted]


def test_pages_hold_every_item_once_and_a_gap_is_admitted(shelf, timeline, monkeypatch):
    wanted = [shelf.put(f"n{number}", f"quince {number}", date=day(-number)) for number in range(100)]
    first = timeline("quince", limit=70)
    assert (first["truncated"], first["total"], gaps(first)) == (True, 100, "")
    assert refs(first) + refs(timeline("quince", cursor=first["next_cursor"])) == wanted

    from pomona_discover.relevance import about

    monkeypatch.setattr("pomona_discover.gathering.timeline.about", partial(about, max_depth=50))
    cut = timeline("quince", limit=70)
    assert cut["truncated"]
    assert "gaps" in gaps(cut)


def test_a_person_or_a_period_needs_no_topic(letters, timeline):
    old = say(letters, ADA, "quince", date=day(-9))
    new, bobs = say(letters, ME, "pear"), say(letters, BOB, "quince")
    assert refs(timeline(person=ADA.handle)) == [new, old]
    assert refs(timeline("quince", person=ADA.handle)) == [old]
    assert refs(timeline(after="-5d")) == [bobs, new]


def test_an_unreadable_app_is_reported(shelf, letters, client):
    kept = shelf.put("a", "quince")
    client.index()
    letters.failure = UnavailableError(StoreState.DENIED, "Access is denied.", "Grant it.")
    result = client.call("apple_timeline", query="quince")
    assert refs(result) == [kept]
    assert "letters: Access is denied" in gaps(result)


def test_it_needs_a_subject(client):
    assert "`query`" in client.error("apple_timeline")["hint"]


@pytest.mark.parametrize(
    ("topic", "about", "beside"),
    [
        ("e-mail policy", "The email policy is new.", "The travel policy is new."),
        ("email policy", "The e-mail policy is new.", "The travel policy is new."),
        ("follow-up visit", "Follow up after the visit.", "A visit to the zoo."),
        ("follow-up", "A followup is due.", "The stand-up is at nine."),
        ("O'Brien lease", "OBrien signed the lease.", "The lease of the car."),
        ("किताब", "यह किताब अच्छी है", "कुतुब मीनार"),
        ("ភ្នំពេញ", "ខ្ញុំទៅភ្នំពេញថ្ងៃស្អែក", "Nothing of the kind."),
    ],
)
def test_a_topic_is_cut_into_words_as_the_search_cuts_it(shelf, timeline, topic, about, beside):
    wanted = shelf.put("about", about)
    shelf.put("beside", beside)
    assert refs(timeline(topic)) == [wanted]


def test_a_row_has_what_a_search_shows_of_the_item_but_for_its_rank_and_account(client, letters, timeline):
    letters.put(
        "note",
        "Orion is late.",
        title="Status",
        people=(ADA._replace(role="from"),),
        url="app://note",
        details={"pinned": True},
    )
    (row,) = timeline("Orion")["items"]
    (hit,) = client.call("apple_search", query="Orion")["items"]
    assert row == {key: value for key, value in hit.items() if key not in ("score", "account")}
    assert row.keys() >= {"from", "snippet", "folder", "url", "pinned"}
