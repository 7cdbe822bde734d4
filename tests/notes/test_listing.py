"""The lists of notes, folders, accounts and tags."""

from datetime import UTC, datetime

import pytest

from pomona_notes.decoders import content
from pomona_notes.store import OBJECTS


def march(day, hour=12):
    return datetime(2026, 3, day, hour, tzinfo=UTC)


def test_notes_come_last_edited_first_and_in_pages(client, notes):
    for day in (2, 3, 1):
        notes.add_note(f"Day {day}", "the preview\nand more", modified=march(day))
    first = client.call("apple_notes_list_notes", limit=2)
    rest = client.call("apple_notes_list_notes", limit=2, cursor=first["next_cursor"])
    assert [item["title"] for item in first["items"] + rest["items"]] == ["Day 3", "Day 2", "Day 1"]
    assert (first["total"], first["truncated"], first["items"][0]["snippet"]) == (3, True, "the preview")
    assert "next_cursor" not in rest


def test_a_bare_day_is_the_whole_day_in_the_callers_zone(mac, notes):
    notes.add_note("Evening in London", modified=march(1, 20))
    notes.add_note("Noon in London", modified=march(1))
    result = mac.client(TZ="Asia/Shanghai").call("apple_notes_list_notes", after="2026-03-02", before="2026-03-02")
    assert [(item["title"], item["date"]) for item in result["items"]] == [
        ("Evening in London", "2026-03-02T04:00:00+08:00")
    ]


def test_filters_apply_before_the_limit(notes, titles):
    notes.add_note("Deep", folder="Work/Atlas", modified=march(1))
    notes.add_note("Local", folder="Work", account="On My Mac", modified=march(2))
    notes.add_note("Newest", folder="Homework", modified=march(3))
    assert titles("list_notes", folder="work") == ["Local", "Deep"]
    assert titles("list_notes", folder="Work", account="iCloud", limit=1) == ["Deep"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [({"folder": "Wrok"}, "Work"), ({"account": "Gmail"}, "iCloud"), ({"after": "soonish"}, "ISO")],
)
def test_a_bad_filter_is_an_error_that_gives_the_choices(client, notes, arguments, said):
    notes.add_note("Plan", folder="Work")
    assert said in client.error("apple_notes_list_notes", **arguments)["hint"]


def test_folders_and_accounts_have_counts(client, notes):
    notes.add_note("A", folder="Work/Atlas")
    notes.add_note("B", folder="Work/Atlas", locked=True)
    notes.add_note("C", account="Second iCloud")
    notes.trash(notes.add_note("D"))
    assert [
        (each["account"], each["folder"], each["notes"]) for each in client.call("apple_notes_list_folders")["items"]
    ] == [
        ("iCloud", "Notes", 0),
        ("iCloud", "Work", 0),
        ("iCloud", "Work/Atlas", 2),
        ("Second iCloud", "Notes", 1),
    ]
    accounts = client.call("apple_notes_list_accounts")["items"]
    assert [(each["name"], each["folders"], each["notes"]) for each in accounts] == [
        ("iCloud", 3, 2),
        ("Second iCloud", 1, 1),
    ]


def test_a_note_in_a_shared_folder_is_shared(client, notes):
    notes.add_note("Inside", folder="Team/Plans")
    notes.update(notes.add_folder("Team"), ZSERVERSHAREDATA=b"share")
    assert client.call("apple_notes_list_notes")["items"][0]["shared"]


@pytest.mark.parametrize(
    "columns",
    [{"ZMARKEDFORDELETION": 1}, {"ZFOLDERTYPE": 1}, {"ZIDENTIFIER": "TrashFolder-X"}, {"ZSMARTFOLDERQUERYJSON": "{}"}],
    ids=["tombstone", "trash by type", "trash by identifier", "smart"],
)
def test_a_folder_that_the_user_does_not_browse_owns_nothing(client, notes, titles, columns):
    refs = [notes.add_note("Gone", "#gone", folder=folder) for folder in ("Outer", "Outer/Inner")]
    notes.update(notes.add_folder("Outer"), **columns)
    client.index()
    assert titles("list_notes") == titles("find_notes", query="gone") == titles("search_by_tag", tag="gone") == []
    assert [item["folder"] for item in client.call("apple_notes_list_folders")["items"]] == ["Notes"]
    for ref in refs:
        assert "Nothing has the ref" in client.error("apple_notes_get_note", ref=ref)["error"]


def test_the_trash_is_not_known_by_its_name(notes, titles):
    notes.trash(notes.add_note("Trashed"))
    notes.update("TrashFolder-CloudKit", ZTITLE2="最近删除")
    notes.add_note("Kept", folder="Recently Deleted")
    assert titles("list_notes") == ["Kept"]


@pytest.mark.parametrize("columns", [{"ZTITLE1": None}, {"ZFOLDER": None}, {"ZMARKEDFORDELETION": 1}])
def test_placeholders_drafts_and_tombstones_are_not_notes(notes, titles, columns):
    notes.add_note("Real")
    notes.update(notes.add_note("Ghost"), **columns)
    assert titles("list_notes") == ["Real"]


def test_notes_are_told_apart_by_id_never_by_title(client, notes):
    first, second, copy = (notes.add_note("Same") for _ in range(3))
    notes.update(copy, ZIDENTIFIER=first.removeprefix("notes:"))
    assert sorted(item["ref"] for item in client.call("apple_notes_list_notes")["items"]) == sorted([first, second])


def test_folders_that_enclose_each_other_do_not_hang(notes, titles):
    notes.add_note("Inside", folder="A/B")
    notes.sql(f"UPDATE {OBJECTS} SET ZPARENT = (SELECT Z_PK FROM {OBJECTS} WHERE ZTITLE2 = 'B') WHERE ZTITLE2 = 'A'")
    assert titles("list_notes") == ["Inside"]


def test_native_and_typed_tags_count_alike_once_a_note(client, notes, titles):
    notes.add_note("Typed", "#travel #TRAVEL #ff0000 #旅行", plain=True)
    notes.add_note("Native", "#Travel #traveller")
    assert [(item["tag"], item["notes"]) for item in client.call("apple_notes_list_tags")["items"]] == [
        ("Travel", 2),
        ("traveller", 1),
        ("旅行", 1),
    ]
    assert titles("search_by_tag", tag="#travel") == ["Native", "Typed"]
    assert titles("search_by_tag", tag="＃旅行") == ["Typed"]


def test_a_tag_that_no_note_has_suggests_similar_ones(client, notes):
    notes.add_note("Bread", "#recipes")
    result = client.call("apple_notes_search_by_tag", tag="recipe")
    assert (result["items"], result["similar_tags"]) == ([], ["recipes"])


def test_listing_tags_decodes_only_the_notes_that_changed(client, notes, monkeypatch):
    refs = [notes.add_note(f"Note {number}", "#old") for number in range(5)]
    client.index()
    client.call("apple_notes_list_tags")
    decoded, decode = set(), content.decode_body
    monkeypatch.setattr(content, "decode_body", lambda blob: decoded.add(blob) or decode(blob))
    notes.edit(refs[0], "#new")
    assert client.call("apple_notes_list_tags")["items"] == [{"tag": "old", "notes": 4}, {"tag": "new", "notes": 1}]
    assert len(decoded) == 1
