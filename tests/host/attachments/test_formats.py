"""Formats from plugins, and what the index does when they or the files change."""

from dataclasses import replace

from pomona.api import Attachment, Tool
from tests.host.attachments import subtitles
from tests.host.fakes import refs

FILM = b"1\n00:00:01,000 --> 00:00:02,000\nThe walrus sings\n"


def test_old_attachments_are_read_when_a_format_or_its_version_is_new(mac, shelf, client, search, monkeypatch):
    ref = shelf.attach("a", "enclosed", files={"film.srt": FILM, "b.txt": b"narwhal"})
    assert refs(search('"walrus"')) == []
    mac.add_plugin("subtitles", subtitles.__name__)
    monkeypatch.setenv("PYTHONPATH", subtitles.__file__.rsplit("/tests/", 1)[0])
    assert refs(search('"walrus"')) == [ref]
    mac.restart()
    search("walrus")
    assert shelf.files_read == ["b.txt", "film.srt"]
    monkeypatch.setattr(subtitles, "VERSION", 2)
    mac.restart()
    assert refs(search('"walrus"')) == [ref]
    assert shelf.files_read == ["b.txt", "film.srt", "film.srt"]


def test_a_file_is_read_again_when_edited_and_keeps_its_text_when_evicted(shelf, search, tmp_path):
    shelf.files["a", "file"] = path = tmp_path / "a.txt"
    for revision, word in enumerate(["walrus", "badger"]):
        path.write_text(word)
        file = Attachment("file", "a.txt", size=6, revision=str(revision))
        ref = shelf.put("a", attachments=(file,))
        assert refs(search(f'"{word}"')) == [ref]
    shelf.put("a", attachments=(replace(file, downloaded=False),))
    assert (refs(search('"badger"')), refs(search('"walrus"')), len(shelf.files_read)) == ([ref], [], 2)


def test_a_guess_is_named_and_can_be_overruled(shelf, client):
    shelf.attach("a", files={"bank.csv": "Rent,£1200".encode("cp1252")})
    assert "guessed_encoding" in client.call("apple_read_attachment", ref="shelf:a#bank.csv")
    result = client.call("apple_read_attachment", ref="shelf:a#bank.csv", encoding="Windows-1252")
    assert (result["text"], "guessed_encoding" in result) == ("Rent,£1200", False)
    for wrong in ("klingon", "base64"):
        assert (
            "Unknown encoding" in client.error("apple_read_attachment", ref="shelf:a#bank.csv", encoding=wrong)["error"]
        )


def test_a_saved_mail_of_an_excluded_person_stays_hidden(mac, shelf, search):
    ref = shelf.attach("a", "enclosed", files={"a.eml": b"From: Bo <BO@post.example>\n\nThe walrus sings"})
    assert refs(search("walrus")) == [ref]
    wary = mac.client(POMONA_EXCLUDE_PEOPLE="bo@post.example")
    assert refs(wary.call("apple_search", query="walrus")) == []
    assert "outside what this client may see" in wary.error("apple_read_attachment", ref=f"{ref}#a.eml")["error"]
    mac.configure('exclude_people = ["@post.example"]')
    assert refs(search("walrus")) == []
    with mac.host.indexer.storage.use() as parts:
        assert parts.catalogue.query("SELECT text FROM texts") == [("enclosed",)]


def test_a_plugins_tool_reads_a_package(install, client, tmp_path):
    def get_package(ctx):
        """Read it."""
        return ctx.read_file(Attachment("file", "a.rtfd"), tmp_path)

    (tmp_path / "TXT.rtf").write_bytes(rb"{\rtf1 The walrus sings}")
    install("toy", tools=[Tool(get_package)])
    assert client.call("apple_toy_get_package")["text"] == "The walrus sings"
