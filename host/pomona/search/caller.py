"""What a search needs of the request that it serves."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from datetime import datetime
from typing import Literal, Protocol

from pomona.api import Degraded, Person
from pomona.index.indexer import Indexer
from pomona.index.surface import View
from pomona.search.reranking import Reranker

Completeness = Literal["complete", "complete, keywords only", "incomplete"]


class Caller(Protocol):
    now: datetime
    indexer: Indexer
    reranker: Reranker
    reranks: bool
    """Whether the client wants its searches reranked when it does not say."""

    @property
    def apps(self) -> Sequence[str]:
        """The plugins that the client has."""

    @property
    def searchable(self) -> Sequence[str]:
        """Those of them that have a source."""

    @property
    def limits(self) -> Hashable:
        """Equal for two clients only if they may see the same."""

    def views(self, names: Sequence[str] = ()) -> tuple[list[View], bool]:
        """The readable ones of these surfaces (or of all), and whether that is all."""

    def person(self, who: str) -> Person: ...

    def names(self, handles: Collection[str]) -> Mapping[str, str]: ...

    def handles_named(self, words: Collection[str]) -> dict[str, set[str]]: ...

    def degrade(self, degraded: Degraded) -> None: ...

    def report_index(self, state: Completeness) -> None: ...
