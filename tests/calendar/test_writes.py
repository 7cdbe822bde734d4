from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pomona_calendar.testing import Every, Guest

CREATE, UPDATE, DELETE, GET = (
    f"apple_calendar_{name}" for name in ("create_event", "update_event", "delete_events", "get_event")
)
NINE = datetime(2030, 3, 4, 9, tzinfo=UTC)
WRITES = {"APPLE_CALENDAR_ALLOW_WRITES": "1"}
HOSTILE = "\"'\\ $(touch x) `y` <i&>${z} 😀 日本\u2028\n"


@pytest.fixture
def client(mac, store):
    store.calendar("Home")
    return mac.client(**WRITES)


@pytest.fixture
def app(mac):
    return mac.app("calendar")


def undo(client, result):
    return client.call("apple_undo", id=result["undo_id"], confirm=True)


def when(event):
    return event["start"][5:16], event["end"][5:16]


def test_create_search_update_and_undo_both(client, listed):
    made = client.call(CREATE, summary="Dentist", start="2030-03-04T09:00", location="Main St")
    assert (made["status"], made["calendar"], when(made)) == ("created", "Home", ("03-04T09:00", "03-04T10:00"))
    client.index()
    assert client.call("apple_calendar_search_events", query="dentist")["items"][0]["ref"] == made["ref"]
    changed = client.call(UPDATE, ref=made["ref"], summary="Doctor", start="2030-03-06T14:00", location="")
    event = client.call(GET, ref=made["ref"])
    assert (event["title"], event.get("location"), when(event)) == ("Doctor", None, ("03-06T14:00", "03-06T15:00"))
    assert "changed since" in client.error("apple_undo", id=made["undo_id"], confirm=True)["error"]
    undo(client, changed)
    assert listed("location", "2030-03-04") == ["Main St"]
    undo(client, made)
    assert listed("title", "2030-03") == []


def test_an_event_is_made_on_the_day_that_was_asked_in_any_zone(mac, store, listed, zone):
    store.calendar("Home")
    client = mac.client(TZ=zone, **WRITES)
    client.call(CREATE, summary="Timed", start="2030-03-09 23:30", duration_minutes=240)
    made = client.call(CREATE, summary="Trip", start="2030-03-10", end="2030-03-12")
    start = datetime(2030, 3, 9, 23, 30, tzinfo=ZoneInfo(zone))
    end = (start.astimezone(UTC) + timedelta(hours=4)).astimezone(start.tzinfo)
    assert (made["status"], made["all_day"]) == ("created", True)
    assert listed("start", "2030-03", client=client) == [start.isoformat(), "2030-03-10"]
    assert listed("end", "2030-03", client=client) == [end.isoformat(), "2030-03-12"]


@pytest.mark.parametrize(
    ("start", "change", "expected"),
    [
        (NINE, {"start": "2030-03-20T08:00"}, ("03-20T08:00", "03-20T09:00")),
        (NINE, {"start": "2030-03-01T08:00", "end": "8:15"}, ("03-01T08:00", "03-01T08:15")),
        (NINE, {"start": "2030-03-05"}, ("03-05T09:00", "03-05T10:00")),
        (NINE, {"start": "noon", "end": "9.30am ET"}, ("03-04T12:00", "03-04T14:30")),
        (NINE, {"start": "6 March 2030 afternoon"}, ("03-06T15:00", "03-06T16:00")),
        (NINE.date(), {"end": "March 7th"}, ("03-04", "03-07")),
        (NINE, {"duration_minutes": 20}, ("03-04T09:00", "03-04T09:20")),
        (NINE, {"all_day": True}, ("03-04", "03-04")),
        (NINE.date(), {"start": "2030-03-09"}, ("03-09", "03-09")),
        (NINE.date(), {"end": "2030-03-06"}, ("03-04", "03-06")),
        (NINE.date(), {"start": "2030-03-02T10:00"}, ("03-02T10:00", "03-02T11:00")),
    ],
)
def test_moving_either_way_never_puts_the_start_after_the_end(client, store, start, change, expected):
    ref = store.add_event("Meeting", start)
    before = when(client.call(GET, ref=ref))
    result = client.call(UPDATE, ref=ref, **change)
    assert (result["status"], when(result), when(client.call(GET, ref=ref))) == ("updated", expected, expected)
    undo(client, result)
    assert when(client.call(GET, ref=ref)) == before


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ({"end": "2030-03-04T08:00"}, "before it starts"),
        ({"end": "10:00", "duration_minutes": 5}, "Both"),
        ({"start": "2030-03-04", "duration_minutes": 30}, "whole days"),
        ({"start": "2030-03-04", "all_day": False}, "no time of day"),
        ({"start": "next month"}, "more than one day"),
        ({"start": "03/04"}, "as a date"),
        ({"summary": " "}, "empty"),
    ],
)
def test_an_unclear_request_sends_no_event(client, app, bad, named):
    assert named in client.error(CREATE, **{"summary": "x", "start": "2030-03-04T09:00"} | bad)["error"]
    assert app.events == []


def test_what_scripting_cannot_do_to_a_series_is_refused(client, store, app, listed):
    series = store.add_event("Weekly", NINE, repeat=Every("weekly", count=3))
    moved = store.detach(series, NINE + timedelta(weeks=2), NINE + timedelta(days=15))
    occurrence = listed("ref", "2030-03-11")[0]
    for ref in (series, moved, occurrence):
        assert "cannot" in client.error(DELETE, refs=[ref], confirm=True)["error"]
        assert "cannot" in client.error(UPDATE, ref=ref, start="2030-03-05T09:00")["error"]
    assert series in client.error(UPDATE, ref=occurrence, summary="Only this")["hint"]
    assert app.events == []
    assert client.call(UPDATE, ref=series, summary="All")["whole_series"]
    assert listed("title", "2030-03") == ["All", "All", "Weekly"]


def test_a_deletion_counts_only_if_the_event_is_gone(client, store, app):
    app.remember(keeps_events=True)
    assert "did not delete" in client.error(DELETE, refs=[store.add_event("Stays", NINE)], confirm=True)["error"]
    assert client.call("apple_undo")["items"] == []


def test_a_batch_reports_each_event_and_undo_makes_them_anew(client, store, listed):
    first, _, third = (store.add_event(title, NINE, description=title) for title in "ABC")
    holiday = store.add_event("D", date(2030, 3, 4), date(2030, 3, 5))
    store.insert("Alarm", calendaritem_owner_id=store.pk(first), trigger_interval=-60)
    refs = [first, "calendar:NONE", third, holiday, first]
    assert len(client.error(DELETE, refs=refs)["would"]["delete"]) == 3
    result = client.call(DELETE, refs=refs, confirm=True)
    assert [item["status"] for item in result["items"]] == ["deleted", "failed", "deleted", "deleted"]
    assert listed("title", "2030-03") == ["B"]
    restored = undo(client, result)["items"]
    assert [item.get("not_restored") for item in restored] == [["alarms"], None, None]
    assert client.call(GET, ref=restored[1]["ref"])["text"] == "C"
    assert listed("title", "2030-03-05") == ["D"]


def test_calendars_of_one_name_are_never_confused(client, store, listed):
    store.calendar("Home", "Google")
    event = {"summary": "New", "start": "2030-03-05"}
    assert len(client.error(CREATE, calendar="Home", **event)["candidates"]) == 2
    assert "apart" in client.error(CREATE, calendar="Home", account="Google", **event)["error"]
    store.add_event("Copy", NINE, unique_identifier="same")
    ref = store.add_event("Copy", NINE, account="Google", unique_identifier="same")
    client.call(CREATE, calendar="Home", account="Google", **event)
    client.call(DELETE, refs=[ref], confirm=True)
    assert listed("account", "2030-03") == ["iCloud", "Google"]


def test_the_default_calendar_is_never_a_shared_or_read_only_one(mac, client, store):
    for calendar in (store.calendar("Family", sharing_status=1), store.calendar("Birthdays", flags=5)):
        ref = store.add_event("Busy", NINE, calendar=calendar)
    event = {"summary": "New", "start": "tomorrow"}
    assert client.call(CREATE, **event)["calendar"] == "Home"
    assert mac.client(APPLE_CALENDAR_DEFAULT_CALENDAR="family", **WRITES).call(CREATE, **event)["shared"]
    assert "read-only" in client.error(CREATE, calendar="Birthdays", **event)["error"]
    assert "read-only" in client.error(UPDATE, ref=ref, summary="x")["error"]


def test_a_change_that_attendees_hear_of_needs_approval(client, store, app, listed):
    ref = store.add_event("Review", NINE, guests=[Guest("priya@example.com")])
    assert client.error(UPDATE, ref=ref, description="secret")["would"]["notifies"] == ["priya@example.com"]
    assert client.error(DELETE, refs=[ref], confirm=True)["status"] == "not_sent"
    client.answer = False
    assert client.error(UPDATE, ref=ref, description="secret", confirm=True)["status"] == "declined"
    assert app.events == []
    client.answer = True
    assert not client.call(UPDATE, ref=ref, description="secret", confirm=True)["undoable"]
    assert "priya@example.com" in client.questions[-1]
    assert "secret" in client.questions[-1]


def test_the_gate_the_scope_and_dry_run_send_no_event(mac, client, store, app):
    ref = store.add_event("Private", NINE, calendar="Work")
    assert not {CREATE, UPDATE, DELETE} & set(mac.client().tools)
    narrow = mac.client(APPLE_CALENDAR_CALENDARS="Home", **WRITES)
    assert "Unknown calendar" in narrow.error(CREATE, summary="x", start="today", calendar="Work")["error"]
    assert "Nothing has" in narrow.error(UPDATE, ref=ref, summary="x")["error"]
    assert "Nothing has" in narrow.error(DELETE, refs=[ref], confirm=True)["error"]
    assert client.call(CREATE, summary="x", start="2030-03-04", dry_run=True)["would"]["create"]["all_day"]
    assert when(client.call(UPDATE, ref=ref, end="11am", dry_run=True)["would"]["to"])[1] == "03-04T11:00"
    assert client.call(DELETE, refs=[ref], dry_run=True)["would"]["delete"][0]["title"] == "Private"
    assert app.events == []


def test_hostile_text_arrives_unchanged(client, store):
    texts = {"summary": HOSTILE, "description": HOSTILE + "x" * 1_000_000, "url": HOSTILE}
    made = client.call(CREATE, start="2030-03-04", **texts)
    assert store.sql("SELECT summary, description, url FROM CalendarItem") == [tuple(texts.values())]
    client.call(UPDATE, ref=made["ref"], location=HOSTILE)
    assert store.sql("SELECT title FROM Location") == [(HOSTILE,)]


def test_a_write_that_fails_half_way_says_so_and_can_be_undone(client, store, app, listed):
    ref = store.add_event("Meeting", NINE)
    app.fail(-10025, on="set location")
    result = client.call(UPDATE, ref=ref, start="2030-03-05", location="Room")
    assert (result["status"], result["not_as_asked"]) == ("partial", ["location"])
    assert "-10025" in client.error(UPDATE, ref=ref, location="Room")["error"]
    assert client.call(CREATE, summary="x", start="today", location="Room")["not_as_asked"] == ["location"]
    app.fail(None)
    undo(client, result)
    assert listed("title", "2030-03-04") == ["Meeting"]


def test_a_denial_and_a_timeout_are_errors(client, app):
    app.permit("refused")
    assert "Automation" in client.error(CREATE, summary="x", start="today")["error"]
    app.permit("granted")
    app.fail(-1712, on="make event", after_acting=True)
    assert client.error(CREATE, summary="x", start="today")["status"] == "unknown"
    assert app.changes == ["make event"]


def test_an_account_that_reports_the_icalendar_uid(client, app, listed):
    app.remember(reports_ical_uid=True)
    ref = client.call(CREATE, summary="Old", start="2030-03-04")["ref"]
    client.call(UPDATE, ref=ref, summary="New")
    assert (listed("ref", "2030-03"), listed("title", "2030-03")) == ([ref], ["New"])


def test_an_event_that_the_store_does_not_show_yet_can_be_undone(client, store, app, impatient):
    app.remember(lags=True)
    made = client.call(CREATE, summary="x", start="today")
    assert "shortly" in made["pending"]
    undo(client, made)
    assert store.sql("SELECT * FROM CalendarItem") == []
