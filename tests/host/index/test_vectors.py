"""One suite for every back end. A server is tested only if TEST_QDRANT_URL names one."""

import hashlib
import json
import os
import platform
from contextlib import closing
from datetime import UTC, datetime

import numpy as np
import pytest

from pomona.api import DateRange
from pomona.index.vectors import Point, PointFilter, Sparse, edge, naming, open_vector_store

BIG = 2**55 + 1  # facets have 56 bits, more than a float holds
WORD = Sparse([7], [1.0])
EVERYTHING = PointFilter()


def axis(number, size=32):
    return np.eye(size, dtype="float32")[number]


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


@pytest.fixture
def server():
    return os.environ.get("TEST_QDRANT_URL") or pytest.skip("TEST_QDRANT_URL names no Qdrant server")


@pytest.fixture(params=["edge", "local", "server"])
def reopen(request, tmp_path):
    kind = request.getfixturevalue("server") if request.param == "server" else request.param
    opened = []

    def reopen():
        if opened:
            opened.pop().close()
        opened.append(open_vector_store(kind, tmp_path / "vectors"))
        return opened[0]

    yield reopen
    if request.param == "server":
        opened[0].destroy()
    opened.pop().close()


@pytest.fixture
def store(reopen):
    store = reopen()
    store.place(
        [
            Point(1, [10, BIG], 100.0, Sparse([9, 7], [1.0, 3.0])),
            Point(2, [10, BIG - 1], 200.0, Sparse([7], [2.0])),
            Point(3, [20], None, Sparse([7], [1.0])),
            Point(4, [20], 300.0, Sparse([], [])),
        ]
    )
    return store


def test_keywords_score_by_dot_product_and_filters_come_before_the_cut(store):
    assert list(store.search(Sparse([9, 7], [0.5, 2.0]), EVERYTHING, 9).items()) == [(1, 6.5), (2, 4.0), (3, 2.0)]
    for where, best in [
        (PointFilter(required=[[20, 30]]), [3]),
        (PointFilter(required=[[10], [BIG - 1]]), [2]),
        (PointFilter(forbidden=[BIG]), [2]),
        (PointFilter(dates=DateRange(start=at(200))), [2]),
        (PointFilter(dates=DateRange(end=at(100))), []),
        (PointFilter(ids=[3, 99]), [3]),
        (PointFilter(ids=[]), []),
    ]:
        assert list(store.search(WORD, where, 1)) == best, where


def test_dense_vectors_come_later_and_survive_new_facets_and_a_restart(store, reopen):
    store.reset_dense(32)
    store.set_dense({1: axis(1), 2: axis(2)})
    store.place([Point(2, [30], 200.0, Sparse([7], [2.0]), embedded=True)])
    store.delete([1, 99])
    store = reopen()
    assert store.count() == 3
    assert store.search(axis(2), PointFilter(required=[[30]]), 9) == {2: pytest.approx(1, abs=0.02)}
    assert list(store.search(WORD, EVERYTHING, 9)) == [2, 3]
    assert list(store.get_dense([2, 3])) == [2]


def test_a_new_model_drops_the_old_vectors_and_keeps_the_keywords(store, reopen):
    store.reset_dense(32)
    store.set_dense({1: axis(1)})
    store.reset_dense(16)
    store.set_dense({2: axis(2, 16)})
    store = reopen()
    assert list(store.search(axis(1, 16), EVERYTHING, 9)) == [2]
    assert list(store.search(WORD, EVERYTHING, 9)) == [1, 2, 3]


def test_clearing_leaves_an_empty_store_that_works(store):
    store.clear()
    store.place([Point(5, [], None, WORD)])
    assert (store.count(), store.search(WORD, EVERYTHING, 9)) == (1, {5: 1.0})


def test_compaction_changes_no_answer_and_later_writes_still_work(store, reopen, tmp_path):
    store.reset_dense(32)
    store.place([Point(number, [40], None, Sparse([8], [1.0])) for number in range(10, 300)])
    store.set_dense({1: axis(1), 2: axis(2)})
    store.compact(lambda: True)
    store.compact(lambda: False)
    store.set_dense({3: axis(3)})
    store.place([Point(2, [30], 200.0, Sparse([7], [2.0]), embedded=True), Point(5, [], None, Sparse([7], [9.0]))])
    store = reopen()
    assert list(store.search(WORD, EVERYTHING, 9)) == [5, 1, 2, 3]
    assert list(store.search(axis(2), PointFilter(required=[[30]]), 9)) == [2]
    assert list(store.search(axis(3), PointFilter(forbidden=[10]), 1)) == [3]
    assert [path.name for path in tmp_path.iterdir()] in (["vectors"], [naming.FILE_NAME])  # a server has no folder


@pytest.mark.parametrize(("large_from", "threads"), [(2, 3), (3, 1)])
def test_compaction_gives_only_a_large_shard_several_threads(tmp_path, monkeypatch, large_from, threads):
    monkeypatch.setattr(edge, "MIN_POINTS_FOR_THREADS", large_from)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    with closing(edge.EdgeStore(tmp_path / "shard")) as store:
        store.place([Point(1, [10], None, WORD), Point(2, [20], None, WORD)])
    edge._optimise_copy(tmp_path / "shard", tmp_path / "copy")
    with closing(edge.EdgeStore(tmp_path / "copy")) as store:
        assert list(store.search(WORD, PointFilter(required=[[20]]), 9)) == [2]
    # Edge writes the file again as it loads, so a name that it did not know would be gone.
    assert json.loads((tmp_path / "copy/edge_config.json").read_bytes())["max_search_threads"] == threads


@pytest.mark.parametrize("first_allowed", [10, 100, 300, 900])
def test_a_long_list_of_ids_gives_its_best_however_far_down_they_are(store, first_allowed):
    store.place([Point(n, [40] if n % 2 else [], None, Sparse([8], [2000.0 - n])) for n in range(10, 1600)])
    where = PointFilter(forbidden=[40], ids=frozenset(range(first_allowed, 1600)))
    assert list(store.search(Sparse([8], [1.0]), where, 2)) == [first_allowed, first_allowed + 2]


def test_forbidden_points_do_not_use_up_the_list(store):
    store.reset_dense(32)
    store.place([Point(number, [40], None, WORD) for number in range(10, 60)])
    store.set_dense({1: (axis(1) + axis(2)) / 2**0.5, **dict.fromkeys(range(10, 60), axis(1))})
    assert list(store.search(axis(1), PointFilter(forbidden=[40]), 1)) == [1]


@pytest.mark.parametrize("first_allowed", [10, 30, 200])
def test_a_broad_filter_gives_its_best_however_far_down_they_are(store, first_allowed):
    store.reset_dense(32)
    numbers = range(10, 400)
    store.place([Point(n, [40] if n >= first_allowed else [], None, WORD) for n in numbers])
    best = (first_allowed, first_allowed + 1)
    weights = {n: 0.9 if n < first_allowed else 0.6 if n in best else 0.1 for n in numbers}
    store.set_dense({n: axis(1) * weight + axis(2) * (1 - weight**2) ** 0.5 for n, weight in weights.items()})
    assert sorted(store.search(axis(1), PointFilter(required=[[40]]), 2)) == list(best)


def test_points_can_be_listed_by_a_filter_alone(store):
    assert sorted(store.matching(PointFilter(required=[[20]]), 9)) == [3, 4]
    assert store.matching(PointFilter(required=[[10]], dates=DateRange(start=at(150))), 9) == [2]
    assert len(store.matching(EVERYTHING, 3)) == 3


@pytest.mark.parametrize("was_released", [True, False])
def test_a_collection_keeps_its_name_when_the_host_name_changes(tmp_path, monkeypatch, was_released):
    shard, record = tmp_path / "notes", tmp_path / naming.FILE_NAME
    monkeypatch.setattr(platform, "node", lambda: "at-home")
    released = "pomona-" + hashlib.sha256(b"at-home" + bytes(shard)).hexdigest()[:16]
    name = naming.collection_name(shard, record, lambda name: was_released and name == released)
    assert (name == released) == was_released
    monkeypatch.setattr(platform, "node", lambda: "at-work")
    assert naming.collection_name(shard, record, lambda _: False) == name
    assert naming.collection_name(tmp_path / "mail", record, lambda _: False) != name


@pytest.mark.parametrize(("stored", "reason"), [("{", "damaged"), ('{"version": 2}', "newer")])
def test_a_record_of_names_that_cannot_be_read_is_kept(tmp_path, stored, reason):
    record = tmp_path / naming.FILE_NAME
    record.write_text(stored)
    with pytest.raises(ValueError, match=reason):
        naming.collection_name(tmp_path / "notes", record, lambda _: False)
    assert record.read_text() == stored


def test_compaction_drops_edges_log_and_the_point_written_last_can_still_change(tmp_path):
    with closing(open_vector_store("edge", tmp_path / "vectors")) as store:
        for number in range(200):
            store.place([Point(number, [10], None, Sparse(list(range(500)), [1.0] * 500))])
        store.compact(lambda: False)
        assert sum(file.stat().st_blocks * 512 for file in tmp_path.glob("vectors/wal/*")) < 100_000
        store.place([Point(199, [20], None, WORD)])
    with closing(open_vector_store("edge", tmp_path / "vectors")) as store:
        assert list(store.search(WORD, PointFilter(required=[[20]]), 9)) == [199]
