import pytest

from pomona.api import Query, Tool
from tests.host.fakes import refs


@pytest.fixture
def photos(crate):
    return [crate.put(f"photo{number}", "Outdoor, Sky", tags_only=True) for number in range(150)]


def test_tags_are_found_but_leave_room_for_what_is_written(shelf, photos, search):
    notes = [shelf.put(f"note{number}", f"We talked about the sky. {'And then more. ' * 60}") for number in range(8)]
    found = refs(search("sky"))
    assert len(set(found) & set(notes)) >= 7
    assert set(found) & set(photos)
    assert len(refs(search("sky", surfaces=["crate"], limit=100))) == 100


def test_tags_do_not_change_how_written_text_scores(shelf, crate, search):
    shelf.put("one", "outdoor wedding")
    shelf.put("two", "church wedding")

    def scores():
        return [hit["explain"]["bm25"] for hit in search("outdoor wedding", surfaces=["shelf"], explain=True)["items"]]

    before = scores()
    crate.fill(50, "outdoor", tags_only=True)
    search("outdoor")
    assert scores() == before
    crate.remove(*list(crate.items)[:30])
    search("outdoor")
    assert scores() == before


def test_tags_are_not_embedded_until_someone_writes(mac, embedded, crate, photos, search):
    crate.put("captioned", "A cat")
    assert search("sky")["index"] == "complete"
    assert embedded == ["A cat"]
    crate.put("photo0", "Outdoor, Sky")
    search("sky")
    assert embedded == ["A cat", "Outdoor, Sky"]
    mac.environ["POMONA_MODEL"] = "32"
    mac.restart()
    mac.client().index()
    assert len(embedded) == 4


def test_a_list_by_date_has_tags_only_for_their_own_app(shelf, photos, search):
    note = shelf.put("note", "Hello")
    assert refs(search(after="-2y")) == [note]
    assert set(refs(search(after="-2y", surfaces=["crate"]))) < set(photos)


def test_a_hit_gives_the_moment_of_its_line_also_in_a_literal_search(mac, install, shelf):
    def find(ctx, text: str) -> dict:
        """Find."""
        return {"at": [hit.shown.get("at", "none") for hit in ctx.search(Query(literal=text))]}

    install("finder", tools=[Tool(find)])
    shelf.put("talk", "Good  morning\n\nthe notary\ncomes today", title="Visit", moments=(0, 30, 65, 3600))
    client = mac.client()
    client.index()
    for words, at in {"morning": "0:00", "the notary": "1:05", "comes": "1:00:00"}.items():
        assert client.call("apple_search", query=words)["items"][0]["at"] == at
        assert client.call("apple_finder_find", text=words)["at"] == [at]
    assert client.call("apple_finder_find", text="visit")["at"] == ["none"]
