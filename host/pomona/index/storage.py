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

import structlog

from pomona.api import StoreState, UnavailableError
from pomona.index.catalogue import Catalogue
from pomona.index.shards import EMBEDDED_STORES, Shards
from pomona.index.vectors import VectorStoreError
from pomona.index.writer import Writer

# Edge writes to sparse files through mmap. A full disk is then no error but SIGBUS, which would end the host.
MIN_FREE_BYTES = 100_000_000

log = structlog.get_logger()


@dataclass(frozen=True)
class Parts:
    catalogue: Catalogue
    writer: Writer
    shards: Shards

    def push(self) -> None:
        """Hand Qdrant all that the catalogue owes it."""
        while self.shards.push():
            pass
        self.writer.rewrites.end()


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
            full = self._is_disk_full(error)
            self.close(then_delete=None if full else error.folder)
            raise _disk_full() if full else _damaged("The index's vectors", error) from error
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            corrupt = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "no such " in str(error)
            full = self._is_disk_full(error)
            if not corrupt and code not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and not full:
                raise
            log.warning("catalogue failed", error=str(error))
            self.close(then_delete=self.folder if corrupt else None)
            raise _disk_full() if full else _damaged("The index's catalogue", error) from error

    def require_space(self) -> None:
        if self._lacks_space():
            raise _disk_full()

    def purge(self) -> None:
        """Delete every file of the index, and its collection on a server. Deleted points stay in Edge's files."""
        try:
            if self.kind not in EMBEDDED_STORES:
                with self.use() as parts:
                    parts.shards.destroy([row[0] for row in parts.catalogue.query("SELECT surface FROM totals")])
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
                    parts.shards.close()
                    parts.writer.close()
                    parts.catalogue.close()
                if then_delete and then_delete.exists():
                    shutil.rmtree(then_delete)
            finally:
                self._closing = False
                self._condition.notify_all()

    def notice_deletion(self) -> None:
        """Open files outlive their folder, and all that is written to them would be lost at the next start."""
        if self._parts and not self.exists:
            self.close(then_delete=self.folder)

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

    def _lacks_space(self) -> bool:
        with suppress(OSError):
            return shutil.disk_usage(self.folder.parent).free < MIN_FREE_BYTES
        return False

    def _is_disk_full(self, error: Exception) -> bool:
        said = any(words in str(error).lower() for words in ("no space left", "disk is full", "quota exceeded"))
        return said or self._lacks_space()

    def _open(self) -> Parts:
        self.require_space()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        catalogue = Catalogue(self.folder / "catalogue.sqlite")
        writer = Writer(catalogue)
        shards = Shards(self.kind, self.folder / "vectors", self._api_key, catalogue, writer)
        try:
            if catalogue.meta("vector_store") != self.description:
                shards.discard_files()
                for surface in catalogue.totals():
                    shards.clear(surface)
                writer.set_meta("vector_store", self.description)
        except BaseException:
            shards.close()
            writer.close()
            catalogue.close()
            raise
        return Parts(catalogue, writer, shards)


def _disk_full() -> UnavailableError:
    hint = f"Free more than {MIN_FREE_BYTES // 10**6} MB and search again. Listing and reading still work."
    return _unavailable("The disk is full, so the index cannot be updated.", hint)


def _damaged(what: str, error: Exception) -> UnavailableError:
    return _unavailable(f"{what} could not be used: {error}", "Search again: the index repairs itself.")


def _unavailable(reason: str, hint: str) -> UnavailableError:
    return UnavailableError(StoreState.UNKNOWN_SCHEMA, reason, hint)
