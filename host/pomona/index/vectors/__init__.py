"""One small interface over the two Qdrant back ends. A point is a chunk: two vectors, facets and a date."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pomona.api import DateRange
from pomona.index.vectors import naming

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Dense = NDArray[np.float32]

DENSE = "meaning"
SPARSE = "keywords"
FACETS = "f"
DATE = "t"


class Sparse(NamedTuple):
    indices: list[int]
    values: list[float]


class Point(NamedTuple):
    id: int
    facets: list[int]
    date: float | None
    sparse: Sparse
    embedded: bool = False
    """The store has its dense vector, which must stay."""

    @property
    def payload(self) -> dict[str, object]:
        return {FACETS: self.facets} if self.date is None else {FACETS: self.facets, DATE: self.date}


@dataclass(frozen=True)
class PointFilter:
    required: Sequence[Collection[int]] = ()
    """A point needs a facet from each group."""
    forbidden: Collection[int] = ()
    dates: DateRange = field(default_factory=DateRange)
    ids: Collection[int] | None = None

    @property
    def date_bounds(self) -> dict[str, float]:
        bounds = {"gte": self.dates.start, "lt": self.dates.end}
        return {name: moment.timestamp() for name, moment in bounds.items() if moment}


class VectorStoreError(Exception):
    """The back end failed. Its files may be damaged, or its server out of reach."""

    def __init__(self, message: str, folder: Path) -> None:
        super().__init__(message)
        self.folder = folder


class VectorStore(ABC):
    """Safe to share between threads. Every method can raise `VectorStoreError`."""

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def place(self, points: Sequence[Point]) -> None: ...

    @abstractmethod
    def delete(self, ids: Sequence[int]) -> None: ...

    @abstractmethod
    def reset_dense(self, size: int) -> None:
        """Drop all dense vectors and make room for a model's. Until then, points have keywords alone."""

    @abstractmethod
    def set_dense(self, vectors: Mapping[int, Dense]) -> None: ...

    @abstractmethod
    def get_dense(self, ids: Sequence[int]) -> dict[int, list[float]]:
        """The dense vectors of those points that have one."""

    @abstractmethod
    def search(self, query: Sparse | Dense, where: PointFilter, limit: int) -> dict[int, float]:
        """The best points by dot product, best first."""

    @abstractmethod
    def matching(self, where: PointFilter, limit: int) -> list[int]:
        """Up to `limit` of the points that pass, in no order. For a rare facet, that is quicker than the catalogue."""

    @abstractmethod
    def clear(self) -> None:
        """Start again from nothing."""

    @abstractmethod
    def compact(self, given_up: Callable[[], bool]) -> None:
        """Move what was written out of memory. It may take long; searches go on meanwhile, and writes must not."""

    @abstractmethod
    def destroy(self) -> None:
        """Remove what is kept outside the folder."""

    @abstractmethod
    def close(self) -> None: ...


def open_vector_store(kind: str, folder: Path, api_key: str | None = None, data_dir: Path | None = None) -> VectorStore:
    """`kind` is `edge`, `local` or a server's URL. Each back end is imported only when chosen.

    The name of a server's collection is recorded in `data_dir`, or else beside the folder.
    """
    if kind == "edge":
        from pomona.index.vectors.edge import EdgeStore

        return EdgeStore(folder)
    from pomona.index.vectors.client import ClientStore

    return ClientStore(
        folder, None if kind == "local" else kind, api_key, (data_dir or folder.parent) / naming.FILE_NAME
    )
