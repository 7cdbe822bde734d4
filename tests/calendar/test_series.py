from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from pomona_calendar.models import Status
from pomona_calendar.testing import Every, Guest

LIST, GET = "apple_calendar_list_events", "apple_calendar_get_event"
NEW_YORK = ZoneInfo("America/New_York")
MONDAY = datetime(2026, 3, 2, 9, tzinfo=NEW_YORK)
WEEK = timedelta(weeks=1)


def days(starts):
    return [start[5:10] for start in starts]


def march(zone=NEW_YORK):
    return datetime(2026, 3, 1, tzinfo=zone), datetime(2026, 3, 20, tzinfo=zone)


def test_a_series_keeps_its_time_of_day_when_the_clocks_change(store, listed):
    store.add_event("Weekly", MONDAY, repeat=Every("weekly", count=2))
    assert listed("start", "2026") == ["2026-03-02T14:00:00+00:00", "2026-03-09T13:00:00+00:00"]


def test_a_repeat_that_is_under_way_is_found(store, listed):
    store.add_event("Weekly", MONDAY - 300 * WEEK, repeat=Every("weekly"))
    assert listed("title", "2026-03-02T14:30", "2026-03-02T14:31") == ["Weekly"]


def test_the_row_that_hung_another_reader(store, listed):
    store.add_event("Real", MONDAY, start_date=732059100, end_date=732062700, repeat=Every("weekly", 2, "D=0WE", 4))
    assert listed("start", "2024") == [f"2024-{day}T21:45:00+00:00" for day in ("03-13", "03-27", "04-10", "04-24")]


def test_deleted_moved_and_cancelled_occurrences(client, store, listed):
    series = store.add_event("Weekly", MONDAY, repeat=Every("weekly"), guests=[Guest("p@example.com", "Priya")])
    slot = listed("ref", "2026-03-16")[0]
    store.skip(series, MONDAY + WEEK)
    moved = store.detach(series, MONDAY + 2 * WEEK, MONDAY + 10 * WEEK + timedelta(days=1))
    store.detach(series, MONDAY + 3 * WEEK, MONDAY + 3 * WEEK, status=Status.CANCELLED)
    assert days(listed("start", "2026-03")) == ["03-02", "03-30"]
    assert listed("with", "2026-05-12") == [["Priya"]]
    event = client.call(GET, ref=slot)
    assert (event["ref"], event["series"], event["recurrence"]) == (moved, series, "every week")
    for gone in ("20260309T130000", "20260303T140000", "99991231", "soon"):
        client.error(GET, ref=f"{series}@{gone}")


def test_an_occurrences_ref_is_the_same_in_every_zone(mac, store, listed, zone):
    for start in (MONDAY, MONDAY.date(), MONDAY.replace(tzinfo=None)):
        store.add_event("Weekly", start, repeat=Every("weekly"))
    client = mac.client(TZ=zone)
    refs, starts = (listed(field, "2026-03-15", "2026-03-18", client=client) for field in ("ref", "start"))
    assert set(refs) == set(listed("ref", "2026-03-16"))
    assert [client.call(GET, ref=ref)["start"] for ref in refs] == starts


def test_the_cache_decides_inside_its_window_and_the_rule_beyond(store, listed):
    cached = store.add_event("Cached", MONDAY - WEEK, repeat=Every("weekly"))
    store.add_event("Not cached", MONDAY, repeat=Every("weekly"), calendar="Other")
    single = store.add_event("Single", MONDAY + timedelta(days=1))
    store.cache_window(*march())
    store.cache(cached, [MONDAY, MONDAY + 2 * WEEK])
    store.cache(single, [MONDAY + timedelta(days=1)])
    starts = listed("start", "2026-02-01", "2026-03-24", calendar="Home")
    assert days(starts) == ["02-23", "03-02", "03-03", "03-16", "03-23"]
    assert days(listed("start", "2026-03-01", "2026-03-10", calendar="Other")) == ["03-02", "03-09"]


@pytest.mark.parametrize("named_zone", [True, False])
def test_all_day_occurrences_from_a_cache_of_another_zone(mac, store, listed, zone, named_zone):
    series = store.add_event("Weekend", date(2026, 3, 7), date(2026, 3, 8), repeat=Every("weekly"))
    tokyo = ZoneInfo("Asia/Tokyo")
    store.cache(series, [datetime.combine(date(2026, 3, day), time.min, tokyo) for day in (7, 14)], timedelta(days=2))
    if named_zone:
        store.cache_window(*march(tokyo))
    client = mac.client(TZ=zone)
    assert listed("start", "2026-03-08", "2026-03-21", client=client) == ["2026-03-07", "2026-03-14", "2026-03-21"]


@pytest.mark.parametrize(
    "unknown",
    [
        {"repeat": Every("weekly", specifier="W=10")},
        {"repeat": Every("monthly", specifier="D=+9MO")},
        {"repeat": Every("weekly"), "calendar_scale": "chinese"},
        {"repeat": Every("weekly"), "start_tz": "Mars/Olympus"},
        {"has_recurrences": 1},
    ],
)
def test_a_rule_that_is_not_understood_is_never_guessed(client, store, unknown):
    series = store.add_event("Odd", MONDAY, **unknown)
    store.cache_window(*march())
    store.cache(series, [MONDAY, MONDAY + 2 * WEEK])
    inside = client.call(LIST, after="2026-03-02", before="2026-03-18")
    assert days(item["start"] for item in inside["items"]) == ["03-02", "03-16"]
    assert "unknown" in inside["note"]
    assert "degraded" not in inside
    beyond = client.call(LIST, after="2026-04")
    assert (beyond["items"], beyond["truncated"]) == ([], True)
    assert "Odd" in beyond["degraded"][0]["reason"]
    free = client.call("apple_calendar_find_availability", duration_minutes=30, after="2026-04")
    assert free["items"] == []
    assert free["degraded"]


def test_an_unknown_rule_that_has_ended_is_no_gap(store, listed):
    store.add_event("Odd", MONDAY, repeat=Every("weekly", specifier="W=10", until=MONDAY + WEEK))
    assert listed("title", "2026-04") == []


@pytest.mark.timeout(20)
def test_absurd_rules_end(client, store, listed):
    for rule in (Every("daily", 1, "O=2;M=30"), Every("weekly", 1, "D=0MO;S=5"), Every("daily", 2**62)):
        store.add_event("Never again", MONDAY, repeat=rule)
    store.add_event("Since 1001", datetime(1001, 1, 1, tzinfo=UTC), repeat=Every("daily"))
    assert listed("title", "8000-01-01") == listed("title", "2027-01-01") == ["Since 1001"]
    store.add_event("Counted", MONDAY, repeat=Every("yearly", count=2**40))
    assert "100 years" in client.call(LIST, after="8000")["degraded"][0]["reason"]


@pytest.mark.parametrize(
    ("rule", "words", "expected"),
    [
        (Every("yearly", 1, "D=+4TH;O=11"), "every year in November on the 4th Thursday", ["11-26"]),
        (Every("monthly", 4, "M=-1"), "every 4 months on the last day", ["03-31", "07-31", "11-30"]),
        (
            Every("monthly", 6, "D=0MO,0TU,0WE,0TH,0FR;S=-1"),
            "every 6 months on weekdays, only the last of them",
            ["03-31", "09-30"],
        ),
        (Every("daily", until=MONDAY + timedelta(days=1)), "every day, until 2026-03-03", ["03-03"]),
    ],
)
def test_apples_specifiers(client, store, listed, rule, words, expected):
    series = store.add_event("Series", MONDAY, repeat=rule)
    assert days(listed("start", "2026")) == ["03-02", *expected]
    assert client.call(GET, ref=series)["recurrence"] == words
