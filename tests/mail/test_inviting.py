from datetime import UTC, datetime, timedelta
from pathlib import Path

import icalendar
import pytest
import time_machine

INVITE = "apple_mail_send_invitation"
MEETING = {
    "summary": "Plan; 你好\nATTENDEE:mailto:x@y.example",
    "start": "2041-03-04T09:00+01:00",
    "to": "bo@x.example",
}


@pytest.fixture(autouse=True)
def account(mail):
    mail.add_message("Hello")


def attached(writer, ref):
    (file,) = writer.call("apple_mail_list_attachments", ref=ref)["items"]
    saved = Path(writer.call("apple_mail_save_attachment", ref=file["ref"])["path"])
    return icalendar.Calendar.from_ical(saved.read_bytes())


def test_a_draft_has_a_request_that_a_calendar_can_read(writer, app, titles):
    made = writer.call(INVITE, **MEETING, duration_minutes=30, location="Room 2", body="Bring ideas.")
    calendar = attached(writer, made["ref"])
    (event,) = calendar.events
    assert (made["status"], calendar["METHOD"], writer.questions) == ("draft", "REQUEST", [])
    assert (event.start, event.duration) == (datetime(2041, 3, 4, 8, tzinfo=UTC), timedelta(minutes=30))
    assert (event["ORGANIZER"], event["ATTENDEE"]) == ("mailto:me@work.example", "mailto:bo@x.example")
    assert (event["SUMMARY"], event["LOCATION"]) == (" ".join(MEETING["summary"].split()), "Room 2")
    writer.call("apple_undo", id=made["undo_id"], confirm=True)
    assert (titles(mailbox="drafts"), "send" in app.events) == ([], False)


def test_whole_days_include_the_last(writer):
    made = writer.call(INVITE, **MEETING | {"start": "2041-03-04"}, end="2041-03-05")
    assert (attached(writer, made["ref"]).events[0].duration, made["end"]) == (timedelta(days=2), "2041-03-05")


def test_sending_needs_the_gate_and_approval_and_a_repeat_is_held(client, writer):
    assert INVITE not in client.tools
    assert writer.call(INVITE, **MEETING, send_now=True, confirm=True)["status"] == "sent"
    assert "When: Monday 4 March 2041" in writer.questions[0]
    with time_machine.travel(datetime.now(UTC) + timedelta(seconds=30)):
        assert writer.error(INVITE, **MEETING, send_now=True, confirm=True)["status"] == "held"


@pytest.mark.parametrize("times", [{"start": "2001-01-01 09:00"}, {"start": "next week"}, {"end": "2041-03-01 09:00"}])
def test_a_time_that_cannot_be_meant_is_refused(writer, titles, times):
    assert "`start`" in writer.error(INVITE, **MEETING | times)["hint"]
    assert titles() == ["Hello"]
