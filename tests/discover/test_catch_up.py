"""Catching up, with the real apps: they alone know what is unread and when an event was edited."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from pomona.api import to_apple_time
from pomona_calendar.models import Status
from pomona_calendar.testing import CalendarBuilder
from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder
from tests.discover.planner import ADA, ME, day, say

NOW = datetime.now(UTC).replace(microsecond=0)
MY_ADDRESS, ADAS_ADDRESS, BOBS_NUMBER = "Robin Hale <me@work.example>", "Ada Byron <ada@x.example>", "+14155550111"


@pytest.fixture
def plugins():
    return ["discover", "mail", "messages", "calendar"]


def ago(hours):
    return NOW - timedelta(hours=hours)


def test_people_come_first_with_what_they_ask_and_machines_are_counted(mac, client):
    with MailBuilder(mac.home) as mail:
        mail.add_message("Hello", "Hello.", sender=MY_ADDRESS, to=[ADAS_ADDRESS], mailbox="Sent", date=ago(900))
        to_me = {"to": [MY_ADDRESS], "read": False}
        asked = mail.add_message("Budget", "Can you send the budget?", sender=ADAS_ADDRESS, date=ago(9), **to_me)
        mail.add_message("Old", "Can you ring?", sender=ADAS_ADDRESS, date=ago(100), **to_me)
        for hour in (1, 2):
            sender = "Builds <no-reply@builds.example>"
            mail.add_message(f"Build {hour} failed", "See the log.", sender=sender, date=ago(hour), **to_me)
    with closing(MessagesBuilder(mac.home)) as messages, messages:
        chat = messages.add_chat(BOBS_NUMBER)
        messages.add_message(chat, "what a match", at=ago(4))
        messages.add_message(chat, "unreal", sender=BOBS_NUMBER, at=ago(3))
        messages.add_message(chat, "still grinning", sender=BOBS_NUMBER, at=ago(2), unread=True)
    client.index()
    result = client.call("apple_catch_up")
    ada, bob = result["items"]
    assert (ada["ref"], ada["from"], ada["asks"], ada["unread"]) == (asked, "Ada Byron", "Can you send the budget?", 1)
    assert (bob["count"], bob["unread"], bob["last"]) == (2, 1, "still grinning")
    assert list(result["machines"].values()) == [{"count": 2, "unread": 2, "senders": {"Builds": 2}}]
    assert [result["totals"][name] for name in ("received", "unread", "sent", "conversations")] == [5, 4, 1, 2]
    assert result["range"] == {"after": day(-1, 0).isoformat()}

    narrow = mac.client(POMONA_EXCLUDE_PEOPLE="ada@x.example").call("apple_catch_up", surfaces=["mail"])
    assert (narrow["items"], narrow["totals"]["unread"]) == ([], 2)


def test_new_changed_and_cancelled_events(mac, client):
    calendar, long_ago = CalendarBuilder(mac.home), to_apple_time(ago(500))
    old = {"creation_date": long_ago, "last_modified": long_ago}
    calendar.add_event("Untouched", day(2), **old)
    calendar.add_event("Over", day(-9))
    calendar.add_event("Added", day(3))
    calendar.edit(calendar.add_event("Moved", day(4), **old), location="Room 2")
    calendar.edit(calendar.add_event("Off", day(5), **old), status=Status.CANCELLED)
    client.index()
    events = client.call("apple_catch_up")["events"]
    assert [(row["title"], row["change"]) for row in events] == [
        ("Off", "cancelled"),
        ("Added", "new"),
        ("Moved", "changed"),
    ]


def test_a_busy_week_is_short_names_all_who_ask_and_has_true_totals(app, client):
    letters = app("letters")
    say(letters, ME, "Noted.", thread="earlier")
    names = [f"Writer {number:03}" for number in range(120)]
    for number, name in enumerate(names):
        text = f"Could you send me the long report on region {number}?" if number % 2 else "What a fine day it was."
        say(letters, ADA._replace(handle=f"w{number}@x.example", name=name), text, thread=name)
    client.index()
    pages = [client.call("apple_catch_up", after="-7d")]
    first = pages[0]
    assert len(json.dumps(first, separators=(",", ":"))) <= 8000
    assert (first["totals"]["conversations"], first["totals"]["asking"], first["truncated"]) == (120, 60, True)
    assert {*(row["from"] for row in first["items"]), *first["more_asking"]} == set(names[1::2])
    while cursor := pages[-1].get("next_cursor"):
        pages.append(client.call("apple_catch_up", after="-7d", cursor=cursor))
    assert sorted(row["from"] for page in pages for row in page["items"]) == names
