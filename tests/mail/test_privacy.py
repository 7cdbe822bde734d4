import json

import pytest

from pomona_mail.testing import Attached

SECRET = {"subject": "SECRET walrus", "text": "SECRET walrus", "sender": "SECRET <secret@x.com>"}


@pytest.mark.parametrize(
    ("environ", "config", "place"),
    [
        ({"APPLE_MAIL_ACCOUNTS": "work"}, "", {"account": "Home", "mailbox": "Sent"}),
        ({"APPLE_MAIL_MAILBOXES": "inbox"}, "", {"mailbox": "Sent"}),
        ({}, '[mail]\nexclude_mailboxes = ["Private"]', {"labels": ["Private/Health"]}),
        ({}, 'exclude_people = ["Secret@x.com"]', {}),
        ({}, 'exclude_people = ["third@x.com"]', {"cc": ["Third@X.com"]}),
    ],
)
def test_nothing_outside_the_scope_is_shown_or_counted(mac, mail, environ, config, place):
    with mail:
        mail.add_account("Work", gmail=True)
        public = mail.add_message("Public walrus", "walrus")
        secret = mail.add_message(**SECRET, **place, reply_to=public, attachments=[Attached("SECRET.txt", b"x")])
    mac.client().index()
    mac.configure(config)
    client = mac.client(**environ)
    client.index()
    results = [
        client.call("apple_search", query="walrus"),
        client.call("apple_mail_get_thread", ref=public),
        client.call("apple_mail_list_messages"),
        client.call("apple_mail_search_messages", query="walrus"),
        client.call("apple_mail_search_messages", body="walrus"),
        *(client.call("apple_mail_query", group_by=by) for by in ("sender", "subject", "month")),
    ]
    assert [len(result["items"]) for result in results] == [1] * len(results)
    assert "SECRET" not in json.dumps([*results, client.call("apple_mail_writing_samples")])
    assert results[1]["total"] == results[-1]["total_rows"] == client.call("apple_mail_count_messages")["total"] == 1
    assert max(box["total"] for box in client.call("apple_mail_list_mailboxes")["items"]) == 1
    for tool in ("get_message", "get_thread", "get_message_source", "list_attachments"):
        assert "Nothing has the ref" in client.error(f"apple_mail_{tool}", ref=secret)["error"]
