import pytest

from pomona_mail.testing import Attached

SEND, REPLY, FORWARD, UPDATE = (
    f"apple_mail_{name}" for name in ("send_message", "reply_to_message", "forward_message", "update_draft")
)
NOW = {"send_now": True, "confirm": True}
NOTE = {"to": ["bo@x.example"], "subject": "Hello", "body": "Some words."}
HOSTILE = "\"'); app.quit() \\n \\\\ $(id) `id` <b>&amp;</b> 🍏 你好"


@pytest.fixture(autouse=True)
def original(mail):
    return mail.add_message("Plan", "Friday?", cc=["Cy <cy@x.example>"], attachments=[Attached("plan.txt", b"plan")])


def read(client, ref):
    return client.call("apple_mail_get_message", ref=ref)


def test_a_draft_is_made_found_rewritten_and_undone(writer, app, titles):
    """Trap 11."""
    made = writer.call(SEND, **NOTE, bcc="Di <di@x.example>; ed@x.example")
    assert (made["status"], made["from"], writer.questions) == ("draft", "me@work.example", [])
    assert "quotation" in made["note"]
    writer.index()
    assert titles("search_messages", body="some words") == ["Hello"]
    updated = writer.call(UPDATE, ref=made["ref"], body="Other words.", subject="Again", confirm=True)
    assert titles(mailbox="drafts") == ["Again"]
    draft = read(writer, updated["ref"])
    assert (draft["text"], draft["to"], draft["bcc"]) == ("Other words.", NOTE["to"], ["di@x.example", "ed@x.example"])
    restored = writer.call("apple_undo", id=updated["undo_id"], confirm=True)
    assert (read(writer, restored["ref"])["text"], titles(mailbox="drafts")) == ("Some words.", ["Hello"])
    assert "send" not in app.events


def test_undo_removes_a_draft_unless_it_was_edited(mail, writer, titles):
    kept, removed = (writer.call(SEND, subject=subject, body="Some words.") for subject in ("kept", "removed"))
    path = mail.file(kept["ref"])
    path.write_bytes(path.read_bytes().replace(b"Some", b"More"))
    assert "changed since" in writer.error("apple_undo", id=kept["undo_id"], confirm=True)["error"]
    writer.call("apple_undo", id=removed["undo_id"], confirm=True)
    assert titles(mailbox="drafts") == ["kept"]


def test_hostile_text_arrives_unchanged(mac, writer):
    body = f"{HOSTILE}\n> quoted\n\n  indented\n" + "x" * 1_000_000
    made = writer.call(SEND, subject=HOSTILE, body=body)
    draft = read(mac.client(APPLE_MAIL_BODY_MAX_BYTES="2000000"), made["ref"])
    assert (draft["title"], draft["text"]) == (HOSTILE, body)


def test_sending_needs_confirm_and_approval(mac, writer, app, titles):
    assert writer.call(SEND, **NOTE, send_now=True, dry_run=True)["would"]["from"] == "me@work.example"
    assert not app.running
    assert "confirm" in writer.error(SEND, **NOTE, send_now=True)["error"]
    writer.answer = False
    assert writer.error(SEND, **NOTE, **NOW)["status"] == "declined"
    assert app.changes == []
    writer.answer = None
    held = writer.call(SEND, **NOTE, **NOW)
    assert (held["status"], held["sent"], "send" in app.events) == ("draft", False, False)
    writer.answer = True
    (mac.data_dir / "outbox").mkdir(exist_ok=True)
    (mac.data_dir / "outbox/map.txt").write_text("map")
    sent = writer.call(SEND, **NOTE, bcc=["di@x.example"], attachments=["map.txt"], **NOW)
    assert (sent["status"], sent["undoable"]) == ("sent", False)
    assert all(part in writer.questions[-1] for part in ("bo@x.example", "di@x.example", "map.txt", "Some words."))
    assert titles("search_messages", mailbox="sent", has_attachment=True) == ["Hello"]


def test_bad_recipients_and_files_are_refused(mac, writer, app):
    mac.configure('exclude_people = ["no@x.example"]')
    for bad in ("Priya", "a@x.example\nBcc: b@x.example", "a@", "", "No@x.example"):
        writer.error(SEND, **NOTE | {"to": [bad]})
    writer.error(SEND, **NOTE, attachments=[str(mac.data_dir / "config.toml")])
    assert "no recipient" in writer.error(SEND, subject="a", body="b", **NOW)["error"]
    assert app.changes == []


def test_a_reply_keeps_its_thread_and_quote(writer, original):
    """Trap 10."""
    sent = writer.call(REPLY, ref=original, body="Yes.", reply_to_all=True, **NOW)
    assert (sent["to"], sent["cc"]) == (["ann@example.com"], ["cy@x.example"])
    thread = writer.call("apple_mail_get_thread", ref=original)["items"]
    assert [item["text"] for item in thread] == ["Friday?", "Yes."]
    assert read(writer, thread[1]["ref"])["text"].endswith("Ann Lee <ann@example.com> wrote:\n> \n> Friday?")


def test_the_approval_names_where_a_reply_really_goes(mail, writer):
    ref = mail.add_message("Hi", "words", headers={"Reply-To": "elsewhere@x.example"})
    assert writer.call(REPLY, ref=ref, body="Yes.", **NOW)["to"] == ["elsewhere@x.example"]
    assert "To: elsewhere@x.example" in writer.questions[0]


@pytest.mark.parametrize(
    ("quirk", "problem"),
    [
        ({"swallows_text": True}, "without its text"),
        ({"drops_files": True}, "without all of its files"),
        ({"adds_recipient": ["x@x.example"]}, "not approved"),
    ],
)
def test_a_reply_that_reads_back_wrong_is_not_sent(writer, app, original, quirk, problem):
    """Trap 9."""
    app.remember(**quirk)
    error = writer.error(REPLY, ref=original, body="Yes.", attachments=[f"{original}#2"], **NOW)
    assert problem in error["error"]
    assert read(writer, error["ref"])["draft"]
    assert "send" not in app.events


def test_a_forward_names_and_keeps_the_files(writer, original):
    writer.call(FORWARD, ref=original, to="bo@x.example", body="FYI", **NOW)
    assert "plan.txt" in writer.questions[0]
    sent = read(writer, writer.call("apple_mail_list_messages", mailbox="sent")["items"][0]["ref"])
    assert all(part in sent["text"] for part in ("FYI", "Friday?"))
    assert sent["attachments"][0]["size"] == 4


@pytest.mark.parametrize("number", [None, -1712])
def test_a_send_without_an_answer_is_never_repeated(mac, app, titles, number):
    """Traps 14 and 16. Trap 13, one script at a time, is the host's queue."""
    writer = mac.client(APPLE_MAIL_ALLOW_WRITES="1", APPLE_MAIL_OSASCRIPT_TIMEOUT_MS="1000")
    writer.answer = True
    app.fail(number, on="send", after_acting=True) if number else app.hang(on="send", after_acting=True)
    error = writer.error(SEND, **NOTE, **NOW)
    assert (error["status"], app.events.count("send"), titles(mailbox="sent")) == ("unknown", 1, ["Hello"])
    assert "Sent" in error["hint"]


def test_the_sender_is_never_simply_the_first_address(mail, writer, app):
    """Trap 15."""
    mail.add_account("Home", "me@home.example")
    app.remember(aliases={"Home": ["alias@home.example"]})
    to_alias = mail.add_message("Hi", "words", account="Home", to=["alias@home.example"])
    assert writer.call(SEND, **NOTE, account="Home")["from"] == "me@home.example"
    assert read(writer, writer.call(SEND, **NOTE, sender="alias@home.example")["ref"])["account"] == "Home"
    assert writer.call(REPLY, ref=to_alias, body="Yes.")["from"] == "alias@home.example"
    assert "alias@home.example" in writer.error(SEND, **NOTE, sender="boss@work.example")["hint"]


def test_an_address_that_two_accounts_share_cannot_send_from_the_wrong_one(mail, writer, app):
    """Trap 20."""
    mail.add_account("Second", "me@work.example")
    assert "another sender or account" in writer.error(SEND, **NOTE, account="Second", **NOW)["error"]
    assert "send" not in app.events


def test_a_draft_that_cannot_be_made_again_is_not_rewritten(writer, original):
    reply = writer.call(REPLY, ref=original, body="Yes.")["ref"]
    with_file = writer.call(SEND, **NOTE, attachments=[f"{original}#2"])["ref"]
    for ref, reason in ((reply, "thread"), (with_file, "attachments"), (original, "not a draft")):
        assert reason in writer.error(UPDATE, ref=ref, body="new", confirm=True)["error"]
