"""Qdrant Edge: Qdrant's own engine, in this process."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import qdrant_edge as edge
from qdrant_edge import UpdateOperation

from pomona.index.vectors import DATE, DENSE, FACETS, SPARSE, Point, PointFilter, Sparse, VectorStore, VectorStoreError

if TYPE_CHECKING:
    from pomona.index.vectors import Dense


@contextmanager
def _translating() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a Rust panic is no `Exception`
        raise VectorStoreError(str(error)) from error


class EdgeStore(VectorStore):
    """Edge holds the GIL, so callers write small batches, and nothing here builds a graph or optimises."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with _translating():
            self._shard = edge.EdgeShard.load(str(folder)) if folder.is_dir() else self._create()

    def _create(self) -> edge.EdgeShard:
        self._folder.mkdir(parents=True)
        config = edge.EdgeConfig(
            sparse_vectors={SPARSE: edge.EdgeSparseVectorParams()},
            optimizers=edge.EdgeOptimizersConfig(indexing_threshold=0),
        )
        shard = edge.EdgeShard.create(str(self._folder), config)
        shard.update(UpdateOperation.create_field_index(FACETS, edge.IntegerIndexParams(lookup=True, range=False)))
        shard.update(UpdateOperation.create_field_index(DATE, edge.PayloadSchemaType.Float))
        return shard

    @_translating()
    def count(self) -> int:
        return self._shard.count(edge.CountRequest())

    @_translating()
    def place(self, points: Sequence[Point]) -> None:
        new = []
        for point in points:
            if point.sparse is None:
                self._shard.update(UpdateOperation.overwrite_payload([point.id], point.payload))
            else:
                new.append(edge.Point(point.id, {SPARSE: edge.SparseVector(*point.sparse)}, point.payload))
        self._shard.update(UpdateOperation.upsert_points(new))

    @_translating()
    def delete(self, ids: Sequence[int]) -> None:
        self._shard.update(UpdateOperation.delete_points(list(ids)))

    @_translating()
    def reset_dense(self, size: int) -> None:
        self._shard.update(UpdateOperation.delete_vector_name(DENSE))
        datatype = edge.VectorStorageDatatype.Turbo8  # a quarter of float32's size, and nearly its recall
        self._shard.update(UpdateOperation.create_dense_vector(DENSE, size, edge.Distance.Dot, datatype=datatype))

    @_translating()
    def set_dense(self, vectors: Mapping[int, Dense]) -> None:
        points = [edge.PointVectors(point, {DENSE: vector.tolist()}) for point, vector in vectors.items()]
        self._shard.update(UpdateOperation.update_vectors(points))

    @_translating()
    def get_dense(self, ids: Sequence[int]) -> dict[int, list[float]]:
        records: list[Any] = self._shard.retrieve(list(ids), with_payload=False, with_vector=[DENSE])
        return {record.id: record.vector[DENSE] for record in records if DENSE in (record.vector or ())}

    @_translating()
    def search(self, query: Sparse | Dense, where: PointFilter, limit: int) -> dict[int, float]:
        if isinstance(query, Sparse):
            nearest = edge.Query.Nearest(edge.SparseVector(*query), SPARSE)
        else:
            nearest = edge.Query.Nearest(query.tolist(), DENSE)
        points: list[Any] = self._shard.search(edge.SearchRequest(nearest, limit, filter=_filter(where)))
        return {point.id: point.score for point in points}

    @_translating()
    def clear(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._shard = self._create()

    def close(self) -> None:
        with suppress(VectorStoreError), _translating():  # its WAL already holds every write
            self._shard.close()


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
