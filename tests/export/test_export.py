from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder

MARKUP = "# Big\n![p](https://x.example/p.png) <script>go()</script> [a](b)\n\n    code\n---\n1. one\n```\n&amp; *x*"
MAIL, MESSAGES = {"APPLE_MAIL_ALLOW_WRITES": "1"}, {"APPLE_MESSAGES_ALLOW_WRITES": "1"}


@pytest.fixture
def plugins():
    return ["mail", "messages", "calendar"]


@pytest.fixture
def refs(mac):
    mail, messages = MailBuilder(mac.home), MessagesBuilder(mac.home)
    first = mail.add_message("../Roof <b>plan</b>", MARKUP, date=datetime.now(UTC) - timedelta(days=1))
    reply = mail.add_message("Re: Roof", "Slate it is.", reply_to=first)
    mail.add_message("Re: Roof", "Private aside.", reply_to=first, mailbox="Private")
    text = messages.add_message(messages.add_chat("+14155550111"), "roof guy at nine", sender="+14155550111")
    mac.client().index()
    return {"mail": reply, "text": text}


def written(client, **arguments):
    return Path(client.call("apple_export", **arguments)["path"]).read_text()


def test_a_thread_is_whole_in_order_within_scope_and_only_text(mac, refs):
    client = mac.client(**MAIL, APPLE_MAIL_EXCLUDE_MAILBOXES="Private")
    result = client.call("apple_export", ref=refs["mail"])
    path = Path(result["path"])
    html = MarkdownIt().render(path.read_text())
    assert (path.parent, result["items_written"]) == ((mac.home / "Downloads").resolve(), 2)
    assert html.index("# Big") < html.index("&amp;amp; *x*") < html.index("Slate it is.")
    assert (html.count("<h1"), html.count("<h2")) == (1, 2)
    assert not [tag for tag in ("<img", "<script", "<a ", "<b>", "<code", "<hr", "<ol", "Private") if tag in html]
    assert "Exported" in str(client.call("apple_undo"))


def test_a_chat_goes_by_its_own_ref_or_by_a_message(mac, refs):
    client = mac.client(**MESSAGES)
    chat = client.call("apple_messages_list_chats")["items"][0]["ref"]
    assert "> roof guy at nine" in written(client, ref=chat)
    assert "exists already" in client.error("apple_export", ref=refs["text"])["error"]
    assert "> roof guy at nine" in written(client, ref=refs["text"], overwrite=True)


def test_only_apps_whose_attachments_may_be_saved_are_exported(mac, refs):
    for environ in ({}, {"APPLE_CALENDAR_ALLOW_WRITES": "1"}):
        assert "APPLE_MAIL_ALLOW_WRITES" in mac.client(**environ).error("apple_export", query="roof")["hint"]
    client = mac.client(**MAIL)
    assert "messages" in client.error("apple_export", ref=refs["text"])["error"]
    assert "roof guy" not in written(client, query="roof")
    both = written(mac.client(**MAIL, **MESSAGES), query="roof", directory="Both")
    assert "roof guy" in both
    assert "Slate" in both


def test_nothing_is_written_by_a_dry_run_or_outside_the_folder(mac, refs):
    client = mac.client(**MAIL)
    assert client.call("apple_export", ref=refs["mail"], dry_run=True)["items_written"] == 3
    assert "not inside" in client.error("apple_export", ref=refs["mail"], directory="..")["error"]
    assert not list(mac.home.rglob("*.md"))


def test_the_users_own_texts_are_marked(mac):
    messages = MessagesBuilder(mac.home, me="+14155550100")
    chat = messages.add_chat("+14155550111")
    messages.add_message(chat, "nine?", sender="+14155550111")
    messages.add_message(chat, "nine it is")
    client = mac.client(**MESSAGES)
    client.index()
    text = written(client, ref=chat)
    assert (text.count("## Me"), text.count("## Me, +14155550100")) == (1, 1)
