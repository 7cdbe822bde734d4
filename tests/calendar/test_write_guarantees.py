"""What holds for every write, whatever the store, Calendar or the user does meanwhile."""

import json
import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from pomona_calendar.models import Availability, Status
from pomona_calendar.testing import Guest

CREATE, UPDATE, DELETE = (f"apple_calendar_{name}" for name in ("create_event", "update_event", "delete_events"))
NINE = datetime(2030, 3, 4, 9, tzinfo=UTC)
EVENT = {"summary": "Dentist", "start": "2030-03-04T09:00"}
PRIYA = [Guest("priya@example.com")]
MAX_EVENTS = 40

TOUCHES = {
    "alarm": lambda store, pk: store.insert("Alarm", calendaritem_owner_id=pk, trigger_interval=-600),
    "attendee": lambda store, pk: store.insert("Participant", owner_id=pk, entity_type=7, email="bo@example.com"),
    "attachment": lambda store, pk: store.insert(
        "Attachment", owner_id=pk, file_id=store.insert("AttachmentFile", filename="x-ray.png")
    ),
    "travel": lambda store, pk: store.update("CalendarItem", pk, travel_time=900),
    "free": lambda store, pk: store.update("CalendarItem", pk, availability=Availability.FREE),
    "tentative": lambda store, pk: store.update("CalendarItem", pk, status=Status.TENTATIVE),
    "call": lambda store, pk: store.insert("Conference", owner_id=pk, url="https://meet.example/1"),
    "notes": lambda store, pk: store.update("CalendarItem", pk, description="Bring the card"),
}


@pytest.fixture
def client(mac, store):
    store.calendar("Home")
    return mac.client(APPLE_CALENDAR_ALLOW_WRITES="1")


@pytest.fixture
def app(mac):
    return mac.app("calendar")


def undo(client, result):
    return client.attempt("apple_undo", id=result["undo_id"], confirm=True)[0]


def titles(store):
    return [title for (title,) in store.sql("SELECT summary FROM CalendarItem ORDER BY ROWID")]


def rewrite_state(mac, change):
    with closing(sqlite3.connect(mac.data_dir / "journal.sqlite")) as journal, journal:
        ((key, state),) = journal.execute("SELECT id, state FROM writes ORDER BY id DESC LIMIT 1")
        journal.execute("UPDATE writes SET state = ? WHERE id = ?", (json.dumps(change(json.loads(state))), key))


@pytest.mark.parametrize("trouble", ["busy", "denied"])
def test_a_store_that_fails_after_the_script_does_not_fail_the_write(mac, client, store, impatient, trouble):
    with ExitStack() as stack:
        mac.after_script = lambda: stack.enter_context(
            mac.busy() if trouble == "busy" else mac.denied(store.path.parent)
        )
        made = client.call(CREATE, **EVENT)
        mac.after_script = lambda: None
    assert (made["status"], made["degraded"][0]["capability"]) == ("created", "verification")
    assert "Try again" not in str(made)
    assert (undo(client, made)["status"], titles(store)) == ("undone", [])


def test_an_event_that_calendar_does_not_give_back_keeps_its_undo(client, store, app):
    app.fail(-10000, on="get recurrence")
    made = client.call(CREATE, **EVENT)
    app.fail(None)
    assert made["status"] == "unverified"
    assert (undo(client, made)["status"], titles(store)) == ("undone", [])


@pytest.mark.parametrize("touch", TOUCHES)
@pytest.mark.parametrize("write", ["create", "create while the store lags", "update"])
def test_undo_leaves_an_event_that_the_user_has_touched(client, store, app, impatient, write, touch):
    if write == "update":
        result = client.call(UPDATE, ref=store.add_event("Old", NINE - timedelta(days=1)), **EVENT)
    else:
        app.remember(**{"lags": True} if "lags" in write else {})
        result = client.call(CREATE, **EVENT)
        store.sql("UPDATE CalendarItem SET hidden = 0")
    TOUCHES[touch](store, store.pk(result["ref"]))
    assert "changed since" in undo(client, result)["error"]
    assert titles(store) == ["Dentist"]


def test_an_alarm_that_only_calendar_shows_yet_stops_the_undo(client, store, app, impatient):
    app.remember(lags=True)
    made = client.call(CREATE, **EVENT)
    TOUCHES["alarm"](store, store.pk(made["ref"]))
    assert "changed since" in undo(client, made)["error"]


def test_what_an_event_had_before_and_what_a_sync_adds_do_not_stop_the_undo(client, store):
    ref = store.add_event("Old", NINE)
    for touch in TOUCHES.keys() - {"attendee", "tentative"}:
        TOUCHES[touch](store, store.pk(ref))
    changed = client.call(UPDATE, ref=ref, summary="New", all_day=True)
    store.edit(ref, status=Status.CONFIRMED)
    assert (undo(client, changed)["status"], titles(store)) == ("undone", ["Old"])


def test_entries_of_the_first_release_are_undone(mac, client, store):
    def released(state):
        del state["extras"], state["expected"]["alarms"]
        return state

    made = client.call(CREATE, **EVENT)
    rewrite_state(mac, released)
    changed = client.call(UPDATE, ref=made["ref"], summary="Doctor")
    rewrite_state(mac, released)
    assert (undo(client, changed)["status"], titles(store)) == ("undone", ["Dentist"])
    TOUCHES["alarm"](store, store.pk(made["ref"]))
    assert "alarms" in undo(client, made)["error"]
    store.sql("DELETE FROM Alarm")
    assert (undo(client, made)["status"], titles(store)) == ("undone", [])
    deleted = client.call(DELETE, refs=[store.add_event("Gone", NINE)], confirm=True)
    rewrite_state(mac, lambda state: {"events": state["items"]})
    assert (undo(client, deleted)["status"], titles(store)) == ("undone", ["Gone"])


def test_the_approval_shows_everything_in_full(client, store):
    title, guests = "Review " * 60 + "END", [Guest(f"guest{number}@example.com") for number in range(30)]
    ref = store.add_event(title, NINE, guests=guests)
    client.answer = False
    texts = {"summary": "s" * 400 + "ONE", "description": "Thanks!" + "\n" * 2000 + "SECRET", "location": ""}
    client.error(UPDATE, ref=ref, start="2030-03-05", confirm=True, **texts)
    client.error(DELETE, refs=[ref, store.add_event("Alone", NINE)], confirm=True)
    changing, deleting = client.questions
    for part in (title, "2030-03-04T09:00", *(each.email for each in guests)):
        assert part in changing
        assert part in deleting
    for part in (texts["summary"], "blank lines]\nSECRET", "location is removed", "New time: 2030-03-05T09:00"):
        assert part in changing
    assert "Alone" in deleting


def test_someone_invited_since_the_approval_is_not_told(mac, client, store, app):
    ref = store.add_event("Review", NINE, guests=PRIYA)
    client.answer = True

    class Inviting(list):
        def append(self, question):
            TOUCHES["attendee"](store, store.pk(ref))

    client.questions = Inviting()
    assert "just been changed" in client.error(UPDATE, ref=ref, summary="New", confirm=True)["error"]
    assert app.changes == []


def test_the_same_change_is_held_and_another_is_not(client, store):
    ref = store.add_event("Review", NINE, guests=PRIYA)
    client.answer = True
    client.call(UPDATE, ref=ref, start="2030-03-05", confirm=True)
    assert client.error(UPDATE, ref=ref, start="2030-03-05", confirm=True)["status"] == "held"
    client.call(UPDATE, ref=ref, start="2030-03-06", confirm=True)
    assert not client.call(DELETE, refs=[ref, store.add_event("Alone", NINE)], confirm=True)["undoable"]
    history = client.call("apple_undo")["items"]
    assert [("Review" in str(each), "Deleted" in str(each)) for each in history] == [(True, True), *[(True, False)] * 2]


def test_a_timeout_loses_one_event_and_a_partial_undo_goes_on(mac, client, store, app):
    refs = [store.add_event(title, NINE) for title in "ABCD"]
    mac.after_script = lambda: titles(store) == ["C", "D"] and app.fail(-1712, on="delete")
    deleted = client.call(DELETE, refs=refs, confirm=True)
    assert deleted["status"] == "partial"
    assert [item["status"] for item in deleted["items"]][:3] == ["deleted", "deleted", "unknown"]
    mac.after_script = lambda: app.fail(-10000, on="make event")
    assert (undo(client, deleted)["status"], titles(store)) == ("partial", ["C", "D", "A"])
    mac.after_script = lambda: None
    app.fail(None)
    assert (undo(client, deleted)["status"], titles(store)) == ("undone", ["C", "D", "A", "B"])


def test_every_script_fits_its_time_limit(mac, client, store, app):
    totals = [0]
    mac.after_script = lambda: totals.append(len(app.events))
    texts = dict.fromkeys(("summary", "location", "description", "url"), "one")
    made = client.call(CREATE, start="2030-03-04", **texts)
    undo(client, client.call(UPDATE, ref=made["ref"], start="2030-03-05T09:00", **dict.fromkeys(texts, "two")))
    undo(client, made)
    undo(client, client.call(DELETE, refs=[store.add_event(title, NINE) for title in "ABCDE"], confirm=True))
    assert titles(store) == list("ABCDE")
    assert max(after - before for before, after in pairwise(totals)) <= MAX_EVENTS


def test_the_creation_of_an_event_that_came_back_as_a_copy_says_why_it_cannot_be_undone(client, store):
    made = client.call(CREATE, **EVENT)
    undo(client, client.call(DELETE, refs=[made["ref"]], confirm=True))
    assert "Undoing a deletion makes a copy" in undo(client, made)["error"]
    assert titles(store) == ["Dentist"]
