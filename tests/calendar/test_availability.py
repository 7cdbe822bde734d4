from datetime import UTC, date, datetime, timedelta

import pytest

from pomona_calendar.models import Availability, Status
from pomona_calendar.testing import Guest

FREE = "apple_calendar_find_availability"
MONDAY = {"after": "2026-03-02", "before": "2026-03-02"}


def at(clock):
    return datetime.fromisoformat(f"2026-03-02T{clock}Z")


def slots(client, duration_minutes=30, **arguments):
    items = client.call(FREE, duration_minutes=duration_minutes, **MONDAY | arguments)["items"]
    return [f"{slot['start'][11:16]}-{slot['end'][11:16]}" for slot in items]


def test_slots_lie_between_events_and_begin_on_the_grid(client, store):
    store.add_event("Overnight", at("00:00") - timedelta(hours=2), at("09:50"))
    store.add_event("Long", at("11:00"), at("14:00"), calendar="Work", travel_time=1800)
    store.add_event("Inside it", at("11:30"), at("12:00"))
    store.add_event("Soon after", at("14:20"), at("17:00"))
    assert slots(client) == ["10:00-10:30", "17:00-18:00"]
    assert slots(client, 31) == ["17:00-18:00"]
    assert slots(client, 20, granularity_minutes=5, day_end="3pm") == ["09:50-10:30", "14:00-14:20"]


def test_what_does_not_block(client, store):
    store.add_event("Cancelled", at("09:00"), status=Status.CANCELLED)
    store.add_event("Declined", at("10:00"), guests=[Guest("me@example.com", response=2, me=True)])
    store.add_event("Free", at("17:00"), availability=Availability.FREE)
    assert slots(client) == ["09:00-17:00"]
    assert slots(client, respect_free_marking=True) == ["09:00-18:00"]
    assert slots(client, include_declined=True, include_cancelled=True) == ["11:00-17:00"]


def test_all_day_events_are_listed_and_block_only_if_asked_or_out_of_office(mac, store, zone):
    client = mac.client(TZ=zone)
    ref = store.add_event("Holiday", date(2026, 3, 2))
    (holiday,) = client.call(FREE, duration_minutes=30, **MONDAY)["all_day_events"]
    assert (holiday["ref"], holiday["blocks"]) == (ref, False)
    assert (slots(client), slots(client, all_day_busy=True)) == (["09:00-18:00"], [])
    store.edit(ref, availability=Availability.UNAVAILABLE)
    assert slots(client) == []


@pytest.mark.usefixtures("store")
def test_working_days_and_hours_come_from_the_settings(mac):
    client = mac.client(APPLE_CALENDAR_WORKDAYS="sun-tue", APPLE_CALENDAR_WORKDAY_START="7:30")
    assert slots(client, before="2026-03-08") == ["07:30-18:00"] * 3
    assert slots(client, before="2026-03-08", weekdays=["Saturday"]) == ["07:30-18:00"]


@pytest.mark.usefixtures("store")
def test_no_slot_has_begun_already(client):
    before = datetime.now(UTC)
    result = client.call(FREE, duration_minutes=5, weekdays="mon-sun", day_start="0", day_end="24:00")
    assert datetime.fromisoformat(result["items"][0]["start"]) >= before


def test_a_narrowed_client_is_told_that_it_may_not_see_everything(mac, store):
    store.add_event("Open", at("09:00"))
    store.add_event("Hidden", at("12:00"), calendar="Work")
    assert "not counted" in mac.client(APPLE_CALENDAR_CALENDARS="Home").call(FREE, duration_minutes=5)["note"]


@pytest.mark.usefixtures("store")
@pytest.mark.parametrize("bad", [{"day_start": "19:00"}, {"day_end": "25:00"}, {"weekdays": ["t"]}])
def test_bad_hours_are_refused(client, bad):
    assert next(iter(bad)) in str(client.error(FREE, duration_minutes=30, **bad))
