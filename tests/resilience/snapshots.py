"""What an index holds, in a form that does not depend on the order in which it was built."""

import shutil

import numpy as np

from pomona.testing import SampleMac
from tests.resilience.apps import Item

TOPICS = ("walrus", "narwhal", "puffin", "lichen")


def numbered(number, *, file=False):
    """No two have a passage in common."""
    topic, date = TOPICS[number % len(TOPICS)], Item("").date
    paper = f"Paper{number} on {TOPICS[0]}" if file else None
    return Item(f"Item{number}", f"About {topic}, as told{number}.", file=paper, date=date)


def snapshot(mac):
    """Once it is current: its passages and vocabulary, the hits of some searches, and its dense vectors."""
    client = mac.client()
    assert client.index()["state"] == "done"
    hits = {}
    for topic in TOPICS:
        found = client.call("apple_search", query=f'"{topic}"', explain=True, limit=100)
        assert (found["index"], found.get("degraded")) == ("complete", None), found.get("degraded")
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
        tables, vectors = snapshot(clean)
    shutil.rmtree(clean.data_dir)
    assert all(tables["hits"].values())
    assert built[0] == tables
    np.testing.assert_allclose(built[1], vectors, atol=0.05)  # they are stored in 8 bits
