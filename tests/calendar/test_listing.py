from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from pomona.testing import check_plugin
from pomona_calendar.models import Response, Status
from pomona_calendar.store import MONTEREY_STORE_PATH, STORE_PATH, VENTURA_STORE_PATH
from pomona_calendar.testing import CalendarBuilder, Every, Guest

LIST, GET = "apple_calendar_list_events", "apple_calendar_get_event"
NINE = datetime(2026, 3, 2, 9, tzinfo=UTC)
DAY = "2026-03-02"
PRIYA = Guest("priya@example.com", "Priya Raman")


def test_the_demo_keeps_the_plugin_contract(mac):
    mac.build_demo()
    check_plugin(mac, "calendar")


def test_all_day_events_keep_their_days_in_every_zone(mac, store, listed, zone):
    store.add_event("Trip", date(2026, 8, 21), start_date=808963200, end_date=809135999)
    store.add_event("Ends at midnight", date(2026, 8, 21), end_date=808963200 + 86400)
    store.add_event("Over the change of clocks", date(2026, 3, 8), date(2026, 3, 10))
    client = mac.client(TZ=zone)
    days = [listed("title", f"2026-08-{day}", client=client) for day in (20, 21, 22, 23)]
    assert days == [[], ["Trip", "Ends at midnight"], ["Trip"], []]
    assert listed("end", "2026-08-21", client=client) == ["2026-08-22", "2026-08-21"]
    assert listed("end", "2026-03-10", client=client) == ["2026-03-10"]


def test_a_floating_event_keeps_its_clock_time_and_a_zoned_one_its_instant(mac, store, listed, zone):
    store.add_event("Pill", NINE.replace(tzinfo=None))
    store.add_event("Call", datetime(2026, 3, 5, 9, tzinfo=timezone(timedelta(hours=2))))
    starts = listed("start", "2026-03", client=mac.client(TZ=zone))
    expected = [NINE.replace(tzinfo=ZoneInfo(zone)), datetime(2026, 3, 5, 7, tzinfo=UTC).astimezone(ZoneInfo(zone))]
    assert starts == [each.isoformat() for each in expected]


def test_the_calendars_own_zone_setting(mac, store, listed):
    store.add_event("Call", NINE + timedelta(hours=9))
    client = mac.client(APPLE_CALENDAR_TIMEZONE="Asia/Tokyo")
    assert listed("start", "2026-03-03", client=client) == ["2026-03-03T03:00:00+09:00"]


def test_a_range_takes_what_overlaps_it(store, listed):
    store.add_event("Ends as it begins", NINE - timedelta(hours=1), NINE)
    store.add_event("Under way", NINE - timedelta(days=40), NINE + timedelta(days=40))
    store.add_event("No length", NINE, NINE)
    store.add_event("Begins as it ends", NINE + timedelta(hours=1))
    assert listed("title", f"{DAY}T09:00", f"{DAY}T10:00") == ["Under way", "No length"]


def test_declined_and_cancelled_events_are_out_unless_asked_for(mac, store, listed):
    store.add_event("Declined", NINE, guests=[Guest("me@example.com", response=Response.DECLINED, me=True)])
    store.add_event("Cancelled", NINE, status=Status.CANCELLED)
    maybe, no = Guest("me@example.com", response=3, me=True), Guest("x@example.com", response=2)
    store.add_event("Tentative", NINE, guests=[no, maybe], status=2, invitation_status=3)
    assert listed("my_response", DAY) == ["tentative"]
    assert listed("title", DAY, include_declined=True) == ["Declined", "Tentative"]
    assert listed("title", DAY, client=mac.client(APPLE_CALENDAR_INCLUDE_CANCELLED="1")) == ["Cancelled", "Tentative"]


@pytest.mark.parametrize("unset", ["CalendarItem SET self_attendee_id = 0", "Participant SET is_self = 0"])
def test_either_mark_tells_which_attendee_is_the_user(store, listed, unset):
    store.add_event("Declined", NINE, guests=[PRIYA, Guest("me@example.com", response=2, me=True)])
    store.sql(f"UPDATE {unset}")
    assert listed("title", DAY) == []


def test_a_rescheduled_meeting_on_several_calendars_is_listed_once(store, listed):
    store.add_event("Review", NINE - timedelta(hours=1), unique_identifier="m", status=Status.CANCELLED)
    for calendar in (store.calendar("Room", flags=1), store.calendar("Work")):
        store.add_event("Review", NINE, unique_identifier="m", calendar=calendar)
    assert listed("calendar", DAY) == ["Work"]
    assert listed("calendar", DAY, calendar="Room") == ["Room"]


def test_every_enabled_account_is_read_and_namesakes_are_told_apart(client, store, listed):
    for account in ("iCloud", "Google", "Old"):
        store.add_event(f"In {account}", NINE, account=account)
    store.sql("UPDATE Store SET disabled = 1 WHERE name = 'Old'")
    assert listed("account", DAY, calendar="home") == ["iCloud", "Google"]
    calendars = client.call("apple_calendar_list_calendars")["items"]
    assert [(each["account"], each["events"]) for each in calendars] == [("iCloud", 1), ("Google", 1)]
    assert listed("title", DAY, calendar=calendars[1]["id"]) == listed("title", DAY, account="google") == ["In Google"]
    assert "Home" in client.error(LIST, calendar="Hom")["hint"]


def test_what_is_no_event_is_not_listed(store, listed):
    for column, value in (("hidden", 1), ("phantom_master", 1), ("entity_type", 3)):
        store.add_event(column, NINE, **{column: value})
    store.add_event("Guess", NINE, calendar=store.calendar("Found in Mail", flags=262149))
    assert listed("title", DAY) == []
    assert listed("title", DAY, calendar="Found in Mail") == ["Guess"]


def test_a_damaged_row_costs_only_itself(client, store, listed):
    for start in (None, "soon", 1e300):
        store.add_event("Undated", NINE, start_date=start)
    store.add_event(b"Bad \xff", NINE, end_date=None, start_tz="../../etc", UUID=None, status="x")
    store.add_event("Endless", NINE, end_date=1e14)
    assert listed("title", DAY) == ["Bad \ufffd", "Endless"]
    assert client.call(GET, ref=listed("ref", DAY)[0])["title"] == "Bad \ufffd"
    assert client.call("apple_calendar_diagnostics")["probes"][0]["without_a_date"] == 3


def test_a_cut_list_says_how_far_it_is_complete(client, store):
    store.add_event("Daily", NINE, repeat=Every("daily"))
    first = client.call(LIST, after=DAY, limit=4)
    assert first["range"] == {"after": f"{DAY}T00:00:00+00:00", "before": "2026-03-09T00:00:00+00:00"}
    assert (first["truncated"], first["total"], first["complete_until"]) == (True, 7, "2026-03-06T09:00:00+00:00")
    rest = client.call(LIST, after=DAY, limit=4, cursor=first["next_cursor"])
    assert [item["start"][8:10] for item in rest["items"]] == ["06", "07", "08"]
    assert "truncated" not in rest


@pytest.mark.usefixtures("store")
@pytest.mark.parametrize(("after", "before", "days"), [("monday", "friday", 5), ("saturday", "monday", 3)])
def test_a_range_of_weekdays_runs_forwards_whatever_today_is(client, after, before, days):
    start, end = map(datetime.fromisoformat, client.call(LIST, after=after, before=before)["range"].values())
    assert (end - start).days == days


def test_an_absurd_range_is_cut_and_says_so(client, store):
    store.add_event("Once", NINE)
    result = client.call(LIST, after="2026-01-01", before="8999-01-01")
    assert (result["truncated"], result["range"]["before"]) == (True, "2027-01-02T00:00:00+00:00")
    assert "366 days" in result["degraded"][0]["reason"]


def test_a_denied_store_is_no_free_day_and_no_older_store_stands_in(mac, client, store):
    CalendarBuilder(mac.home, VENTURA_STORE_PATH).add_event("Stale", NINE)
    with mac.denied(store.path.parent):
        for result in (
            client.call(LIST, after=DAY),
            client.call("apple_calendar_find_availability", duration_minutes=5),
        ):
            assert result["items"] == []
            assert "Full Disk Access" in result["degraded"][0]["hint"]


def test_the_store_is_found_before_and_after_the_upgrade_that_moves_it(mac, client, listed):
    (mac.home / MONTEREY_STORE_PATH).parent.mkdir(parents=True)
    (mac.home / MONTEREY_STORE_PATH).touch()
    assert "macOS 12" in client.call(LIST)["degraded"][0]["reason"]
    for path in (VENTURA_STORE_PATH, STORE_PATH):
        CalendarBuilder(mac.home, path).add_event(str(path), NINE)
        assert listed("title", DAY) == [str(path)]


def test_an_event_in_full(client, store):
    boss = [Guest("boss@example.com", "The Boss", organizer=True), Guest("boss@example.com", "The Boss")]
    guests = [Guest("a+b@example.com", response=7), *boss]
    ref = store.add_event("Review", NINE, guests=guests, location="Pier 9\nDock", description="<b>Bring</b> it<br>now")
    pk = store.pk(ref)
    store.sql("UPDATE Participant SET email = NULL")
    store.insert("Alarm", calendaritem_owner_id=pk, trigger_interval=-900)
    store.insert("Alarm", calendaritem_owner_id=pk, default_alarm=1)
    store.insert("Attachment", owner_id=pk, file_id=store.insert("AttachmentFile", filename="plan.pdf"))
    store.insert("Conference", owner_id=pk, url="https://video.example/1")
    event = client.call(GET, ref=ref.lower())
    assert event["attendees"] == [
        {"name": "The Boss", "handle": "boss@example.com", "response": "accepted", "organizer": True},
        {"handle": "a+b@example.com", "response": "code 7"},
    ]
    assert (event["text"], event["location"]) == ("Bring it\nnow", "Pier 9, Dock")
    assert (event["alarms"], event["attached_files"]) == ([{"minutes_before": 15}], ["plan.pdf"])
    assert event["meeting_url"] == "https://video.example/1"


def test_a_birthday_without_a_year_has_no_age(client, store, listed):
    birthdays = store.calendar("Geburtstage", flags=5)
    store.set_property("BirthdayCalendarID", birthdays)
    for year in (1604, 1990):
        store.add_event(str(year), date(year, 3, 2), calendar=birthdays, repeat=Every("yearly"))
    assert [client.call(GET, ref=ref).get("age") for ref in listed("ref", DAY)] == [None, 36]


def test_person_filters_by_address_or_name(store, listed):
    store.add_event("With Priya", NINE, guests=[PRIYA])
    store.add_event("Alone", NINE)
    assert listed("title", DAY, person="PRIYA@example.com") == listed("title", DAY, person="priya") == ["With Priya"]


@pytest.mark.parametrize(
    "settings", [{"APPLE_CALENDAR_CALENDARS": "Home"}, {"APPLE_CALENDAR_EXCLUDE_CALENDARS": "Work"}, None]
)
def test_scope_bounds_lists_refs_and_counts(mac, store, listed, settings):
    store.add_event("Open", NINE)
    series = store.add_event("Secret", NINE, calendar="Work", guests=[PRIYA], repeat=Every("daily"))
    moved = store.detach(series, NINE + timedelta(days=1), NINE + timedelta(hours=2))
    client = mac.client(**settings or {"POMONA_EXCLUDE_PEOPLE": PRIYA.email})
    assert listed("title", DAY, client=client) == ["Open"]
    for ref in (series, moved, f"{series}@20260302T090000"):
        assert "Nothing has the ref" in client.error(GET, ref=ref)["error"]
    assert client.call("apple_calendar_list_accounts")["items"][0]["events"] == 1
    assert client.call("apple_calendar_search_events", query="secret")["items"] == []
