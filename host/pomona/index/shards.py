"""A vector store for each surface. A search of a whole app then needs no filter, which costs more than the search."""

from __future__ import annotations

import re
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from pomona.index.catalogue import Catalogue
from pomona.index.vectors import VectorStore, VectorStoreError, open_vector_store
from pomona.index.writer import Writer

EMBEDDED_STORES = ("edge", "local")
POINTS_PER_WRITE = 250  # Edge holds the GIL while it writes


class Shards:
    """Each is opened when it is first needed. Any thread may `get` one; all else is for the job's thread."""

    def __init__(self, kind: str, folder: Path, api_key: str | None, catalogue: Catalogue, writer: Writer) -> None:
        self._kind = kind
        self._folder = folder
        self._api_key = api_key
        self._catalogue = catalogue
        self._writer = writer
        self._open: dict[str, VectorStore] = {}
        self._opening = threading.Lock()

    def get(self, surface: str) -> VectorStore | None:
        """None if it has no points, or has lost some. The surface's next pass then repairs it."""
        if surface not in self._open and surface in self._catalogue.totals():
            self._load(surface, repair=False)
        return self._open.get(surface)

    def ensure(self, surface: str) -> VectorStore:
        """If it has lost points, the catalogue owes it all of them again."""
        if surface not in self._open:
            self._load(surface, repair=True)
        return self._open[surface]

    def had_to_open(self, surfaces: Iterable[str]) -> bool:
        """Ensure these. If any was not open, what the catalogue said of its points may no longer hold."""
        closed = [surface for surface in surfaces if surface not in self._open]
        for surface in closed:
            self.ensure(surface)
        return bool(closed)

    def _load(self, surface: str, *, repair: bool) -> None:
        with self._opening, ExitStack() as on_failure:
            if surface in self._open:
                return
            folder = self._folder / re.sub(r"\W+", "-", surface).strip("-")
            store = open_vector_store(self._kind, folder, self._api_key, data_dir=self._folder.parents[1])
            on_failure.callback(store.close)
            points = store.count()
            if not self._catalogue.could_have(surface, points):
                if not repair:
                    return
                self._writer.forget_vectors(surface)
                if points or self._kind not in EMBEDDED_STORES:
                    store.clear()
            on_failure.pop_all()
            self._open[surface] = store

    def push(self) -> bool:
        """Hand Qdrant one batch of what the catalogue owes it. False when there was nothing."""
        dropped = self._writer.to_drop(POINTS_PER_WRITE)
        for surface, ids in dropped.items():
            self.ensure(surface).delete(ids)
            self._writer.mark_dropped(ids)
        points = self._writer.to_place(POINTS_PER_WRITE)
        if self.had_to_open(points):
            return True
        for surface, batch in points.items():
            self.ensure(surface).place(batch)
            self._writer.mark_placed(surface, [point.id for point in batch])
        return bool(dropped or points)

    def clear(self, surface: str) -> None:
        """Deleting points would leave them in Edge's files."""
        store = self.ensure(surface)
        self._writer.forget_vectors(surface)
        store.clear()

    def compact(self, surface: str, given_up: Callable[[], bool]) -> None:
        self.ensure(surface).compact(given_up)
        if not given_up():
            self._writer.mark_compact(surface)

    def destroy(self, surfaces: Sequence[str]) -> None:
        for surface in surfaces:
            self.ensure(surface).destroy()

    def discard_files(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        for store in self._open.values():
            with suppress(VectorStoreError):
                store.close()
