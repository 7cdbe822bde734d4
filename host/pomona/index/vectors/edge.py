"""Qdrant Edge: Qdrant's own engine, in this process."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import qdrant_edge as edge
import structlog
from qdrant_edge import UpdateOperation

from pomona.index.vectors import DATE, DENSE, FACETS, SPARSE, Point, PointFilter, Sparse, VectorStore, VectorStoreError
from pomona.system.child import Child, ChildFailedError

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

OVERSAMPLING = 3
BROAD_SHARE = 0.2
"""A point that is fetched through a filter costs as much as five that are scanned."""
OVERSAMPLING_FOR_IDS = (16, 128, 1024)
IDS_WORTH_A_RESULT = 2
"""Fetching one more of the best costs as much as having this many more ids in a filter."""
POLL_SECONDS = 0.1
SEGMENTS = 4
MIN_POINTS_FOR_THREADS = 60_000
READ_BYTES = 2**20
_SEARCHED_FILES = (f"vector_storage-{DENSE}/*.dat", f"vector_index-{SPARSE}/*.dat", "payload_index/*/*.bin")

log = structlog.get_logger()


class EdgeStore(VectorStore):
    """Edge holds the GIL, so callers write small batches, and compaction runs in another process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._replaced = folder.with_name(f"{folder.name}.replaced")
        self._lock = threading.RLock()
        with self._using():
            if self._replaced.exists() and not folder.exists():  # killed between the two renames of `compact`
                self._replaced.rename(folder)
            for leftover in folder.parent.glob(f"{folder.name}.*"):
                shutil.rmtree(leftover, ignore_errors=True)
            self._shard = _load(folder) if folder.is_dir() else self._create()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # a Rust panic is no `Exception`
                raise VectorStoreError(str(error), self._folder) from error

    def _create(self) -> edge.EdgeShard:
        """Under another name until it is whole, so that a crash leaves no shard that lacks its indexes."""
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        draft = self._draft()
        config = edge.EdgeConfig(
            sparse_vectors={
                SPARSE: edge.EdgeSparseVectorParams(
                    memory=edge.Memory.Cold, datatype=edge.VectorStorageDatatype.Float16
                )
            },
            # No graph: a core scans 100,000 points in 4 ms, and misses nothing. Only `compact` optimises.
            hnsw_config=edge.HnswIndexConfig(m=0, ef_construct=4, full_scan_threshold=10**9, payload_m=0),
            optimizers=edge.EdgeOptimizersConfig(
                indexing_threshold=1, default_segment_number=SEGMENTS, deleted_threshold=0.05
            ),
            max_search_threads=1,
        )
        shard = edge.EdgeShard.create(str(draft), config)
        _index_fields(shard)
        shard.close()
        return edge.EdgeShard.load(str(draft.rename(self._folder)))

    def _draft(self) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{self._folder.name}.", dir=self._folder.parent))

    def count(self) -> int:
        with self._using():
            return self._shard.count(edge.CountRequest())

    def place(self, points: Sequence[Point]) -> None:
        with self._using():
            new = []
            for point in points:
                vector: Any = {SPARSE: edge.SparseVector(*point.sparse)}
                if point.embedded:
                    self._shard.update(UpdateOperation.update_vectors([edge.PointVectors(point.id, vector)]))
                    self._shard.update(UpdateOperation.overwrite_payload([point.id], point.payload))
                else:
                    new.append(edge.Point(point.id, vector, point.payload))
            self._shard.update(UpdateOperation.upsert_points(new))

    def delete(self, ids: Sequence[int]) -> None:
        with self._using():
            self._shard.update(UpdateOperation.delete_points(list(ids)))

    def reset_dense(self, size: int) -> None:
        datatype = edge.VectorStorageDatatype.Turbo8  # a quarter of float32's size, and nearly its recall
        with self._using():
            self._shard.update(UpdateOperation.delete_vector_name(DENSE))
            self._shard.update(UpdateOperation.create_dense_vector(DENSE, size, edge.Distance.Dot, datatype=datatype))

    def set_dense(self, vectors: Mapping[int, Dense]) -> None:
        points = [edge.PointVectors(point, {DENSE: vector.tolist()}) for point, vector in vectors.items()]
        with self._using():
            self._shard.update(UpdateOperation.update_vectors(points))

    def get_dense(self, ids: Sequence[int]) -> dict[int, list[float]]:
        with self._using():
            records: list[Any] = self._shard.retrieve(list(ids), with_payload=False, with_vector=[DENSE])
        return {record.id: record.vector[DENSE] for record in records if DENSE in (record.vector or ())}

    def search(self, query: Sparse | Dense, where: PointFilter, limit: int) -> dict[int, float]:
        if isinstance(query, Sparse):
            nearest = edge.Query.Nearest(edge.SparseVector(*query), SPARSE)
        else:
            nearest = edge.Query.Nearest(query.tolist(), DENSE)
        for count in self._samples(query, where, limit):
            best = self._search(nearest, PointFilter(), count)
            passing, is_all = [point for point in best if where.ids is None or point in where.ids], len(best) < count
            if len(passing) >= limit or is_all:
                found = self._search(nearest, replace(where, ids=passing), limit)
                if len(found) == limit or is_all:
                    return found
        return self._search(nearest, where, limit)

    def _samples(self, query: Sparse | Dense, where: PointFilter, limit: int) -> list[int]:
        """Testing every point against Junk and Trash, a category, or thousands of ids costs several times the search.
        So only this many of the best are tested, until enough of them pass. The answer is the same."""
        if where.ids is not None:
            counts = (limit * factor for factor in OVERSAMPLING_FOR_IDS)
            return [count for count in counts if count * IDS_WORTH_A_RESULT < len(where.ids)]
        if isinstance(query, Sparse):
            return []
        if not (where.required or where.dates):
            return [limit * OVERSAMPLING] if where.forbidden else []
        with self._using():
            passing, points = (self._shard.count(edge.CountRequest(False, each)) for each in (_filter(where), None))
        return [2 * OVERSAMPLING * limit * points // passing] if passing > BROAD_SHARE * points else []

    def _search(self, query: Any, where: PointFilter, limit: int) -> dict[int, float]:
        with self._using():
            points: list[Any] = self._shard.search(edge.SearchRequest(query, limit, filter=_filter(where)))
        return {point.id: point.score for point in points}

    def matching(self, where: PointFilter, limit: int) -> list[int]:
        request = edge.ScrollRequest(limit=limit, filter=_filter(where), with_payload=False, with_vector=False)
        with self._using():
            records: list[Any] = self._shard.scroll(request)[0]
        return [record.id for record in records]

    def compact(self, given_up: Callable[[], bool]) -> None:
        """Optimise a copy, and put it in the shard's place. If that fails, say for lack of space, nothing is lost."""
        with self._using():
            self._shard.flush()
        draft = self._draft()
        try:
            with Child() as child:
                child.start(_optimise_copy, self._folder, draft / "shard")
                while not child.finished(POLL_SECONDS):
                    if given_up():
                        return
                child.result()
            with self._using():
                self._shard.close()
                self._folder.rename(self._replaced)
                self._shard = _load((draft / "shard").rename(self._folder))
        except ChildFailedError as error:
            log.warning("compaction failed", error=str(error))
        finally:
            for leftover in (draft, self._replaced) if self._folder.exists() else ():
                shutil.rmtree(leftover, ignore_errors=True)

    def clear(self) -> None:
        with self._using():
            self.close()
            shutil.rmtree(self._folder, ignore_errors=True)
            self._shard = self._create()

    def destroy(self) -> None:
        """All of it is in its folder."""

    def close(self) -> None:
        with suppress(VectorStoreError), self._using():  # its WAL already holds every write
            self._shard.close()


def _load(folder: Path) -> edge.EdgeShard:
    """Edge would fetch what it searches from the disk a page at a time, holding the GIL. Once read, it is cached."""
    buffer = bytearray(READ_BYTES)
    for path in (path for pattern in _SEARCHED_FILES for path in folder.glob(f"segments/*/{pattern}")):
        with suppress(OSError), path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
    return edge.EdgeShard.load(str(folder))


def _index_fields(shard: edge.EdgeShard) -> None:
    """In mapped files. Built up in memory, they would take 300 bytes a point, and slow every start."""
    facets = edge.IntegerIndexParams(lookup=True, range=False, memory=edge.Memory.Cold)
    shard.update(UpdateOperation.create_field_index(FACETS, facets))
    shard.update(UpdateOperation.create_field_index(DATE, edge.FloatIndexParams(memory=edge.Memory.Cold)))


def _optimise_copy(folder: Path, copy: Path) -> None:
    subprocess.run(["/bin/cp", "-R", folder, copy], check=True)  # unlike shutil, it keeps sparse files sparse
    shard = edge.EdgeShard.load(str(copy))
    _index_fields(shard)  # an earlier release's are in memory
    shard.optimize()
    shard.flush()
    is_large = shard.info().points_count >= MIN_POINTS_FOR_THREADS
    shard.close()
    _set_search_threads(copy, min(SEGMENTS, os.cpu_count() or 1) if is_large else 1)
    _shrink_log(copy)


def _set_search_threads(folder: Path, threads: int) -> None:
    """Each scans a segment. For a small shard, waking them costs more than they save.

    `load` would take a new config only with all of the vectors' settings, so its file is edited.
    """
    config = folder / "edge_config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"max_search_threads": threads}))


def _shrink_log(folder: Path) -> None:
    """Edge keeps up to 64 MB of log that it has applied, and reads it all at each start.

    Deleting it is no way out: a point ignores any update whose number in the log is below that of its last one. So the
    log is swapped for one of an empty shard, which has as many entries, all of which do nothing.
    """
    last = max(json.loads(file.read_bytes())["version"] or 0 for file in folder.glob("segments/*/segment.json"))
    blank = folder.with_name("blank")
    blank.mkdir()
    shard = edge.EdgeShard.create(str(blank), edge.EdgeConfig(sparse_vectors={SPARSE: edge.EdgeSparseVectorParams()}))
    for _ in range(last + 1):
        shard.update(UpdateOperation.delete_points([]))
    shard.flush()
    shard.close()
    shutil.rmtree(folder / "wal")
    (blank / "wal").rename(folder / "wal")


def _filter(where: PointFilter) -> edge.Filter | None:
    must: list[Any] = [edge.FieldCondition(FACETS, match=edge.MatchAny(list(group))) for group in where.required]
    if where.dates:
        must.append(edge.FieldCondition(DATE, range=edge.RangeFloat(**where.date_bounds)))
    if where.ids is not None:
        must.append(edge.HasIdCondition(set(where.ids)))
    must_not: list[Any] = (
        [edge.FieldCondition(FACETS, match=edge.MatchAny(list(where.forbidden)))] if where.forbidden else []
    )
    return edge.Filter(must=must or None, must_not=must_not or None) if must or must_not else None
