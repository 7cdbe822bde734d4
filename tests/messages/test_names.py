"""With Contacts: names in place of handles, and a name for all of a person's."""

import pytest

from pomona_contacts.testing import ContactsBuilder

ANA, ANAS_ADDRESS, BEN = "+14155550201", "ana@post.example", "+14155550202"


@pytest.fixture
def plugins():
    return ["messages", "contacts"]


@pytest.fixture(autouse=True)
def card(mac):
    ContactsBuilder(mac.home).add_contact("Ana Ito", phones=["(415) 555-0201"], emails=[ANAS_ADDRESS])


def test_senders_chats_and_reactions_have_names(mac, store, say, listed):
    store.react(say(store.add_chat(ANA, BEN), "hello", sender=ANA), sender=ANA)
    (item,) = listed()
    assert (item["from"], item["handle"], item["chat"]) == ("Ana Ito", ANA, f"Ana Ito, {BEN}")
    assert item["reactions"] == [{"kind": "like", "from": "Ana Ito"}]
    plain = mac.client(APPLE_MESSAGES_RESOLVE_CONTACTS="0").call("apple_messages_list_messages")
    assert "Ana" not in str(plain)


def test_t12_a_name_covers_every_handle_on_the_card(store, say, texts, found):
    refs = [say(store.add_chat(handle), "the plan", sender=handle) for handle in (ANAS_ADDRESS, ANA, BEN)]
    assert len(texts(person="Ana")) == len(texts(person=ANA)) == len(texts(sender="ana ito")) == 2
    assert set(found("plan", person="Ana")) == set(refs[:2])


def test_a_search_of_all_apps_names_the_chat_and_takes_that_name_back(store, say, client):
    say(store.add_chat(ANA), "the plan", sender=ANA)
    say(store.add_chat(BEN), "the plan", sender=BEN)
    client.index()
    assert {hit["chat"] for hit in client.call("apple_search", query="plan")["items"]} == {"Ana Ito", BEN}
    assert [hit["chat"] for hit in client.call("apple_search", folder="ana ito")["items"]] == ["Ana Ito"]
    assert "Unknown" in client.error("apple_search", folder="Cleo")["error"]


def test_a_name_that_a_foreign_number_is_shown_under_selects_it_too(mac, store, say, listed):
    ContactsBuilder(mac.home).add_contact("Ola Berg", phones=["912 34 567"])
    say(store.add_chat("+4791234567"), "hei", sender="+4791234567")
    assert [item["from"] for item in listed(person="Ola Berg")] == ["Ola Berg"]


def test_a_cards_ref_is_a_person(store, say, client, texts):
    say(store.add_chat(ANA), "hello", sender=ANA)
    (card,) = client.call("apple_contacts_search_contacts", query="Ana")["items"]
    assert texts(person=card["ref"]) == ["hello"]


MOBILES = [
    ("+5491155550123", "+541155550123"),
    ("+5215555550123", "+525555550123"),
    ("+5511987650123", "+551187650123"),
]


@pytest.mark.parametrize(("written", "handle"), [*MOBILES, *(pair[::-1] for pair in MOBILES)])
def test_a_mobile_is_the_same_with_or_without_its_extra_digit(mac, store, say, client, listed, found, written, handle):
    ContactsBuilder(mac.home).add_contact("Luz Paz", phones=[written])
    ref = say(store.add_chat(handle), "the plan", sender=handle)
    assert [(item["from"], item["handle"]) for item in listed(person="Luz")] == [("Luz Paz", handle)]
    assert found("plan", person="Luz") == found("plan", person=written) == [ref]
    assert ref in [hit["ref"] for hit in client.call("apple_search", query="plan", person="Luz")["items"]]
    assert not mac.client(POMONA_EXCLUDE_PEOPLE=written).call("apple_messages_list_messages")["items"]


def test_a_brazilian_landline_is_not_the_mobile_that_ends_like_it(mac, store, say, listed):
    ContactsBuilder(mac.home).add_contact("Luz Paz", phones=["+55 11 93456-0123"])
    say(store.add_chat("+551134560123"), "hello", sender="+551134560123")
    assert "Luz" not in str(listed())
