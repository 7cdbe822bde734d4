"""Chats, lists and counts. T10 and so on are faults that users of other tools have reported."""

from datetime import UTC, datetime, timedelta

import pytest

from pomona.api import to_apple_time
from pomona_messages.store import finding

ANA, BEN, CY = "+14155550201", "+14155550202", "+14155550203"
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.fixture
def chats(client):
    return lambda **arguments: client.call("apple_messages_list_chats", **arguments)["items"]


@pytest.fixture
def count(client):
    return lambda **arguments: client.call("apple_messages_count_messages", **arguments)


def test_chats_come_by_their_last_real_message(store, say, chats):
    ana, group = store.add_chat(ANA), store.add_chat(ANA, BEN, name="Hikers")
    store.add_chat(CY)
    first = say(ana, "first", sender=ANA, unread=True)
    say(group, "second", sender=BEN)
    store.react(first)
    assert [(chat["ref"], chat["title"], chat["snippet"], chat.get("unread")) for chat in chats()] == [
        (group, "Hikers", "second", None),
        (ana, ANA, "first", 1),
    ]
    assert [chat["ref"] for chat in chats(unread=True)] == [ana]
    assert [chat["ref"] for chat in chats(person=BEN)] == [group]


@pytest.mark.parametrize("small", [2, 2000], ids=["walking by date", "sorting the chat"])
def test_chat_person_and_sender_differ(store, say, texts, monkeypatch, small):
    monkeypatch.setattr(finding, "SMALL_CHAT_MESSAGES", small)
    ana, group, cy = store.add_chat(ANA), store.add_chat(ANA, BEN, name="Hill Hikers"), store.add_chat(CY)
    for chat, text, sender in [(ana, "a", ANA), (ana, "b", None), (group, "c", BEN), (group, "d", ANA), (cy, "e", CY)]:
        say(chat, text, sender=sender)
    assert texts(chat=ana) == texts(chat="(415) 555-0201") == texts(chat=f"mc1:iMessage;-;{ANA}") == ["b", "a"]
    assert texts(chat="hikers") == ["d", "c"]
    assert texts(person="415-555-0201") == ["d", "c", "b", "a"]
    assert texts(sender=ANA) == ["d", "a"]
    assert texts(sender="Me") == ["b"]


def test_what_names_no_chat_or_several_is_an_error(store, client):
    twins = [store.add_chat(ANA, other, name="Family") for other in (BEN, CY)]
    tool = "apple_messages_list_messages"
    assert [each["ref"] for each in client.error(tool, chat="family")["candidates"]] == twins
    assert "No chat matches" in client.error(tool, chat="Work")["error"]
    assert "Nothing has the ref" in client.error(tool, chat="messages:chat:any;-;+1555")["error"]
    assert "Contacts" in client.error(tool, person="Ana")["hint"]


def test_pages_go_by_date_and_not_by_arrival(store, say, client):
    chat = store.add_chat(ANA)
    for hour in (3, 1, 4, 2, 5):
        say(chat, str(hour), at=NOON + timedelta(hours=hour))
    first = client.call("apple_messages_list_messages", limit=3)
    second = client.call("apple_messages_list_messages", limit=3, cursor=first["next_cursor"])
    assert [item["text"] for item in first["items"] + second["items"]] == list("54321")
    assert (first["truncated"], second.get("truncated")) == (True, None)


def test_t10_a_group_that_changed_service_is_one_conversation(store, say, chats, texts):
    rows = [store.add_chat(ANA, BEN, service=service) for service in ("SMS", "RCS", "iMessage")]
    for row, identifier, domain in [(0, "x", "SMS"), (1, "x", "RCS"), (1, "y", "RCS"), (2, "y", "iMessage")]:
        store.insert("chat_lookup", identifier=identifier, domain=domain, chat=store.pk(rows[row]))
    for number, row in enumerate(rows):
        say(row, str(number))
    assert [(chat["ref"], chat["service"]) for chat in chats()] == [(rows[0], "iMessage")]
    assert texts(chat=rows[1]) == ["2", "1", "0"]


def test_t11_a_message_may_be_in_no_chat_or_in_two(store, say, listed, count, found):
    lost = say(None, "stray sheep", sender=ANA)
    twice = say(store.add_chat(ANA, BEN), "double sheep")
    store.insert("chat_message_join", chat_id=store.pk(store.add_chat(ANA, CY)), message_id=store.pk(twice))
    store.insert("chat_message_join", chat_id=1, message_id=999)
    assert [(item["ref"], item.get("no_chat")) for item in listed()] == [(twice, None), (lost, True)]
    assert count(group_by="chat")["total"] == 2
    assert sorted(found("sheep")) == sorted([lost, twice])


def test_t12_one_persons_handles_are_one_conversation(store, say, chats, texts, found):
    for handle in (ANA, "ana@post.example"):
        store.add_handle(handle, person_centric_id="P1")
    by_mail = say(store.add_chat("ana@post.example"), "old plan", sender="ana@post.example")
    say(store.add_chat(ANA), "new plan", sender=ANA)
    say(store.add_chat(ANA, service="SMS"), "green plan", sender=ANA)
    assert len(chats()) == 1
    assert texts(person="Ana@Post.example") == texts(sender=ANA) == ["green plan", "new plan", "old plan"]
    assert by_mail in found("plan", person=ANA)


def test_t13_a_link_that_is_stored_twice_shows_once(store, say, listed, found):
    chat, url = store.add_chat(ANA), "https://a.example/x"
    text = say(chat, f"look {url}", sender=ANA, at=NOON)
    say(chat, url, link_title="Otters", sender=ANA, at=NOON + timedelta(seconds=40))
    later = say(chat, url, link_title="Otters", sender=ANA, at=NOON + timedelta(hours=1))
    assert [(item["ref"], item["link"]["title"]) for item in listed()] == [(later, "Otters"), (text, "Otters")]
    assert len(found(contains="a.example")) == 2


def test_t14_group_notices_are_never_unread(store, say, count, chats):
    chat = store.add_chat(ANA, BEN)
    say(chat, "hello", sender=ANA, unread=True)
    say(chat, sender=ANA, unread=True, item_type=2, group_title="Hikers")
    say(chat, "mine")
    assert count(unread=True)["total"] == count(unread=False)["total"] == chats()[0]["unread"] == 1


def test_t15_filtered_chats_are_out_unless_asked_for(store, say, chats, texts, found):
    say(store.add_chat(ANA, is_filtered=1), "offer from a stranger", sender=ANA)
    promotion = say(store.add_chat("28777(smsfp)", is_filtered=3), "offer of the day", sender="28777(smsfp)")
    say(store.add_chat(BEN, is_blackholed=1), "blocked offer", sender=BEN)
    assert (len(chats()), len(texts()), len(found("offer"))) == (1, 1, 1)
    assert len(chats(include_filtered=True)) == len(found("offer", include_filtered=True)) == 3
    assert texts(chat="28777") == texts(person="28777") == ["offer of the day"]
    assert found("offer", person="28777") == found("offer", chat="28777") == [promotion]


def test_t17_notes_to_self_show_however_they_are_stored(store, say, chats, texts):
    chat = store.add_chat(store.me, last_addressed_handle=None)
    say(chat, "one row", account="E:robin@post.example")
    say(chat, "two rows")
    say(chat, "two rows", sender=store.me)
    assert chats()[0]["to_self"]
    assert texts(chat=chat) == ["two rows", "two rows", "one row"]


@pytest.mark.parametrize("other_year", [2026, 2012], ids=["seconds are older", "units are interleaved"])
def test_t19_dates_in_seconds_and_in_nanoseconds(store, say, listed, texts, count, other_year):
    chat = store.add_chat(ANA)
    say(chat, "2015", date=int(to_apple_time(NOON.replace(year=2015))))
    say(chat, str(other_year), at=NOON.replace(year=other_year))
    years = sorted(["2015", str(other_year)], reverse=True)
    assert [item["date"] for item in listed()] == [f"{year}-03-02T12:00:00+00:00" for year in years]
    for year in years:
        assert texts(after=f"{year}-03-02", before=f"{year}-03-02") == [year]
    assert texts(after="1500", before="2999") == years
    assert texts(after="2016") == [year for year in years if year > "2016"]
    assert [group["month"] for group in count(group_by="month")["items"]] == [f"{year}-03" for year in years]


def test_counts_by_local_day_chat_handle_and_direction(mac, store, say, count):
    ana, group = store.add_chat(ANA), store.add_chat(ANA, BEN, name="Hikers")
    late = say(ana, "a", sender=ANA, at=NOON.replace(hour=18, minute=14))
    say(ana, "b", at=NOON.replace(hour=18, minute=15))
    say(group, "c", at=NOON)
    store.react(late)

    def groups(result, key):
        return [(each.get(key), each["count"], each["sent"]) for each in result["items"]]

    nepal = mac.client(TZ="Asia/Kathmandu").call("apple_messages_count_messages", group_by="day")
    assert groups(nepal, "day") == [("2026-03-03", 1, 1), ("2026-03-02", 2, 1)]
    assert groups(count(group_by="chat"), "chat") == [(ANA, 2, 1), ("Hikers", 1, 1)]
    assert groups(count(group_by="handle"), "handle") == [(ANA, 2, 1), (None, 1, 1)]
    assert groups(count(group_by="direction"), "direction") == [("sent", 2, 2), ("received", 1, 0)]
    assert (count(direction="received")["total"], count(include_reactions=True)["total"]) == (1, 4)
    cut = count(group_by="chat", limit=1)
    assert (cut["total"], cut["truncated"]) == (3, True)


def test_a_denied_store_does_not_look_empty(mac, store, say, client):
    ref = say(store.add_chat(ANA), "hello")
    with mac.denied(store.path.parent):
        for tool in ("list_chats", "list_messages", "count_messages"):
            result = client.call(f"apple_messages_{tool}")
            assert "Full Disk Access" in result["degraded"][0]["hint"]
            assert "total" not in result
        assert "denied" in client.error("apple_messages_get_message", ref=ref)["error"]


def test_a_link_that_is_stored_twice_counts_once(store, client, listed):
    chat, url, at = store.add_chat("+14155550201"), "https://a.example/x", datetime(2026, 3, 2, 9, tzinfo=UTC)
    for seconds, sender in ((0, None), (40, None), (50, "+14155550201"), (500, "+14155550201")):
        store.add_message(chat, url, sender=sender, at=at + timedelta(seconds=seconds), link_title="X")
    counted = client.call("apple_messages_count_messages", chat_ref=chat, group_by="day")
    assert (counted["total"], counted["sent"], counted["items"][0]["count"]) == (len(listed()), 1, 3)
