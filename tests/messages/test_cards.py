import json
import plistlib
from base64 import b64encode

from pomona_messages.decoders import decode_card

POLLS = "com.apple.messages.MSMessageExtensionBalloonPlugin:0000000000:com.apple.messages.Polls"


def archived(root):
    return plistlib.dumps({"$objects": ["$null", root], "$top": {"root": plistlib.UID(1)}}, fmt=plistlib.FMT_BINARY)


def test_a_song_has_its_name_and_artist():
    song = {"name": "Heron", "artist": "The Reeds", "album": "Marsh", "storeIdentifier": "12"}
    for title, summary in (({}, "The Reeds · Marsh"), ({"title": "Heron by The Reeds"}, "Marsh")):
        card = decode_card(archived({"richLinkMetadata": {"specialization": song, **title}}))
        assert (card.title, card.summary) == (title.get("title", "Heron"), summary)


def test_a_bubble_has_the_words_on_its_picture():
    words = {"image-title": "Dinner", "image-subtitle": "Friday", "caption": "Dinner", "tertiary-subcaption": "8 pm"}
    assert decode_card(archived({"an": "Invites", "userInfo": words})).summary == "Dinner Friday 8 pm"


def test_a_poll_has_its_options(store, say, get, found):
    poll = {"item": {"title": "Where?", "orderedPollOptions": [{"text": "Lisbon"}, {"text": "京都"}, {"text": 3}]}}
    url = f"data:,{b64encode(json.dumps(poll).encode()).decode()}?src=p&c=3"
    payload = archived({"an": "Polls", "ldtext": "Sent a poll", "URL": {"NS.relative": url}})
    ref = say(store.add_chat("+14155550201"), balloon_bundle_id=POLLS, payload_data=payload)
    assert get(ref)["app"] == {"name": "Polls", "title": "Where?", "options": ["Lisbon", "京都"]}
    assert found("lisbon") == [ref]
    assert decode_card(archived({"an": "Polls", "URL": {"NS.relative": "data:,é!"}})).options == ()
