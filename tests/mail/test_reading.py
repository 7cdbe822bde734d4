import shutil
from datetime import UTC, datetime, timedelta

from pomona_mail.testing import Attached, MailBuilder

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)
ME = "Me <me@work.example>"


def test_detached_attachments_are_found_by_part_number(mac, mail, client):
    """Traps 6, 7, 8 and 17."""
    files = [Attached("../same.txt", b"first"), Attached("../same.txt", b"second one"), Attached("gone.pdf")]
    ref = mail.add_message("Files", "walrus", attachments=files, rowid=198577)
    assert mail.file(ref).parts[-6:] == ("Data", "8", "9", "1", "Messages", "198577.partial.emlx")
    items = client.call("apple_mail_list_attachments", ref=ref)["items"]
    assert [(each["ref"], each.get("size"), each["downloaded"]) for each in items] == [
        (f"{ref}#2", 5, True),
        (f"{ref}#3", 10, True),
        (f"{ref}#4", None, False),
    ]
    source = mac.host.plugins["mail"].surface.source
    assert source.attachment(ref.removeprefix("mail:"), "3").read_bytes() == b"second one"
    client.index()
    assert client.call("apple_mail_search_messages", body="walrus")["items"][0]["ref"] == ref


def test_a_file_outside_its_shard_is_still_found(mail, client):
    ref = mail.add_message("Odd", "walrus")
    path = mail.file(ref)
    (path.parents[1] / "0").mkdir()
    shutil.move(path.parent, path.parents[1] / "0")
    assert client.call("apple_mail_get_message", ref=ref)["text"] == "walrus"


def test_mail_that_is_not_downloaded_says_so_and_is_indexed_when_it_arrives(mail, client, titles):
    ref = mail.add_message("Later", "the whole walrus", summary="the whole", attachments=[Attached("a.pdf")])
    path = mail.file(ref)
    data = path.read_bytes()
    path.unlink()
    message = client.call("apple_mail_get_message", ref=ref)
    assert (message["downloaded"], message["text"], message["attachments"][0]["name"]) == (False, "the whole", "a.pdf")
    assert message["degraded"][0]["capability"] == "message-file"
    assert "not downloaded" in client.error("apple_mail_get_message_source", ref=ref)["error"]
    client.index()
    assert "not downloaded" in client.call("apple_mail_search_messages", query="later")["items"][0]["problem"]
    path.write_bytes(data)
    client.index()
    assert titles("search_messages", body="walrus") == ["Later"]


def test_a_change_reads_only_the_new_message(mac, mail, client, titles, monkeypatch):
    old = mail.add_message("Old", "walrus", read=False)
    client.index()
    source = mac.host.plugins["mail"].surface.source
    read, documents = [], source.documents
    monkeypatch.setattr(source, "documents", lambda ids: read.extend(ids) or documents(ids))
    mail.set_flags(old, read=1)
    new = mail.add_message("New", "walrus", read=False)
    client.index()
    assert {f"mail:{key}" for key in read} == {new}
    assert titles("search_messages", query="walrus", unread_only=True) == ["New"]


def test_a_thread_has_each_messages_own_words(mail, client, titles):
    first = mail.add_message("Plan", "Shall we meet at the walrus?", date=NOON)
    quote = "<blockquote type=cite>On 10 Mar, Ann wrote:<br>Shall we meet at the walrus?</blockquote>"
    reply = mail.add_message(
        "Re: Plan", html=f"<p>Yes.</p>{quote}", reply_to=first, sender=ME, mailbox="Sent", date=NOON + timedelta(1)
    )
    mail.add_message("Plan", "Unrelated")
    items = client.call("apple_mail_get_thread", ref=reply)["items"]
    assert [(item["text"], item.get("from_me")) for item in items] == [
        ("Shall we meet at the walrus?", None),
        ("Yes.", True),
    ]
    assert "> Shall we meet" in client.call("apple_mail_get_message", ref=reply)["text"]
    client.index()
    assert titles("search_messages", body="walrus") == ["Plan"]


def test_messages_without_a_conversation_are_not_one_thread(mail, titles):
    ref, _ = mail.add_message("a"), mail.add_message("b")
    mail.sql("UPDATE messages SET conversation_id = 0")
    assert titles("get_thread", ref=ref) == ["a"]


def test_a_long_thread_and_a_long_text_come_in_pages(mail, client):
    text = "word " * 4000
    with mail:
        first = mail.add_message("Long", text)
        for _ in range(5):
            mail.add_message("Re: Long", text, reply_to=first)
    page = client.call("apple_mail_get_thread", ref=first)
    assert (page["total"], page["truncated"], page["items"][0]["truncated"]) == (6, True, True)
    rest = client.call("apple_mail_get_thread", ref=first, cursor=page["next_cursor"])
    assert len({item["ref"] for item in page["items"] + rest["items"]}) == 6
    start = client.call("apple_mail_get_message", ref=first)
    end = client.call("apple_mail_get_message", ref=first, cursor=start["next_cursor"])
    assert start["text"] + end["text"] == text.strip()
    assert client.call("apple_mail_get_message_source", ref=first, max_bytes=5)["text"] == "From:"


def test_the_link_opens_the_message(mail, client):
    """Trap 18."""
    ref = mail.add_message("a", message_id="a#b%c@example.com")
    assert client.call("apple_mail_get_message", ref=ref)["url"] == "message://%3Ca%23b%25c@example.com%3E"


def test_a_ref_follows_a_move_and_a_rebuild_and_never_gives_another_message(mac, mail, client):
    kept = mail.add_message("kept", message_id="kept@x", date=NOON)
    lost = mail.add_message("lost", date=NOON)
    mail.move(kept, "Archive")
    assert client.call("apple_mail_get_message", ref=kept)["mailbox"] == "Archive"
    shutil.rmtree(mail.root)
    rebuilt = MailBuilder(mac.home)
    for subject in ("first", "second", "kept"):
        rebuilt.add_message(subject, message_id=f"{subject}@x", date=NOON)
    assert client.call("apple_mail_get_message", ref=kept)["title"] == "kept"
    assert "Nothing has the ref" in client.error("apple_mail_get_message", ref=lost)["error"]


def test_documents_mark_the_users_own_mail_and_robots(mac, mail):
    cases = {
        mail.add_message(sender="Alias <other@me.example>", mailbox="Sent Items"): {"sent"},
        mail.add_message(sender=ME, mailbox="Archive"): {"sent"},
        mail.add_message(sender=ME, mailbox="Junk"): set(),
        mail.add_message(sender=ME, mailbox="Drafts"): {"draft"},
        mail.add_message(headers={"List-Unsubscribe": "<x>"}): {"automated"},
        mail.add_message(sender="no-reply@shop.example"): {"automated"},
        mail.add_message(sender="noreply2@shop.example"): {"automated"},
        mail.add_message(headers={"Auto-Submitted": "no"}): set(),
    }
    documents = mac.host.plugins["mail"].surface.documents([ref.removeprefix("mail:") for ref in cases])
    assert {f"mail:{key}": each.labels & {"sent", "draft", "automated"} for key, each in documents.items()} == cases


def test_the_version_in_use_is_read(mac, mail, titles):
    mail.add_message("current")
    for other in ("V9", "V11"):
        (mail.root.with_name(other) / "MailData").mkdir(parents=True)
        (mail.root.with_name(other) / "MailData/Envelope Index").touch()
    assert titles() == ["current"]
    shutil.rmtree(mail.root.with_name("V11"))
    mail.root.with_name("PersistenceInfo.plist").unlink()
    assert titles() == ["current"]


def test_a_store_elsewhere(mac, tmp_path, titles):
    elsewhere = MailBuilder(tmp_path / "backup")
    elsewhere.add_message("there")
    for name, path in (("ROOT", elsewhere.root), ("ENVELOPE_INDEX", elsewhere.path)):
        mac.environ[f"APPLE_MAIL_{name}"] = str(path)
        mac.restart()
        assert titles() == ["there"]
        del mac.environ[f"APPLE_MAIL_{name}"]


def test_an_absent_or_denied_store_never_looks_empty(mac, client):
    assert "Could not find" in client.call("apple_mail_list_messages")["degraded"][0]["reason"]
    MailBuilder(mac.home).add_message("a")
    assert client.call("apple_mail_list_messages")["items"]
    with mac.denied(mac.home / "Library/Mail"):
        assert "Full Disk Access" in client.call("apple_mail_list_messages")["degraded"][0]["hint"]
        assert "denied" in client.error("apple_mail_count_messages")["error"]


def test_writing_samples_are_the_users_own_words(mail, client):
    footer = "\n\nMe Myself | Example Ltd\n+1 415 555 0100"
    own = {
        "Thanks for the figures, they answer all of my questions.": "\n\nOn 1 May, Bo wrote:\n> Their words",
        "Friday suits me, and I will bring the printed maps along.": "\n\n-- \nMe\nDirector",
        "Could you look this over when you have a moment today?": "\n\nBegin forwarded message:\n\nTheir words",
        "The invoice went out this morning, so that one is done.": footer,
        "No rush on this, but the draft needs a second reader.": footer,
    }
    with mail:
        for text, rest in [*own.items(), *own.items()]:
            mail.add_message("Note", text + rest, sender=ME, mailbox="Sent", to=[f"{text.split()[0]}@x.com"])
        mail.add_message("Fwd: theirs", "> Only their words, all of them quoted", sender=ME, mailbox="Sent")
        mail.add_message("Forged", "Not my words at all, whatever the sender says.", sender=ME)
        mail.add_message("Other", "From my other account.", account="Home", mailbox="Sent")

    def samples(**arguments):
        return sorted(item["text"] for item in client.call("apple_mail_writing_samples", **arguments)["items"])

    assert samples(account="Work") == sorted(own)
    assert samples(recipient="friday@x.com") == [list(own)[1]]
