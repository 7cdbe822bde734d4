"""Briefs and people, with the real Calendar plugin's series and replies."""

from datetime import UTC, datetime, timedelta

import pytest

from pomona_calendar.models import Response, Status
from pomona_calendar.testing import CalendarBuilder, Every, Guest

SOON = datetime.now(UTC).replace(microsecond=0) + timedelta(days=2)
ADA = Guest("ada@example.com", "Ada Byron")


@pytest.fixture
def plugins():
    return ["discover", "calendar"]


def test_the_brief_for_a_series_is_for_its_next_meeting(mac, client):
    series = CalendarBuilder(mac.home).add_event("Review", SOON - timedelta(weeks=60), repeat=Every("weekly"))
    client.index()
    result = client.call("apple_brief", ref=series)
    assert [event["start"] for event in result["events"]] == [SOON.isoformat()]
    assert result["range"]["after"].startswith(SOON.date().isoformat())


def test_a_cancelled_or_declined_meeting_is_not_coming(mac, client):
    calendar = CalendarBuilder(mac.home)
    calendar.add_event("Kept", SOON, guests=[ADA])
    calendar.add_event("Called off", SOON, guests=[ADA], status=Status.CANCELLED)
    calendar.add_event("Refused", SOON, guests=[ADA, Guest("me@example.com", response=Response.DECLINED, me=True)])
    client.index()
    assert [each["title"] for each in client.call("apple_person", person=ADA.email)["meetings"]] == ["Kept"]
