"""With the real model."""

import pytest

from pomona.index.embedder import DEFAULT_MODEL, Embedder
from pomona.index.embedding import embedded_share
from pomona.index.network import Network
from pomona.index.prefixes import Prefixes, prefixes_of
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


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (DEFAULT_MODEL, ("", "")),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ("", "")),
        ("intfloat/multilingual-e5-large", ("query: ", "passage: ")),
        ("~/models/E5_small_v2", ("query: ", "passage: ")),
        ("nomic-ai/nomic-embed-text-v1.5-Q", ("search_query: ", "search_document: ")),
        ("snowflake/snowflake-arctic-embed-s", ("Represent this sentence for searching relevant passages: ", "")),
    ],
)
def test_a_model_has_the_prefixes_that_it_was_trained_with(name, expected, tmp_path):
    assert prefixes_of(name) == expected
    assert (Embedder(name, tmp_path).space == name) == (not expected[1])


def test_vectors_made_without_a_prefix_are_not_searched_and_are_made_again(library, mac, client, search, monkeypatch):
    monkeypatch.setattr("pomona.index.embedder.prefixes_of", lambda _: Prefixes("query: ", "passage: "))
    embedder = mac.host.indexer.embedder
    vars(embedder).update(vars(Embedder(DEFAULT_MODEL, mac.host.settings.models_folder)))  # as after an upgrade
    embedder.model(wait=30)
    seen, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda network, text: run(network, seen.append(text) or text))
    with mac.host.indexer.storage.use() as parts:
        assert embedded_share(parts, embedder.space) == (0, 5)
    client.index()
    found = search("mechanic")
    assert (refs(found)[0], found["index"]) == ("shelf:car", "complete")
    assert [text.partition(" ")[0] for text in seen] == ["passage:"] * 5 + ["query:"]
