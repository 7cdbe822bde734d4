"""From handles and names to people, through the tools and through the host's directory."""

import pytest

from pomona.api import ToolError
from pomona_contacts.source import cards as source


@pytest.mark.parametrize(
    ("region", "typed", "handle"),
    [
        ("FR", "06 12 34 56 78", "+33612345678"),
        ("GB", "07700 900123", "+447700900123"),
        ("CN", "138 0013 8000", "+8613800138000"),
        ("NO", "123 45 678", "+4712345678"),
        ("SG", "9123 4567", "+6591234567"),
        ("US", "(415) 555-0123 x12", "+14155550123"),
        ("US", "1 415 555 0123", "+14155550123(smsft)"),
        ("US", "\u202a+44 20 7946 0958\u202c", "+442079460958"),
    ],
)
def test_numbers_match_however_they_were_typed(mac, contacts, resolve, region, typed, handle):
    mac.environ["POMONA_REGION"] = region
    ref = contacts.add_contact("Ada A", phones=[typed])
    found = resolve(handle)
    assert (found["status"], found["ref"], found.get("match")) == ("resolved", ref, None)


@pytest.mark.parametrize(
    ("region", "typed", "handle"),
    [
        ("CN", "159 0013 8000", "+8613900138000"),
        ("US", "+44 20 7946 0958", "+12079460958"),
        ("US", "(207) 946-0958", "+442079460958"),
    ],
)
def test_a_number_that_only_ends_alike_is_nobodys(mac, contacts, resolve, region, typed, handle):
    mac.environ["POMONA_REGION"] = region
    contacts.add_contact("Ada A", phones=[typed])
    assert resolve(handle)["status"] == "unknown"


def test_a_foreign_number_without_its_country_code_matches_and_says_how(contacts, resolve):
    contacts.add_contact("Ada A", phones=["06 12 34 56 78"])
    found = resolve("+33612345678")
    assert (found["name"], found["match"]) == ("Ada A", "national_number")


def test_statuses(contacts, work, client):
    contacts.add_contact("Ada A", phones=["415 555 0101", "+14155550101", "22395"], emails=["Ada@Post.example"])
    contacts.add_contact("Bo B", phones=["415 555 0102"])
    work.add_contact("Stale Owner", phones=["+14155550102"])
    handles = ["+14155550101", " ADA@post.example", "+14155550102", "22395", "+14155550199", ""]
    result = client.call("apple_contacts_resolve_handles", handles=handles)
    assert [(item["status"], item.get("name")) for item in result["items"]] == [
        *[("resolved", "Ada A")] * 2,
        ("ambiguous", None),
        ("shortcode", None),
        *[("unknown", None)] * 2,
    ]
    assert result["summary"] == {"resolved": 2, "unknown": 2, "ambiguous": 1, "shortcode": 1}
    assert "500" in client.error("apple_contacts_resolve_handles", handles=["1"] * 501)["error"]


def test_cards_are_one_person_by_link_or_by_name_and_handle_but_never_by_name_alone(contacts, work, client, names):
    linked = contacts.add_contact("M O", link="L", phones=["415 555 0111"], note="one")
    work.add_contact("Maya Okafor", link="L", names_the_link=True, phones=["+14155550111", "415 555 0112"], note="two")
    for store in (contacts, work):
        store.add_contact("Ada A", emails=["ada@post.example"])
        store.add_contact("Sam Lee")
    assert names() == ["Ada A", "Maya Okafor", "Sam Lee", "Sam Lee"]
    card = client.call("apple_contacts_get_contact", ref=linked)
    assert (len(card["phones"]), len(card["linked_cards"]), card["text"]) == (2, 2, "two\n\none")
    client.index()
    assert len(client.call("apple_search", query="ada")["items"]) == 1


def test_other_plugins_get_names_and_all_of_a_persons_handles(contacts, other_plugin):
    contacts.add_contact("Robin Hale", me=True, emails=["robin@post.example"], related_names=[("mother", "Nora Hale")])
    contacts.add_contact("Nora Hale", phones=["503 555 0155"], emails=["nora@post.example"])
    contacts.add_contact(first_name="伟", last_name="陈", phones=["+86 138 0013 8000"])
    ctx = other_plugin()
    for who in ("nora", "Hale, Nora", "my mum", "(503) 555-0155"):
        assert ctx.person(who).handles == {"+15035550155", "nora@post.example"}
    assert ctx.person("陈伟").handles == {"+8613800138000"}
    assert ctx.person("me") == ctx.me()
    assert ctx.me().name == "Robin Hale"
    assert ctx.names(["+15035550155", "+15035550156"]) == {"+15035550155": "Nora Hale"}
    assert not ctx.person("Nor").handles
    with pytest.raises(ToolError, match="2 people"):
        ctx.person("Hale")


def test_a_bare_first_name_does_not_win_over_a_namesake(contacts, other_plugin):
    contacts.add_contact("Sam", phones=["415 555 0101"])
    contacts.add_contact("Sam Lee", phones=["415 555 0102"])
    with pytest.raises(ToolError, match="2 people"):
        other_plugin().person("sam")


def test_a_store_is_read_again_only_when_it_changes(contacts, work, other_plugin, monkeypatch):
    ref = contacts.add_contact("Ada A", emails=["a@post.example"])
    assert other_plugin().names(["a@post.example"]) == {"a@post.example": "Ada A"}
    reads, real = [], source.read_contents
    monkeypatch.setattr(source, "read_contents", lambda store, *rest: reads.append(store.path) or real(store, *rest))
    other_plugin().names(["a@post.example"])
    contacts.edit(ref, last_name="B")
    assert other_plugin().names(["a@post.example"]) == {"a@post.example": "Ada B"}
    assert reads == [contacts.path]


@pytest.mark.parametrize("limit", [{"ACCOUNTS": "iCloud"}, {"EXCLUDE_ACCOUNTS": "Work"}, {"GROUPS": "Friends"}])
def test_a_linked_card_out_of_scope_adds_nothing(mac, contacts, work, client, other_plugin, limit):
    ref = contacts.add_contact("Maya O", link="L", phones=["415 555 0111"], groups=["Friends"])
    hidden = work.add_contact("Agent Secret", link="L", names_the_link=True, emails=["spy@work.example"], note="covert")
    client.index()
    environ = {f"APPLE_CONTACTS_{key}": value for key, value in limit.items()}
    limited = mac.client(**environ)
    seen = [limited.call("apple_contacts_get_contact", ref=ref), limited.call("apple_contacts_list_groups")]
    seen += [limited.call(tool, query="maya") for tool in ("apple_search", "apple_contacts_search_contacts")]
    assert not any(word in str(seen) for word in ("Secret", "spy", "covert", "Work"))
    assert not limited.call("apple_search", query="covert spy")["items"]
    assert "Nothing has the ref" in limited.error("apple_contacts_get_contact", ref=hidden)["error"]
    assert other_plugin(**environ).names(["spy@work.example", "+14155550111"]) == {"+14155550111": "Maya O"}


def test_an_excluded_person_loses_every_card(mac, contacts, work, client):
    ref = contacts.add_contact("Ada A", link="L", phones=["415 555 0111"])
    work.add_contact("Ada A", link="L", emails=["ada@work.example"])
    client.index()
    limited = mac.client(POMONA_EXCLUDE_PEOPLE="ada@work.example")
    assert limited.call("apple_contacts_list_contacts") == {"items": [], "total": 0}
    assert not limited.call("apple_search", query="ada")["items"]
    limited.error("apple_contacts_get_contact", ref=ref)
