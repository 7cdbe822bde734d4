import plistlib
from datetime import UTC, datetime, timedelta

import pytest

from pomona.api import ACCOUNTS_PATH
from pomona.testing import check_plugin
from pomona_mail.testing import Attached

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


def day(number):
    return NOON + timedelta(days=number)


def test_the_demo_keeps_the_contract(mac):
    mac.build_demo()
    check_plugin(mac, "mail")


def test_a_gmail_inbox_is_a_label(mail, client, titles):
    """Trap 1."""
    mail.add_account("Home", gmail=True)
    ref = mail.add_message("new", "words", account="Home", labels=["My [old] stuff"], read=False, date=day(2))
    mail.add_message("archived", account="Home", mailbox="[Gmail]/All Mail", date=day(1))
    assert titles(mailbox="inbox") == titles(mailbox="My [old] stuff") == ["new"]
    assert titles() == titles(mailbox="All Mail") == ["new", "archived"]
    message = client.call("apple_mail_get_message", ref=ref)
    assert (message["account"], message["mailbox"], message["text"]) == ("Home", "INBOX", "words")
    assert client.call("apple_mail_count_messages") == {"total": 2, "unread": 1}
    totals = {box["mailbox"]: box["total"] for box in client.call("apple_mail_list_mailboxes")["items"]}
    assert totals == {"INBOX": 1, "My [old] stuff": 1, "[Gmail]/All Mail": 2}


def test_mailbox_names_with_accents_and_commas(mail, client, titles):
    """Traps 2 and 24."""
    mail.add_message("one", mailbox="Büro, München")
    assert titles(mailbox="büro, münchen") == ["one"]
    assert "Büro, München" in client.error("apple_mail_list_messages", mailbox="Bureau")["hint"]


def test_roles_in_other_languages_and_from_the_mailbox_cache(mail, titles):
    """Trap 3."""
    key = mail.add_account("Travail", scheme="ews")
    cache = {"mboxes": {"Roskat": {"MailboxPathComponent": "Roskat", "IMAPMailboxAttributes": 0x10040}}}
    with mail:
        for name in ("Boîte de réception", "Éléments supprimés/Vieux", "Roskat"):
            mail.add_message(name, account="Travail", mailbox=name)
        (mail.root / key / ".mboxCache.plist").write_bytes(plistlib.dumps(cache))
    assert titles(mailbox="INBOX") == titles() == ["Boîte de réception"]
    assert titles(mailbox="trash") == ["Roskat"]


def test_an_exact_path_wins_and_an_ambiguous_leaf_is_refused(mail, client, titles):
    """Trap 4."""
    for path in ("INBOX", "Archive/Inbox", "A/2025", "B/2025"):
        mail.add_message(path, mailbox=path)
    assert titles(mailbox="Inbox") == ["INBOX"]
    assert titles(mailbox="archive/inbox") == ["Archive/Inbox"]
    assert "A/2025, B/2025" in client.error("apple_mail_list_messages", mailbox="2025")["hint"]


def test_on_my_mac(mail, titles):
    """Trap 5."""
    mail.add_message("remote")
    mail.add_message("local", account="On My Mac", mailbox="Receipts")
    assert titles(account="on my mac") == ["local"]


def test_migrated_mail_has_both_dates(mail, client):
    """Trap 19."""
    mail.add_message("old", date=NOON, sent=day(-3000))
    (item,) = client.call("apple_mail_list_messages")["items"]
    assert (item["date"], item["date_sent"]) == (NOON.isoformat(), day(-3000).isoformat())


def test_accounts_that_share_an_address_stay_apart(mail, client, titles):
    """Traps 20 and 23."""
    first, _ = (mail.add_account(name, "same@example.com") for name in ("iCloud", "Outlook"))
    mail.add_message("a", account="iCloud")
    mail.add_message("b", account="Outlook")
    assert titles("search_messages", account="icloud") == titles("search_messages", account=first) == ["a"]
    assert first in client.error("apple_mail_search_messages", account="same@example.com")["hint"]
    assert "Outlook, iCloud" in client.error("apple_mail_search_messages", account="Yahoo")["hint"]


def test_without_the_system_accounts_names_come_from_mails_own_map(mac, mail, client):
    named, unnamed = mail.add_account("A"), mail.add_account("B")
    (mac.home / ACCOUNTS_PATH).unlink()
    path = mail.root / "MailData/Signatures/AccountsMap.plist"
    path.parent.mkdir()
    path.write_bytes(plistlib.dumps({named: {"AccountURL": "imap://alice%40example.com/"}}))
    assert {each["name"] for each in client.call("apple_mail_list_accounts")["items"]} == {"alice@example.com", unnamed}


def test_junk_trash_and_deleted_rows_are_left_out(mail, client, titles):
    for name in ("INBOX", "Junk", "Deleted Messages"):
        mail.add_message(name, "walrus", mailbox=name)
    mail.set_flags(mail.add_message("expunged", "walrus"), deleted=1)
    client.index()
    assert titles() == titles("search_messages", query="walrus") == ["INBOX"]
    assert titles("search_messages", query="walrus", mailbox="spam") == ["Junk"]
    assert client.call("apple_mail_count_messages")["total"] == 1


def test_copies_are_one_but_a_borrowed_message_id_hides_nothing(mail, client, titles):
    for place in ({"mailbox": "Junk"}, {}, {"mailbox": "Archive"}, {"account": "Home"}):
        mail.add_message("same", "walrus", message_id="a@b", date=day(0), **place)
    mail.add_message("forged", "walrus", message_id="a@b", date=day(1))
    client.index()
    assert titles() == titles("search_messages", body="walrus") == ["forged", "same"]
    assert titles(mailbox="Archive") == ["same"]
    assert client.call("apple_mail_count_messages")["total"] == 2


@pytest.fixture
def varied(mail, client):
    with mail:
        mail.add_message("Budget", "walrus", sender="Ann Lee <Ann@x.com>", date=day(1), read=False)
        mail.add_message("Re: Budget", "walrus", sender="Jo <joann@x.com>", cc=["Zoë <z@y.org>"], date=day(2))
        mail.add_message("100% Café", "walrus", sender="b@y.org", date=day(30), flagged=True)
        mail.add_message("Scan", "walrus", sender="", date=day(31), attachments=[Attached("a.txt", b"x")])
    client.index()


@pytest.mark.usefixtures("varied")
def test_filters_mean_the_same_in_the_store_and_in_the_index(titles):
    for filters, expected in [
        ({"sender": "ann@x.com"}, {"Budget"}),
        ({"sender": "ann"}, {"Budget", "Re: Budget"}),
        ({"sender": "@y.org"}, {"100% Café"}),
        ({"recipient": "zoe"}, {"Re: Budget"}),
        ({"recipient": "Zoë <Z@y.org>"}, {"Re: Budget"}),
        ({"person": "z@y.org"}, {"Re: Budget"}),
        ({"person": "Lee"}, {"Budget"}),
        ({"subject": "re: bud"}, {"Re: Budget"}),
        ({"subject": "% CAFE"}, {"100% Café"}),
        ({"subject": "' OR 1=1 --"}, set()),
        ({"unread_only": True}, {"Budget"}),
        ({"flagged_only": True}, {"100% Café"}),
        ({"has_attachment": True}, {"Scan"}),
        ({"has_attachment": False, "after": "2026-04-01"}, {"100% Café"}),
        ({"after": "2026-03-12", "before": "2026-03-12"}, {"Re: Budget"}),
    ]:
        for search in ({}, {"query": "walrus"}, {"body": "alru"}):
            assert set(titles("search_messages", **filters, **search)) == expected, (filters, search)


@pytest.mark.usefixtures("varied")
def test_groups_are_counted_before_they_are_cut(mac, client):
    def counts(by, asking=client, **arguments):
        return {
            each["key"]: each["count"] for each in asking.call("apple_mail_query", group_by=by, **arguments)["items"]
        }

    assert counts("month") == {"2026-04": 2, "2026-03": 2}
    assert counts("sender", query="budget") == {"ann@x.com": 1, "joann@x.com": 1}
    assert counts("mailbox", unread_only=True) == {"INBOX": 1}
    assert counts("day", mac.client(TZ="Pacific/Auckland"), subject="scan") == {"2026-04-11": 1}
    top = client.call("apple_mail_query", group_by="subject", limit=1)
    assert (top["items"][0]["count"], top["total_rows"], top["total_groups"], top["truncated"]) == (2, 4, 3, True)


@pytest.mark.usefixtures("varied")
def test_query_selects_fields(client):
    result = client.call("apple_mail_query", select=["subject", "dateReceived", "read"], unread_only=True)
    assert result["items"] == [{"subject": "Budget", "date_received": day(1).isoformat(), "read": False}]
    assert "date_sent" in client.error("apple_mail_query", select=["body"])["hint"]


@pytest.mark.parametrize("few", [1, 1000])
def test_pages_cover_a_list_once(mail, client, monkeypatch, few):
    monkeypatch.setattr("pomona_mail.store.conditions.FEW_MESSAGES", few)
    with mail:
        mail.add_account("Work", gmail=True)
        refs = [mail.add_message(str(number), date=NOON) for number in range(7)]
        mail.add_message("other", mailbox="Other")
    seen, cursor = [], None
    while True:
        page = client.call("apple_mail_list_messages", mailbox="inbox", limit=3, cursor=cursor)
        seen += [item["ref"] for item in page["items"]]
        if not (cursor := page.get("next_cursor")):
            break
    assert seen == refs[::-1]
