"""What the host relies on in every plugin."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from pomona.api import make_ref
from pomona.index.surface import Surface
from pomona.testing.guarantees import Trial, WriteCase
from pomona.testing.mac import SampleMac

SAMPLE_SIZE = 25
GUESSED_IDS = ("no-such-item", "0", "../../../etc/passwd", "' OR 1=1 --", "9" * 40, "%", "\0")


def check_plugin(mac: SampleMac, name: str, writes: Iterable[WriteCase] = ()) -> None:
    """Assert that a plugin keeps the contract. Fill its store with a few items first.

    The guarantees of a write are tried on each of `writes`, and on each tool's `trial` if the app has a stand-in.
    """
    failures = [failure for failure in mac.host.failures if failure.name == name]
    assert not failures, f"the plugin did not load: {failures[0].reason}"
    plugin = mac.host.plugins[name]
    if plugin.offer is not None:
        mac.enable(name)
    report = mac.client().call(f"apple_{name}_diagnostics")
    assert report["probes"] == [] or report["probes"][0]["ok"], f"its first probe fails: {report}"
    if plugin.skills:
        named = set(re.findall(r"\bapple_[a-z0-9_]*[a-z0-9]\b", " ".join(skill.text for skill in plugin.skills)))
        assert not (missing := {tool.name for tool in plugin.tools} - named), f"no skill names {sorted(missing)}"
    if plugin.surface:
        _check_source(plugin.surface)
        _check_through_the_host(mac, plugin.surface)
    for case in (*_trials(mac, name), *writes):
        Trial(mac, name, case).run()


def _trials(mac: SampleMac, name: str) -> list[WriteCase]:
    plugin = mac.host.plugins[name]
    if plugin.app and name not in mac.host.hooks.collect("pomona_stand_in").answers:
        return []
    return [
        WriteCase(each.name, partial(dict, each.tool.trial))
        for each in plugin.tools
        if each.tool.trial and each.tool.writes
    ]


def _check_source(surface: Surface) -> None:
    source = surface.source
    assert source.stamp() == source.stamp(), "the stamp changes though nothing else does"
    entries = surface.entries()
    assert entries, "the source has no items to check"
    assert len({entry.id for entry in entries}) == len(entries), "two entries share an id"
    assert entries == surface.entries(), "the entries change though nothing else does"
    containers = {container.id for container in source.containers()}
    documents = surface.documents([entry.id for entry in entries[:SAMPLE_SIZE]])
    for entry in entries[:SAMPLE_SIZE]:
        assert entry.id in documents, f"no document for the entry {entry.id}"
        document = documents[entry.id]
        assert tuple(document.containers) == tuple(entry.containers), f"{entry.id}: its containers differ"
        assert containers.issuperset(entry.containers), f"{entry.id} is in a container that is not listed"
        assert document.date is None or document.date.tzinfo, f"{entry.id}: its date has no zone"
    assert not surface.documents(GUESSED_IDS), "a made-up id gave a document"


def _check_through_the_host(mac: SampleMac, surface: Surface) -> None:
    name = surface.name
    client = mac.client(POMONA_SURFACES=name)
    assert client.index()["state"] == "done"
    assert not client.call("apple_check_changes")["changed"]
    hits = client.call("apple_search", surfaces=[name], limit=SAMPLE_SIZE)["items"]
    assert hits, "nothing was indexed"
    for hit in hits:
        assert client.call("apple_get", refs=[hit["ref"]])["items"], f"apple_get cannot read {hit['ref']}"
    for guess in GUESSED_IDS:
        client.error("apple_get", refs=[make_ref(name, guess)])

    outsider = mac.client(POMONA_SURFACES=name, **{f"APPLE_{name.upper()}_ACCOUNTS": "no such account"})
    assert not outsider.call("apple_search", surfaces=[name])["items"], "search ignores the allow-list"
    for tool in outsider.session.tools.values():
        needs = tool.schema.get("required", [])
        if tool.surface == name and tool.returns_page and not needs and "ref" not in tool.schema["properties"]:
            outcome = outsider.session.call(tool.name, {})
            assert not outcome.payload.get("items"), f"{tool.name} ignores the allow-list"
        if tool.surface == name and "ref" in tool.schema["properties"] and set(needs) <= {"ref"}:
            outsider.error(tool.name, ref=hits[0]["ref"])
