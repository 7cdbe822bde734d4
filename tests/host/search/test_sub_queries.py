"""What a tool looks up for itself does not show in its result, unless the look-up was incomplete."""

import pytest

from pomona.api import Page, Query, Tool
from tests.host.fakes import Shelf

MISSPELT = Query(text="sourdugh")
WITH_ANN = Query(person="ann@example.com")
BEHIND = Query(surfaces=["crate"])


def look_up(ctx) -> dict[str, object]:
    """Asks in every way."""
    ctx.person("bob@example.com")
    ctx.library.items(WITH_ANN)
    ctx.matching_ids(WITH_ANN)
    ctx.search(WITH_ANN)
    inner = ctx.call("apple_search", query="sourdugh")
    return {"found": len(ctx.search(MISSPELT)), "inner": inner["also_searched"]}


def own_page(ctx, query: str = "", person: str | None = None) -> Page:
    """Passes the client's query on."""
    return ctx.search_page(Query(text=query, person=person), None, None)


def lagging_first(ctx, way: str) -> dict[str, object]:
    """Asks an app whose index lags, and then one whose index is current."""
    ways = {
        "search": ctx.search,
        "library": ctx.library.items,
        "call": lambda _: ctx.call("apple_search", surfaces="crate"),
    }
    ways[way](BEHIND)
    return {"found": len(ctx.search(Query(surfaces=["shelf"])))}


@pytest.fixture(autouse=True)
def shelf(install, crate, client):
    shelf = install("shelf", source=Shelf("shelf"), tools=[Tool(look_up), Tool(own_page), Tool(lagging_first)])
    shelf.put("bread", "My sourdough loaf.")
    client.index()


def test_a_look_up_echoes_nothing_and_displaces_nothing(client):
    result = client.call("apple_shelf_look_up")
    assert (result["found"], result["inner"]) == (1, {"sourdugh": "sourdough"})
    assert result["person"]["name"] == "bob@example.com"
    assert "also_searched" not in result


def test_a_tools_own_search_says_how_it_was_understood(client):
    assert client.call("apple_shelf_own_page", query="sourdugh")["also_searched"] == {"sourdugh": "sourdough"}
    result = client.call("apple_shelf_own_page", person="ann@example.com")
    assert (result["person"]["name"], result["index"]) == ("ann@example.com", "complete, keywords only")


@pytest.mark.parametrize("way", ["search", "library", "call"])
def test_a_complete_look_up_does_not_hide_an_incomplete_one(way, mac, crate, client, monkeypatch):
    monkeypatch.setattr(mac.host.indexer, "is_current", lambda view: view.name != "crate")
    monkeypatch.setattr("pomona.search.engine.CATCH_UP_SECONDS", 0)
    result = client.call("apple_shelf_lagging_first", way=way)
    assert (result["found"], result["index"]) == (1, "incomplete")
