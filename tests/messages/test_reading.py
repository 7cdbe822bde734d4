"""One message at a time. T1 and so on are faults that users of other tools have reported."""

import plistlib
from datetime import UTC, datetime

import pytest

from pomona.testing import check_plugin
from pomona_messages.testing import Attached
from pomona_messages.testing.encoders import encode_body, encode_summary

ANA, BEN, CY = "+14155550201", "+14155550202", "+14155550203"


def test_the_demo_keeps_the_plugin_contract(mac):
    mac.build_demo()
    check_plugin(mac, "messages")


def test_t1_text_comes_from_the_blob_unless_the_column_has_it(store, say, listed):
    chat = store.add_chat(ANA)
    say(chat, "only in the blob", sender=ANA)
    say(chat, "blob", text="column")
    say(chat, "empty column", text="")
    assert [(item["text"], item["text_source"], item["from"]) for item in listed(oldest_first=True)] == [
        ("only in the blob", "attributedBody", ANA),
        ("column", "text", "me"),
        ("empty column", "attributedBody", "me"),
    ]


def test_t2_a_long_text_is_cut_in_lists_and_whole_in_pages(store, say, listed, get):
    body = "长い text 🙂 " * 3000
    ref = say(store.add_chat(ANA), body)
    (item,) = listed()
    assert item["truncated"]
    assert body.startswith(item["text"])
    pages = [get(ref)]
    while "next_cursor" in pages[-1]:
        pages.append(get(ref, cursor=pages[-1]["next_cursor"]))
    assert "".join(page["text"] for page in pages) == body


def test_a_damaged_blob_costs_only_its_own_message(store, say, listed, get, found, client):
    chat = store.add_chat(ANA)
    good = say(chat, "fine", message_summary_info=b"bplist00\x52rp junk", payload_data=b"junk")
    bad = say(chat, attributedBody=encode_body("cut short")[:70])
    assert [item["text_source"] for item in listed()] == ["undecodable", "attributedBody"]
    assert get(bad)["degraded"][0]["capability"] == "content"
    assert found("fine") == [good]
    assert client.call("apple_messages_diagnostics")["probes"][1]["undecodable"] == [bad]


def test_an_edited_message_shows_its_versions(store, say, get):
    ref = say(store.add_chat(ANA), "at six")
    store.edit(ref, "at seven", datetime(2026, 3, 2, 9, 1, tzinfo=UTC))
    message = get(ref)
    assert (message["text"], message["edited"], message["edited_at"]) == ("at seven", True, "2026-03-02T09:01:00+00:00")
    assert [edit["text"] for edit in message["edits"]] == ["at six", "at seven"]


def test_t8_an_unsend_is_not_an_edit(store, say, get):
    chat = store.add_chat(ANA)
    by_summary, by_date = say(chat, "oops"), say(chat, "left behind", date_retracted=1)
    store.unsend(by_summary)
    for message in map(get, (by_summary, by_date)):
        assert message["unsent"]
        assert not message.keys() & {"text", "edited", "edits"}


def test_the_other_parts_survive_an_unsend_but_not_its_history(store, say, get):
    summary = encode_summary([(1.0, "secret"), (2.0, "secret, edited")], unsent=[0], parts=2)
    message = get(say(store.add_chat(ANA), "the second part", message_summary_info=summary, date_edited=5))
    assert (message["text"], message["partly_unsent"]) == ("the second part", True)
    assert "secret" not in str(message)


def test_t18_reactions_show_on_their_target_and_the_last_one_wins(store, say, listed):
    chat = store.add_chat(ANA, BEN, CY)
    question = say(chat, "Friday?")
    store.react(question, "dislike", sender=ANA)
    store.react(question, "like", sender=ANA)
    store.react(question, "love", sender=BEN)
    store.react(question, "love", sender=BEN, remove=True)
    store.react(question, "🎉", associated_message_guid=question.replace("messages:", "bp:"))
    store.react(question, "laugh", sender=CY, part=12)
    (item,) = listed()
    assert item["reactions"] == [
        {"kind": "like", "from": ANA},
        {"kind": "🎉", "from": "me"},
        {"kind": "laugh", "from": CY, "part": 12},
    ]
    rows = listed(include_reactions=True)
    assert [(row["reaction"], row["target"]) for row in rows[:3:2]] == [("laugh", question), ("removed love", question)]


def test_inline_replies_follow_the_thread_and_not_reply_to_guid(store, say, get):
    chat = store.add_chat(ANA)
    root = say(chat, "Which day?")
    unrelated = say(chat, "Also, hello", reply_to_guid=root.removeprefix("messages:"))
    reply = say(chat, "Friday", sender=ANA, reply_to=root)
    assert "reply_to" not in get(unrelated)
    assert (get(reply)["reply_to"], get(reply)["reply_to_text"]) == (root, "Which day?")
    assert [item["ref"] for item in get(root)["replies"]] == [reply]


def test_the_messages_around_one_come_in_order(store, say, get):
    chat, other = store.add_chat(ANA), store.add_chat(BEN)
    refs = [(say(chat, str(number)), say(other, "elsewhere"))[0] for number in range(6)]
    message = get(refs[3], around=2)
    assert [[item["text"] for item in message[side]] for side in ("earlier", "later")] == [["1", "2"], ["4", "5"]]


@pytest.mark.parametrize(
    ("item_type", "action", "event"),
    [
        (1, 0, {"kind": "added", "person": BEN}),
        (1, 1, {"kind": "removed", "person": BEN}),
        (2, 0, {"kind": "renamed", "name": "Hikers"}),
        (3, 0, {"kind": "left"}),
        (3, 1, {"kind": "photo_changed"}),
        (99, 0, {"kind": "other"}),
    ],
)
def test_group_events(store, say, listed, item_type, action, event):
    columns = {"item_type": item_type, "group_action_type": action, "group_title": "Hikers"}
    say(store.add_chat(ANA, BEN), sender=ANA, other_handle=store.add_handle(BEN), **columns)
    assert [(item["from"], item["event"]) for item in listed()] == [(ANA, event)]


def test_a_link_has_its_preview_and_not_its_card_image(store, say, get, found):
    image = Attached("A1.pluginPayloadAttachment", b"png")
    ref = say(store.add_chat(ANA), "https://a.example/x", link_title="Cedar baths", attachments=[image])
    assert get(ref)["link"] == {"url": "https://a.example/x", "title": "Cedar baths"}
    assert "attachments" not in get(ref)
    assert found("cedar") == [ref]


def test_a_drawing_is_named_by_its_kind(store, say, get):
    ref = say(store.add_chat(ANA), balloon_bundle_id="com.apple.Handwriting.HandwritingProvider", payload_data=b"\x08")
    assert get(ref)["app"] == {"name": "Handwriting"}


def test_a_voice_message_has_its_transcript_from_either_place(store, say, get, found):
    chat = store.add_chat(ANA)
    in_body = say(chat, attachments=[Attached("a.caf", transcript="buy lemons")])
    info = {"user_info": plistlib.dumps({"audio-transcription": "and limes"}, fmt=plistlib.FMT_BINARY)}
    in_file = say(chat, attachments=[Attached("b.caf", columns=info)], is_audio_message=1)
    assert [(get(ref)["text"], get(ref)["text_source"]) for ref in (in_body, in_file)] == [
        ("buy lemons", "transcript"),
        ("and limes", "transcript"),
    ]
    assert found(contains="limes") == [in_file]


def test_attachments_say_whether_they_are_here(store, say, get):
    files = [
        Attached("here.txt", b"hello"),
        Attached("gone", columns={"filename": None, "uti": "public.jpeg", "hide_attachment": 1}),
    ]
    message = get(say(store.add_chat(ANA), "two files", attachments=files))
    assert message["text"] == "two files"
    assert [(each["name"], each["mime_type"], each["downloaded"]) for each in message["attachments"]] == [
        ("here.txt", "text/plain", True),
        ("gone", "image/jpeg", False),
    ]


def test_the_state_of_the_users_own_message(store, say, get):
    chat = store.add_chat(ANA)
    states = {
        "failed": {"error": 22},
        "scheduled": {"schedule_type": 2, "schedule_state": 1},
        "read": {"date_read": 1},
        "delivered": {},
        "sent": {"is_delivered": 0},
    }
    assert [get(say(chat, "x", **columns))["status"] for columns in states.values()] == list(states)


def test_a_chats_ref_reads_as_its_members_and_last_messages(store, say, client):
    chat = store.add_chat(ANA, BEN, name="Hikers")
    say(chat, "hello", sender=BEN, unread=True)
    (item,) = client.call("apple_get", refs=[chat])["items"]
    assert (item["title"], item["unread"], len(item["participants"])) == ("Hikers", 1, 2)
    assert [each["text"] for each in item["messages"]] == ["hello"]
