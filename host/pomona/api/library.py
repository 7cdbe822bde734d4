"""The index as a whole, for tools that work on many items at once. Reach it as `Context.library`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from pomona.api.bookings import Booking
from pomona.api.categories import Category
from pomona.api.people import Participant
from pomona.api.search import Query
from pomona.api.source import Novelty

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class IndexedItem:
    """An item without its text."""

    ref: str
    surface: str
    title: str
    date: datetime | None
    revision: Hashable
    """Changes when the item does, and when the index is rebuilt."""
    account: str | None
    folder: str | None
    people: tuple[Participant, ...]
    thread: str | None
    labels: frozenset[str]
    details: Mapping[str, object]
    url: str | None
    handle: int
    """The index's own number for it. Do not store it."""
    category: Category | None = None
    bookings: tuple[Booking, ...] = ()

    @property
    def shown_date(self) -> object:
        """`date` as a hit shows it: for an all-day item, the day."""
        return self.details.get("date", self.date)


class Version(NamedTuple):
    """What a result computed from the library may be kept under."""

    scope: Hashable
    """Equal for callers who may see the same surfaces of the same index; a query's filters are no part of it.
    Never serve a result that was kept under another."""
    content: Hashable
    """Changes with the items and their vectors. A stale result may be served once its items pass `current`."""


class Library(ABC):
    """Within the caller's scope. It may be used from a background thread, also after the call has ended.

    A `Query` here gives filters and `literal`; its `text` is ignored. Vectors have unit length, or are zero where
    nothing is embedded yet. What is incomplete is reported in the call's `degraded`.
    """

    @abstractmethod
    def version(self, query: Query, *, vectors: bool = True) -> Version:
        """Cheap, and starts indexing if a store has changed. Without `vectors`, embedding is no change and no gap."""

    @abstractmethod
    def items(self, query: Query, limit: int | None = None) -> list[IndexedItem]:
        """In date order, and copies once."""

    @abstractmethod
    def current(self, refs: Sequence[str]) -> dict[str, IndexedItem]:
        """Those of `refs` that exist, are visible and are as the index has them. Check here before showing an item."""

    @abstractmethod
    def news(self, query: Query) -> dict[str, Novelty]:
        """By ref, what the sources' `news` gives for the query's dates, among the items that pass its other filters."""

    @abstractmethod
    def texts(self, items: Sequence[IndexedItem]) -> list[str]:
        """An item that has changed since it was listed has no text, vector or passages: get it anew from `current`."""

    @abstractmethod
    def vectors(self, items: Sequence[IndexedItem]) -> Vectors:
        """A row for each item: the mean of its passages' stored vectors."""

    @abstractmethod
    def passages(self, item: IndexedItem) -> tuple[list[str], Vectors]:
        """An item's passages, and a row for each."""

    def attachment_with(self, item: IndexedItem, passage: str) -> str | None:
        """The name of the attachment that one of the item's passages is from. None if it is of the item's own text."""
        return None

    @abstractmethod
    def nearest(self, vector: Vectors, query: Query, limit: int) -> list[tuple[IndexedItem, float, str]]:
        """The items closest to a vector, each with its cosine and its closest passage."""

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each of a few short texts. Raises `UnavailableError` without a model."""

    @abstractmethod
    def understands(self, texts: Sequence[str]) -> list[bool]:
        """False for a text in a script that the model does not know. The vectors of such texts all look alike."""
