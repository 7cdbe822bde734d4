"""A plugin that gives categories to other apps' items. This module is that plugin."""

from pathlib import Path

import pytest

from pomona import api
from pomona.system.child import Child
from pomona_mail.testing import MailBuilder
from pomona_notes.testing import NotesBuilder

POMONA_API = 1


def label(surface, documents):
    if any(each.title == "poison" for each in documents):
        raise RuntimeError("no")
    return {each.id: api.Category.CODE for each in documents if each.title == "secret"}


@api.hookimpl
def pomona_labellers():
    return [api.Labeller(["mail", "notes"], label)]


@pytest.fixture(autouse=True)
def apps(mac):
    for name in ("mail", "notes"):
        mac.add_plugin(name, f"pomona_{name}.plugin")


def kinds(client, tool, **arguments):
    return {item["title"]: item.get("category") for item in client.call(tool, **arguments)["items"]}


@pytest.mark.parametrize("in_child", [False, True])
def test_a_new_labeller_reaches_the_live_tools_and_an_existing_index(mac, monkeypatch, in_child):
    for title in ("secret", "plain"):
        MailBuilder(mac.home).add_message(title, "kiwi")
    mac.client().index()
    answers, result = [], Child.result
    if in_child:
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))
        finished = Child.finished
        monkeypatch.setattr("pomona.index.reader.MIN_ITEMS_FOR_A_CHILD", 2)
        monkeypatch.setattr(Child, "finished", lambda child, wait: finished(child, None))
        monkeypatch.setattr(Child, "result", lambda child: answers.append(result(child)) or answers[-1])
    mac.add_plugin("sorter", __name__)
    client, expected = mac.client(), {"secret": "code", "plain": "stranger"}
    assert kinds(client, "apple_mail_list_messages") == expected
    client.index()
    assert kinds(client, "apple_search", query="kiwi") == expected
    assert any(answers) == in_child


def test_tools_that_cannot_apply_an_exclusion_are_refused(mac):
    with NotesBuilder(mac.home) as notes:
        secret, plain = notes.add_note("secret", "kiwi"), notes.add_note("plain", "kiwi")
    mac.add_plugin("sorter", __name__)
    assert kinds(mac.client(), "apple_get", refs=[secret]) == {"secret": "code"}
    client = mac.client(POMONA_EXCLUDE_CATEGORIES="code")
    client.index()
    assert kinds(client, "apple_notes_list_notes") == {}
    assert kinds(client, "apple_search", query="kiwi") == {"plain": None}
    assert kinds(client, "apple_get", refs=[secret, plain]) == {"plain": None}


def test_a_labeller_that_fails_is_named_and_hides_what_it_may_have_excluded(mac):
    MailBuilder(mac.home).add_message("poison", "kiwi")
    mac.add_plugin("sorter", __name__)
    mac.client().index()
    for tool, arguments in (("apple_mail_list_messages", {}), ("apple_search", {"query": "kiwi"})):
        result = mac.client().call(tool, **arguments)
        assert [item["category"] for item in result["items"]] == ["stranger"]
        assert "sorter" in [each["capability"] for each in result["degraded"]]
        assert kinds(mac.client(POMONA_EXCLUDE_CATEGORIES="code"), tool, **arguments) == {}


@pytest.mark.parametrize("has_loaded", [True, False])
def test_an_exclusion_does_not_fail_open_when_its_labeller_does_not_load(mac, monkeypatch, has_loaded):
    MailBuilder(mac.home).add_message("secret", "kiwi")
    mac.add_plugin("sorter", __name__)
    client = mac.client(POMONA_EXCLUDE_CATEGORIES="code")
    if has_loaded:
        assert kinds(client, "apple_mail_list_messages") == {}
    monkeypatch.setattr(api, "Labeller", None)
    mac.restart()
    assert kinds(mac.client(), "apple_mail_list_messages") == {"secret": "stranger"}
    mac.client().index()
    if has_loaded:
        assert "needs the sorter plugin" in client.error("apple_mail_list_messages")["error"]
        assert kinds(client, "apple_search", query="kiwi") == {}
    else:
        assert "sorter plugin has not loaded" in client.call("apple_mail_list_messages")["degraded"][0]["reason"]
