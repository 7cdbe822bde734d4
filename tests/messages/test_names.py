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
