"""Sends, through the real script and a model of Messages. T3 and so on are faults reported of other tools."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from pomona_contacts.testing import ContactsBuilder
from pomona_messages.testing import Attached
from pomona_messages.writes import sending as writes

ANA, BEN, CY = "+14155550201", "+14155550202", "+14155550203"
SEND = "apple_messages_send_message"


@pytest.fixture
def plugins():
    return ["messages", "contacts"]


@pytest.fixture
def writer(mac, store):
    def make(**settings):
        client = mac.client(APPLE_MESSAGES_ALLOW_WRITES="1", APPLE_MESSAGES_SEND_RECONCILE_MS="0", **settings)
        client.answer = True
        return client

    return make


@pytest.fixture
def client(writer):
    return writer()


@pytest.fixture
def app(mac):
    return mac.app("messages")


@pytest.fixture
def targets(app):
    return lambda: [each["to"] for each in app.state["memory"].get("sent", [])]


def test_a_send_is_approved_reconciled_and_searchable(mac, store, say, client, get, found, app):
    ContactsBuilder(mac.home).add_contact("Ana Ito", phones=[ANA])
    chat = store.add_chat(ANA)
    say(chat, "hi", sender=ANA)
    app.remember(decomposes=True)
    result = client.call(SEND, chat=chat, text="Café at six?", confirm=True)
    assert (result["status"], result["reconciliation"], result["undoable"]) == ("sent", "matched", False)
    assert client.questions == [f"Send this by iMessage to Ana Ito ({ANA})?\n\nCafé at six?"]
    assert (get(result["ref"])["chat"], found(contains="café")) == ("Ana Ito", [result["ref"]])


def test_nothing_goes_out_without_the_gate_confirm_and_approval(mac, client, app):
    send = {"to": ANA, "text": "hi"}
    assert "Writes are off" in mac.client().error(SEND, **send, confirm=True)["error"]
    assert client.call(SEND, **send, confirm=True, dry_run=True)["would"]["to"] == ANA
    assert "confirm" in client.error(SEND, **send)["error"]
    for client.answer, status in [(False, "declined"), (None, "not_sent")]:
        assert client.error(SEND, **send, confirm=True)["status"] == status
    assert app.events == []
    client.answer = True
    assert client.call(SEND, **send, confirm=True)["status"] == "sent"


@pytest.mark.parametrize(
    "text", ["\"a\" \\n 'b' $(rm -rf x) `c` <b>&amp;</b> 👩‍👩‍👧\n\u2028", "é🙂 long " * 90_000], ids=len
)
def test_text_arrives_unchanged(client, app, text):
    assert client.call(SEND, to=ANA, text=text, confirm=True)["reconciliation"] == "matched"
    assert app.state["memory"]["sent"] == [{"to": f"iMessage:{ANA}", "content": text}]


def test_t3_t5_a_group_is_addressed_by_its_guid_as_stored(store, client, targets):
    store.add_chat(ANA, BEN, name="Hikers", guid="any;+;chat42")
    assert client.call(SEND, chat="hikers", text="hi", confirm=True)["reconciliation"] == "matched"
    assert targets() == ["any;+;chat42"]
    assert f"{ANA}, {BEN}" in client.questions[0]


def test_t4_t6_an_unknown_guid_falls_back_on_the_person_and_the_last_service(store, say, client, app, targets):
    chat = store.add_chat(ANA, guid=f"any;-;{ANA}")
    say(chat, "hi", sender=ANA, service="sms")
    app.remember(unknown_chats=[f"any;-;{ANA}"])
    assert client.call(SEND, chat=chat, text="hello", confirm=True)["service"] == "SMS"
    assert targets() == [f"SMS:{ANA}"]


def test_t5_a_group_has_no_fallback_and_a_misrouted_send_is_a_failure(store, client, app, targets):
    group = store.add_chat(ANA, BEN, guid="any;+;chat42")
    app.remember(unknown_chats=["any;+;chat42"])
    assert "Nothing was sent" in client.error(SEND, chat=group, text="hi", confirm=True)["error"]
    assert targets() == []
    app.remember(unknown_chats=[], misroute=True)
    assert client.error(SEND, chat=group, text="hi", confirm=True)["status"] == "failed"


def test_t9_the_service_follows_what_last_got_through(store, say, client, targets):
    say(store.add_chat(ANA, service="SMS"), "from an Android phone", sender=ANA)
    say(store.add_chat(ANA), "not delivered", error=22)
    client.call(SEND, to="(415) 555-0201", text="hi", confirm=True)
    assert targets() == [f"SMS;-;{ANA}"]


def test_t9_a_failure_is_reported_and_not_retried(client, app, targets):
    app.remember(no_imessage=[ANA])
    error = client.error(SEND, to=ANA, text="hi", confirm=True)
    assert (error["status"], error["error_code"], targets()) == ("failed", 22, [f"iMessage:{ANA}"])
    assert "no RCS account" in client.error(SEND, to=ANA, text="hi", service="RCS", confirm=True)["error"]
    assert client.call(SEND, to=ANA, text="hi", service="sms", confirm=True)["service"] == "SMS"


def test_other_rows_are_not_taken_for_the_send(mac, store, say, client, app):
    chat = store.add_chat(ANA)
    say(chat, "hi")

    def after_the_phone_wrote():
        say(chat, "typed on the phone")
        say(chat, "hi", sender=ANA)
        say(store.add_chat(ANA, BEN), "hi")

    mac.after_script = after_the_phone_wrote
    app.remember(slow=True)
    result = client.call(SEND, chat=chat, text="hi", confirm=True)
    assert (result["status"], result["reconciliation"], result.get("ref")) == ("pending", "pending", None)


@pytest.mark.parametrize(("acted", "status"), [(True, "sent"), (False, "unknown")])
def test_a_timeout_is_reconciled_and_never_repeated(store, client, app, acted, status):
    chat = store.add_chat(ANA)
    app.fail(-1712, on="send", after_acting=acted)
    assert client.call(SEND, chat=chat, text="hi", confirm=True)["status"] == status
    assert client.error(SEND, chat=chat, text="hi", confirm=True)["status"] == "held"
    assert app.changes == ["send"]


def test_a_repeat_is_held_across_clients_and_restarts_unless_insisted_on(mac, writer, targets, monkeypatch):
    chat = writer().call(SEND, to=ANA, text="hi", confirm=True)["chat_ref"]
    mac.restart()
    client = writer()
    assert client.error(SEND, chat=chat, text="hi ", confirm=True)["status"] == "held"
    assert client.questions == []
    client.call(SEND, to=BEN, text="hi", confirm=True)
    client.call(SEND, chat=chat, text="hi", confirm=True, send_again=True)
    monkeypatch.setattr("pomona.writing.repeats.HOLD_MINUTES", -1)
    client.call(SEND, chat=chat, text="hi", confirm=True)
    assert len(targets()) == 4


def test_the_approval_shows_the_end_of_a_long_or_padded_text(client):
    for text in ("Thanks!" + "\n" * 2000 + "SECRET", "Thanks a lot! " * 400 + "SECRET"):
        assert client.call(SEND, to=ANA, text=text, dry_run=True)["would"]["text"] == text
        client.call(SEND, to=ANA, text=text, confirm=True)
        assert client.questions[-1].endswith("SECRET")
    assert client.questions[0].count("\n") < 10
    assert text in client.questions[1]


def test_a_send_that_cannot_be_read_back_is_no_failure_and_is_held(mac, store, client, targets):
    with ExitStack() as later:
        mac.after_script = lambda: later.enter_context(mac.denied(store.path.parent))
        result = client.call(SEND, to=ANA, text="hi", confirm=True)
    assert (result["status"], bool(result["degraded"])) == ("pending", True)
    assert client.error(SEND, to=ANA, text="hi", confirm=True)["status"] == "held"
    assert len(targets()) == 1


def test_the_history_has_sends_for_those_who_may_see_the_chat(store, client, writer, app):
    store.add_chat(BEN, CY, name="Hikers")
    client.call(SEND, to=ANA, text="Six?", confirm=True)
    client.call(SEND, chat="Hikers", text="Boots!", confirm=True)
    app.remember(no_imessage=[BEN])
    client.error(SEND, to=BEN, text="Never arrives", confirm=True)

    def history(client):
        return [(each["title"], each["undoable"]) for each in client.call("apple_undo")["items"]]

    group = ("Sent a group the message “Boots!”", False)
    assert history(client) == [group, (f"Sent {ANA} the message “Six?”", False)]
    assert history(writer(APPLE_MESSAGES_CHATS="Hikers")) == [group]


def test_a_doubtful_recipient_is_refused(mac, store, client, app):
    with ContactsBuilder(mac.home) as contacts:
        contacts.add_contact("Ana Ito", phones=[ANA])
        contacts.add_contact("Ana Roy", phones=[BEN, CY])
    store.add_chat(ANA)
    store.add_chat(ANA, CY, name="Ana Ito")
    for named in ({"to": "Ana"}, {"to": "Ana Roy"}, {"chat": "Ana"}, {"chat": "Ana Ito"}):
        assert len(client.error(SEND, **named, text="hi", confirm=True)["candidates"]) == 2
    for to in ("Zed", "555-0201", "ana@", "a@b.example, c@d.example", f"{ANA}, {BEN}", None):
        client.error(SEND, to=to, text="hi", confirm=True)
    client.error(SEND, to=ANA, text=" ", confirm=True)
    assert (client.questions, app.events) == ([], [])
    assert client.call(SEND, to="ana ito", text="hi", confirm=True)["to"] == f"Ana Ito ({ANA})"


def test_scope_bounds_sends(mac, store, writer, targets):
    direct, group = store.add_chat(ANA), store.add_chat(BEN, CY, name="Hikers")
    only = writer(APPLE_MESSAGES_CHATS="Hikers")
    for named in ({"chat": direct}, {"to": ANA}, {"to": BEN}):
        only.error(SEND, **named, text="hi", confirm=True)
    writer(APPLE_MESSAGES_EXCLUDE_CHATS=direct).error(SEND, to=ANA, text="hi", confirm=True)
    only.call(SEND, chat=group, text="hi", confirm=True)
    mac.configure(f'exclude_people = ["{CY}"]')
    for named in ({"chat": group}, {"to": CY}):
        writer().error(SEND, **named, text="again", confirm=True)
    assert len(targets()) == 1


def test_t7_a_file_comes_from_the_outbox_and_is_staged_in_the_sandbox(mac, client, writer, app, get):
    (mac.home / "keys.txt").write_text("private")
    assert "outbox" in client.error(SEND, to=ANA, file_path=str(mac.home / "keys.txt"), confirm=True)["error"]
    (mac.data_dir / "outbox" / "plan.txt").write_text("the plan")
    writer(APPLE_MESSAGES_ALLOW_FILE_SEND="0").error(SEND, to=ANA, file_path="plan.txt", confirm=True)
    stale = mac.home / writes.STAGING / "stale"
    stale.mkdir(parents=True)
    os.utime(stale, (0, 0))
    result = client.call(SEND, to=ANA, file_path="plan.txt", confirm=True)
    assert "plan.txt (8 bytes, from the outbox)" in client.questions[0]
    assert Path(app.state["memory"]["sent"][0]["content"]).is_relative_to(stale.parent)
    assert not stale.exists()
    (attachment,) = get(result["ref"])["attachments"]
    assert client.call(SEND, to=BEN, attachment_id=attachment["ref"], confirm=True)["reconciliation"] == "matched"


def test_an_attachment_is_saved_inside_the_folder_whatever_its_name(mac, store, say, client, get):
    ref = say(store.add_chat(ANA), attachments=[Attached("../../photo.png", b"png")])
    saving = {"ref": get(ref)["attachments"][0]["ref"]}
    assert client.call("apple_messages_save_attachment", **saving)["path"] == str(mac.home / "Downloads" / "photo.png")
    assert (mac.home / "Downloads" / "photo.png").read_bytes() == b"png"
    assert "exists" in client.error("apple_messages_save_attachment", **saving)["error"]


def test_a_send_goes_to_the_number_as_the_chat_has_it(mac, store, say, client, targets):
    ContactsBuilder(mac.home).add_contact("Luz Paz", phones=["+54 9 11 5555-0123"])
    say(store.add_chat("+541155550123"), "hola", sender="+541155550123")
    for to in ("Luz", "+5491155550123"):
        client.call(SEND, to=to, text=f"hola {to}", confirm=True)
    assert [target.rpartition(";")[2] for target in targets()] == ["+541155550123"] * 2


def test_the_marker_files_of_the_first_release_are_removed(mac, store, writer):
    store.add_chat(ANA)
    folder = mac.data_dir / "plugins" / "messages"
    folder.mkdir(parents=True)
    (folder / "0a1b.sent").touch()
    writer().call(SEND, to=ANA, text="Hello", confirm=True)
    assert list(folder.iterdir()) == []
