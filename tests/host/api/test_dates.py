from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from pomona.api import ToolError, from_apple_time, parse_range, parse_when, to_apple_time
from tests.host.fakes import refs

NEW_YORK = ZoneInfo("America/New_York")
NOW = datetime(2026, 3, 7, 12, tzinfo=NEW_YORK)  # a Saturday; the clocks go forward that night


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("today", "2026-03-07T00:00-05:00"),
        (" Yesterday ", "2026-03-06T00:00-05:00"),
        ("friday", "2026-03-13T00:00-04:00"),
        ("sat", "2026-03-07T00:00-05:00"),
        ("next saturday", "2026-03-14T00:00-04:00"),
        ("last saturday", "2026-02-28T00:00-05:00"),
        ("next monday 09:00", "2026-03-09T09:00-04:00"),
        ("tomorrow at 12am", "2026-03-08T00:00-05:00"),
        ("tomorrow 3:30 pm", "2026-03-08T15:30-04:00"),
        ("-7d", "2026-02-28T12:00-05:00"),
        ("3 days ago", "2026-03-04T00:00-05:00"),
        ("+2w", "2026-03-21T12:00-04:00"),
        ("+1d", "2026-03-08T12:00-04:00"),
        ("+24h", "2026-03-08T13:00-04:00"),
        ("last month", "2026-02-01T00:00-05:00"),
        ("2026-07-01T09:00", "2026-07-01T09:00-04:00"),
        ("2026-07-01T09:00:00Z", "2026-07-01T05:00-04:00"),
        ("2026-07-01 09:00+02:00", "2026-07-01T03:00-04:00"),
        ("2026年7月1日", "2026-07-01T00:00-04:00"),
    ],
)
def test_a_date_is_read_in_the_users_zone(text, start):
    assert parse_when(text, NOW).start.isoformat(timespec="minutes") == start


def test_a_bare_weekday_is_the_last_one_when_searching():
    assert parse_range("friday", None, NOW).start.day == 6


def test_a_month_back_from_the_31st_is_the_last_day_of_a_shorter_month():
    assert parse_when("-1mo", NOW.replace(day=31)).start.day == 28


@pytest.mark.parametrize(("day", "hours"), [("2026-03-08", 23), ("2026-11-01", 25), ("2026-06-01", 24)])
def test_a_bare_day_is_included_whole_when_the_clocks_change(day, hours):
    low, high = parse_range(day, day, NOW).unix()
    assert high - low == hours * 3600


@pytest.mark.parametrize(
    "text",
    [" ", "soon", "01/02/2026", "2026-02-30", "2026-13", "today 25:00", "today 13pm", "7d", "+9999999y", "0001", "\0"],
)
def test_a_bad_date_is_refused_with_examples(text):
    with pytest.raises(ToolError, match="as a date") as raised:
        parse_when(text, NOW)
    assert "-7d" in raised.value.hint


def test_a_backwards_range_is_refused():
    with pytest.raises(ToolError, match="not earlier"):
        parse_range("today", "yesterday", NOW)


def test_apple_times_round_trip_and_nonsense_is_no_time():
    assert from_apple_time(to_apple_time(NOW)) == NOW
    assert [from_apple_time(each) for each in (None, "1", 1e18, float("nan"), -63114076800)] == [None] * 5


def test_each_client_filters_and_reads_times_in_its_own_zone(mac, shelf, client):
    ref = shelf.put("a", "late", date=datetime(2026, 3, 14, 23, 30, tzinfo=UTC))
    client.index()
    day = {"after": "2026-03-15", "before": "2026-03-15"}
    assert refs(client.call("apple_search", **day)) == []
    found = mac.client(TZ="Asia/Shanghai").call("apple_search", **day)
    assert refs(found) == [ref]
    assert found["items"][0]["date"] == "2026-03-15T07:30:00+08:00"
    assert found["range"] == {"after": "2026-03-15T00:00:00+08:00", "before": "2026-03-16T00:00:00+08:00"}


@pytest.mark.parametrize(("past", "days"), [(True, (2, 7)), (False, (9, 14))])
def test_monday_to_friday_is_one_week_on_a_wednesday_too(past, days):
    dates = parse_range("monday", "friday", NOW.replace(day=4), past=past)
    assert (dates.start.day, dates.end.day) == days
