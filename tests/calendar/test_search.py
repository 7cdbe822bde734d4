from datetime import UTC, date, datetime, timedelta

import pytest

from pomona_calendar.decoders import meeting_url, own_words
from pomona_calendar.models import Details, Status
from pomona_calendar.testing import Every, Guest

SEARCH = "apple_calendar_search_events"
MONDAY = datetime(2020, 3, 2, 9, tzinfo=UTC)
GOOGLE_RULE = "-::~:~::~:~:~:~:~:~:~:~:~:~:~::~:~::-"
INVITATIONS = {
    "https://meet.google.com/abc-defg-hij": f"{GOOGLE_RULE}\nMit Google Meet teilnehmen: URL\nPIN: 123#\n{GOOGLE_RULE}",
    "https://teams.microsoft.com/l/meetup-join/19%3a": f"{'_' * 80}\nJetzt teilnehmen<URL>\nKennung: 1\n{'_' * 80}",
    "https://us02web.zoom.us/j/123?pwd=x": "Join Zoom Meeting\nURL\n\nMeeting ID: 123\n+16699006833,,123# US",
}


def titles(client, query, **arguments):
    client.index()
    return [hit["title"] for hit in client.call(SEARCH, query=query, **arguments)["items"]]


@pytest.mark.parametrize("url", INVITATIONS)
def test_the_link_is_extracted_and_the_dial_in_text_dropped(url):
    notes = f"Budget first.\n{INVITATIONS[url].replace('URL', url)}\nThen hiring."
    assert meeting_url(Details(notes, "", "https://example.com/agenda", (), None, None)) == url
    assert own_words(notes).split() == ["Budget", "first.", "Then", "hiring."]


def test_a_persons_own_ruled_sections_are_kept():
    assert own_words("One\n----------\nJoin the choir\n----------\nThree") == "One\nJoin the choir\nThree"


def test_notes_places_and_people_are_searched_but_not_boilerplate(client, store):
    notes = "About the budget\nJoin Zoom Meeting\nPasscode: 998877"
    store.add_event("Review", MONDAY, description=notes, location="Lisbon", guests=[Guest("p@example.com", "Priya")])
    store.add_event("Budget", MONDAY)
    assert titles(client, "budget") == ["Budget", "Review"]
    assert titles(client, "budget", scope="summary") == ["Budget"]
    assert titles(client, "lisbon") == titles(client, "budget", person="p@example.com") == ["Review"]
    assert titles(client, "zoom passcode 998877") == []


def test_a_series_is_one_hit_and_a_date_filter_goes_by_its_occurrences(client, store):
    series = store.add_event("Choir", MONDAY, repeat=Every("weekly"))
    store.detach(series, MONDAY + timedelta(weeks=1), MONDAY + timedelta(days=8))
    client.index()
    (hit,) = client.call(SEARCH, query="choir")["items"]
    assert datetime.fromisoformat(hit["next_start"]) > datetime.now(UTC) - timedelta(hours=1)
    for tool in (SEARCH, "apple_search"):
        (hit,) = client.call(tool, query="choir", after="2026-03-01", before="2026-03-03")["items"]
        assert (hit["ref"], hit["start"]) == (f"{series}@20260302T090000", "2026-03-02T09:00:00+00:00")
    assert titles(client, "choir", after="2026-03-03", before="2026-03-08") == []
    assert titles(client, "choir", before="2020-03-01") == []


def test_a_range_whose_start_moves_on_loses_what_has_ended(client, store):
    store.add_event("Choir", MONDAY, repeat=Every("weekly"))
    store.add_event("Choir trip", MONDAY + timedelta(days=1))
    client.index()

    def days(after):
        return sorted(hit["date"][:10] for hit in client.call("apple_search", query="choir", after=after)["items"])

    assert days("2020-03-02T08:00Z") == days("2020-03-02T09:01Z") == ["2020-03-02", "2020-03-03"]
    assert days("2020-03-02T23:00Z") == ["2020-03-03", "2020-03-09"]
    assert days("2020-03-04T00:00Z") == ["2020-03-09"]
    assert days("2020-03-02T08:00Z") == ["2020-03-02", "2020-03-03"]
    store.add_event("Choir dinner", MONDAY + timedelta(days=2))
    assert days("2020-03-02T08:00Z") == ["2020-03-02", "2020-03-03", "2020-03-04"]


def test_a_range_without_a_start_gives_the_last_occurrence(client, store):
    store.add_event("Course", MONDAY, repeat=Every("weekly", count=3))
    client.index()
    assert client.call(SEARCH, query="course", before="2060")["items"][0]["start"].startswith("2020-03-16")


def test_a_date_filter_finds_an_all_day_event_on_its_day_alone(mac, store, zone):
    store.add_event("Holiday", date(2026, 3, 2))
    days = ["2026-03-01", "2026-03-02", "2026-03-03"]
    assert [titles(mac.client(TZ=zone), "holiday", after=day, before=day) for day in days] == [[], ["Holiday"], []]


def test_changes_reach_the_index_whatever_last_modified_says(client, store):
    ref = store.add_event("Lunch", MONDAY, description="pizza", location="Rome", last_modified=1)
    assert titles(client, "pizza") == ["Lunch"]
    store.edit(ref, description="sushi", last_modified=1)
    assert (titles(client, "pizza"), titles(client, "sushi")) == ([], ["Lunch"])
    store.sql("UPDATE Location SET title = 'Oslo'")
    assert titles(client, "oslo") == ["Lunch"]
    store.edit(ref, status=Status.CANCELLED)
    assert (titles(client, "lunch"), titles(client, "lunch", include_cancelled=True)) == ([], ["Lunch"])


def test_a_search_of_all_apps_gives_the_day_and_the_floating_time_of_the_callers_zone(mac, store):
    store.add_event("Launch day", date(2026, 3, 2))
    store.add_event("Launch run", datetime.fromisoformat("2026-03-02T23:00"))
    client = mac.client(TZ="Pacific/Kiritimati")
    client.index()
    for dates in ({}, {"after": "2026-03-02", "before": "2026-03-02"}):
        hits = client.call("apple_search", query="launch", **dates)["items"]
        assert sorted(hit["date"] for hit in hits) == ["2026-03-02", "2026-03-02T23:00:00+14:00"]
        assert all(hit["start"] == hit["date"] for hit in hits)


def test_a_name_says_which_guests_have_it_within_the_scope(mac, store, client):
    store.add_event("Review", MONDAY, guests=[Guest("chen@post.example", "Mark Chen")])
    store.add_event("Lunch", MONDAY, guests=[Guest("mo@corp.example", "Mark Ortiz"), Guest("ann@post.example")])
    others = client.call("apple_calendar_list_events", person="Mark")["person"]["others"]
    assert {each["name"] for each in others} == {"Mark Chen", "Mark Ortiz"}
    narrow = mac.client(POMONA_EXCLUDE_PEOPLE="ann@post.example")
    assert "Ortiz" not in str(narrow.call("apple_calendar_list_events", person="Mark"))
