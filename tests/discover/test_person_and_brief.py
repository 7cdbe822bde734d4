import pytest

from pomona.api import StoreState, UnavailableError
from pomona_discover.naming import Naming
from tests.discover.planner import ADA, AGENDA, BOB, ME, day, event, say, task
from tests.host.fakes import gaps


@pytest.fixture
def plugins():
    return ["discover"]


@pytest.fixture
def apps(app, client):
    letters, shelf, diary, tasks = app("letters"), app("shelf"), app("diary", AGENDA), app("tasks", AGENDA)
    event(diary, "review", "Orion budget review", day(1, 15), ADA)
    event(diary, "lunch", "Lunch with Ada Byron", day(1, 12))
    event(diary, "past", "Kickoff", day(-5), ADA)
    event(diary, "bobs", "Squash", day(2, 0), BOB)
    task(tasks, "due", "Send Ada Byron the map", day(1))
    task(tasks, "late", "Bins", day(-2))
    task(tasks, "done", "Taxes", day(-2), done=True)
    shelf.put("budget", "The Orion budget is 40k.", date=day(-3))
    shelf.put("about", "Ada Byron prefers mornings.", date=day(-80))
    shelf.put("other", "A review of a novel by Ada Byronson.", date=day(-80))
    say(letters, ADA, "See you there.")
    say(letters, ME, "Looking forward to it.")
    say(letters, BOB, "Bring a racket.", thread="bob")
    client.index()
    return {"diary": diary, "letters": letters}


def refs(rows):
    return [row["ref"] for row in rows]


def test_a_person_across_apps(apps, client):
    result = client.call("apple_person", person="Ada Byron")
    assert refs(result["exchanges"]) == ["letters:m1", "letters:m0"]
    assert refs(result["meetings"]) == ["diary:lunch", "diary:review"]
    assert sorted(refs(result["mentions"])) == ["shelf:about", "tasks:due"]
    assert "truncated" not in result
    cut = client.call("apple_person", person="Ada Byron", limit=1)
    assert (cut["truncated"], cut["more_in"]) == (True, ["exchanges", "meetings"])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Ask Will about it", True),
        ("Will's map", True),
        ("call Will Friday", True),
        ("和Will开会", True),
        ("from will turner", True),
        ("I will ask", False),
        ("Will Smith was in it", False),
        ("Willow", False),
    ],
)
def test_a_first_name_in_text(text, named):
    assert Naming("Will Turner", "Will").found_in(text) == named


def test_a_day_has_its_events_tasks_and_reading(apps, client):
    result = client.call("apple_brief", date="tomorrow")
    assert refs(result["events"]) == ["diary:lunch", "diary:review"]
    assert (refs(result["due"]), refs(result["overdue"])) == (["tasks:due"], ["tasks:late"])
    related = {row["ref"]: row["why"] for row in result["events"][1]["related"]}
    assert related["shelf:budget"] == "same subject"
    assert related["letters:m1"] == "with Ada Byron"
    assert "letters:m2" not in related
    assert "person" not in result
    assert client.call("apple_brief", date="tomorrow", limit=1)["truncated"]


def test_one_event(apps, client):
    [shown] = client.call("apple_brief", ref="diary:review")["events"]
    assert "shelf:budget" in refs(shown["related"])
    assert "not an event" in client.error("apple_brief", ref="shelf:budget")["error"]
    assert "not both" in client.error("apple_brief", ref="diary:review", date="today")["hint"]


def test_a_denied_calendar_is_no_free_day(apps, client):
    apps["diary"].failure = UnavailableError(StoreState.DENIED, "Access is denied.", "Grant it.")
    result = client.call("apple_brief", date="tomorrow")
    assert (result["events"], refs(result["due"])) == ([], ["tasks:due"])
    assert "diary: Access is denied" in gaps(result)
    assert "diary: Access is denied" in gaps(client.call("apple_person", person="Ada Byron"))


def test_a_brief_needs_an_app_with_dates(client):
    assert "calendar" in client.error("apple_brief")["hint"]
