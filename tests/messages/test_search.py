"""The index: what a message is found by, and what must not find it any more."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from pomona_messages.store import revisions
from pomona_messages.store.revisions import NEIGHBOURS, Revisions
from pomona_messages.testing import Attached
from pomona_messages.testing.encoders import encode_body

ANA, BEN, CY = "+14155550201", "+14155550202", "+14155550203"


@pytest.fixture
def source(mac):
    return mac.host.plugins["messages"].surface.source


def test_a_short_answer_is_found_by_its_question_and_the_hit_is_the_answer(store, say, found, client):
    chat = store.add_chat(ANA)
    question = say(chat, "When shall we see the dentist?", sender=ANA)
    say(store.add_chat(BEN), "Friday is bin day", sender=BEN)
    answer = say(chat, "yes, Friday works")
    assert found("dentist") == [question, answer]
    hits = {hit["ref"]: hit for hit in client.call("apple_messages_search_messages", query="dentist Friday")["items"]}
    assert list(hits).index(answer) < 2
    assert (hits[answer]["snippet"], hits[answer]["chat_ref"]) == ("yes, Friday works", chat)
    assert found(contains="dentist") == [question]


def test_an_inline_reply_is_found_by_what_it_answers_until_that_goes(store, say, found):
    chat = store.add_chat(ANA)
    root = say(chat, "Shall I book the ferry?")
    for _ in range(8):
        say(chat, "something else")
    reply = say(chat, "Please do", sender=ANA, reply_to=root)
    assert reply in found("ferry")
    store.delete(root)
    assert found("ferry") == []


def test_filters(store, say, found):
    ana, group = store.add_chat(ANA), store.add_chat(ANA, BEN, name="Hikers")
    old = say(ana, "lunch", sender=ANA, at=datetime(2020, 1, 1, tzinfo=UTC))
    mine, bens = say(group, "lunch"), say(group, "lunch", sender=BEN)
    assert set(found("lunch", person=ANA)) == {old, mine, bens}
    assert set(found("lunch", chat="Hikers")) == set(found("lunch", after="2021")) == {mine, bens}
    assert (found("lunch", sender=BEN), found("lunch", sender="me"), found("lunch", sender=CY)) == ([bens], [mine], [])


def test_t16_search_reaches_the_oldest_message_and_says_when_it_is_cut(store, say, found, client):
    chat = store.add_chat(ANA)
    with store:
        oldest = say(chat, "the 100% café_key", at=datetime(2011, 1, 1, tzinfo=UTC))
        for number in range(520):
            say(chat, f"filler {number}")
    assert found(contains="0% CAFE_k") == [oldest]
    assert client.call("apple_messages_search_messages", contains="filler")["truncated"]


@pytest.mark.parametrize("how", ["delete", "erase", "unsend", "edit"])
def test_withdrawn_text_lives_on_nowhere(mac, store, say, found, client, how):
    chat = store.add_chat(ANA)
    refs = [say(chat, "the walrus secret" if number == 4 else f"line {number}") for number in range(9)]
    store.react(refs[4], sender=ANA)
    assert len(found("walrus")) > 1
    {
        "delete": store.delete,
        "erase": lambda ref: store.delete(ref, for_good=True),
        "unsend": store.unsend,
        "edit": lambda ref: store.edit(ref, "the badger secret"),
    }[how](refs[4])
    assert found("walrus") == []
    assert "walrus" not in str(client.call("apple_messages_list_messages", include_reactions=True))
    if how in ("delete", "erase"):
        assert "Nothing has the ref" in client.error("apple_messages_get_message", ref=refs[4])["error"]
        assert client.call("apple_messages_count_messages")["total"] == 8


def test_a_new_message_changes_only_its_neighbours_revisions(store, say, source):
    chat, other = store.add_chat(ANA), store.add_chat(BEN)
    refs = [(say(chat, f"line {number}", sender=ANA, unread=True), say(other, "x"))[0] for number in range(10)]
    before = set(source.entries())
    store.update(refs[0], is_read=1, date_read=5)
    store.react(refs[1])
    assert set(source.entries()) == before
    new = say(chat, "new")
    assert {f"messages:{entry.id}" for entry in set(source.entries()) - before} == {new, *refs[-NEIGHBOURS:]}


def test_whatever_changes_a_document_changes_its_revision(store, say, source, monkeypatch):
    """Over random changes, with few rows counting as recent. What was kept must equal a fresh reading."""
    monkeypatch.setattr(revisions, "RECENT_ROWS", 8)
    chance = random.Random(0)
    chats = [store.add_chat(ANA, BEN), store.add_chat(ANA)]
    refs = [say(chance.choice(chats), f"line {number}", attachments=[Attached("a.txt")]) for number in range(20)]

    def add():
        at = datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(minutes=chance.randrange(200))
        reply_to = chance.choice([None, *refs[-3:], refs[0]])
        refs.append(say(chance.choice([*chats, *chats, None]), f"new {at}", at=at, reply_to=reply_to))

    def join():
        chats.append(store.add_chat(ANA, BEN))
        store.insert("chat_message_join", chat_id=store.pk(chats[-1]), message_id=store.pk(chance.choice(refs)))

    def invite():
        member = store.add_handle(f"{chance.random()}@post.example")
        store.insert("chat_handle_join", chat_id=store.pk(chats[0]), handle_id=member)

    def take():
        return refs.pop(chance.choice([chance.randrange(len(refs)), -chance.randint(1, 9)]))

    def state():
        entries = source.entries()
        assert sorted(entries) == sorted(Revisions(source.store).entries())
        documents = {document.id: document for document in source.documents([entry.id for entry in entries])}
        return {entry.id: (entry, documents[entry.id]) for entry in entries}

    changes = [add] * 6 + [join, invite, lambda: store.edit(take(), "line X"), lambda: store.unsend(take())]
    changes += [lambda: store.delete(take()), lambda: store.delete(take(), for_good=True)]
    before, changed = state(), 0
    for _ in range(60):
        chance.choice(changes)()
        after = state()
        for key in before.keys() & after.keys():
            if before[key][1] != after[key][1]:
                changed += 1
                assert before[key][0] != after[key][0]
        before = after
    assert changed > 60


def test_a_new_message_does_not_read_the_old_ones_again(store, say, source, monkeypatch):
    monkeypatch.setattr(revisions, "RECENT_ROWS", 5)
    chat = store.add_chat(ANA)
    with store:
        for number in range(100):
            say(chat, f"line {number}")
    source.entries()
    say(store.add_chat(BEN), "new")
    sizes, query = [], source.store.query
    monkeypatch.setattr(source.store, "query", lambda *asked: sizes.append(len(rows := query(*asked))) or rows)
    assert len(source.entries()) == 101
    assert 0 < max(sizes) < 20
    assert [(each.id, each.containers) for each in source.newest(2)] == [
        (each.id, each.containers) for each in source.entries()[:2]
    ]


def test_documents_say_who_wrote_and_what_is_automated(store, say, source):
    refs = [
        say(store.add_chat(ANA), "mine"),
        say(store.add_chat(ANA, BEN), "theirs", sender=BEN),
        say(store.add_chat("28777"), "parcel", sender="28777"),
    ]
    documents = source.documents([ref.removeprefix("messages:") for ref in refs])
    assert [([(each.handle, each.role) for each in found.people], found.labels) for found in documents] == [
        ([(store.me, "from"), (ANA, "to")], {"sent"}),
        ([(BEN, "from"), (ANA, "to")], {"received"}),
        ([("28777", "from")], {"received", "automated"}),
    ]


def test_a_one_time_code_is_read_live_but_not_copied_to_the_index(store, say, found, get):
    chat = store.add_chat("28777")
    code = {"__kIMOneTimeCodeAttributeName": {"code": "481516", "displayCode": "481516"}}
    ref = say(chat, sender="28777", attributedBody=encode_body(("481516", code), " is your bank code"))
    say(chat, "thanks")
    assert (found("bank code")[0], found("481516")) == (ref, [])
    assert get(ref)["text"] == "481516 is your bank code"
