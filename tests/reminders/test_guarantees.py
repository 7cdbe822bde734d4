"""What the host guarantees of every write, for Reminders' own: time limits, history, and an undo that takes care."""

import json
from contextlib import ExitStack
from datetime import UTC, date, datetime
from itertools import pairwise

import pytest

from pomona_reminders.testing import RemindersBuilder

CREATE, UPDATE = "apple_reminders_create_reminder", "apple_reminders_update_reminder"
COMPLETE, MOVE, DELETE = (f"apple_reminders_{verb}_reminders" for verb in ("complete", "move", "delete"))
EVERY_FIELD = {"body": "B", "due": "2031-01-02", "remind_me": "2031-01-01", "priority": "high", "flagged": True}
EVENTS_IN_TIME = int(30 / 0.7)
TOUCHES = {
    "tag": lambda store, ref: store.insert("REMCDHashtag", ZREMINDER3=store.pk(ref), ZNAME1="home"),
    "second alarm": lambda store, ref: store.add_alarm(ref, datetime(2031, 1, 1, 20, tzinfo=UTC)),
    "alarm before it is due": lambda store, ref: store.add_alarm(ref, -900),
    "early alert": lambda store, ref: store.update(
        ref,
        ZDUEDATEDELTAALERTSDATA=json.dumps({"dueDateDeltaAlerts": [{"dueDateDeltaUnit": 2, "dueDateDeltaCount": -1}]}),
    ),
    "urgent": lambda store, ref: store.update(ref, ZISURGENTSTATEENABLEDFORCURRENTUSER=1),
    "section": lambda store, ref: store.add_section("Errands", "Soon", [ref]),
    "image": lambda store, ref: store.attach_image(ref, "receipt.png", None),
}


@pytest.fixture
def client(mac, store):
    store.add_list("Errands")
    store.add_list("Reminders")
    return mac.client(APPLE_REMINDERS_ALLOW_WRITES="1")


@pytest.fixture
def app(mac):
    return mac.app("reminders")


def undo(client, result):
    return client.call("apple_undo", id=result["undo_id"], confirm=True)


def refused_undo(client, result):
    return client.error("apple_undo", id=result["undo_id"], confirm=True)["error"]


def history(client):
    return [(each["title"], each["status"], each["undoable"]) for each in client.call("apple_undo")["items"]]


@pytest.mark.parametrize(("no_properties", "most"), [(False, 10), (True, EVENTS_IN_TIME)])
def test_every_script_fits_its_time_limit(mac, client, store, app, no_properties, most):
    store.add_list("Family", ZSHARINGSTATUS=1)
    app.remember(no_properties=no_properties)
    totals = [0]
    mac.after_script = lambda: totals.append(len(app.events))
    made = client.call(CREATE, reminders=list("ABCDE"), list="Errands", **EVERY_FIELD)
    refs = [item["ref"] for item in made["items"]]
    other = {"body": "C", "due": "2031-02-02", "remind_me": "2031-02-01", "priority": "low", "flagged": False}
    for tool, arguments in [
        (UPDATE, {"ref": refs[0], "name": "Z", **other}),
        (COMPLETE, {"refs": refs}),
        (MOVE, {"refs": refs[:2], "list": "Family", "confirm": True}),
    ]:
        result = client.call(tool, **arguments)
        assert (result["status"], undo(client, result)["status"]) == ("done", "undone")
    assert client.call(DELETE, refs=refs[4], confirm=True)["status"] == "done"
    assert undo(client, made)["left"] == 3
    assert max(after - before for before, after in pairwise(totals)) <= most


def test_five_reminders_take_few_events(client, app):
    made = client.call(CREATE, reminders=list("ABCDE"), list="Errands", due="2031-01-02")
    assert len(app.events) == 20
    client.call(COMPLETE, refs=[item["ref"] for item in made["items"]])
    assert len(app.events) == 40


def test_a_timeout_loses_one_reminder_and_the_earlier_ones_keep_their_undo(mac, client, app, titles):
    mac.after_script = lambda: app.changes.count("make reminder") == 2 and app.fail(-1712, on="make reminder")
    made = client.call(CREATE, reminders=list("ABCDE"), list="Errands")
    assert [item["status"] for item in made["items"]] == ["done", "done", "unknown", "failed", "failed"]
    assert (made["status"], undo(client, made)["status"], titles(client)) == ("partial", "undone", [])


def test_a_cancelled_batch_stops(mac, client, titles):
    mac.after_script = client.cancelled.set
    assert client.call(CREATE, reminders=list("ABC"), list="Errands")["status"] == "partial"
    assert titles(mac.client()) == ["A"]


def test_a_partial_undo_goes_on_where_it_stopped(mac, client, app, titles):
    made = client.call(CREATE, reminders=[f"Step {n}" for n in range(12)], list="Errands")
    mac.after_script = lambda: app.changes.count("delete") == 5 and app.permit("refused")
    result = undo(client, made)
    assert (result["status"], result["left"], len(titles(client))) == ("partial", 7, 7)
    assert history(client) == [("Created the reminder “Step 0” and 11 more", "partial", True)]
    mac.after_script = lambda: None
    app.permit("granted")
    result = undo(client, made)
    assert (result["status"], len(result["items"]), titles(client)) == ("undone", 7, [])


def test_the_history_has_what_cannot_be_undone(mac, client, store):
    bins = store.add_reminder("Bins", due=date(2031, 1, 1))
    store.repeat(bins, "weekly")
    client.call(COMPLETE, refs=bins)
    client.call(COMPLETE, refs=bins, completed=False)  # it is open, so nothing changes
    client.call(UPDATE, ref=store.add_reminder("Someday"), due="2031-01-01")
    client.call(DELETE, refs=store.add_reminder("Stamps", list="Errands"), confirm=True)
    lines = ["Deleted the reminder “Stamps”", "Changed the reminder “Someday”", "Completed the reminder “Bins”"]
    assert history(client) == [(line, "done", False) for line in lines]
    narrow = mac.client(APPLE_REMINDERS_LISTS="Errands", APPLE_REMINDERS_ALLOW_WRITES="1")
    assert [line for line, *_ in history(narrow)] == lines[:1]


@pytest.mark.parametrize("tool", [CREATE, COMPLETE, MOVE])
def test_a_store_that_fails_midway_costs_neither_the_write_nor_its_undo(mac, client, store, tool):
    refs = [store.add_reminder(name) for name in "AB"]
    arguments = {
        CREATE: {"reminders": ["C", "D"], "list": "Errands"},
        COMPLETE: {"refs": refs},
        MOVE: {"refs": refs, "list": "Errands", "confirm": True},
    }
    with ExitStack() as later:
        mac.after_script = lambda: later.enter_context(mac.denied(store.path.parent))
        result = client.call(tool, **arguments[tool])
    mac.after_script = lambda: None
    assert (result["status"], undo(client, result)["status"]) == ("done", "undone")


@pytest.mark.parametrize("touch", TOUCHES)
def test_no_undo_goes_over_what_only_the_store_shows(client, store, touch):
    made = client.call(CREATE, name="Made", list="Errands", **EVERY_FIELD)
    refs = [store.add_reminder("Old", list=name) for name in ("Errands", "Errands", "Reminders")]
    for ref in refs:
        store.add_alarm(ref, datetime(2031, 1, 1, 9, tzinfo=UTC))
    results = [
        made,
        client.call(UPDATE, ref=refs[0], name="Renamed"),
        client.call(COMPLETE, refs=refs[1]),
        client.call(MOVE, refs=refs[2], list="Errands", confirm=True),
    ]
    for ref, result in zip([made["ref"], *refs], results, strict=True):
        TOUCHES[touch](store, ref)
        assert "changed since" in refused_undo(client, result)


def test_what_a_reminder_had_before_does_not_hinder_an_undo(mac, client, store):
    RemindersBuilder(mac.home, "Work").add_list("Tasks")
    ref = store.add_reminder("Rent", list="Errands", due=date(2031, 1, 2))
    store.add_alarm(ref, datetime(2031, 1, 1, 9, tzinfo=UTC))
    for touch in TOUCHES.values():
        touch(store, ref)
    for tool, arguments in [
        (COMPLETE, {"refs": ref}),
        (UPDATE, {"ref": ref, "remind_me": "2031-01-02"}),
        (MOVE, {"refs": ref, "list": "Tasks", "confirm": True}),
    ]:
        assert undo(client, client.call(tool, **arguments))["status"] == "undone"


def test_without_the_store_an_undo_goes_by_the_modification_date(mac, client, store, app):
    made = client.call(CREATE, name="Made", list="Errands")
    store.update(made["ref"], ZISURGENTSTATEENABLEDFORCURRENTUSER=1, ZLASTMODIFIEDDATE=2e9)
    with mac.denied(store.path.parent):
        assert "changed since" in refused_undo(client, made)
