"""get_note, get_tables and list_attachments."""

import json

import pytest

from pomona_notes.models import RECORDING_UTI, Block, ParagraphStyle, Run, Style
from pomona_notes.testing import Attached
from pomona_notes.testing.encoders import encode_body

RICH_BODY = """\
## Heading
### Subheading
Some **bold**, *italic* and ~~struck~~ text, [a link](https://a.example/x) and a #tag.
- [x] #urgent comes first
    - [ ] open
1. one
    1. inner
2. two
- dash
1. again
> quoted
```
#include <stdio.h>
```
| Name | Detail |
| --- | --- |
| a\\|b | two<br>lines #inside |"""


def get(client, **arguments):
    return client.call("apple_notes_get_note", **arguments)


def test_a_body_comes_as_markdown(client, notes):
    note = get(client, ref=notes.add_note("Plan", RICH_BODY))
    assert note["text"] == f"# Plan\n{RICH_BODY}"
    assert note["tags"] == ["tag", "urgent", "inside"]


def test_a_result_says_when_its_text_is_markdown(client, notes):
    ref = notes.add_note("Plan")
    assert get(client, ref=ref)["format"] == "markdown"
    assert "format" not in get(client, ref=ref, format="text")


def test_a_body_can_come_as_plain_text(client, notes):
    ref = notes.add_note("Plan", "## Soon\n- [x] **call** #mum")
    assert get(client, ref=ref, format="text")["text"] == "Plan\nSoon\n- [x] call #mum"


def test_styles_beyond_plain_markdown_keep_their_meaning(client, notes):
    ref = notes.add_note("Styles")
    fifth = Style(ParagraphStyle(Block.NUMBERED, start=5))
    runs = [Run("x"), Run("2", Style(baseline=1)), Run(" key ", Style(highlight=True)), Run("\n")]
    notes.set_body(ref, encode_body([*runs, Run("five\u2028more\nsix\n", fifth)]))
    assert get(client, ref=ref)["text"] == "x^2^ ==key== \n5. five\n   more\n6. six"


def test_a_note_link_carries_a_ref_that_can_be_read(client, notes):
    target = notes.add_note("Target")
    assert f"[Target]({target})" in get(client, ref=notes.add_note("Source", f"See [Target]({target})"))["text"]
    assert get(client, ref=target.lower())["ref"] == target


def test_apple_get_reads_a_note(client, notes):
    assert "hello" in json.dumps(client.call("apple_get", refs=[notes.add_note("Greeting", "hello")]))


def test_a_long_body_is_paged_without_loss(mac, notes):
    body = "\n".join(f"第{number}行 of a long note" for number in range(200))
    ref = notes.add_note("", body, plain=True)
    client = mac.client(APPLE_NOTES_BODY_MAX_BYTES="1000")
    pages = [get(client, ref=ref)]
    while pages[-1].get("truncated"):
        pages.append(get(client, ref=ref, cursor=pages[-1]["next_cursor"]))
    assert "".join(page["text"] for page in pages) == body
    assert max(len(page["text"].encode()) for page in pages) <= 1000


def test_a_pasted_photo_cannot_flood_the_client(client, notes):
    photo = Attached("photo.png", b"\x89PNG" * 500_000)
    note = get(client, ref=notes.add_note("Photos", "QUJD" * 500_000, plain=True, attachments=[photo]))
    assert note["truncated"]
    assert len(json.dumps(note)) < 16_000


def test_a_title_matches_whatever_its_case_and_accents(client, notes):
    ref = notes.add_note("Café “Zürich”")
    notes.add_note("Café Zürich, the second visit")
    note = get(client, title='cafe "zurich"')
    assert note["ref"] == ref
    assert "match" not in note


def test_a_similar_title_is_used_and_called_fuzzy(client, notes):
    ref, other = notes.add_note("Launch plan"), notes.add_note("Launch plan for the second product")
    note = get(client, title="lanch plan")
    assert (note["ref"], note["match"], note["asked_for"]) == (ref, "fuzzy", "lanch plan")
    assert [each["ref"] for each in note["alternatives"]] == [other]


def test_the_whole_of_a_first_line_that_notes_cut_finds_its_note(client, notes):
    line = " ".join(f"word{number}" for number in range(60))
    ref = notes.add_note("", line)
    assert get(client, title=line)["ref"] == ref


@pytest.mark.parametrize("title", ["Standup", "standupp"])
def test_notes_of_one_title_give_the_candidates(client, notes, title):
    refs = [notes.add_note("Standup", folder=folder) for folder in ("Work", "Club")]
    candidates = client.error("apple_notes_get_note", title=title)["candidates"]
    assert [(each["ref"], each["folder"]) for each in candidates] == [(refs[1], "Club"), (refs[0], "Work")]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({}, "No note was named"),
        ({"title": "  "}, "No note was named"),
        ({"title": "'; DROP TABLE ZICNOTEDATA; --"}, "No note has a title like"),
        ({"ref": "notes:' OR 1=1"}, "Nothing has the ref"),
        ({"ref": "mail:1"}, "not a notes ref"),
    ],
)
@pytest.mark.parametrize("tool", ["get_note", "get_tables", "list_attachments"])
def test_naming_no_note_is_a_clear_error(client, notes, tool, arguments, error):
    notes.add_note("Groceries")
    assert error in client.error(f"apple_notes_{tool}", **arguments)["error"]


def test_tables_of_all_three_kinds_come_in_reading_order(client, notes):
    notes.add_note("Tables", "a\tb\n1\t2\n\n| c | d |\n| 3 | #four |\n\ne | f\n--- | ---\n5 | 6")
    tables = client.call("apple_notes_get_tables", title="Tables")["items"]
    assert [(table["kind"], table["rows"]) for table in tables] == [
        ("tab", [["a", "b"], ["1", "2"]]),
        ("native", [["c", "d"], ["3", "#four"]]),
        ("pipe", [["e", "f"], ["5", "6"]]),
    ]


def test_a_long_table_comes_in_bounded_parts(client, notes):
    rows = [[f"row {number}", "x" * 50] for number in range(1000)]
    ref = notes.add_note("Long", "\n".join(map("\t".join, rows)), plain=True)
    pages = [client.call("apple_notes_get_tables", ref=ref)]
    while "next_cursor" in pages[-1]:
        pages.append(client.call("apple_notes_get_tables", ref=ref, cursor=pages[-1]["next_cursor"]))
    assert [row for page in pages for part in page["items"] for row in part["rows"]] == rows
    assert max(len(json.dumps(page)) for page in pages) < 16_000


def test_a_row_larger_than_a_result_is_cut_and_says_so(client, notes):
    result = client.call("apple_notes_get_tables", ref=notes.add_note("Wide", f"| key | {'x' * 100_000} |"))
    assert result["items"][0]["cells_cut"]
    assert result["items"][0]["rows"][0][0] == "key"
    assert len(json.dumps(result)) < 16_000


def test_attachments_are_listed_with_their_files_and_text(client, notes):
    pages = [Attached("1.png", ocr="page one"), Attached("2.png", ocr="page two")]
    attachments = [
        Attached("receipt.png", b"12345", ocr="Total 42"),
        Attached("remote.pdf", uti="com.adobe.pdf"),
        Attached("Site", uti="public.url", url="https://a.example"),
        Attached(uti="com.apple.notes.gallery", parts=pages),
        Attached(uti=RECORDING_UTI, transcript=[("Ana", "hello there")], parts=[Attached("take.m4a", b"..")]),
    ]
    ref = notes.add_note("Things", "#tag\n| table |", attachments=attachments)
    image, pdf, link, scan, audio = client.call("apple_notes_list_attachments", ref=ref)["items"]
    assert (image["kind"], image["size"], image["snippet"], image["downloaded"]) == ("image", 5, "Total 42", True)
    assert (pdf["name"], pdf["downloaded"], pdf.get("path")) == ("remote.pdf", False, None)
    assert (link["kind"], link["url"]) == ("link", "https://a.example")
    assert (scan["parts"], scan["snippet"]) == (2, "page one page two")
    assert audio["path"].endswith("take.m4a")
    text = get(client, ref=ref)["text"]
    for shown in ("[image: receipt.png]\n> Total 42", "[Site](https://a.example)", "[audio]\n> Ana: hello there"):
        assert shown in text


def test_a_file_name_cannot_lead_out_of_the_container(mac, client, notes):
    (mac.home / "private.txt").write_text("secret", encoding="utf-8")
    ref = notes.add_note("Shared", attachments=[Attached("../" * 8 + "private.txt", b"x")])
    assert "path" not in client.call("apple_notes_list_attachments", ref=ref)["items"][0]


def test_the_rows_of_removed_objects_do_not_count(client, notes):
    ref = notes.add_note("Tidy", "#old", attachments=[Attached("old.png")])
    notes.edit(ref, "nothing left")
    assert client.call("apple_notes_list_attachments", ref=ref)["items"] == []
    assert client.call("apple_notes_list_tags")["items"] == []
