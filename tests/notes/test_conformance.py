"""Stores and blobs that Apple's software wrote, against the expected files beside them."""

import json
from datetime import datetime

import pytest

from pomona_notes.decoders import decode_body, decode_table
from pomona_notes.models import OBJECT, TABLE_UTI, TAG_UTI, Block
from pomona_notes.store import NotesStore
from pomona_notes.testing import NotesBuilder
from tests.conftest import unpublished

STORES = ["macos-12", "macos-15", "macos-26", "macos-26-earlier", "ios-17-icloud"]
BODIES = [
    "simple_note_protobuf",
    "text_decorations",
    "list_indents",
    "url",
    "emoji_formatting_1",
    "wide_characters",
    "html",
]


def read_json(path):
    return json.loads(unpublished(path).read_text(encoding="utf-8"))


def blob(samples, name):
    path = samples / "notes" / "blobs" / f"{name}_gzipped.bin"
    expected = read_json(path.with_suffix(".expected.json"))
    return path.read_bytes(), expected


def live(expected):
    return {f"notes:{note['uuid']}": note for note in expected["notes"] if note["state"] == "live"}


def seconds(text):
    return datetime.fromisoformat(text).replace(microsecond=0)


@pytest.mark.parametrize("name", STORES)
def test_a_store_reads_as_expected(client, install, name):
    container = install(name)
    expected = read_json(container / "expected.json")
    notes = live(expected)

    listed = client.call("apple_notes_list_notes")["items"]
    assert [item["ref"] for item in listed] == sorted(notes, key=lambda ref: notes[ref]["modified"], reverse=True)
    folders = {item["folder"]: item["notes"] for item in client.call("apple_notes_list_folders")["items"]}
    assert folders == {
        folder["path"]: sum(note["folder"] == folder["path"] for note in notes.values())
        for folder in expected["folders"]
        if not folder["trash"] and not folder["tombstone"]
    }
    for ref, note in notes.items():
        check_note(client, container, ref, note)
    for ref in {f"notes:{note['uuid']}" for note in expected["notes"]} - notes.keys():
        assert "Nothing has the ref" in client.error("apple_notes_get_note", ref=ref)["error"]


def check_note(client, container, ref, note):
    got = client.call("apple_notes_get_note", ref=ref)
    assert (got["title"], got["folder"], got["account"]) == (note["title"], note["folder"], note["account"])
    assert (seconds(got["created"]), seconds(got["date"])) == (seconds(note["created"]), seconds(note["modified"]))
    assert (got.get("locked", False), got.get("shared", False)) == (note["locked"], note["shared"])
    if note["locked"]:
        assert "text" not in got
        return
    assert "degraded" not in got
    for line in note["text"].replace(OBJECT, "").splitlines():
        assert line.strip() in got["text"]
    for item, done in note.get("checklist", []):
        assert f"- [{'x' if done else ' '}] {item}" in got["text"]
    attached = note.get("attachments", [])
    assert got.get("tags", []) == [each["text"][1:] for each in attached if each["uti"] == TAG_UTI]
    tables = client.call("apple_notes_get_tables", ref=ref)["items"]
    assert [table["rows"] for table in tables] == [each["rows"] for each in attached if each["uti"] == TABLE_UTI]
    files = client.call("apple_notes_list_attachments", ref=ref)["items"]
    assert [(file["type"], file["path"]) for file in files] == [
        (each["uti"], str((container / each["file"]).resolve())) for each in attached if "file" in each
    ]


@pytest.mark.parametrize("name", STORES)
def test_the_text_of_every_note_is_exact(install, name):
    container = install(name)
    store = NotesStore(container / "NoteStore.sqlite")
    pks = {note.id: note.pk for note in store.notes()}
    bodies = store.bodies(list(store.notes()))
    texts = {pks[key]: "".join(run.text for run in decode_body(body)) for key, body in bodies.items()}
    store.close()
    notes = live(read_json(container / "expected.json")).values()
    assert texts == {note["pk"]: note["text"] for note in notes if not note["locked"]}


@pytest.mark.parametrize("name", BODIES)
def test_a_body_blob_has_the_expected_runs(samples, name):
    data, expected = blob(samples, name)
    described = []
    for text, style in decode_body(data):
        paragraph = style.paragraph
        fields = {"text": text, "indent": paragraph.indent, "weight": style.bold + 2 * style.italic, "link": style.link}
        fields |= {"underline": style.underline, "strike": style.strike, "attachment": list(style.embed or ())}
        described.append({key: value for key, value in fields.items() if value})
        if paragraph.block is not Block.BODY:
            described[-1]["style"] = paragraph.block.value
        if paragraph.block is Block.CHECKLIST:
            described[-1]["done"] = paragraph.done
    assert described == [{key: run[key] for key in run.keys() - {"start", "length"}} for run in expected["runs"]]


@pytest.mark.parametrize(
    ("name", "markdown"),
    [
        ("text_decorations", "**Bold body** \n*Italic body*\n***Bold italic body*** \nUnderlined body\n~~Strike"),
        ("list_indents", "- [ ] Checklist\n    - [ ] Indented checklist 1\n        - [ ] Indented"),
        ("url", "that [**Jim Nettles**](https://"),
        ("html", "<HTML>\n\t<head>"),
        ("wide_characters", "body\n\n[missing object]"),
    ],
)
def test_a_body_blob_comes_as_markdown(client, notes, samples, name, markdown):
    ref = notes.add_note("Sample")
    notes.set_body(ref, (samples / "notes" / "blobs" / f"{name}_gzipped.bin").read_bytes())
    assert markdown in client.call("apple_notes_get_note", ref=ref)["text"]


@pytest.mark.parametrize("name", ["table", "right_to_left_table"])
def test_a_table_blob_has_the_expected_rows(client, notes, samples, name):
    data, expected = blob(samples, name)
    ref = notes.add_note("Sample", "| placeholder |")
    notes.sql("UPDATE ZICCLOUDSYNCINGOBJECT SET ZMERGEABLEDATA1 = ? WHERE ZTYPEUTI = ?", data, TABLE_UTI)
    (table,) = client.call("apple_notes_get_tables", ref=ref)["items"]
    assert table["rows"] == expected["rows"]
    assert table.get("right_to_left", False) == decode_table(data).right_to_left == name.startswith("right")


def test_the_index_follows_a_real_store_from_one_day_to_the_next(client, install, titles):
    install("macos-26-earlier")
    client.index()
    assert titles("find_notes", query="bitcoin") == []
    later = live(read_json(install("macos-26") / "expected.json"))
    client.index()
    (added,) = (note for note in later.values() if note["pk"] == 30)
    assert titles("find_notes", query="bitcoin.pdf") == [added["title"]]
    assert {item["ref"] for item in client.call("apple_notes_find_notes", query="note", limit=50)["items"]} == set(
        later
    )


@pytest.mark.parametrize("name", ["macos-12", "macos-26"])
def test_the_builder_can_add_to_a_store_that_apple_wrote(mac, install, titles, name):
    install(name)
    NotesBuilder(mac.home).add_note("Added", "#fresh", account="On My Mac", folder="Folder2/Subfolder")
    assert titles("search_by_tag", tag="fresh", folder="Folder2") == ["Added"]
