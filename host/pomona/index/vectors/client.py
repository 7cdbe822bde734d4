"""qdrant-client: its embedded local mode, or a server by URL."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qdrant_client import QdrantClient, models

from pomona.index.vectors import DATE, DENSE, FACETS, SPARSE, Point, PointFilter, Sparse, VectorStore, VectorStoreError
from pomona.index.vectors.naming import collection_name

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

TIMEOUT_SECONDS = 10


class ClientStore(VectorStore):
    def __init__(self, folder: Path, url: str | None, api_key: str | None, names: Path) -> None:
        self._lock = threading.Lock()  # local mode is not thread-safe
        self._folder = folder
        self._remote = url is not None
        with self._using():
            if url:
                self._client = QdrantClient(url, api_key=api_key, timeout=TIMEOUT_SECONDS, check_compatibility=False)
            else:
                self._client = QdrantClient(path=str(folder), force_disable_check_same_thread=True)
            self._name = collection_name(folder, names, self._client.collection_exists) if url else "pomona"
            if not self._client.collection_exists(self._name):
                self._create()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Exception as error:
                raise VectorStoreError(str(error) or type(error).__name__, self._folder) from error

    def _create(self) -> None:
        self._client.create_collection(self._name, {}, {SPARSE: models.SparseVectorParams()})
        if self._remote:
            self._client.create_payload_index(self._name, FACETS, models.PayloadSchemaType.INTEGER)
            self._client.create_payload_index(self._name, DATE, models.PayloadSchemaType.FLOAT)

    def count(self) -> int:
        with self._using():
            return self._client.count(self._name).count

    def place(self, points: Sequence[Point]) -> None:
        with self._using():
            new = []
            for point in points:
                vector: Any = {SPARSE: _sparse(point.sparse)}
                if point.embedded:
                    self._client.update_vectors(self._name, [models.PointVectors(id=point.id, vector=vector)])
                    self._client.overwrite_payload(self._name, point.payload, [point.id])
                else:
                    new.append(models.PointStruct(id=point.id, vector=vector, payload=point.payload))
            if new:
                self._client.upsert(self._name, new)

    def delete(self, ids: Sequence[int]) -> None:
        with self._using():
            self._client.delete(self._name, models.PointIdsList(points=list(ids)))

    def reset_dense(self, size: int) -> None:
        with self._using():
            if DENSE in dict(self._client.get_collection(self._name).config.params.vectors or {}):
                self._client.delete_vector_name(self._name, DENSE)
            dense = models.DenseVectorConfig(size=size, distance=models.Distance.DOT)
            self._client.create_vector_name(self._name, DENSE, models.DenseVectorNameConfig(dense=dense))

    def set_dense(self, vectors: Mapping[int, Dense]) -> None:
        points = [models.PointVectors(id=point, vector={DENSE: vector.tolist()}) for point, vector in vectors.items()]
        with self._using():
            self._client.update_vectors(self._name, points)

    def get_dense(self, ids: Sequence[int]) -> dict[int, list[float]]:
        with self._using():
            records: list[Any] = self._client.retrieve(self._name, ids, with_payload=False, with_vectors=[DENSE])
        return {record.id: record.vector[DENSE] for record in records if DENSE in (record.vector or ())}

    def search(self, query: Sparse | Dense, where: PointFilter, limit: int) -> dict[int, float]:
        vector, name = (_sparse(query), SPARSE) if isinstance(query, Sparse) else (query.tolist(), DENSE)
        with self._using():
            found = self._client.query_points(
                self._name, vector, using=name, query_filter=_filter(where), limit=limit, with_payload=False
            )
        return {int(point.id): point.score for point in found.points}

    def matching(self, where: PointFilter, limit: int) -> list[int]:
        with self._using():
            records = self._client.scroll(self._name, _filter(where), limit, with_payload=False)[0]
        return [int(record.id) for record in records]

    def clear(self) -> None:
        with self._using():
            self._client.delete_collection(self._name)
            self._create()

    def compact(self, given_up: Callable[[], bool]) -> None:
        """A server does this by itself, and local mode cannot."""

    def destroy(self) -> None:
        with self._using():
            self._client.delete_collection(self._name)

    def close(self) -> None:
        with self._using():
            self._client.close()


def _sparse(vector: Sparse) -> models.SparseVector:
    return models.SparseVector(indices=vector.indices, values=vector.values)


def _filter(where: PointFilter) -> models.Filter:
    def any_of(facets: Any) -> models.Condition:
        return models.FieldCondition(key=FACETS, match=models.MatchAny(any=list(facets)))

    must = [any_of(group) for group in where.required]
    if where.dates:
        must.append(models.FieldCondition(key=DATE, range=models.Range(**where.date_bounds)))
    if where.ids is not None:
        must.append(models.HasIdCondition(has_id=list(where.ids)))
    return models.Filter(must=must or None, must_not=[any_of(where.forbidden)] if where.forbidden else None)
