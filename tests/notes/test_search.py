"""What the index is given, and that it follows the store."""

from datetime import UTC, datetime

import pytest

from pomona.testing import check_plugin
from pomona_notes.models import RECORDING_UTI
from pomona_notes.source import NotesSource
from pomona_notes.store import OBJECTS, NotesStore
from pomona_notes.testing import Attached, NotesBuilder


@pytest.fixture
def document(tmp_path):
    """Write a note, and give its document."""
    notes = NotesBuilder(tmp_path)
    source = NotesSource(NotesStore(notes.path))
    yield lambda *given, **named: next(source.documents([notes.add_note(*given, **named).removeprefix("notes:")]))
    source.notebook.close()


def test_a_document_is_plain_text_without_the_title(document):
    card = Attached("Card", uti="public.url", url="https://a.example")
    found = document("Plan", "## Soon\n- [x] **call** #mum\n- [ ] write\n| a | b |", attachments=[card])
    assert found.title == "Plan"
    assert found.text == "Soon\n- [x] call #mum\n- [ ] write\na\tb\n\nCard https://a.example"


def test_a_first_line_that_notes_cut_stays_in_the_text(document):
    line = "A first line that runs on " * 5 + "to its end"
    found = document("", f"{line}\nsecond")
    assert found.title.endswith("…")
    assert found.text == f"{line}\nsecond"


def test_labels_name_tags_and_links(document):
    target = "notes:0A1B2C3D-0000-4000-8000-00000000000F"
    found = document("Links", f"#Café, [there]({target}) and [[Other  Nöte]]")
    assert found.labels == {"tag:cafe", f"link:{target.removeprefix('notes:')}", "wikilink:other note"}


def test_the_demo_keeps_the_plugin_contract(mac, client):
    mac.build_demo()
    check_plugin(mac, "notes")
    client.index()
    assert client.call("apple_notes_search_notes", query="launch blocker")["items"][0]["title"] == "Atlas launch plan"


def test_a_hit_has_its_real_folder_and_the_passage_that_matched(client, notes):
    ref = notes.add_note("Trip", "Filler sentence here. " * 200 + "Book the ryokan early.", folder="Personal/Travel")
    notes.add_note("Other", "nothing of the kind")
    client.index()
    (hit,) = client.call("apple_notes_search_notes", query="ryokan")["items"]
    assert (hit["ref"], hit["folder"], hit["account"]) == (ref, "Personal/Travel", "iCloud")
    assert "ryokan" in hit["snippet"]
    assert hit["url"].endswith(ref.removeprefix("notes:"))


@pytest.mark.parametrize("tool", ["search_notes", "find_notes"])
def test_a_search_keeps_to_its_filters(client, notes, titles, tool):
    notes.add_note("Budget", "numbers", folder="Work/Money", modified=datetime(2025, 1, 5, tzinfo=UTC))
    notes.add_note("Holiday", "a budget", account="On My Mac", modified=datetime(2026, 1, 5, tzinfo=UTC))
    client.index()
    assert sorted(titles(tool, query="budget")) == ["Budget", "Holiday"]
    for only in ({"scope": "title"}, {"folder": "Work"}, {"account": "iCloud"}, {"before": "2025-01-05"}):
        assert titles(tool, query="budget", **only) == ["Budget"]
    assert titles(tool, query="budget", after="2025-01-06") == ["Holiday"]


@pytest.mark.parametrize("query", ["launch atlas", "atl", '"Atlas launch"'])
def test_a_title_search_takes_words_in_any_order_and_parts_of_words(client, notes, titles, query):
    notes.add_note("Atlas launch plan")
    notes.add_note("Diary", "the Atlas launch is near")
    client.index()
    assert titles("search_notes", query=query, scope="title") == ["Atlas launch plan"]


def test_a_broad_search_has_a_default_limit_and_says_that_it_is_cut(client, notes):
    with notes:
        for number in range(40):
            notes.add_note(f"Note {number}", "common")
    client.index()
    result = client.call("apple_notes_search_notes", query="common")
    assert (len(result["items"]), result["truncated"]) == (10, True)


def test_find_takes_its_text_literally(client, notes, titles):
    notes.add_note("Sale", 'It is 50% off, "really"')
    notes.add_note("Other", "50 things, really")
    client.index()
    assert titles("find_notes", query='0% OFF, "rea') == ["Sale"]


def test_text_that_apple_recognised_is_searchable(client, notes, titles):
    notes.add_note("Photo", attachments=[Attached("a.png", ocr="invoice")])
    notes.add_note("Sketch", attachments=[Attached(uti="com.apple.paper", handwriting="doodle")])
    notes.add_note("Call", attachments=[Attached(uti=RECORDING_UTI, transcript=[("Ana", "the breakwater")])])
    notes.add_note("Scan", attachments=[Attached(uti="com.apple.notes.gallery", parts=[Attached(ocr="lease")])])
    notes.sql(f"UPDATE {OBJECTS} SET ZNOTE = NULL WHERE ZPARENTATTACHMENT NOT NULL")
    client.index()
    found = [titles("search_notes", query=word) for word in ("invoice", "doodle", "breakwater", "lease")]
    assert found == [["Photo"], ["Sketch"], ["Call"], ["Scan"]]


def test_recognised_text_that_arrives_later_is_indexed(client, notes, titles):
    notes.add_note("Photo", attachments=[Attached("a.png")])
    client.index()
    notes.sql(f"UPDATE {OBJECTS} SET ZOCRSUMMARY = 'invoice' WHERE ZTITLE = 'a.png'")
    client.index()
    assert titles("find_notes", query="invoice") == ["Photo"]


def test_the_index_follows_an_edit_even_one_with_an_old_date(client, notes, titles):
    date = datetime(2020, 1, 1, tzinfo=UTC)
    ref = notes.add_note("Fruit", "apples", modified=date)
    client.index()
    notes.edit(ref, "quince", title="Orchard", modified=date)
    client.index()
    assert (titles("find_notes", query="apples"), titles("find_notes", query="quince")) == ([], ["Orchard"])


def test_the_index_follows_a_move(client, notes, titles):
    ref = notes.add_note("Fruit", "apples", folder="Old")
    client.index()
    notes.move(ref, "New")
    client.index()
    assert [titles("search_notes", query="apples", folder=folder) for folder in ("Old", "New")] == [[], ["Fruit"]]


@pytest.mark.parametrize("change", [NotesBuilder.trash, NotesBuilder.delete, NotesBuilder.lock])
def test_the_index_forgets_the_text_of_a_trashed_deleted_or_locked_note(client, notes, titles, change):
    ref = notes.add_note("Fruit", "apples")
    client.index()
    assert titles("search_notes", query="apples") == ["Fruit"]
    change(notes, ref)
    client.index()
    assert titles("search_notes", query="apples") == titles("find_notes", query="apples") == []


def document_of(mac, ref):
    (found,) = mac.host.plugins["notes"].surface.source.documents([ref.removeprefix("notes:")])
    return found


def test_open_checklist_items_are_labelled_and_written_as_markdown(mac, notes):
    found = document_of(mac, notes.add_note("Trip", "- [x] Flights\n- [ ] Visa"))
    assert (found.labels, found.text) == ({"unticked"}, "- [x] Flights\n- [ ] Visa")
    assert document_of(mac, notes.add_note("Typed", "- [ ] Visa", plain=True)).labels == {"unticked"}
    assert not document_of(mac, notes.add_note("Done", "- [x] Flights\n- [ ] \n```\n- [ ] code\n```")).labels


def test_a_document_has_the_files_whose_refs_list_attachments_gives(mac, notes, client):
    pages = [Attached("1.jpg", b"one", "public.jpeg"), Attached("2.jpg", b"two", "public.jpeg")]
    attached = [
        Attached("map.png", b"png"),
        Attached("far.png"),
        Attached(uti="com.apple.notes.gallery", parts=pages),
        Attached("Site", uti="public.url", url="https://example.com"),
    ]
    ref = notes.add_note("Trip", attachments=attached)
    found, source = document_of(mac, ref), mac.host.plugins["notes"].surface.source
    assert [(each.name, each.mime_type, each.downloaded) for each in found.attachments] == [
        ("map.png", "image/png", True),
        ("far.png", "image/png", False),
        ("scan 1.jpg", "image/jpeg", True),
        ("scan 2.jpg", "image/jpeg", True),
    ]
    paths = [source.attachment(found.id, each.id) for each in found.attachments]
    assert [path and path.read_bytes() for path in paths] == [b"png", None, b"one", b"two"]
    image, far, scan, card = client.call("apple_notes_list_attachments", ref=ref)["items"]
    assert [image["ref"], far["ref"], *scan["part_refs"]] == [f"{ref}#{each.id}" for each in found.attachments]
    assert "ref" not in card
    notes.lock(ref)
    assert source.attachment(found.id, found.attachments[0].id) is None
