"""The catalogue and the vector store as one thing: opened on first use, kept in step, discarded when damaged."""

from __future__ import annotations

import re
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import structlog

from pomona.api import StoreState, UnavailableError
from pomona.index.catalogue import Catalogue
from pomona.index.vectors import VectorStore, VectorStoreError, open_vector_store

if TYPE_CHECKING:
    from pomona.index.writer import Writer

POINTS_PER_WRITE = 250  # Edge holds the GIL while it writes
EMBEDDED_STORES = ("edge", "local")

log = structlog.get_logger()


@dataclass(frozen=True)
class Parts:
    catalogue: Catalogue
    writer: Writer
    vectors: VectorStore

    def push(self) -> bool:
        """Hand Qdrant one batch of what the catalogue owes it. False when there was nothing."""
        if dropped := self.writer.to_drop(POINTS_PER_WRITE):
            self.vectors.delete(dropped)
            self.writer.mark_dropped(dropped)
        if points := self.writer.to_place(POINTS_PER_WRITE):
            self.vectors.place(points)
            self.writer.mark_placed(point.id for point in points)
        return bool(dropped or points)


class Storage:
    def __init__(self, folder: Path, kind: str, api_key: str | None = None) -> None:
        self.folder = folder
        self.kind = kind
        self.generation = 0
        """Goes up whenever the index may have lost something, which voids all knowledge of its being current."""
        self._api_key = api_key
        self._parts: Parts | None = None
        self._users = 0
        self._closing = False
        self._condition = threading.Condition()

    @property
    def exists(self) -> bool:
        return (self.folder / "catalogue.sqlite").exists()

    @property
    def description(self) -> str:
        """The kind, without any password that a URL holds."""
        return re.sub(r"//[^/]*@", "//", self.kind)

    @contextmanager
    def use(self) -> Iterator[Parts]:
        """The open index; not to be nested. A failure inside becomes `UnavailableError`, and starts the repair."""
        try:
            with self._sharing() as parts:
                yield parts
        except VectorStoreError as error:
            log.warning("vector store failed", error=str(error))
            if self.kind not in EMBEDDED_STORES:
                self.close()
                hint = "Start the server, or correct POMONA_VECTOR_STORE and run `pomona stop`."
                raise _unavailable(f"The Qdrant server could not be used: {error}", hint) from error
            self.close(then_delete=None if _is_disk_full(error) else self.folder / "vectors")
            raise _damaged("The index's vectors", error) from error
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            corrupt = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "no such table" in str(error)
            if not corrupt and code not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and not _is_disk_full(error):
                raise
            log.warning("catalogue failed", error=str(error))
            self.close(then_delete=self.folder if corrupt else None)
            raise _damaged("The index's catalogue", error) from error

    def purge(self) -> None:
        """Delete every file of the index, and its collection on a server. Deleted points stay in Edge's files."""
        try:
            if self.kind not in EMBEDDED_STORES:
                with self.use() as parts:
                    parts.vectors.clear()
        finally:
            self.close(then_delete=self.folder)

    def close(self, then_delete: Path | None = None) -> None:
        with self._condition:
            self._condition.wait_for(lambda: not self._closing)
            self._closing = True
            try:
                self._condition.wait_for(lambda: self._users == 0)
                parts, self._parts = self._parts, None
                self.generation += 1
                if parts:
                    with suppress(VectorStoreError):
                        parts.vectors.close()
                    parts.writer.close()
                    parts.catalogue.close()
                if then_delete and then_delete.exists():
                    shutil.rmtree(then_delete)
            finally:
                self._closing = False
                self._condition.notify_all()

    def bytes_on_disk(self) -> int:
        total = 0
        for path in self.folder.rglob("*"):
            with suppress(FileNotFoundError):
                total += path.stat().st_blocks * 512  # Edge's files are sparse
        return total

    @contextmanager
    def _sharing(self) -> Iterator[Parts]:
        with self._condition:
            self._condition.wait_for(lambda: not self._closing)
            parts = self._parts = self._parts or self._open()
            self._users += 1
        try:
            yield parts
        finally:
            with self._condition:
                self._users -= 1
                self._condition.notify_all()

    def _open(self) -> Parts:
        from pomona.index.writer import Writer  # brings numpy, which listing tools must not wait for

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        catalogue = Catalogue(self.folder / "catalogue.sqlite")
        writer = Writer(catalogue)
        try:
            same_kind = catalogue.meta("vector_store") == self.description
            if not same_kind:
                shutil.rmtree(self.folder / "vectors", ignore_errors=True)
            vectors = open_vector_store(self.kind, self.folder / "vectors", self._api_key)
            if not (same_kind and _in_step(catalogue, vectors.count())):
                writer.forget_vectors(dense_only=False)
                if vectors.count() or self.kind not in EMBEDDED_STORES:
                    vectors.clear()
                writer.set_meta("vector_store", self.description)
        except BaseException:
            writer.close()
            catalogue.close()
            raise
        return Parts(catalogue, writer, vectors)


def _in_step(catalogue: Catalogue, points: int) -> bool:
    """Whether Qdrant's count is one that a crash between the two stores' writes could explain."""
    [(chunks, unplaced, dropped)] = catalogue.query(
        """SELECT (SELECT TOTAL(chunks) FROM totals), (SELECT COUNT(*) FROM chunks WHERE NOT placed AND NOT embedded),
                  (SELECT COUNT(*) FROM dropped)"""
    )
    return bool(points > 0 and chunks - unplaced <= points <= chunks + dropped)


def _is_disk_full(error: Exception) -> bool:
    return any(words in str(error).lower() for words in ("no space left", "disk is full", "quota exceeded"))


def _damaged(what: str, error: Exception) -> UnavailableError:
    if _is_disk_full(error):
        return _unavailable("The disk is full, so the index cannot be updated.", "Free some space and search again.")
    return _unavailable(f"{what} could not be used: {error}", "Search again: the index repairs itself.")


def _unavailable(reason: str, hint: str) -> UnavailableError:
    return UnavailableError(StoreState.UNKNOWN_SCHEMA, reason, hint)
