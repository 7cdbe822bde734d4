import json
import shutil
from itertools import groupby

import pytest

from tests.discover.connections.library import add_chain, every_page
from tests.host.fakes import gaps


@pytest.fixture(autouse=True)
def library(notes):
    for letter in "abcd":
        left, right = (" ".join(f"{letter * 3}{other * 3}" for other in side) for side in ("rstu", "vwxy"))
        add_chain(notes, left, right, ["One", "Two", "Three"])
    for name in ("Harborline", "Tarvia", "Mercedes", "Quentin"):
        for folder in ("One", "Two", "Three"):
            notes.add_note("it", f"It was with {name}.", folder=folder)


@pytest.fixture
def votes_file(mac):
    return mac.data_dir / "plugins" / "discover" / "votes.json"


def ids(cards):
    return [card["id"] for card in cards]


def scores(result):
    return {card["id"]: card["score"] for card in result["items"]}


def test_the_feed_is_varied_and_every_card_has_evidence(ask):
    cards = every_page(ask, "apple_feed", limit=3)
    assert len(set(ids(cards))) == len(cards) == 8
    *runs, _until_one_kind_is_left = [len(list(run)) for _, run in groupby(card["kind"] for card in cards)]
    assert max(runs) == 2
    for card in cards:
        if card["kind"] == "entity":
            assert [card["name"] in each["quote"] for each in card["evidence"]] == [True] * 3
        else:
            assert card["a"]["quote"].split()[3] in card["b"]["quote_a"]


def test_a_vote_moves_its_like_and_can_be_withdrawn(client, ask):
    before = ask("apple_feed")
    voted, *others = [card["id"] for card in before["items"] if card["kind"] == "bridge"]
    assert client.call("apple_vote", id=voted, vote=-1) == {"id": voted, "vote": -1}
    after = ask("apple_feed")
    assert after["items"][0]["kind"] == "entity" != before["items"][0]["kind"]
    assert (after["items"][-1]["id"], after["items"][-1]["vote"]) == (voted, -1)
    assert all(scores(after)[other] < scores(before)[other] for other in others)
    client.call("apple_vote", id=voted, vote=-1)
    assert scores(ask("apple_feed")) == scores(after)
    client.call("apple_vote", id=voted, vote=1)
    assert all(scores(ask("apple_feed"))[other] > scores(before)[other] for other in others)
    client.call("apple_vote", id=voted, vote=0)
    assert ask("apple_feed")["items"] == before["items"]


def test_voting_between_pages_repeats_and_skips_nothing(client, ask):
    whole, first = ask("apple_feed")["items"], ask("apple_feed", limit=3)
    client.call("apple_vote", id=first["items"][0]["id"], vote=-1)
    assert ids(first["items"] + ask("apple_feed", cursor=first["next_cursor"])["items"]) == ids(whole)
    for cursor in ("3.abc~0", first["next_cursor"] + "x", "~"):
        assert "cursor" in client.error("apple_feed", cursor=cursor)["error"]


def test_votes_survive_a_restart_and_a_rebuild_and_hold_no_content(mac, client, ask, votes_file):
    [card] = [card for card in ask("apple_feed")["items"] if card.get("name") == "Tarvia"]
    client.call("apple_vote", id=card["id"], vote=1)
    before = ask("apple_feed")
    mac.restart()
    shutil.rmtree(mac.data_dir / "index")
    assert scores(ask("apple_feed")) == scores(before)
    assert [each["name"] for each in ask("apple_feed")["items"] if each["vote"] == 1] == ["Tarvia"]
    assert json.loads(votes_file.read_bytes())["format"] == 1
    assert not any(word in votes_file.read_text().lower() for word in ("tarvia", "three", "notes:"))


@pytest.mark.parametrize(("content", "reason"), [('{"format": 2}', "newer Pomona"), ("{broken", "Could not read")])
def test_votes_that_cannot_be_read_are_reported_and_never_overwritten(client, ask, votes_file, content, reason):
    [card] = ask("apple_feed", limit=1)["items"]
    votes_file.write_text(content)
    assert reason in gaps(ask("apple_feed"))
    assert reason in client.error("apple_vote", id=card["id"], vote=1)["error"]
    assert votes_file.read_text() == content


def test_a_vote_needs_an_item_of_the_feed(client, votes_file):
    assert "no item" in client.error("apple_vote", id="bridge-000000000000", vote=1)["error"]
    assert "vote" in client.error("apple_vote", id="bridge-000000000000", vote=5)["error"]
    assert not votes_file.exists()


def test_a_card_found_under_any_filters_takes_a_vote_after_a_restart(mac, app, notes, client, ask, votes_file):
    letters = app("letters")
    letters.put("one", "It was with Zanzibar.")
    for _ in range(2):
        notes.add_note("it", "It was with Zanzibar.")
    filters = {"surfaces": ["notes", "letters"], "limit": 50}
    [card] = [card for card in ask("apple_feed", **filters)["items"] if card.get("name") == "Zanzibar"]
    assert "zanzibar" not in votes_file.with_name("shown.json").read_text().lower()
    mac.restart()
    client.call("apple_vote", id=card["id"], vote=1)
    assert [each["id"] for each in ask("apple_feed", **filters)["items"] if each["vote"]] == [card["id"]]
