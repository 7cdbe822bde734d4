"""Who wrote a message."""

import pytest

FRIEND, UNKNOWN, SHOP = "+14155550111", "+14155550177", "28777"


@pytest.mark.parametrize(
    ("sender", "text", "category"),
    [
        (UNKNOWN, "the door code is 4471", "stranger"),
        (UNKNOWN, "Your verification code is 482913", "code"),
        ("1069000012345", "【青山】验证码482913，五分钟内有效", "code"),
        (SHOP, "Ihr Bestätigungscode lautet 482913", "code"),
        (UNKNOWN, "Tu código de verificación es 481920", "code"),
        (SHOP, "Here is the code you need to log in: F4K2P", "code"),
        (SHOP, "Your flight is booked. Log in with the code: F4K2P", "transaction"),
        ("ACME", "Your parcel was delivered", "transaction"),
        (SHOP, "20% off with code 2026. Reply STOP to end", "newsletter"),
    ],
)
def test_an_unanswered_text(store, say, listed, sender, text, category):
    say(store.add_chat(sender), text, sender=sender)
    assert listed()[0]["category"] == category


@pytest.fixture
def talk(store, say):
    friend, shop = store.add_chat(FRIEND), store.add_chat(SHOP)
    say(shop, "Your order has shipped", sender=SHOP)
    say(friend, "which code?")
    say(friend, "Your verification code is 4471", sender=FRIEND)
    say(store.add_chat("55512"), "Use 118822 to log in", sender="55512")
    return say(shop, "Your code is 482913", sender=SHOP)


def test_filters_and_groups(client, talk, listed, found):
    assert len(listed(category="person")) == 2
    groups = client.call("apple_messages_count_messages", group_by="category")["items"]
    assert {each["category"]: each["count"] for each in groups} == {"person": 2, "code": 2, "transaction": 1}
    assert [each["title"] for each in client.call("apple_messages_list_chats", category="person")["items"]] == [FRIEND]
    assert talk in found("code", category="code")
    assert talk not in found("code", category="person")


def test_an_answer_makes_a_person_but_a_keyword_does_not(client, store, say, found):
    chat = store.add_chat(UNKNOWN)
    ref = say(chat, "kiwi?", sender=UNKNOWN)
    say(chat, "STOP")
    assert found("kiwi", category="stranger") == [ref]
    say(chat, "oh, it is you")
    assert found("kiwi", category="stranger") == []


def test_an_excluded_category_leaves_no_trace_in_chats(mac, talk):
    client = mac.client(POMONA_EXCLUDE_CATEGORIES="code")
    chats = client.call("apple_messages_list_chats")["items"]
    assert [(each["title"], each["category"]) for each in chats] == [(FRIEND, "person"), (SHOP, "transaction")]
    assert client.call("apple_messages_count_messages")["total"] == 3
    shipped = client.call("apple_messages_list_messages", chat=SHOP)["items"]
    assert "482913" not in str(
        [chats, shipped, client.call("apple_messages_get_message", ref=shipped[0]["ref"], around=5)]
    )
    client.error("apple_get", refs=[talk])


def test_a_shops_text_is_not_folded_into_the_one_beside_it_when_its_number_is_asked_for(store, say, found):
    shop = store.add_chat(SHOP)
    texts = [say(shop, f"Your order {4400 + number} has shipped", sender=SHOP) for number in range(6)]
    assert found("order 4402")[0] == texts[2]
