"""With the real model."""

import pytest

from pomona.index.embedder import DEFAULT_MODEL
from tests.host.fakes import refs


@pytest.fixture
def mac(mac):
    mac.environ["POMONA_MODEL"] = DEFAULT_MODEL
    return mac


@pytest.fixture
def library(mac, shelf, client):
    shelf.put("bread", "My sourdough loaf came out heavy. Let the dough rise longer before baking.")
    shelf.put("car", "The mechanic replaced the brake pads and changed the oil.")
    shelf.put("tax", "Send the receipts to the accountant before the April deadline.")
    shelf.put("beijing", "我们下周去北京开会讨论预算")
    shelf.put("cat", "家里的猫很可爱")
    client.index()
    if failure := mac.host.indexer.embedder.failure:
        pytest.skip(failure.reason)


def test_meaning_finds_what_shares_no_word_with_the_query(library, search):
    for query, key in [
        ("why is bread dense", "bread"),
        ("vehicle maintenance", "car"),
        ("filing taxes", "tax"),
    ]:
        found = search(query)
        assert (refs(found)[0], found["index"]) == (f"shelf:{key}", "complete")
        assert found["items"][0]["match"] == "meaning only"


def test_meaning_adds_no_hit_for_an_unrelated_query_or_a_script_that_the_model_does_not_know(library, search):
    assert refs(search("quantum chromodynamics")) == []
    assert refs(search("北京")) == ["shelf:beijing"]
    assert refs(search("sourdough \0"))[0] == "shelf:bread"
