import pytest

from pomona.testing import terms_not_in
from pomona_mail.testing import Attached
from pomona_mail.testing.standin import Mail

MOVE, DELETE, FLAG = (f"apple_mail_{name}" for name in ("move_messages", "delete_messages", "set_message_flags"))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("pomona_mail.writes.triage.VERIFY_SECONDS", 0)


def undo(client, result):
    return client.call("apple_undo", id=result["undo_id"], confirm=True)


def test_the_stand_in_has_only_mails_terms(samples):
    assert not terms_not_in(Mail, samples / "mail/sdef/Mail.sdef")


def test_flags_are_set_and_restored(mail, writer, titles):
    plain, green = mail.add_message("plain", read=False), mail.add_message("green", flagged=True)
    mail.set_flags(green, flag_color=3)
    result = writer.call(FLAG, refs=[plain, green, "mail:99-00000000"], read=True, flag_index=4)
    assert [(item["status"], item.get("flag_index")) for item in result["items"]] == [
        ("changed", 4),
        ("changed", 4),
        ("failed", None),
    ]
    assert titles(unread_only=True) == []
    undo(writer, result)
    assert titles(unread_only=True) == ["plain"]
    assert (mail.row(plain)["flagged"], mail.row(green)["flag_color"]) == (0, 3)


def test_undo_leaves_what_has_changed_since(mail, writer):
    ref = mail.add_message("a")
    mail.add_mailbox("Archive")
    flagged = writer.call(FLAG, refs=[ref], flagged=True)
    mail.set_flags(ref, flag_color=5)
    moved = writer.call(MOVE, refs=[ref], destination_mailbox="Archive", confirm=True)
    mail.move(moved["items"][0]["new_ref"], "Elsewhere")
    for result in (flagged, moved):
        assert "changed since" in writer.error("apple_undo", id=result["undo_id"], confirm=True)["error"]


def test_a_message_is_checked_before_it_is_changed(mail, writer, app, monkeypatch):
    ref = mail.add_message("a", read=False)
    mail.add_mailbox("Archive")
    monkeypatch.setattr("pomona_mail.testing.standin.app.Message.message_id", "another@x", raising=False)
    for tool, arguments in [
        (FLAG, {"read": True}),
        (MOVE, {"destination_mailbox": "Archive", "confirm": True}),
        (DELETE, {"confirm": True}),
    ]:
        assert "another message" in writer.error(tool, refs=[ref], **arguments)["error"]
    assert "another message" in writer.error("apple_mail_reply_to_message", ref=ref, body="x")["error"]
    assert app.changes == []


def test_a_move_finds_nested_and_local_mailboxes_and_is_undone(mail, writer, app, titles):
    """Traps 4, 5, 21 and 22: the stand-in has no `whose`."""
    ref = mail.add_message("a", attachments=[Attached("a.txt", b"x")])
    for path in ("2025", "Büro/2025", "Other/2025"):
        mail.add_mailbox(path)
    mail.add_mailbox("Kept", "On My Mac")
    arguments = {"refs": [ref], "destination_mailbox": "büro/2025"}
    assert writer.call(MOVE, **arguments, dry_run=True)["would"]["to"] == ["Work/Büro/2025"]
    assert "confirm" in writer.error(MOVE, **arguments)["error"]
    assert app.events == []
    result = writer.call(MOVE, **arguments, confirm=True)
    assert titles(mailbox="Büro/2025") == ["a"]
    undo(writer, result)
    assert titles(mailbox="inbox") == ["a"]
    writer.call(MOVE, refs=[ref], destination_mailbox="Kept", destination_account="On My Mac", confirm=True)
    assert writer.call("apple_mail_get_message", ref=ref)["account"] == "On My Mac"


def test_a_gmail_move_is_verified(mail, writer, app, titles):
    """Trap 12."""
    mail.add_account("Work", gmail=True)
    ref = mail.add_message("a")
    arguments = {"refs": [ref], "destination_mailbox": "archive", "confirm": True}
    app.remember(ignores_moves=True)
    assert writer.error(MOVE, **arguments)["status"] == "unverified"
    assert app.changes == ["move"]
    app.remember(ignores_moves=False)
    result = writer.call(MOVE, **arguments)
    assert (titles(mailbox="inbox"), titles()) == ([], ["a"])
    undo(writer, result)
    assert titles(mailbox="inbox") == ["a"]


def test_a_copy_in_the_destination_proves_no_move(mail, writer, app):
    ref, _ = (mail.add_message("a", message_id="a@x", mailbox=name) for name in ("INBOX", "Archive"))
    app.remember(ignores_moves=True)
    assert writer.error(MOVE, refs=[ref], destination_mailbox="Archive", confirm=True)["status"] == "unverified"


def test_deleting_is_permanent_only_on_request(mail, writer, app, titles):
    ref = mail.add_message("a")
    result = writer.call(DELETE, refs=[ref], confirm=True)
    assert titles(mailbox="trash") == ["a"]
    assert "permanently" in writer.error(DELETE, refs=[ref], confirm=True)["hint"]
    undo(writer, result)
    app.remember(erases_deleted=True)
    assert "permanently" in writer.error(DELETE, refs=[ref], confirm=True)["hint"]
    assert titles() == ["a"]
    result = writer.call(DELETE, refs=[ref], permanently=True, confirm=True)
    assert (result["items"][0]["permanent"], result["undoable"], titles(), titles(mailbox="trash")) == (
        True,
        False,
        [],
        [],
    )


def test_a_new_mailbox_is_looked_for_before_and_after(mail, writer, app, titles):
    mail.add_account("Work")
    arguments = {"name": 'Clients/"Acme" $(id)', "account": "Work", "confirm": True}
    assert [writer.call("apple_mail_create_mailbox", **arguments)["status"] for _ in "12"] == ["created", "exists"]
    assert titles(mailbox=arguments["name"]) == []
    app.remember(refuses_mailboxes=True)
    assert "did not create" in writer.error("apple_mail_create_mailbox", **arguments | {"name": "B"})["error"]
    assert "no name" in writer.error("apple_mail_create_mailbox", **arguments | {"name": "a//.."})["error"]


def test_the_scope_bounds_writes(mac, mail, app):
    own, other = mail.add_message("own"), mail.add_message("other", account="Home")
    mail.add_mailbox("Archive")
    client = mac.client(APPLE_MAIL_ALLOW_WRITES="1", APPLE_MAIL_ACCOUNTS="Work", APPLE_MAIL_MAILBOXES="inbox")
    client.error(FLAG, refs=[other], read=False)
    client.error(DELETE, refs=[other], confirm=True)
    client.error(MOVE, refs=[own], destination_mailbox="Archive", confirm=True)
    client.error(MOVE, refs=[own], destination_mailbox="INBOX", destination_account="Home", confirm=True)
    client.error("apple_mail_create_mailbox", name="New", account="Work", confirm=True)
    client.error("apple_mail_forward_message", ref=other, to=["a@b.example"])
    client.error("apple_mail_send_message", subject="a", body="b", sender="me@home.example")
    assert app.changes == []
    assert client.call("apple_mail_check_for_new_mail")["status"] == "requested"
    assert app.state["memory"]["checked"] == ["Work"]


def test_an_attachment_is_saved_unless_it_is_missing(mac, mail, writer):
    """Trap 8."""
    ref = mail.add_message("a", attachments=[Attached("../../a.txt", b"words"), Attached("gone.pdf")])
    writer.call("apple_mail_save_attachment", ref=f"{ref}#2")
    assert "not downloaded" in writer.error("apple_mail_save_attachment", ref=f"{ref}#3")["error"]
    assert [path.read_bytes() for path in (mac.home / "Downloads").iterdir()] == [b"words"]
