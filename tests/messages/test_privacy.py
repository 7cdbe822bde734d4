"""Allow-lists and excluded people bound every path."""

import json

import pytest

from pomona_messages.testing import Attached

ANA, BEN, EX = "+14155550201", "+14155550202", "+14155550299"


def everything(client):
    """All that the read tools give, as one text."""
    client.index()
    calls = [
        ("apple_messages_list_chats", {"include_filtered": True}),
        ("apple_messages_list_messages", {"include_reactions": True, "include_filtered": True}),
        ("apple_messages_search_messages", {"query": "walrus hello"}),
        ("apple_search", {"query": "walrus hello"}),
        *(("apple_messages_count_messages", {"group_by": by}) for by in ("chat", "handle")),
    ]
    results = [client.call(tool, **arguments) for tool, arguments in calls]
    for result in results:  # these only repeat the query's own words
        assert set(result.pop("missing_words", ())) <= {"walrus", "hello"}
    results += [client.call("apple_messages_get_message", ref=item["ref"], around=9) for item in results[1]["items"]]
    return json.dumps([*results, client.error("apple_search", query="x", folder="no such chat")])


def test_an_excluded_person_shows_nowhere(mac, store, say, found):
    direct, shared, left = store.add_chat(EX), store.add_chat(ANA, EX), store.add_chat(ANA, BEN)
    hidden = [say(direct, "walrus one"), say(shared, "walrus two", sender=ANA), say(None, "walrus 3", sender=EX)]
    kept = say(left, "hello", sender=ANA)
    hidden.append(say(left, "walrus from a former member", sender=EX, reply_to=kept, unread=True))
    say(left, sender=ANA, item_type=1, group_action_type=1, other_handle=store.add_handle(EX))
    store.react(kept, sender=EX)
    assert "walrus" in everything(mac.client())
    mac.configure(f'exclude_people = ["{EX}"]')
    client = mac.client()
    seen = everything(client)
    assert "hello" in seen
    assert "walrus" not in seen
    assert EX not in seen
    assert found("walrus", by=client) == []
    assert client.call("apple_messages_count_messages")["total"] == 1
    for ref in (*hidden, direct, shared):
        assert "Nothing has the ref" in client.error("apple_messages_get_message", ref=ref)["error"]


@pytest.mark.parametrize("setting", [{"CHATS": "Hikers"}, {"EXCLUDE_CHATS": ANA}], ids=["allowed", "excluded"])
def test_chat_lists_bound_a_client_though_another_has_indexed_all(mac, store, say, found, setting):
    private, group = store.add_chat(ANA), store.add_chat(BEN, EX, name="Hikers")
    secret = say(private, "walrus", sender=ANA, unread=True)
    say(store.add_chat(ANA, service="SMS"), "walrus by SMS", sender=ANA)
    say(group, "hello", reply_to=secret)
    assert found("walrus")
    client = mac.client(**{f"APPLE_MESSAGES_{name}": value for name, value in setting.items()})
    seen = everything(client)
    assert "hello" in seen
    assert "walrus" not in seen
    assert ANA not in seen
    assert found("walrus", by=client) == []
    assert client.call("apple_messages_count_messages", person=ANA)["total"] == 0
    client.error("apple_messages_list_messages", chat=private)


def test_a_message_that_is_also_in_an_excluded_chat_is_no_context(mac, store, say, found):
    group, private = store.add_chat(ANA, BEN), store.add_chat(ANA)
    secret = say(group, "walrus", sender=ANA)
    store.insert("chat_message_join", chat_id=store.pk(private), message_id=store.pk(secret))
    say(group, "hello", sender=ANA)
    client = mac.client(APPLE_MESSAGES_EXCLUDE_CHATS=private)
    assert found("walrus", by=client) == []
    assert "walrus" not in everything(client)


def test_an_attachments_path_cannot_lead_out_of_the_attachments(mac, store, say, get):
    (mac.home / "secret.txt").write_text("walrus")
    (store.path.parent / "link.txt").symlink_to(mac.home / "secret.txt")
    paths = ["~/secret.txt", str(mac.home / "secret.txt"), "~/Library/Messages/link.txt", "~/Library/Messages/chat.db"]
    ref = say(store.add_chat(ANA), attachments=[Attached("a.txt", columns={"filename": path}) for path in paths])
    writer = mac.client(APPLE_MESSAGES_ALLOW_WRITES="1")
    for attachment in get(ref)["attachments"]:
        assert "not downloaded" in writer.error("apple_messages_save_attachment", ref=attachment["ref"])["error"]
