"""A search that another client's pass overtakes."""

import pytest

from pomona.index.catalogue import Catalogue
from tests.host.fakes import gaps, refs


@pytest.fixture
def overtaken(mac, shelf, client, monkeypatch):
    """Search for an item that is edited and indexed again, so many times, just after Qdrant has found it."""

    def search(times):
        shelf.put("a", "apple")
        client.index()
        other, edits, passages = mac.client(), list(range(times)), Catalogue.weighed_passages

        def after_an_edit(catalogue, *arguments):
            if edits:
                shelf.put("a", f"apple, draft {edits.pop()}")
                other.index()
            return passages(catalogue, *arguments)

        monkeypatch.setattr(Catalogue, "weighed_passages", after_an_edit)
        return client.call("apple_search", query="apple")

    return search


def test_it_runs_again_and_finds_the_edited_item(overtaken):
    result = overtaken(times=1)
    assert (refs(result), gaps(result)) == (["shelf:a"], "")


def test_it_does_not_claim_to_be_complete_if_that_keeps_happening(overtaken):
    result = overtaken(times=10)
    assert result["index"] == "incomplete"
    assert "results may be missing" in gaps(result)
