"""What an index holds, in a form that does not depend on the order in which it was built."""

import shutil

import numpy as np

from pomona.testing import SampleMac
from tests.resilience.apps import Item

TOPICS = ("walrus", "narwhal", "puffin", "lichen")
IDLE_EXCLUSION = "so it hides nothing"
"""A release's config file has one. The warning is not about the index."""


def numbered(number, *, file=False):
    """No two have a passage in common."""
    topic, date = TOPICS[number % len(TOPICS)], Item("").date
    paper = f"Paper{number} on {TOPICS[0]}" if file else None
    return Item(f"Item{number}", f"About {topic}, as told{number}.", file=paper, date=date)


def snapshot(mac, words=TOPICS):
    """Once it is current: its passages and vocabulary, the hits of some searches, and its dense vectors."""
    client = mac.client()
    assert client.index()["state"] == "done"
    hits = {}
    for topic in words:
        found = client.call("apple_search", query=f'"{topic}"', explain=True, limit=100)
        lacking = [gap for gap in found.get("degraded", ()) if IDLE_EXCLUSION not in gap["reason"]]
        assert (found["index"], lacking) == ("complete", [])
        hits[topic] = sorted((hit["ref"], hit.get("match")) for hit in found["items"])
    with mac.host.indexer.storage.use() as parts:
        sql = "SELECT chunks.id, items.surface, key, start, end FROM chunks JOIN items ON items.id = item"
        chunks = parts.catalogue.query(f"{sql} ORDER BY 2, 3, 4")
        terms = parts.catalogue.query("SELECT term, chunks FROM terms ORDER BY 1")
        points = {surface: parts.shards.ensure(surface).count() for surface in parts.catalogue.totals()}
        vectors = [parts.shards.ensure(surface).get_dense([chunk])[chunk] for chunk, surface, *_ in chunks]
    return {"passages": [row[1:] for row in chunks], "terms": terms, "points": points, "hits": hits}, np.array(vectors)


def assert_equals_a_clean_build(mac, built):
    with SampleMac(mac.home.parent / "clean", mac.plugins, **mac.environ) as clean:
        if (config := mac.data_dir / "config.toml").exists():
            shutil.copy(config, clean.data_dir)
        expected = snapshot(clean)
    shutil.rmtree(clean.data_dir)
    assert_same(built, expected)


def assert_same(built, expected):
    tables, vectors = expected
    assert all(tables["hits"].values())
    for name, table in tables.items():
        assert built[0][name] == table, name
    np.testing.assert_allclose(built[1], vectors, atol=0.05)  # they are stored in 8 bits
