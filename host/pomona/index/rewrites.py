"""The moment in which an edited passage cannot be found: the catalogue has replaced it, and Qdrant has yet to."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Collection, Mapping


class Rewrites:
    """The job never waits for a search. A search finds out that it was overtaken instead."""

    def __init__(self) -> None:
        self._begun: Counter[str] = Counter()
        self._under_way: set[str] = set()
        self._condition = threading.Condition()

    def begin(self, surface: str) -> None:
        with self._condition:
            self._begun[surface] += 1
            self._under_way.add(surface)

    def end(self) -> None:
        with self._condition:
            self._under_way.clear()
            self._condition.notify_all()

    def mark(self, surfaces: Collection[str], timeout: float) -> Mapping[str, int | None]:
        """Wait for those that are under way, and give a mark for `since`."""
        with self._condition:
            self._condition.wait_for(lambda: self._under_way.isdisjoint(surfaces), timeout)
            return {name: None if name in self._under_way else self._begun[name] for name in surfaces}

    def since(self, mark: Mapping[str, int | None]) -> set[str]:
        """The surfaces that had one under way at the mark, or at any time after it."""
        return {name for name, begun in mark.items() if begun != self._begun[name]}
