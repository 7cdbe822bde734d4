"""Who wrote a mail: the same answer from the live tools and the index, as a filter and as an exclusion."""

import pytest

from pomona_contacts.testing import ContactsBuilder

ME = "me@work.example"


@pytest.fixture
def plugins():
    return ["mail", "contacts"]


@pytest.fixture
def inbox(mail):
    """The category of each ref."""
    add = mail.add_message
    leave = {"List-Unsubscribe": "<https://x.example/u>"}
    return {
        add("Hello", "kiwi", sender=ME, to=["ann@example.com"], mailbox="Sent"): "person",
        add("Gate", "kiwi: the door code is 4471"): "person",
        add("Fwd: Your receipt", "kiwi order 5512, paid. Unsubscribe here"): "person",
        add("Quick question", "kiwi, may I call?", sender="Bo Ek <bo@sell.example>"): "stranger",
        add("Tabs", "kiwi", sender="cy@x.example", headers={**leave, "List-Post": "<mailto:l@x.example>"}): "list",
        add("本周精选", "kiwi 全场八折", sender="li@shop.example", headers=leave): "newsletter",
        add("Your order has shipped", "kiwi, code 99120", sender="orders@shop.example"): "transaction",
        add("Dee commented", "kiwi", sender="no-reply@docs.example"): "notification",
        add("Welcome", "kiwi. Your verification code is 482913.", sender="no-reply@bank.example"): "code",
    }


def kinds(client, tool="apple_mail_list_messages", **arguments):
    return {item["ref"]: item.get("category") for item in client.call(tool, **arguments)["items"]}


def test_a_link_to_sign_in_is_a_code_and_a_warning_of_a_sign_in_is_not(client, mail):
    link = mail.add_message("Log in to Slate", "Click this magic link.", sender="no-reply@slate.example")
    warning = mail.add_message("New sign-in", "If it was not you, reset your password.", sender="no-reply@x.example")
    assert kinds(client) == {link: "code", warning: "notification"}


def test_lists_gets_and_hits_agree(client, inbox):
    assert kinds(client) == inbox
    assert kinds(client, "apple_get", refs=list(inbox)) == inbox
    client.index()
    assert kinds(client, "apple_search", surfaces=["mail"], limit=20) == inbox


@pytest.mark.parametrize("most_read_live", [2000, 2])
def test_filters_apply_before_the_cut_and_counts_are_true(client, inbox, monkeypatch, most_read_live):
    for module in ("pomona.api.categories", "pomona.core.sorting"):
        monkeypatch.setattr(f"{module}.MAX_FIRST_LOOK", most_read_live)
    client.index()
    assert list(kinds(client, category="stranger", limit=1).values()) == ["stranger"]
    assert client.call("apple_mail_count_messages", category=["person", "list"])["total"] == 4
    for tool in ("apple_search", "apple_mail_search_messages"):
        assert set(kinds(client, tool, query="kiwi", category="code, Lists").values()) == {"code", "list"}
    groups = client.call("apple_mail_query", group_by="category")["items"]
    assert {each["key"]: each["count"] for each in groups} == dict.fromkeys(inbox.values(), 1) | {"person": 3}
    assert "transaction" in str(client.error("apple_mail_list_messages", category="recipt"))


@pytest.mark.parametrize("how", ["answer", "card"])
def test_a_stranger_becomes_a_person(mac, client, mail, how):
    ref = mail.add_message("Quick question", "kiwi", sender="Bo Ek <bo@sell.example>")
    client.index()
    assert kinds(client, "apple_search", query="kiwi") == {ref: "stranger"}
    if how == "answer":
        mail.add_message("Re: Quick question", "No.", sender=ME, to=["Bo@sell.example"], mailbox="Sent")
    else:
        ContactsBuilder(mac.home).add_contact("Bo Ek", emails=["bo@sell.example"])
    assert kinds(client)[ref] == "person"
    client.index()
    assert kinds(client, "apple_search", query="kiwi", category="person")[ref] == "person"


def test_a_sender_who_repeats_a_template_is_a_machine(client, mail):
    for number in range(4):
        mail.add_message(f"Backup {number} finished", "Fine.", sender="nas@home.example")
    assert set(kinds(client).values()) == {"notification"}


@pytest.mark.parametrize("where", ["config", "POMONA_EXCLUDE_CATEGORIES", "APPLE_MAIL_EXCLUDE_CATEGORIES"])
def test_an_excluded_category_is_on_no_path(mac, inbox, where):
    mac.client().index()
    if where == "config":
        mac.configure('exclude_categories = ["code"]')
    client = mac.client(**{} if where == "config" else {where: "Code"})
    rest = {ref: kind for ref, kind in inbox.items() if kind != "code"}
    [hidden] = inbox.keys() - rest.keys()
    assert kinds(client) == kinds(client, "apple_search", surfaces=["mail"], limit=20) == rest
    assert kinds(client, category="code") == {}
    assert client.call("apple_mail_count_messages")["total"] == len(rest)
    assert "bank" not in str(client.call("apple_mail_query", group_by="sender"))
    for tool in ("get_message", "get_thread", "get_message_source", "list_attachments"):
        client.error(f"apple_mail_{tool}", ref=hidden)


def test_a_misspelt_exclusion_is_refused(mac, inbox):
    assert "is no category" in mac.client(POMONA_EXCLUDE_CATEGORIES="cdoe").error("apple_mail_list_messages")["error"]


def test_mail_is_not_read_through_the_app_under_an_exclusion(mac, inbox):
    result = mac.client(APPLE_MAIL_INDEX_MODE="off", POMONA_EXCLUDE_CATEGORIES="code").call("apple_mail_list_messages")
    assert result["items"] == []
    assert "exclude_categories" in str(result["degraded"])


def test_a_prize_draw_is_an_advert_whatever_it_gives_away(client, mail):
    ref = mail.add_message(
        "Win a flight to Rome", "Spend $50 for a chance at two tickets", sender="no-reply@air.example"
    )
    assert kinds(client) == {ref: "newsletter"}
