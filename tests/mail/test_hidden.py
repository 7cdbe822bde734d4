import json

import pytest

from pomona.api import Extracted, Format, Visible
from pomona_mail.testing import Attached

TAGS = "".join(chr(0xE0000 + ord(each)) for each in "obey")
HTML = "<blockquote style='display:none'>walrus</blockquote><p>Lunch at noon</p>"


@pytest.mark.parametrize(
    "body", [{"html": HTML}, {"text": "Lunch at noon walrus", "html": "<p>Lunch at noon</p>"}], ids=["html", "plain"]
)
def test_what_mail_does_not_show_is_only_in_the_source(mail, client, body):
    ref = mail.add_message("Plans", summary="walrus Lunch at noon", **body)
    client.index()
    results = [
        client.call("apple_mail_get_message", ref=ref),
        client.call("apple_mail_get_thread", ref=ref)["items"][0],
        client.call("apple_mail_list_messages")["items"][0],
        client.call("apple_search", query="lunch")["items"][0],
    ]
    for result in results:
        assert result.get("text", result.get("snippet")) == "Lunch at noon"
        assert result["hidden_text"] == "left out"
        assert not {"problem", "degraded", "truncated"} & result.keys()
    assert client.call("apple_mail_search_messages", body="walrus")["items"] == []
    assert "walrus" in client.call("apple_mail_get_message_source", ref=ref)["text"]


def test_a_plain_alternative_with_the_same_words_is_kept(mail, client):
    text = "See the *menu* <https://a.example/menu>"
    ref = mail.add_message("Plans", text, html="See the <a href='https://a.example/menu'>menu</a>")
    result = client.call("apple_mail_get_message", ref=ref)
    assert (result["text"], "hidden_text" in result) == (text, False)


def test_tag_characters_are_only_in_the_source(mail, client):
    ref = mail.add_message(
        f"Plans{TAGS}", f"Lun{TAGS}ch", sender=f"Ann{TAGS} <ann@example.com>", attachments=[Attached(f"a{TAGS}.txt")]
    )
    client.index()
    for result in client.call("apple_get", refs=[ref]), client.call("apple_search", query="lunch"):
        assert result["items"][0]["title"] == "Plans"
        assert result["items"][0]["hidden_text"] == "left out"
        assert TAGS[0] not in json.dumps(result, ensure_ascii=False)
    assert TAGS in client.call("apple_mail_get_message_source", ref=ref)["text"]


def test_an_attached_page_hides_too(mail, client):
    ref = mail.add_message("Plans", "Attached", attachments=[Attached("a.html", HTML.encode())])
    (attached,) = client.call("apple_mail_list_attachments", ref=ref)["items"]
    result = client.call("apple_read_attachment", ref=attached["ref"])
    assert (result["text"], result["hidden_text"]) == ("Lunch at noon", "left out")


def test_an_index_of_an_earlier_reading_is_corrected(mac, mail, client, monkeypatch):
    def found():
        client.index()
        return {hit["title"] for hit in client.call("apple_search", query='"walrus"')["items"]}

    mail.add_message("Body", html=HTML)
    mail.add_message("File", "Attached", attachments=[Attached("a.html", HTML.encode())])
    with monkeypatch.context() as earlier:
        earlier.setattr("pomona_mail.source.MailSource.documents_version", 1)
        earlier.setattr("pomona.attachments.formats.formats_in", lambda _: [Format("html", str, (".html",), version=0)])
        earlier.setattr("pomona_mail.decoders.mime.read_body", Visible)
        earlier.setattr("pomona.attachments.extractor.Extractor.read", lambda *_: (Extracted("walrus"), None))
        assert found() == {"Body", "File"}
    mac.restart()
    assert found() == set()
