"""The real scripts, against the stand-in."""

import time
from datetime import UTC, date, datetime, timedelta

import pytest

from pomona.testing import terms_not_in
from pomona_reminders.testing import RemindersBuilder
from pomona_reminders.testing.standin import RemindersApp

CREATE, UPDATE = "apple_reminders_create_reminder", "apple_reminders_update_reminder"
COMPLETE, MOVE, DELETE = (f"apple_reminders_{verb}_reminders" for verb in ("complete", "move", "delete"))
WRITES = {"APPLE_REMINDERS_ALLOW_WRITES": "1"}


@pytest.fixture
def client(mac, store):
    store.add_list("Errands")
    store.add_list("Reminders")
    return mac.client(**WRITES)


@pytest.fixture
def app(mac):
    return mac.app("reminders")


@pytest.fixture
def mac_in_zone(zone, monkeypatch):
    """The scripts go by the Mac's zone, not the client's."""
    monkeypatch.setenv("TZ", zone.key)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def get(client, ref):
    return client.call("apple_reminders_get_reminder", ref=ref)


def undo(client, result):
    return client.call("apple_undo", id=result["undo_id"], confirm=True)


def test_the_stand_in_has_only_apples_terms(samples):
    newer = {f"reminder.{term}{access}" for term in ("allday due date", "flagged") for access in ("", "=")}
    assert terms_not_in(RemindersApp, samples / "reminders/Reminders-2018.sdef") == newer


def test_without_the_gate_there_are_no_write_tools(mac, store):
    assert "off" in mac.client().error(CREATE, name="Milk")["error"]
    assert not {CREATE, UPDATE, COMPLETE, MOVE, DELETE} & set(mac.client().tools)


@pytest.mark.usefixtures("mac_in_zone", "client")
def test_friday_is_a_day_and_a_time_is_a_time(mac, zone, today):
    client = mac.client(TZ=zone.key, **WRITES)
    friday = str(today + timedelta(days=(4 - today.weekday()) % 7))
    made = client.call(CREATE, name="Report", due="Friday")
    assert (made["due"], made["weekday"], made["all_day"]) == (friday, "Friday", True)
    assert get(client, made["ref"])["due"] == friday
    for clock in (0, 15):
        changed = client.call(UPDATE, ref=made["ref"], due=f"2031-08-10 {clock:02}:00")
        assert (
            changed["due"] == get(client, made["ref"])["due"] == datetime(2031, 8, 10, clock, tzinfo=zone).isoformat()
        )
        undo(client, changed)
        assert get(client, made["ref"])["due"] == friday


@pytest.mark.usefixtures("mac_in_zone")
def test_a_day_survives_a_client_in_another_zone(client):
    assert get(client, client.call(CREATE, name="Report", due="2031-08-10")["ref"])["due"] == "2031-08-10"


def test_create_search_update_complete_and_undo_each(client, titles):
    made = client.call(CREATE, name="Buy quinces", body="Ripe", list="errands", priority="low", due="2031-01-02")
    ref = made["ref"]
    assert titles(client, query="quince") == ["Buy quinces"]
    original = get(client, ref)
    changed = client.call(UPDATE, ref=ref, name="Buy pears", body="", priority="none", flagged=True)
    now = get(client, ref)
    assert (now["title"], now["text"], now["flagged"], now.get("priority")) == ("Buy pears", "", True, None)
    completed = client.call(COMPLETE, refs=ref)
    assert titles(client) == []
    undo(client, completed)
    undo(client, changed)
    assert get(client, ref) | {"modified": 0} == original | {"modified": 0}
    undo(client, made)
    assert titles(client, include_completed=True) == []


def test_many_share_defaults_and_a_link_and_are_undone_together(client, store, titles):
    origin = get(client, store.add_reminder("Pilot: next steps"))
    wanted = [{"name": "Quote", "body": "In writing", "due": "2031-01-01"}, *(f"Step {n}" for n in range(6))]
    made = client.call(CREATE, reminders=wanted, due="2031-01-03", link=origin["ref"])
    assert [item["due"] for item in made["items"]] == ["2031-01-01"] + ["2031-01-03"] * 6
    assert get(client, made["items"][0]["ref"])["text"] == f"In writing\n\nFrom: Pilot: next steps\n{origin['url']}"
    assert undo(client, made)["status"] == "undone"
    assert titles(client) == ["Pilot: next steps"]


def test_a_link_is_added_to_the_notes(client, store):
    ref = store.add_reminder("Read", "Soon")
    client.call(UPDATE, ref=ref, link="https://example.com/a?b=c")
    assert get(client, ref)["text"] == "Soon\n\nhttps://example.com/a?b=c"


def test_the_default_list_is_the_apps_or_the_settings(mac, client, store, app):
    app.remember(default_list=store.add_list("Inbox"))
    assert client.call(CREATE, name="A")["list"] == "Inbox"
    assert mac.client(APPLE_REMINDERS_DEFAULT_LIST="Errands", **WRITES).call(CREATE, name="B")["list"] == "Errands"
    assert mac.client(APPLE_REMINDERS_LISTS="Errands", **WRITES).call(CREATE, name="C")["list"] == "Errands"
    hint = mac.client(APPLE_REMINDERS_EXCLUDE_LISTS="Inbox", **WRITES).error(CREATE, name="D")["hint"]
    assert hint == "Pass `list`. Valid: Errands, Reminders."


def test_bad_requests_send_nothing(mac, client, store, app):
    ref = store.add_reminder("Mow", list="Home/Garden", due=date(2031, 1, 1))
    store.add_list("Urgent", smart=True)
    store.add_list("Feed", ZDAISREADONLY=1)
    RemindersBuilder(mac.home, "Work").add_list("Errands")
    for tool, arguments, said in [
        (CREATE, {}, "either"),
        (CREATE, {"name": " "}, "empty"),
        (CREATE, {"reminders": ["Fine", {"name": "A", "due": "10/8"}]}, "as a date"),
        (CREATE, {"name": "A", "due": "next week"}, "more than one day"),
        (CREATE, {"name": "A", "list": "Urgent"}, "smart list"),
        (CREATE, {"name": "A", "list": "Home"}, "group"),
        (CREATE, {"name": "A", "list": "Feed"}, "read-only"),
        (CREATE, {"name": "A", "list": "Errands"}, "2 lists"),
        (CREATE, {"name": "A", "link": "reminders:nothing"}, "Nothing has the ref"),
        (UPDATE, {"ref": ref}, "nothing to change"),
        (UPDATE, {"ref": ref, "due": ""}, "remove a date"),
        (MOVE, {"refs": ref, "list": "Reminders"}, "confirm"),
        (DELETE, {"refs": ref}, "confirm"),
    ]:
        assert said in client.error(tool, **arguments)["error"]
    assert app.events == []


def test_a_dry_run_shows_the_plan_and_leaves_the_app_closed(client, store, app):
    parent = store.add_reminder("Trip")
    child = store.add_reminder("Pack", parent=parent)
    assert client.call(CREATE, name="A", due="2031-01-01", dry_run=True)["would"]["create"][0]["due"] == "2031-01-01"
    assert client.call(DELETE, refs=parent, dry_run=True)["would"]["delete"][0]["with_subtasks"] == 1
    assert client.call(UPDATE, ref=child, name="B", dry_run=True)["would"]["to"] == {"title": "B"}
    assert not app.running


def test_scope_bounds_writes(mac, client, store, app):
    secret, errand = store.add_reminder("Secret"), store.add_reminder("Stamps", list="Errands")
    narrow = mac.client(APPLE_REMINDERS_LISTS="Errands", **WRITES)
    narrow.error(CREATE, name="A", list="Reminders")
    narrow.error(CREATE, name="A", link=secret)
    narrow.error(UPDATE, ref=secret, name="A")
    narrow.error(COMPLETE, refs=secret)
    narrow.error(MOVE, refs=secret, list="Errands", confirm=True)
    narrow.error(MOVE, refs=errand, list="Reminders", confirm=True)
    narrow.error(DELETE, refs=secret, confirm=True)
    assert app.events == []


def test_hostile_text_arrives_unchanged(client, store):
    name = "\"; app.quit(); \\ '$(id)' `x` <b>&amp;</b> 🍎\u2028"
    body = f" {name}\r\n" * 20_000
    assert len(body.encode()) > 1_000_000
    made = client.call(CREATE, name=name, body=body)
    assert store.sql("SELECT ZTITLE, ZNOTES FROM ZREMCDREMINDER") == [(name, body)]
    assert (made["status"], made["title"]) == ("done", name)


def test_undo_leaves_a_changed_reminder_alone(client, store, titles):
    made = client.call(CREATE, reminders=["Edited", "Given a subtask", "Untouched"])
    edited, grown, _ = (item["ref"] for item in made["items"])
    changed = client.call(UPDATE, ref=edited, flagged=True)
    store.update(edited, ZNOTES="typed in the app")
    store.add_reminder("Subtask", parent=grown)
    assert "changed since" in client.error("apple_undo", id=changed["undo_id"], confirm=True)["error"]
    assert undo(client, made)["status"] == "partial"
    assert titles(client) == ["Edited", "Given a subtask", "Subtask"]


def test_giving_a_first_date_cannot_be_undone_and_says_so(client, store):
    result = client.call(UPDATE, ref=store.add_reminder("Someday"), due="2031-01-01")
    assert (result["due"], result["undoable"]) == ("2031-01-01", False)


def test_a_field_that_the_app_drops_is_reported(client, app):
    app.remember(dates_move_together=True)
    made = client.call(CREATE, name="A", due="2031-01-02T10:00", remind_me="2031-01-01")
    assert (made["status"], made["not_applied"], made["remind_me"]) == ("partial", ["remind_me"], made["due"])
    app.fail(-10006, on="set flagged")
    assert "flagged" in client.error(UPDATE, ref=made["ref"], flagged=True)["error"]
    assert client.call(UPDATE, ref=made["ref"], name="B", flagged=True)["not_applied"] == ["flagged"]


def test_a_repeating_reminder_advances_once(client, store):
    ref = store.add_reminder("Bins", due=date(2031, 1, 1))
    store.repeat(ref, "weekly")
    result = client.call(COMPLETE, refs=[ref, ref.lower()])
    assert [(item["status"], item["next_due"]) for item in result["items"]] == [("done", "2031-01-08")]
    assert result["undoable"] is False


def test_a_batch_reports_each_item_and_reopening_is_undone_with_its_date(client, store):
    done = store.add_reminder("Done", completed=datetime(2024, 5, 6, 7, tzinfo=UTC))
    result = client.call(COMPLETE, refs=[done, "reminders:nothing", store.add_reminder("Open")], completed=False)
    assert [item["status"] for item in result["items"]] == ["done", "failed", "unchanged"]
    undo(client, result)
    assert get(client, done)["completed_at"] == "2024-05-06T07:00:00+00:00"


@pytest.mark.parametrize(("target", "new_ref"), [("Errands", False), ("Family", True), ("Tasks", True)])
def test_a_move_gives_the_current_ref_and_is_undone(mac, client, store, app, titles, target, new_ref):
    store.add_list("Family", ZSHARINGSTATUS=1)
    RemindersBuilder(mac.home, "Work").add_reminder("Rent", list="Tasks")  # a namesake
    ref = store.add_reminder("Rent", link="https://bank.example")
    result = client.call(MOVE, refs=ref, list=target, confirm=True)
    (item,) = result["items"]
    assert (item["ref"] != ref, item.get("previous_ref") == ref) == (new_ref, new_ref)
    moved = get(client, item["ref"])
    assert (moved["list"], moved["links"], app.changes) == (target, ["https://bank.example"], ["move"])
    assert get(client, undo(client, result)["items"][0]["ref"])["list"] == "Reminders"


def test_moves_that_would_detach_subtasks_or_did_not_happen_are_failures(client, store, app):
    parent = store.add_reminder("Trip")
    child = store.add_reminder("Pack", parent=parent)
    refused = client.error(MOVE, refs=[parent, child], list="Errands", confirm=True)
    assert all("subtask" in item["error"] for item in refused["items"])
    assert app.events == []
    app.remember(ignores_moves=True)
    assert "did not move" in client.error(MOVE, refs=store.add_reminder("A"), list="Errands", confirm=True)["error"]


def test_deleting_a_parent_with_its_subtask(client, store, titles):
    parent = store.add_reminder("Trip")
    store.add_reminder("Kept")
    result = client.call(DELETE, refs=[parent, store.add_reminder("Pack", parent=parent)], confirm=True)
    assert (result["status"], result["undoable"], titles(client)) == ("done", False, ["Kept"])


def test_after_a_timeout_the_outcome_is_unknown_and_nothing_more_is_tried(client, app, titles):
    app.fail(-1712, on="make reminder", after_acting=True)
    error = client.error(CREATE, reminders=list("ABCDEFG"), list="Errands")
    assert [item["status"] for item in error["items"]] == ["unknown"] + ["failed"] * 6
    assert titles(client) == ["A"]


def test_denied_automation_says_where_to_click(client, app):
    app.permit("refused")
    assert "Automation" in client.error(CREATE, name="A", list="Errands")["hint"]


@pytest.mark.usefixtures("mac_in_zone", "client")
def test_without_full_disk_access_the_app_is_read_in_bulk(mac, store, app, zone, titles):
    client = mac.client(TZ=zone.key, **WRITES)
    with store:
        store.add_reminder("Bins", "Blue", due=date(2031, 1, 2), priority="high", flagged=True)
        store.add_reminder("Call", due=datetime(2031, 1, 2, 9, tzinfo=UTC), list="Errands")
        for number in range(40):
            store.add_reminder(f"Old {number}", completed=True)
    from_store = client.call("apple_reminders_list_reminders")["items"]
    app.open()
    with mac.denied(store.path.parent):
        result = client.call("apple_reminders_list_reminders")
        assert result["items"] == from_store
        assert "guess" in result["degraded"][0]["reason"]
        assert len(app.events) < 20
        assert titles(client, query="blue") == ["Bins"]
        made = client.call(CREATE, name="New")
        assert "New" in titles(client)
        undo(client, made)
        assert "New" not in titles(client)


@pytest.mark.parametrize(("running", "said"), [(False, "not running"), (True, "timed out")])
def test_a_closed_or_slow_app_does_not_look_empty(mac, store, app, monkeypatch, running, said):
    monkeypatch.setattr("pomona.writing.lane.READ_RETRY_SECONDS", 0)
    store.add_reminder("Milk")
    app.update(running=running)
    app.fail(-1712, on="get body")
    result = mac.client(APPLE_REMINDERS_INDEX_MODE="off").call("apple_reminders_list_reminders")
    assert said in result["degraded"][0]["hint"]
    assert app.running == running


def test_the_fallback_asks_list_by_list_if_it_must(mac, store, app, titles):
    store.add_reminder("Milk")
    store.add_reminder("Stamps", list="Errands")
    app.open()
    app.remember(no_nested_reads=True)
    assert sorted(titles(mac.client(APPLE_REMINDERS_INDEX_MODE="off"))) == ["Milk", "Stamps"]


def test_notes_that_cannot_be_read_are_not_overwritten_by_a_link(client, store, app):
    ref = store.add_reminder("Read", "Precious")
    app.fail(-10000, on="get body")
    client.error(UPDATE, ref=ref, link="https://example.com")
    assert app.changes == []


def test_a_due_date_in_days_is_a_whole_day_and_a_part_of_a_day_has_its_hour(client):
    day = datetime.now(UTC).date() + timedelta(days=3)
    dues = [client.call(CREATE, name=due, due=due)["due"][:16] for due in ("in 3 days", "in 3 days in the morning")]
    assert dues == [f"{day}", f"{day}T09:00"]
