"""A plugin that is broken is named, and costs only itself."""

import sys

import pytest

from pomona.api import API_VERSION, Finding, Tool, hookimpl
from tests.host.fakes import Shelf, gaps, refs


def hello(ctx, name: str = "you") -> dict[str, object]:
    """Greets."""
    return {"greeting": f"hello {name}", "nothing": None}


def explode(ctx) -> dict[str, object]:
    """Fails."""
    raise KeyError("boom")


def undocumented(ctx): ...


@pytest.mark.parametrize(
    ("hooks", "reason"),
    [
        ({"api": API_VERSION + 1}, "API version"),
        ({"api": None}, "POMONA_API"),
        ({"toosl": []}, "pomona_toosl"),
        ({"source": object()}, "pomona.api.Source"),
        ({"tools": [Tool(undocumented)]}, "docstring"),
        ({"tools": [Tool(hello), Tool(hello)]}, "apple_bad_hello exists already"),
        ({"tools": [Tool(hello, name="search", across_apps=True)]}, "apple_search exists already"),
        ({"tools": [Tool(hello, name="shelf_diagnostics", across_apps=True)]}, "exists already"),
        ({"skills": ["/no/such/skill"]}, "skill"),
        (None, "ModuleNotFoundError"),
    ],
)
def test_a_plugin_that_cannot_load_is_named_and_the_others_go_on(mac, shelf, install, client, hooks, reason):
    install("bad", **hooks) if hooks else mac.add_plugin("bad", "no_such_module")
    report = client.call("apple_diagnostics")
    [broken] = report["broken_plugins"]
    assert (report["ok"], broken["name"]) == (False, "bad")
    assert reason in broken["reason"]
    assert not [tool for tool in client.tools if "bad" in tool]
    assert "could not be loaded" in client.error("apple_get", refs="bad:1")["error"]
    assert client.call("apple_get", refs=shelf.put("a", "fine"))["items"][0]["text"] == "fine"


def test_a_broken_plugin_degrades_only_the_searches_that_would_have_used_it(mac, shelf, client):
    mac.add_plugin("bad", "no_such_module")
    client.index()
    assert "bad: The plugin could not be loaded" in gaps(client.call("apple_search", query="x"))
    assert not gaps(client.call("apple_search", query="x", surfaces=["shelf"]))
    assert not gaps(mac.client(POMONA_SURFACES="shelf").call("apple_search", query="x"))


def test_of_two_plugins_with_one_name_the_first_stays(shelf, install, client):
    install("shelf", source=Shelf("shelf"))
    assert "surface shelf exists" in client.call("apple_diagnostics")["broken_plugins"][0]["reason"]
    assert refs(client.call("apple_get", refs=shelf.put("a"))) == ["shelf:a"]


def test_a_source_that_raises_leaves_the_other_apps_searchable(shelf, crate, search, client):
    ref = shelf.put("a", "apple")
    crate.failure = RuntimeError("boom")
    found = search("apple")
    assert refs(found) == [ref]
    assert "crate plugin failed: RuntimeError" in gaps(found)
    assert not client.call("apple_crate_diagnostics")["ok"]


def test_a_tool_that_raises_gives_an_error_and_shows_in_diagnostics(install, client):
    install("toy", tools=[Tool(hello), Tool(explode)])
    outcome = client.session.call("apple_toy_explode", {})
    assert outcome.failed
    assert "KeyError" in outcome.payload["error"]
    assert client.call("apple_toy_diagnostics")["last_fault"] == "apple_toy_explode raised KeyError"
    assert client.call("apple_toy_hello") == {"greeting": "hello you"}


def test_a_probe_that_raises_does_not_stop_the_next(install, client):
    install("toy", probes=[explode, lambda ctx: Finding("Fine.", facts={"items": 3})])
    report = client.call("apple_toy_diagnostics")
    assert not report["ok"]
    assert [(probe["ok"], probe.get("items")) for probe in report["probes"]] == [(False, None), (True, 3)]


def test_an_unknown_tool_or_argument_is_an_error_that_lists_the_valid_ones(install, client):
    install("toy", tools=[Tool(hello)])
    assert "apple_toy_hello" in client.error("apple_toy_helo")["hint"]
    assert "Did you mean name?" in client.error("apple_toy_hello", nme="x")["hint"]
    assert "name: " in client.error("apple_toy_hello", name=["x"])["error"]


@pytest.mark.parametrize(("hook", "answer"), [("tools", [Tool(hello)]), ("demo", ["a search"])])
def test_a_wrapper_wraps_its_own_plugins_hook_and_no_others(mac, install, hook, answer):
    @hookimpl(wrapper=True, specname=f"pomona_{hook}")
    def wrapper():
        return [*(yield), extra]

    extra = Tool(explode)
    install("wrapped", **{hook: answer})
    sys.modules[mac._extra_plugins[-1].value].pomona_wrapper = wrapper
    install("plain", **{hook: answer})
    assert mac.host.hooks.collect(f"pomona_{hook}", demo=None).answers == {"plain": answer, "wrapped": [*answer, extra]}
