from datetime import UTC, datetime, timedelta

import pytest

from pomona_mail.testing import Attached

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


@pytest.fixture
def refs(mail, app):
    with mail:
        mail.add_account("Home", gmail=True)
        made = [
            mail.add_message("first", "walrus", date=NOON, attachments=[Attached("a.txt", b"x")]),
            mail.add_message("second", account="Home", labels=["Private"], date=NOON + timedelta(1)),
            mail.add_message("third", cc=["cy@x.example"], date=NOON + timedelta(2)),
            mail.add_message("local", account="On My Mac", mailbox="Old/Receipts"),
        ]
    app.open()
    return made


@pytest.fixture
def denied(mac, refs):
    with mac.denied(mac.home / "Library"):
        yield


@pytest.mark.usefixtures("denied")
def test_accounts_mailboxes_and_the_newest_messages(mac, client, titles, refs, app):
    assert [each["name"] for each in client.call("apple_mail_list_accounts")["items"]] == ["Home", "Work", "On My Mac"]
    assert "Old/Receipts" in [box["mailbox"] for box in client.call("apple_mail_list_mailboxes")["items"]]
    listed = client.call("apple_mail_list_messages")
    assert ([item["title"] for item in listed["items"]], listed["mailbox"]) == (["third", "second", "first"], "inbox")
    assert "no search" in listed["degraded"][0]["reason"]
    assert titles(mailbox="Receipts") == ["local"]
    assert client.call("apple_mail_count_messages", account="Work")["total"] == 2
    for ref in (listed["items"][2]["ref"], refs[0]):
        message = client.call("apple_mail_get_message", ref=ref)
        assert (message["text"], message["attachments"][0]["name"]) == ("walrus", "a.txt")
    capped = mac.client(APPLE_MAIL_DEGRADED_MAX_MESSAGES="1").call("apple_mail_list_messages")
    assert (len(capped["items"]), capped["truncated"]) == (1, True)
    assert app.changes == []


@pytest.mark.usefixtures("denied")
def test_a_filter_is_never_dropped(client):
    for tool, arguments in [
        ("search_messages", {"sender": "x"}),
        ("search_messages", {"query": "walrus"}),
        ("list_messages", {"unread_only": True}),
    ]:
        result = client.call(f"apple_mail_{tool}", **arguments)
        assert result["items"] == []
        assert "Full Disk Access" in result["degraded"][-1]["hint"]


@pytest.mark.usefixtures("denied")
def test_the_scope_holds(mac, client, titles, refs):
    work = mac.client(APPLE_MAIL_ACCOUNTS="Work")
    assert titles(by=work) == ["third", "first"]
    work.error("apple_mail_get_message", ref=refs[1])
    assert titles(by=mac.client(APPLE_MAIL_EXCLUDE_MAILBOXES="Private")) == []
    mac.configure('exclude_people = ["cy@x.example"]')
    assert titles() == ["second", "first"]
    client.error("apple_mail_get_message", ref=refs[2])


@pytest.mark.usefixtures("denied")
def test_a_read_never_opens_mail(client, app):
    app.quit()
    assert "not running" in client.call("apple_mail_list_messages")["degraded"][0]["hint"]
    assert not app.running


def test_writes_work_and_refs_carry_over(mac, refs, writer, titles):
    with mac.denied(mac.home / "Library"):
        ref = writer.call("apple_mail_list_messages")["items"][0]["ref"]
        writer.call("apple_mail_set_message_flags", refs=[ref], flagged=True)
        assert writer.call("apple_mail_delete_messages", refs=[refs[0]], confirm=True)["status"] == "deleted"
        draft = writer.call("apple_mail_reply_to_message", ref=ref, body="Yes.")["ref"]
    assert writer.call("apple_mail_get_message", ref=ref)["flagged"]
    assert writer.call("apple_mail_get_message", ref=draft)["title"] == "Re: third"
    assert titles(mailbox="trash") == ["first"]


def test_a_running_mail_fetches_what_is_not_downloaded(mail, client, app):
    ref = mail.add_message("Later", downloaded=False, rowid=7)
    app.open()
    app.remember(server={"7": "Subject: Later\n\nFrom the server"})
    message = client.call("apple_mail_get_message", ref=ref)
    assert (message["text"], "degraded" in message) == ("From the server", False)
