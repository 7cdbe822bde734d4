"""What the host promises of every write, tried on Mail's."""

from contextlib import ExitStack, contextmanager, nullcontext
from datetime import UTC, datetime
from itertools import count, pairwise

import pytest

from pomona.testing import WriteCase, check_plugin
from pomona_mail.testing import Attached, rowid_of

SEND, REPLY, FORWARD, UPDATE, MOVE, DELETE, FLAG, CREATE, CHECK = (
    f"apple_mail_{name}"
    for name in (
        *("send_message", "reply_to_message", "forward_message", "update_draft"),
        *("move_messages", "delete_messages", "set_message_flags", "create_mailbox", "check_for_new_mail"),
    )
)
NOW = {"send_now": True, "confirm": True}
NOTE = {"to": ["bo@x.example"], "subject": "Hello", "body": "Some words."}
MAX_EVENTS = 40


@pytest.fixture(autouse=True)
def original(mail, monkeypatch):
    monkeypatch.setattr("pomona_mail.writes.triage.VERIFY_SECONDS", 0)
    mail.add_mailbox("Archive")
    return mail.add_message("Plan", "Friday?", attachments=[Attached("plan.txt", b"plan")])


def undo(client, result):
    return client.call("apple_undo", id=result["undo_id"], confirm=True)


def refusal(client, result):
    return client.error("apple_undo", id=result["undo_id"], confirm=True)["error"]


def history(client):
    return [item["title"] for item in client.call("apple_undo")["items"]]


def after(mac, app, event, then):
    """Call `then` once, after the script that sends `event`."""
    earlier = app.events.count(event)

    def hook():
        if app.events.count(event) > earlier:
            mac.after_script = lambda: None
            then()

    mac.after_script = hook


@pytest.fixture
def unreadable_after(mac, app):
    """The store is busy from the script with some event on, until the `with` block ends."""

    @contextmanager
    def arrange(event):
        with ExitStack() as stack:
            after(mac, app, event, lambda: stack.enter_context(mac.busy()))
            yield

    return arrange


@pytest.mark.parametrize(
    ("tool", "event", "arguments"), [(DELETE, "delete", {}), (MOVE, "move", {"destination_mailbox": "archive"})]
)
def test_a_move_keeps_its_undo_when_the_store_fails(writer, original, titles, unreadable_after, tool, event, arguments):
    with unreadable_after(event):
        result = writer.call(tool, refs=[original], confirm=True, **arguments)
    assert (result["status"], titles(mailbox="inbox")) == ("unverified", [])
    undo(writer, result)
    assert titles(mailbox="inbox") == ["Plan"]


def test_a_draft_keeps_its_undo_when_the_store_fails(writer, titles, unreadable_after):
    with unreadable_after("save"):
        made = writer.call(SEND, **NOTE)
    assert (made["status"], made["degraded"][0]["capability"]) == ("draft", "verification")
    undo(writer, made)
    assert titles(mailbox="drafts") == []


def test_a_move_that_the_store_had_not_shown_is_not_undone_once_touched(mail, writer, unreadable_after):
    mail.add_account("Home", gmail=True)
    ref = mail.add_message("a", account="Home")
    with unreadable_after("move"):
        moved = writer.call(MOVE, refs=[ref], destination_mailbox="archive", confirm=True)
    mail.move(ref, "Receipts", "Home")
    assert "changed since" in refusal(writer, moved)


def test_a_failure_after_the_change_does_not_hide_it(mail, writer, app, original, titles):
    app.fail(-10000, on="set flaggedStatus")
    flagged = writer.call(FLAG, refs=[original], read=False, flagged=True)
    assert (flagged["status"], titles(unread_only=True)) == ("partial", ["Plan"])
    undo(writer, flagged)
    assert titles(unread_only=True) == []


def test_a_send_that_is_cancelled_while_composing_leaves_a_draft(mac, writer, app, titles):
    after(mac, app, "save", writer.cancelled.set)
    cancelled = writer.error(SEND, **NOTE, **NOW)
    assert (cancelled["status"], "send" in app.events) == ("cancelled", False)
    assert history(writer) == ["Drafted “Hello”"]
    undo(writer, cancelled)
    writer.call(SEND, **NOTE, **NOW)
    assert (titles(mailbox="sent"), titles(mailbox="drafts")) == (["Hello"], [])


def test_a_repeated_send_is_held(mac, writer, app, original):
    sends = [(SEND, NOTE), (REPLY, {"ref": original, "body": "Yes."}), (FORWARD, {"ref": original, "to": NOTE["to"]})]
    for tool, arguments in sends:
        writer.call(tool, **arguments, **NOW)
    mac.restart()
    again = mac.client(APPLE_MAIL_ALLOW_WRITES="1")
    again.answer = True
    assert [again.error(tool, **arguments, **NOW)["status"] for tool, arguments in sends] == ["held"] * 3
    assert (app.events.count("save"), again.questions) == (3, [])
    assert again.call(SEND, **NOTE | {"subject": "Another"}, **NOW)["status"] == "sent"
    assert again.call(SEND, **NOTE, **NOW, send_again=True)["status"] == "sent"


def test_a_send_is_held_after_no_answer_and_not_after_a_refusal(writer, app):
    app.remember(refuses_to_send=True)
    assert writer.error(SEND, **NOTE, **NOW)["status"] == "not_sent"
    app.remember(refuses_to_send=False)
    app.fail(-1712, on="send", after_acting=True)
    unknown = writer.error(SEND, **NOTE, **NOW)
    assert (unknown["status"], "undo_id" in unknown) == ("unknown", False)
    assert writer.error(SEND, **NOTE, **NOW)["status"] == "held"


def test_the_approval_shows_all_that_will_be_sent(mail, writer):
    long = "Thanks!" + "\n" * 2000 + "word " * 1000 + "SECRET"
    ref = mail.add_message("Long", long, cc=["cy@x.example"])
    writer.call(SEND, **NOTE | {"body": long}, **NOW)
    writer.call(REPLY, ref=ref, body="Yes.", **NOW)
    writer.call(FORWARD, ref=ref, to=NOTE["to"], body="FYI", **NOW)
    writer.call(FORWARD, ref=ref, to=NOTE["to"], **NOW)
    assert [("SECRET" in each, each.count("\n") < 25) for each in writer.questions] == [(True, True)] * 4
    assert "Cc: cy@x.example" in writer.questions[-1]


def test_files_that_mail_adds_to_a_reply_are_not_sent_unseen(writer, app, original):
    app.remember(replies_with_files=True)
    assert "not approved" in writer.error(REPLY, ref=original, body="Yes.", **NOW)["error"]
    assert "send" not in app.events


def test_an_unapproved_send_only_drafts(writer, app, titles):
    writer.answer = None
    drafted = writer.call(SEND, **NOTE, **NOW)
    assert app.changes == ["make outgoing message", "set sender", "make to recipient", "save", "close"]
    assert history(writer) == ["Drafted “Hello”"]
    undo(writer, drafted)
    writer.answer = True
    assert writer.call(SEND, **NOTE, **NOW)["status"] == "sent"


def change_subject(mail, rowid):
    mail.set_row("messages", rowid, subject=mail.add_row("subjects", subject=f"Mine {rowid}"))


def add_cc(mail, rowid):
    address = mail.add_row("addresses", address=f"cy{rowid}@x.example", comment="")
    mail.add_row("recipients", message=rowid, address=address, type=1, position=0)


def flag(mail, rowid):
    mail.set_flags(rowid, flagged=True)


@pytest.mark.parametrize("touch", [change_subject, add_cc, flag])
@pytest.mark.parametrize("lags", [False, True])
def test_undo_leaves_a_draft_that_was_touched(mail, writer, titles, unreadable_after, touch, lags):
    first = writer.call(SEND, **NOTE)
    for tool, arguments in [(SEND, NOTE), (UPDATE, {"ref": first["ref"], "body": "New.", "confirm": True})]:
        with unreadable_after("save") if lags else nullcontext():
            made = writer.call(tool, **arguments)
        touch(mail, rowid_of(made["ref"]))
        assert "changed since" in refusal(writer, made)
    assert len(titles(mailbox="drafts")) == 2


def test_undo_of_a_half_made_rewrite_leaves_the_old_draft_alone(writer, app, titles):
    first = writer.call(SEND, **NOTE)
    app.fail(-10000, on="delete")
    updated = writer.call(UPDATE, ref=first["ref"], body="New.", subject="Again", confirm=True)
    assert updated["status"] == "partial"
    app.fail(None)
    undo(writer, updated)
    assert titles(mailbox="drafts") == ["Hello"]


def test_undo_leaves_touched_messages_and_goes_on_later(mail, writer, titles):
    refs = [mail.add_message(title) for title in "abc"]
    deleted = writer.call(DELETE, refs=refs, confirm=True)
    touched = deleted["items"][1]["new_ref"]
    mail.set_flags(touched, flagged=True)
    assert (undo(writer, deleted)["status"], titles(mailbox="trash")) == ("partial", ["b"])
    mail.set_flags(touched, flagged=False)
    assert (undo(writer, deleted)["status"], titles(mailbox="trash")) == ("undone", [])


@pytest.mark.parametrize("touch", [flag, lambda mail, rowid: mail.move(rowid, "Archive")])
def test_undo_leaves_the_flags_of_a_touched_message(mail, writer, original, touch):
    marked = writer.call(FLAG, refs=[original], read=False)
    touch(mail, rowid_of(original))
    assert "changed since" in refusal(writer, marked)


def test_a_timeout_loses_one_message(mac, mail, writer, app, titles):
    refs = [mail.add_message(title) for title in "abc"]
    after(mac, app, "delete", lambda: app.fail(-1712, on="delete"))
    deleted = writer.call(DELETE, refs=refs, confirm=True)
    assert [item["status"] for item in deleted["items"]] == ["deleted", "unknown", "failed"]
    undo(writer, deleted)
    assert (deleted["status"], titles(mailbox="trash")) == ("partial", [])


def test_every_write_is_in_the_history(writer, original):
    writer.call(SEND, **NOTE, **NOW)
    for _ in "12":
        writer.call(CREATE, name="Receipts", account="Work", confirm=True)
        writer.call(FLAG, refs=[original], flagged=True)
    writer.call(CHECK)
    for _ in "12":
        writer.call(DELETE, refs=[original], permanently=True, confirm=True)
    assert history(writer)[::-1] == [
        "Sent “Hello”",
        "Created the mailbox “Receipts”",
        "Changed the flags of “Plan”",
        "Fetched new mail for “Work”",
        *["Deleted “Plan”"] * 2,
    ]


def test_every_script_fits_its_time(mac, mail, writer, app, original):
    with mail:
        for number in range(8):
            mail.add_account(f"Account {number}")
            mail.add_mailbox(f"Clients/Client {number}/Invoices")
        refs = [mail.add_message(f"m{number}", date=datetime(2026, 1, number + 1, tzinfo=UTC)) for number in range(5)]
    totals = [0]
    mac.after_script = lambda: totals.append(len(app.events))
    people = [f"p{number}@x.example" for number in range(100)]
    undo(writer, writer.call(FLAG, refs=refs, read=False, flagged=True, flag_index=2, junk=True))
    undo(writer, writer.call(MOVE, refs=refs, destination_mailbox="Clients/Client 3/Invoices", confirm=True))
    undo(writer, writer.call(DELETE, refs=refs, confirm=True))
    undo(writer, writer.call(FORWARD, ref=original, to=people[:4], body="FYI"))
    sent = writer.call(SEND, **NOTE | {"to": people[:60]}, cc=people[60:], attachments=[f"{original}#2"], **NOW)
    writer.call(CREATE, name="Clients/New/Invoices", account="Work", confirm=True)
    writer.call(CHECK)
    assert sent["to"] + sent["cc"] == people
    assert max(later - earlier for earlier, later in pairwise(totals)) <= MAX_EVENTS


def test_the_writes_pass_the_kits_trials(mac, mail):
    numbers = count()

    def messages(**arguments):
        return lambda: {"refs": [mail.add_message("Bill", read=False) for _ in "12"], **arguments}

    def touch_all(result):
        for item in result["items"]:
            flag(mail, rowid_of(item.get("new_ref") or item["ref"]))

    def draft():
        old = mail.add_message("Hello", "Old.", sender="me@work.example", mailbox="Drafts")
        return {"ref": old, "body": "New."}

    def touch_draft(result):
        add_cc(mail, rowid_of(result["ref"]))

    cases = [
        WriteCase(FLAG, messages(read=True), "Bill", touch_all),
        WriteCase(MOVE, messages(destination_mailbox="archive"), "Bill", touch_all),
        WriteCase(DELETE, messages(), "Bill", touch_all),
        WriteCase(UPDATE, draft, "Hello", touch_draft),
        WriteCase(SEND, lambda: NOTE | {"body": f"Take {next(numbers)}.", "send_now": True}, "Hello", None, "body"),
    ]
    check_plugin(mac, "mail", writes=cases)
