"""Machines' mail and a site's furniture take no part."""

import json

import pytest

from pomona.api import Category
from tests.discover.connections.library import add_filler
from tests.host.fakes import refs

TEXT = "Cheap flights to Lisbon with Skylark: window seats, hotels and trams."
TOOLS = ["apple_topics", "apple_list_entities", "apple_feed"]


def test_machines_take_part_only_when_asked_for(app, notes, ask):
    letters = app("letters")
    add_filler(notes)
    trip = notes.add_note("Trip", "Flights to Lisbon, hotels and trams.")
    adverts = {letters.put(f"ad{number}", TEXT, category=Category.NEWSLETTER) for number in range(4)}
    friend = letters.put("friend", "In Lisbon, take the trams to the hotels.", category=Category.PERSON)
    assert refs(ask("apple_related", ref=trip)) == [friend]
    for tool in TOOLS:
        assert "skylark" not in json.dumps(ask(tool, surfaces=["notes", "letters"])).lower()
    assert ask("apple_entity_items", entity="Skylark")["items"] == []
    assert set(refs(ask("apple_entity_items", entity="Skylark", category="newsletter"))) == adverts


@pytest.mark.parametrize(
    ("title", "counts"),
    [("Inbox (12) - Webmail", False), ("Skylark | Sign in", False), ("登录", False), ("Inbox zero in Lisbon", True)],
)
def test_a_sites_furniture_takes_no_part(app, notes, ask, title, counts):
    page = app("pages").put("page", TEXT, title=title, url="https://skylark.example/a")
    trip = notes.add_note("Inbox", "Flights to Lisbon, hotels and trams.")
    assert set(refs(ask("apple_topics", surfaces=["notes", "pages"], map=True))) == {trip, *[page] * counts}
    assert refs(ask("apple_related", ref=trip)) == [page] * counts
