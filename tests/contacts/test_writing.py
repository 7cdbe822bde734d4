"""The real scripts, against the stand-in."""

import json
import sqlite3
from contextlib import ExitStack, closing
from datetime import date
from itertools import pairwise

import pytest

from pomona.testing import terms_not_in
from pomona_contacts.store import FOLDER
from pomona_contacts.testing.standin import Contacts

CREATE, UPDATE, GET = (f"apple_contacts_{verb}_contact" for verb in ("create", "update", "get"))
HOSTILE = """O'Neil "x" \\ $(reboot) `id` <b>&amp;</b> 🍐"""
OTHER_DETAILS = {
    "addresses": ["1 Main Street"],
    "urls": ["https://ada.example"],
    "related_names": [("mother", "Anne")],
    "dates": {"anniversary": date(2001, 2, 3)},
    "social_profiles": ["ada"],
    "instant_messages": ["ada"],
}


@pytest.fixture
def writer(mac, contacts):
    return mac.client(APPLE_CONTACTS_ALLOW_WRITES="1")


@pytest.fixture
def app(mac, contacts):
    return mac.app("contacts")


def undo(writer, result):
    return writer.call("apple_undo", id=result["undo_id"], confirm=True)


def test_the_stand_in_knows_only_the_dictionarys_terms(samples):
    assert not terms_not_in(Contacts, samples / "contacts/sdef/Contacts-2018.sdef")


def test_writes_are_absent_until_allowed_and_nothing_deletes(client, writer):
    assert set(writer.tools) - set(client.tools) == {CREATE, UPDATE, "apple_undo"}


def test_create_search_update_and_undo_both(writer, app, contacts, names, resolve):
    made = writer.call(CREATE, first_name="Ada", last_name="Byron", phones=["415 555 0101"], birthday="--02-29")
    assert (made["status"], made["name"], made["birthday"]) == ("created", "Ada Byron", "--02-29")
    assert app.running
    assert app.changes[-1] == "save"
    assert contacts.sql("SELECT ZLABEL FROM ZABCDPHONENUMBER") == [("_$!<Mobile>!$_",)]
    assert resolve("+14155550101")["ref"] == made["ref"]
    writer.index()
    assert writer.call("apple_search", query="byron")["items"][0]["ref"] == made["ref"]

    more = ["+14155550101", {"label": "work", "value": "415 555 0102"}]
    changed = writer.call(
        UPDATE, ref=made["ref"], last_name="", job_title="Analyst", phones=more, birthday="1815-12-10"
    )
    card = writer.call(GET, ref=made["ref"])
    assert (card["name"], card["job_title"], card["birthday"]) == ("Ada", "Analyst", "1815-12-10")
    assert [each["label"] for each in card["phones"]] == ["mobile", "work"]
    assert changed["phones"] == card["phones"]

    assert undo(writer, changed)["status"] == "undone"
    card = writer.call(GET, ref=made["ref"])
    assert (card["name"], card["birthday"], len(card["phones"])) == ("Ada Byron", "--02-29", 1)
    assert "job_title" not in card
    undo(writer, made)
    assert names() == []


@pytest.mark.parametrize("edit", [{"note": "typed since"}, {"addresses": ["1 Main Street"]}])
def test_undo_leaves_a_card_that_has_changed(writer, contacts, names, edit):
    made = writer.call(CREATE, first_name="Ada")
    contacts.edit(made["ref"], **edit)
    assert "changed since" in writer.error("apple_undo", id=made["undo_id"], confirm=True)["error"]
    assert names() == ["Ada"]


@pytest.mark.parametrize(
    "edit",
    [
        {"addresses": ["2 Side Street"]},
        {"urls": [("work", "https://ada.example")]},
        {"dates": {"anniversary": date(2001, 2, 4)}},
        {"social_profiles": ["countess"]},
        {"phonetic_organization": "Akumi"},
    ],
)
def test_undo_notices_an_edit_to_what_no_tool_writes(writer, contacts, edit):
    ref = contacts.add_contact("Ada A", **OTHER_DETAILS)
    changed = writer.call(UPDATE, ref=ref, job_title="Analyst")
    contacts.edit(ref, **edit)
    assert "changed since" in writer.error("apple_undo", id=changed["undo_id"], confirm=True)["error"]


@pytest.mark.parametrize("column", ["ZCONTAINERWHERECONTACTISME", "ZLINKID"])
def test_undo_keeps_a_new_card_that_was_linked_or_made_the_users_own(writer, contacts, column):
    made = writer.call(CREATE, first_name="Ada")
    contacts.add_contact("Countess", link="1")
    contacts.sql(f"UPDATE ZABCDRECORD SET {column} = 1 WHERE ZFIRSTNAME = 'Ada'")
    assert "changed since" in writer.error("apple_undo", id=made["undo_id"], confirm=True)["error"]


def test_entries_of_the_first_release_are_undone(mac, writer, names):
    made = writer.call(CREATE, first_name="Ada")
    changed = writer.call(UPDATE, ref=made["ref"], last_name="Byron", phones="415 555 0101")
    with closing(sqlite3.connect(mac.data_dir / "journal.sqlite")) as journal, journal:
        for key, text in journal.execute("SELECT id, state FROM writes").fetchall():
            state = json.loads(text)
            sides = ["after"] if key == made["undo_id"] else ["before", "after"]
            keys = ("id", "name", "fields", "phones", "emails", "others", "hasPhoto")
            released = {side: {name: state[side][name] for name in keys} for side in sides}
            journal.execute("UPDATE writes SET state = ? WHERE id = ?", (json.dumps(released), key))
    assert (undo(writer, changed)["status"], names()) == ("undone", ["Ada"])
    assert (undo(writer, made)["status"], names()) == ("undone", [])


def test_a_card_that_cannot_be_read_back_keeps_its_undo(writer, app, names):
    app.fail(-1712, on="get maidenName")
    made = writer.call(CREATE, first_name="Ada", phones="415 555 0101", birthday="--02-29")
    assert (made["status"], names()) == ("unverified", ["Ada"])
    assert "Ada" in str(writer.call("apple_undo")["items"])
    app.fail(None)
    assert (undo(writer, made)["status"], names()) == ("undone", [])


def test_a_store_that_is_denied_after_the_script_does_not_fail_the_write(mac, writer, names):
    with ExitStack() as stack:
        mac.after_script = lambda: stack.enter_context(mac.denied(mac.home / FOLDER))
        made = writer.call(CREATE, first_name="Ada")
        mac.after_script = lambda: None
    assert (made["status"], undo(writer, made)["status"], names()) == ("created", "undone", [])


def test_every_script_fits_its_time_limit(mac, writer, contacts, app):
    totals = [0]
    mac.after_script = lambda: totals.append(len(app.events))
    ref = contacts.add_contact("Ada A", groups=["Family"], **OTHER_DETAILS)
    texts = ("first_name", "last_name", "nickname", "organization", "job_title", "department", "note")
    most = dict.fromkeys(texts, "x") | {
        "company": True,
        "birthday": "1815-12-10",
        "phones": [f"415 555 01{number:02}" for number in range(50)],
        "emails": [f"ada{number}@post.example" for number in range(50)],
    }
    changed = writer.call(UPDATE, ref=ref, **most)
    assert (changed["status"], len(changed["phones"]), undo(writer, changed)["status"]) == ("updated", 50, "undone")
    made = writer.call(CREATE, **most)
    assert (made["status"], undo(writer, made)["status"]) == ("created", "undone")
    assert max(after - before for before, after in pairwise(totals)) <= 40


def test_text_arrives_unchanged(writer, contacts):
    note = f" {HOSTILE}\n" * 25_000
    made = writer.call(CREATE, first_name=HOSTILE, note=note)
    assert made["status"] == "created"
    assert contacts.sql("SELECT ZFIRSTNAME, ZTEXT FROM ZABCDRECORD r JOIN ZABCDNOTE ON ZCONTACT = r.Z_PK") == [
        (HOSTILE, note)
    ]
    assert len(str(made)) < 2000
    assert writer.call(GET, ref=made["ref"])["truncated"]


def test_a_dry_run_sends_nothing_and_shows_what_would_be_replaced(writer, contacts, app):
    ref = contacts.add_contact("Ada A", note="old")
    assert writer.call(UPDATE, ref=ref, note="new", dry_run=True)["would"]["replaces"] == {"note": "old"}
    assert writer.call(CREATE, organization="Acme", dry_run=True)["would"]["company"]
    assert (app.events, app.running) == ([], False)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"first_name": " "}, "needs a name"),
        ({"phones": ["ada@post.example"]}, "not a phone number"),
        ({"emails": "415 555 0101"}, "not an email"),
        ({"birthday": "05/06"}, "Could not read"),
        ({"birthday": "1990-02-30"}, "no such day"),
    ],
)
def test_bad_input_is_refused_before_any_event(writer, app, arguments, error):
    assert error in writer.error(CREATE, **{"first_name": "Ada", **arguments})["error"]
    assert app.events == []


def test_a_second_card_for_one_person_needs_insisting(writer, contacts, names):
    ref = contacts.add_contact("Ada A", phones=["415 555 0101"])
    assert writer.error(CREATE, first_name="ada", last_name="A", phones="+14155550101")["ref"] == ref
    writer.call(CREATE, first_name="Ada", last_name="A", phones="415 555 0102")
    writer.call(CREATE, first_name="Ada", last_name="A", allow_duplicate=True)
    assert names() == ["Ada A"] * 3


def test_an_update_that_changes_nothing_saves_nothing(writer, contacts, app):
    ref = contacts.add_contact("Ada A", phones=["415 555 0101"])
    result = writer.call(UPDATE, ref=ref, first_name="Ada", phones=["+1 415 555 0101"])
    assert (result["status"], result["undoable"], app.changes) == ("unchanged", False, [])


def test_a_write_goes_to_the_card_that_the_ref_names(writer, contacts, work):
    contacts.add_contact("Ada A", link="L", names_the_link=True)
    writer.call(UPDATE, ref=work.add_contact("Ada A", link="L"), department="Sums")
    query = "SELECT ZDEPARTMENT FROM ZABCDRECORD WHERE ZLINKID = 'L'"
    assert (contacts.sql(query), work.sql(query)) == ([(None,)], [("Sums",)])


def test_scope_bounds_writes(mac, contacts, work):
    own, other = contacts.add_contact("Ada A"), work.add_contact("Bo B")
    limited = mac.client(
        APPLE_CONTACTS_ALLOW_WRITES="1", APPLE_CONTACTS_ACCOUNTS="iCloud", POMONA_EXCLUDE_PEOPLE="x@post.example"
    )
    assert "Nothing has the ref" in limited.error(UPDATE, ref=other, note="x")["error"]
    assert "cannot choose" in limited.error(CREATE, first_name="Cy")["error"]
    assert "outside" in limited.error(UPDATE, ref=own, emails="x@post.example")["error"]
    assert mac.app("contacts").events == []
    assert undo(limited, limited.call(UPDATE, ref=own, note="x"))["status"] == "undone"


def test_edits_that_were_pending_in_the_app_are_mentioned(writer, app):
    app.remember(unsaved=True)
    assert "unsaved edits" in writer.call(CREATE, first_name="Ada")["warning"]
    assert "warning" not in writer.call(CREATE, first_name="Bo")


def test_a_step_that_fails_gives_a_partial_card_with_its_ref(writer, app):
    app.fail(-10000, on="make phone")
    made = writer.call(CREATE, first_name="Ada", phones="415 555 0101", emails="ada@post.example")
    assert (made["status"], made["not_saved"]) == ("partial", ["415 555 0101"])
    assert writer.call(GET, ref=made["ref"])["emails"][0]["value"] == "ada@post.example"


def test_a_read_only_card_is_not_reported_as_changed(writer, contacts, app):
    app.fail(-10006, on="set note")
    assert "did not take" in writer.error(UPDATE, ref=contacts.add_contact("Ada A"), note="x")["error"]


def test_a_failed_or_unanswered_save_is_not_success(writer, app, names):
    app.fail(-10025, on="save")
    assert "could not save" in writer.error(CREATE, first_name="Ada")["error"]
    assert names() == []
    app.fail(-1712, on="save", after_acting=True)
    assert writer.error(CREATE, first_name="Ada")["status"] == "unknown"
    assert names() == ["Ada"]


def test_a_refused_grant_is_named(writer, app):
    app.permit("refused")
    assert "Automation" in writer.error(CREATE, first_name="Ada")["error"]


def test_without_the_store_the_app_is_read_in_bulk(mac, contacts, app, client, writer, other_plugin):
    with contacts:
        contacts.add_contact("Robin Hale", me=True, related_names=[("mother", "Nora Hale")])
        ref = contacts.add_contact("Nora Hale", phones=["503 555 0155"], birthday=date(1604, 1, 10), groups=["Family"])
        for number in range(60):
            contacts.add_contact(f"Extra {number}")
    stored = client.call(GET, ref=ref)
    with mac.denied(mac.home / FOLDER):
        assert "not running" in client.call("apple_contacts_list_contacts")["degraded"][0]["hint"]
        assert not app.running
        app.open()
        card = client.call(GET, ref=ref)
        assert "Apple Events" in card["degraded"][0]["reason"]
        assert all(card[key] == stored[key] for key in ("ref", "name", "phones", "birthday", "groups"))
        assert other_plugin().person("my mother").handles == {"+15035550155"}
        assert len(app.events) < 60
        client.index()
        assert client.call("apple_search", query="nora")["items"][0]["ref"] == ref
        writer.call(UPDATE, ref=ref, last_name="Moreau")
        assert other_plugin().names(["+15035550155"]) == {"+15035550155": "Nora Moreau"}
        for limit in ({"APPLE_CONTACTS_ACCOUNTS": "Work"}, {"APPLE_CONTACTS_EXCLUDE_ACCOUNTS": "iCloud"}):
            assert not mac.client(**limit).call("apple_contacts_list_contacts")["items"]
