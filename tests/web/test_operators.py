import pytest

from pomona.search.operators import from_shell, search_arguments
from pomona_mail.testing import Attached, MailBuilder
from pomona_notes.testing import NotesBuilder


def parsed(typed):
    return search_arguments(typed, lambda: ["mail", "notes", "voice_memos"])


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        ("From:priya the  lease", {"query": "the lease", "sender": "priya"}),
        ("in:mail in:note has:attachments", {"surfaces": ["mail", "notes"], "has_attachment": True}),
        ('in:"Voice Memos" after:march', {"surfaces": ["voice_memos"], "after": "march"}),
        ("in:Work/Atlas before:“last week” x", {"query": "x", "folder": "Work/Atlas", "before": "last week"}),
        ('with:"Ann L', {"person": "Ann L"}),
        ("from：陈伟　术语表", {"query": "术语表", "sender": "陈伟"}),
    ],
)
def test_operators_become_arguments(typed, arguments):
    assert parsed(typed) == arguments


@pytest.mark.parametrize(
    "typed", ['"sent from:my phone"', "https://a.example/in:x", "Re: lunch from: Ann", "has:cheese"]
)
def test_other_colons_stay_words(typed):
    assert parsed(typed) == {"query": typed}


def test_a_shells_quotes_group_a_value_unless_they_hold_the_whole_query():
    assert parsed(from_shell(["from:Ann Lee", "lease"])) == {"query": "lease", "sender": "Ann Lee"}
    assert parsed(from_shell(["from:ann lease"])) == {"query": "lease", "sender": "ann"}


def test_a_search_by_sender_or_attachment(mac):
    with MailBuilder(mac.home) as mail, NotesBuilder(mac.home) as notes:
        mail.add_message("Lease one", "Hello.", sender="Ann Lee <ann@example.com>")
        mail.add_message(
            "Lease two",
            sender="Bo <bo@example.com>",
            cc=["Ann Lee <ann@example.com>"],
            attachments=[Attached("a.txt", b"Terms.")],
        )
        mail.add_message("Lease three", sender="me@work.example", to=["Ann Lee <ann@example.com>"], mailbox="Sent")
        notes.add_note("Lease four", 'Ann said "attached":true')
    client = mac.client()
    client.index()

    def titles(typed):
        return sorted(hit["title"] for hit in client.call("apple_search", **parsed(typed))["items"])

    assert titles("with:ann") == ["Lease one", "Lease three", "Lease two"]
    assert (
        titles("from:ann")
        == titles("lease from:ann@example.com")
        == titles("from:ann after:1999-03-01")
        == ["Lease one"]
    )
    assert titles("from:me") == ["Lease three"]
    assert titles("has:attachment") == titles("lease has:attachment") == titles("from:bo with:ann") == ["Lease two"]
    assert titles("from:ann has:attachment") == []
    assert client.call("apple_search", **parsed("after:march"))["range"]["after"][5:10] == "03-01"
