import pytest

from pomona.api import Participant, StoreState, UnavailableError
from tests.host.fakes import gaps, refs


def test_get_reads_several_apps_live_and_one_bad_ref_costs_only_itself(mac, shelf, crate, client):
    good = [shelf.put("a:b", "one", title="First", folder="old"), crate.put("a", "two")]
    found = client.call("apple_get", refs=[good[0], "shelf:gone", "nonsense", "mars:1", good[1]])
    assert refs(found) == good
    assert found["items"][0].items() >= {"text": "one", "account": "Work", "folder": "Plans/Old"}.items()
    assert [error["ref"] for error in found["errors"]] == ["shelf:gone", "nonsense", "mars:1"]
    assert not (mac.data_dir / "index").exists()


@pytest.mark.parametrize(
    ("ref", "cause"), [("shelf:", "not a ref"), ("shelf:gone", "Nothing has"), ("mars:1", "Unknown surface")]
)
def test_a_bad_ref_is_an_error(shelf, client, ref, cause):
    assert cause in client.error("apple_get", refs=[ref])["error"]


def test_long_texts_share_one_result_and_each_can_be_continued(shelf, client):
    text = "".join(f"línea {number}\n" for number in range(3000))
    first, _ = client.call("apple_get", refs=[shelf.put("a", text), shelf.put("b", text)])["items"]
    pages = [first]
    while cursor := pages[-1].get("next_cursor"):
        pages += client.call("apple_get", refs="shelf:a", cursor=cursor)["items"]
    assert len(first["text"]) <= 6000
    assert "".join(page["text"] for page in pages) == text


def test_refs_that_do_not_fit_are_listed(shelf, client):
    asked = shelf.fill(60)
    found = client.call("apple_get", refs=asked)
    assert found["truncated"]
    assert refs(found) + found["unread_refs"] == asked


@pytest.mark.parametrize("state", [StoreState.DENIED, StoreState.ABSENT, StoreState.UNKNOWN_SCHEMA])
def test_an_unreadable_store_never_looks_empty(shelf, client, state):
    shelf.failure = UnavailableError(state, "No luck.", "Try this.")
    for tool, arguments in [("search", {"query": "x"}), ("get", {"refs": "shelf:a"}), ("check_changes", {})]:
        assert gaps(client.call(f"apple_{tool}", **arguments)) == "shelf: No luck. Try this."
    assert client.index()["state"] == "failed"
    assert not client.call("apple_index_health")["complete"]
    assert client.call("apple_shelf_diagnostics")["state"] == state


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"account": "Play"}, "Valid: Home, Work."),
        ({"folder": "Attic"}, "Plans/Old"),
        ({"surfaces": ["mars"]}, "Valid: crate, shelf."),
        ({"after": "soonish"}, "ISO"),
        ({"query": "x" * 2001}, "Correct the call"),
        ({"query": " "}, "Correct the call"),
        ({"query": "x", "limit": 0}, "Correct the call"),
        ({}, "Give a `query`"),
    ],
)
def test_a_search_that_cannot_be_honoured_is_an_error(shelf, crate, client, arguments, hint):
    assert hint in client.error("apple_search", **arguments)["hint"]


def test_a_person_is_found_by_name_address_or_any_spelling_of_a_number(shelf, search):
    ann = (Participant("+14155550123", "Ann Lee", "from"), Participant("ann@post.example"))
    ref = shelf.put("a", "lunch", people=ann)
    shelf.put("b", "lunch with Ann Lee")
    for who in ("ann lee", "Ann", "(415) 555-0123", "ANN@post.example"):
        found = search("lunch", person=who)
        assert refs(found) == [ref]
        assert found["items"][0]["from"] == "Ann Lee"


def test_skills_are_served_as_a_tool(install, client, tmp_path):
    (folder := tmp_path / "apple-toy").mkdir()
    (folder / "SKILL.md").write_text("---\nname: apple-toy\ndescription: For toys.\n---\nWind it up.\n")
    install("toy", skills=[folder])
    assert client.call("apple_skill")["other_skills"] == [{"name": "apple-toy", "description": "For toys."}]
    assert "Wind it up." in client.call("apple_skill", name="toy")["text"]
    assert "apple-toy" in client.error("apple_skill", name="../x")["hint"]
