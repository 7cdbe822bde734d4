"""What a chat model is told of when things happen, with the real apps."""

import json
from datetime import UTC, date, datetime

import pytest
import time_machine

from pomona_calendar.testing import CalendarBuilder, Every
from pomona_contacts.testing import ContactsBuilder
from pomona_reminders.testing import RemindersBuilder


@pytest.fixture
def plugins():
    return ["discover", "calendar", "contacts", "reminders"]


@pytest.fixture(autouse=True)
def wednesday():
    with time_machine.travel(datetime(2026, 6, 10, 3, tzinfo=UTC).timestamp()):
        yield


@pytest.fixture
def told(mac, chat):
    """The one excerpt that the model gets for a question asked in Tokyo."""

    def ask(query, **arguments):
        mac.configure('timezone = "Asia/Tokyo"')
        client = mac.client(SYNTH_BASE_URL=chat.url)
        client.index()
        assert client.call("apple_synthesize", query=query, **arguments)["status"] == "answered"
        system, question = (each["content"] for each in json.loads(chat.requests[-1].body)["messages"])
        assert "now Wednesday 2026-06-10 12:0" in system
        [line] = [line for line in question.splitlines() if line.startswith("[")]
        return json.loads(line.partition(" ")[2])

    return ask


def test_a_series_is_told_by_its_next_time_or_the_one_asked_for(mac, told):
    CalendarBuilder(mac.home).add_event("Weekly sync", datetime(2025, 1, 6, 23, tzinfo=UTC), repeat=Every("weekly"))
    sync = told("when is the next weekly sync")
    assert (sync["start"], sync["occurrence"]) == ("Tuesday 2026-06-16 08:00", "next")
    assert "2025" not in json.dumps(sync)
    assert told("weekly sync", after="2026-03-01", before="2026-03-06")["start"] == "Tuesday 2026-03-03 08:00"


def test_a_whole_day_and_a_due_date_are_told(mac, told):
    CalendarBuilder(mac.home).add_event("Harvest fair", date(2026, 9, 5))
    with RemindersBuilder(mac.home) as reminders:
        reminders.add_reminder("Renew passport", due=date(2026, 7, 1))
    fair = told("when is the harvest fair")
    assert (fair["start"], fair["all_day"]) == ("Saturday 2026-09-05", True)
    assert told("when must I renew the passport")["due"] == "Wednesday 2026-07-01"


def test_a_card_is_told_with_its_birthday(mac, told):
    ContactsBuilder(mac.home).add_contact("Maya Okafor", birthday=date(1990, 1, 15))
    maya = told("when is Maya's birthday")
    assert (maya["birthday"], maya["next_birthday"]) == ("1990-01-15", "Friday 2027-01-15")
