"""Locked notes, and what lies outside a client's scope."""

import json
import re

import pytest

from pomona_notes.testing import Attached

NOTE_TOOLS = ["get_note", "get_tables", "list_attachments"]


def add_secret(notes, title, **where):
    scan = Attached("zanzibar.png", b"x", ocr="zanzibar")
    return notes.add_note(title, "zanzibar #zanzibar\n| zanzibar |", attachments=[scan], **where)


def everything(client):
    """All that the tools which name no note will say."""
    client.index()
    calls = [(f"list_{what}", {}) for what in ("notes", "folders", "accounts", "tags")]
    calls += [("search_notes", {"query": "zanzibar"}), ("find_notes", {"query": "zanzi"}), ("diagnostics", {})]
    calls += [("search_by_tag", {"tag": "zanzibr"})]
    return {tool: client.call(f"apple_notes_{tool}", **arguments) for tool, arguments in calls}


def test_only_the_title_of_a_locked_note_is_read(client, notes):
    ref = add_secret(notes, "Passwords")
    assert "zanzibar" in json.dumps(everything(client))
    notes.update(ref, ZISPASSWORDPROTECTED=1)  # the flag alone must do: body, preview and rows are still legible

    said = everything(client)
    assert said["list_notes"]["items"][0]["locked"]
    assert said["list_tags"]["locked_notes_skipped"] == 1
    assert said["search_notes"]["items"] == said["find_notes"]["items"] == []
    assert said["search_notes"].pop("missing_words") == ["zanzibar"]  # it only repeats the query
    assert client.call("apple_notes_search_notes", query="passwords")["items"][0]["locked"]
    for tool in NOTE_TOOLS:
        said[tool] = client.call(f"apple_notes_{tool}", title="Passwords")
        assert said[tool]["locked"]
        assert "locked" in said[tool]["degraded"][0]["reason"]
    assert "zanzibar" not in json.dumps(said)


@pytest.fixture(
    params=[
        {"APPLE_NOTES_ACCOUNTS": "iCloud"},
        {"APPLE_NOTES_FOLDERS": "Work"},
        {"APPLE_NOTES_EXCLUDE_FOLDERS": "Diary"},
        '[notes]\nexclude_accounts = ["On My Mac"]',
    ],
    ids=["accounts", "folders", "exclude_folders", "config file"],
)
def narrow(request, mac, notes):
    """A client that may see one note, and the ref of another that it may not."""
    notes.add_note("Roadmap", "#work", folder="Work")
    hidden = add_secret(notes, "Confession", folder="Diary/Dreams", account="On My Mac")
    if isinstance(request.param, str):
        mac.configure(request.param)
        return mac.client(), hidden
    mac.client().index()  # another client has had everything indexed
    return mac.client(**request.param), hidden


def test_no_list_count_or_search_reaches_outside_the_scope(narrow):
    said = everything(narrow[0])
    assert said["list_notes"]["total"] == sum(account["notes"] for account in said["list_accounts"]["items"]) == 1
    assert said["search_notes"]["items"] == []
    for word in ("zanzibar", "Confession", "Dreams"):
        assert word not in re.sub(r'"missing_words": \[.*?]', "", json.dumps(said))  # those only repeat the query


def test_a_guessed_ref_title_or_folder_is_answered_as_if_it_did_not_exist(narrow):
    client, hidden = narrow
    for tool in NOTE_TOOLS:
        unknown = json.dumps(client.error(f"apple_notes_{tool}", ref="notes:none"))
        assert json.dumps(client.error(f"apple_notes_{tool}", ref=hidden)) == unknown.replace("notes:none", hidden)
        assert "No note has a title" in client.error(f"apple_notes_{tool}", title="Confession")["error"]
    error = client.error("apple_notes_list_notes", folder="Dreams")
    assert "Unknown folder" in error["error"]
    assert "Diary" not in error["hint"]
