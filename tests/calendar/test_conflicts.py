from datetime import UTC, date, datetime

import pytest

CREATE, UPDATE = "apple_calendar_create_event", "apple_calendar_update_event"
LUNCH = {"summary": "Lunch", "start": "2041-03-04 12:00", "calendar": "Home"}


def at(hour, minute=0):
    return datetime(2041, 3, 4, hour, minute, tzinfo=UTC)


def conflicts(result):
    return [each["title"] for each in result["conflicts"]]


@pytest.fixture
def writer(mac, store):
    store.add_event("Just before", at(11))
    store.add_event("Review", at(12, 30), calendar="Work")
    store.add_event("Called off", at(12), status=3)
    store.add_event("Holiday", date(2041, 3, 4))
    return lambda **environ: mac.client(APPLE_CALENDAR_ALLOW_WRITES="1", TZ="UTC", **environ)


def test_a_new_event_names_what_it_overlaps_in_a_dry_run_too(writer):
    assert conflicts(writer().call(CREATE, **LUNCH, dry_run=True)) == ["Review"]
    made = writer().call(CREATE, **LUNCH)
    assert (made["status"], conflicts(made)) == ("created", ["Review"])


def test_a_moved_event_is_no_conflict_of_its_own(writer, store):
    ref = store.add_event("Walk", at(13, 30))
    assert conflicts(writer().call(UPDATE, ref=ref, start="13:00", dry_run=True)) == ["Review"]
    assert conflicts(writer().call(UPDATE, ref=ref, start="14:00")) == []


def test_an_event_outside_the_scope_is_not_named(writer):
    assert conflicts(writer(APPLE_CALENDAR_EXCLUDE_CALENDARS="Work").call(CREATE, **LUNCH, dry_run=True)) == []
