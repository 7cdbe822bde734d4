"""What only a large store sets off: reading in a child process, and compaction."""

import pytest

from pomona.system.child import Child
from pomona_notes.testing import NotesBuilder
from tests.host.fakes import refs


@pytest.fixture
def long_passes(monkeypatch):
    """Gives the names of the functions that child processes were asked to run."""
    asked = []
    start, finished = Child.start, Child.finished
    monkeypatch.setattr("pomona.index.reader.MIN_ITEMS_FOR_A_CHILD", 10)
    monkeypatch.setattr("pomona.index.reader.LONG_BATCH_ITEMS", 7)
    monkeypatch.setattr("pomona.index.indexer.MAX_LOOSE_POINTS_AT_REST", 10)
    monkeypatch.setattr(Child, "start", lambda child, *call: asked.append(call[0].__name__) or start(child, *call))
    monkeypatch.setattr(Child, "finished", lambda child, wait: finished(child, None))
    return asked


def test_a_child_reads_every_item_and_the_shard_is_compacted_once(mac, embedded, long_passes, search):
    mac.add_plugin("notes", "pomona_notes.plugin")
    with NotesBuilder(mac.home) as notes:
        made = [notes.add_note(f"Note {number}", "cat") for number in range(20)]
    assert sorted(refs(search("feline", limit=50))) == sorted(made)
    mac.restart()
    assert refs(search("note 17"))[0] == made[17]
    assert long_passes == ["_open_in_child", *["_read_in_child"] * 3, "_optimise_copy"]
    assert len(embedded) == 20


def test_a_source_that_a_child_cannot_make_is_read_in_the_host(shelf, long_passes, search):
    made = shelf.fill(20)
    assert sorted(refs(search("filler", limit=50))) == sorted(made)
    assert "_read_in_child" not in long_passes


def test_two_children_share_a_longer_pass(mac, long_passes, search, monkeypatch):
    monkeypatch.setattr("pomona.index.reader.ITEMS_FOR_ANOTHER_CHILD", 20)
    monkeypatch.setattr("pomona.index.indexer.MAX_LOOSE_POINTS_AT_REST", 100)
    mac.add_plugin("notes", "pomona_notes.plugin")
    with NotesBuilder(mac.home) as notes:
        made = [notes.add_note(f"Note {number}", "cat") for number in range(30)]
    assert sorted(refs(search("cat", limit=50))) == sorted(made)
    assert long_passes == ["_open_in_child", "_read_in_child"] * 2 + ["_read_in_child"] * 3
