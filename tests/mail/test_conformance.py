"""Against files that others' mail programs wrote. The stores are synthetic: Apple's schemas, filled here."""

import hashlib
import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from pomona_mail.decoders.emlx import unwrap
from pomona_mail.decoders.layout import html_text
from pomona_mail.decoders.mime import parse
from pomona_mail.decoders.quotes import own_words, without_signature
from pomona_mail.testing import MailBuilder
from tests.conftest import unpublished


@pytest.fixture
def folder(samples):
    return samples / "mail"


@pytest.fixture
def real(mac, folder):
    return MailBuilder(mac.home, (folder / "schema/envelope-index-macos26.6-V10.sql").read_text())


def rows(folder, suffix):
    """The cells of the rows of SOURCES.md that describe files of one kind."""
    lines = unpublished(folder / "SOURCES.md").read_text(encoding="utf-8").splitlines()
    cells = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]
    return [row for row in cells if row and re.fullmatch(rf"[\w.-]+\.{suffix}", row[0])]


def test_emlx_files(mac, client, real, folder):
    expected = rows(folder, "emlx")
    assert len(expected) == len(list((folder / "emlx/Messages").iterdir()))
    for at, (name, _, facts) in enumerate(expected, 1):
        data = (folder / "emlx/Messages" / name).read_bytes()
        stem = name.partition(".")[0]
        ref = real.add_raw(unwrap(data), rowid=int(stem) if stem.isdecimal() else at)
        real.file(ref).write_bytes(data)
        if (detached := folder / "emlx/Attachments" / stem).exists():
            shutil.copytree(detached, real.file(ref).parent.with_name("Attachments") / stem)
        subject, message_id, start = map(json.loads, re.findall(r'`(".*?")`', facts)[:3])
        message = client.call("apple_mail_get_message", ref=ref)
        assert (message["title"], f"<{message['message_id']}>") == (subject, message_id)
        assert message["text"].startswith(start)
        assert "plist" not in message["text"]
        assert client.call("apple_mail_get_thread", ref=ref)["items"][0]["text"]
        files = {each["ref"].partition("#")[2]: each for each in message.get("attachments", ())}
        listed = re.findall(r"`([\d.]+)/(.+?)` (\d+) B sha256 (\w+)", facts)
        assert len(files) == (4 if stem == "114893" else len(listed))
        assert sum(each["downloaded"] for each in files.values()) == len(listed)
        for part, file_name, size, digest in listed:
            assert (files[part]["name"], files[part]["size"]) == (file_name, int(size))
            path = mac.host.plugins["mail"].surface.source.attachment(ref.removeprefix("mail:"), part)
            assert hashlib.sha256(path.read_bytes()).hexdigest().startswith(digest)
    assert (
        unwrap((folder / "emlx/Messages/114862.emlx").read_bytes())
        == (folder / "emlx/expected/114862.eml").read_bytes()
    )


def test_mime_files(client, real, folder):
    # For these the list quotes a plain alternative, which Mail does not show.
    shown = {"stalwartlabs-thirdparty-019.eml": "höhö", "postalsys-calendar-event.eml": "Meeting link"}
    expected = rows(folder, "eml")
    assert len(expected) == len(list((folder / "mime").iterdir()))
    for name, _, *values, _ in expected:
        subject, text, files = map(json.loads, values)
        text = shown.get(name, text)
        message = client.call("apple_mail_get_message", ref=real.add_raw((folder / "mime" / name).read_bytes()))
        assert message.get("title") == subject, name
        assert text in message["text"] if text else not message["text"], name
        assert [each["name"] for each in message.get("attachments", ())] == files, name


def test_replies_from_many_mail_programs(folder):
    plain = {path.stem: parse(path.read_bytes()) for path in (folder / "replies/talon-plain").iterdir()}
    own = {name: own_words(each.text, each.header("subject")) for name, each in plain.items()}
    others = {"iphone": "Hello\n\nSent from my iPhone", "outlook": "Allo! Follow up MIME!"}  # as its HTML has it
    assert own == dict.fromkeys(plain, "Hello") | others
    html = {path.stem: own_words(html_text(path.read_text())) for path in (folder / "replies/talon-html").iterdir()}
    assert {name: "".join(text.split()) for name, text in html.items()} == dict.fromkeys(html, "Hi.Iamfine.Thanks,Alex")


def test_replies_without_their_signatures(folder):
    own = {path.stem: without_signature(own_words(path.read_text())) for path in (folder / "replies/github").iterdir()}
    assert own["email_2_1"] == "Outlook with a reply"
    assert own["email_2_3"] == "Outlook with a reply directly above line"
    assert own["email_iPhone"] == "Here is another email"
    assert own["email_sent_from_my_not_signature"].endswith("my mobile phone.")
    assert own["email_bullets"].endswith("formatting\n\n\n   - how about bullets\n   - and another")
    assert own["email_1_2"].startswith("Hi,\n\nYou can list")
    assert own["email_1_2"].endswith('individually."')
    assert own["email_1_6"].endswith("torch of pixels")
    assert own["email_1_8"].split() == ["I", "will", "reply", "under", "this", "one", "and", "under", "this."]
    assert own["greedy_on"].startswith("On your remote host")
    assert own["greedy_on"].endswith("not working.")
    assert own["correct_sig"] == "this is an email with a correct -- signature."


def test_the_demo_in_the_real_schema(mac, client, real, titles):
    mac.build_demo()
    counters = real.sql("SELECT total_count, unread_count FROM mailboxes WHERE total_count")
    listed = client.call("apple_mail_list_mailboxes")["items"]
    assert sorted((box["total"], box["unread"]) for box in listed if box["total"]) == sorted(counters)
    client.index()
    assert titles("search_messages", query="sutra", account="Personal", mailbox="Travel") == ["Kyoto: the moss garden"]


def test_the_schema_of_2020(mac, mail, client, titles, folder):
    mail.add_message("Re: Old", "walrus", message_id="old@x")
    ((url,),) = mail.sql("SELECT url FROM mailboxes")
    mail.path.unlink()
    with closing(sqlite3.connect(mail.path)) as store:
        store.executescript(
            f"""BEGIN; {unpublished(folder / "schema/envelope-index-legacy-2020.sql").read_text()};
            INSERT INTO mailboxes (url) VALUES ('{url}');
            INSERT INTO subjects (subject) VALUES ('Old');
            INSERT INTO addresses VALUES (1, 'ann@x.com', NULL), (2, 'bo@x.com', 'Bo');
            INSERT INTO messages (sender, subject_prefix, subject, date_received, mailbox, read, snippet)
                VALUES (1, 'Re: ', 1, 1500000000, 1, 0, 'wal');
            INSERT INTO recipients (message_id, type, address_id, position) VALUES (1, 0, 2, 0);
            INSERT INTO attachments (message_id, name) VALUES (1, 'a.pdf'); COMMIT"""
        )
    client.index()
    (hit,) = client.call("apple_mail_search_messages", query="walrus", recipient="bo", has_attachment=True)["items"]
    ref = hit["ref"]
    message = client.call("apple_mail_get_message", ref=ref)
    assert (message["to"], message["message_id"], message["text"]) == (["Bo <bo@x.com>"], "old@x", "walrus")
    assert titles("get_thread", ref=ref) == titles(unread_only=True) == ["Re: Old"]
    assert client.call("apple_mail_count_messages") == {"total": 1, "unread": 1}
