"""Each test runs west of Greenwich, east of it, and a whole day ahead."""

from datetime import UTC, date, datetime, timedelta

import pytest


@pytest.fixture
def client(mac, zone):
    return mac.client(TZ=zone.key)


def test_an_all_day_reminder_keeps_its_day_everywhere(client, store, titles):
    for day in (8, 9, 10):
        store.add_reminder(f"Bins {day}", due=date(2025, 11, day))
    the_day = {"after": "2025-11-09", "before": "2025-11-09"}
    (item,) = client.call("apple_reminders_list_reminders", **the_day)["items"]
    assert (item["title"], item["due"], item["all_day"]) == ("Bins 9", "2025-11-09", True)
    assert titles(client, after="2025-11-09T15:00", before="2025-11-09T16:00") == ["Bins 9"]
    client.index()
    (hit,) = client.call("apple_search", query="bins", **the_day)["items"]
    assert (hit["title"], hit["due"], hit["date"]) == ("Bins 9", "2025-11-09", "2025-11-09")
    undated = client.call("apple_search", query="bins")["items"]
    assert {hit["title"]: hit["date"] for hit in undated}["Bins 9"] == "2025-11-09"


def test_a_day_is_overdue_only_once_it_is_over(client, store, titles, today):
    store.add_reminder("Yesterday", due=today - timedelta(days=1))
    store.add_reminder("Today", due=today)
    store.add_reminder("A minute ago", due=datetime.now(UTC) - timedelta(minutes=1))
    store.add_reminder("In an hour", due=datetime.now(UTC) + timedelta(hours=1))
    store.add_reminder("Done", due=today - timedelta(days=3), completed=True)
    assert titles(client, overdue=True, include_completed=True) == ["Yesterday", "A minute ago"]


def test_a_timed_reminder_is_in_local_time_with_its_offset(client, store, zone, titles):
    instant = datetime(2026, 7, 1, 23, 30, tzinfo=UTC)
    ref = store.add_reminder("Call", due=instant)
    local = instant.astimezone(zone)
    assert client.call("apple_reminders_get_reminder", ref=ref)["due"] == local.isoformat()
    assert titles(client, before=str(local.date())) == ["Call"]
    assert titles(client, before=str(local.date() - timedelta(days=1))) == []


def test_a_floating_time_keeps_its_wall_clock(client, store, zone, titles):
    ref = store.add_reminder("Pill", due=datetime.fromisoformat("2026-07-01T08:00"))
    due = client.call("apple_reminders_get_reminder", ref=ref)["due"]
    assert due == datetime(2026, 7, 1, 8, tzinfo=zone).isoformat()
    assert titles(client, after="2026-07-01T07:59", before="2026-07-01T08:01") == ["Pill"]


def test_soonest_first_then_priority_with_the_undated_and_completed_last(client, store, zone, titles):
    with store:
        store.add_reminder("Done", due=date(2020, 1, 1), completed=True)
        store.add_reminder("Undated")
        store.add_reminder("Undated, low", priority="low")
        store.add_reminder("Undated, high", priority="high")
        store.add_reminder("Early", due=datetime(2030, 3, 2, 0, 30, tzinfo=zone))
        store.add_reminder("That day", due=date(2030, 3, 2))
        store.add_reminder("Eve", due=datetime(2030, 3, 1, 23, 30, tzinfo=zone))
    order = ["Eve", "That day", "Early", "Undated, high", "Undated, low", "Undated", "Done"]
    assert titles(client, include_completed=True) == order


def test_a_floating_time_has_the_callers_offset_on_a_hit(mac, store):
    store.add_reminder("Pills", due=datetime.fromisoformat("2026-03-02T23:00"))
    client = mac.client(TZ="Asia/Shanghai")
    client.index()
    for tool in ("apple_search", "apple_reminders_search_reminders"):
        (hit,) = client.call(tool, query="pills")["items"]
        assert hit["due"] == hit["date"] == "2026-03-02T23:00:00+08:00"


def test_cupertinos_names_for_the_bounds_work(store, client, titles):
    for day in (1, 2, 3):
        store.add_reminder(f"March {day}", due=date(2026, 3, day))
    assert titles(client, due_after="2026-03-02", due_before="2026-03-02") == ["March 2"]
    assert "due_before" in client.error("apple_reminders_list_reminders", due_before="today", before="today")["error"]
