"""Read-only access to an SQLite store that its app is writing at the same time."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from pomona.api.errors import StoreState, UnavailableError
from pomona.api.permissions import FULL_DISK_ACCESS, Grant, reading
from pomona.api.text import fold

BUSY_TIMEOUT_SECONDS = 2.0
MAX_IDLE_CONNECTIONS = 4
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""SQL that takes a `json_list` as its parameter."""
_CUT_SHORT = "the file ends in the middle of a page"

IndexMode = Literal["auto", "ro", "immutable", "off"]
"""How a store is opened: the values of the setting `index_mode`."""
Parameters = Sequence[object] | Mapping[str, object]
T = TypeVar("T")


def file_stamp(path: Path) -> tuple[int, int, int] | None:
    """A value that changes when the file does. None for a missing or empty file."""
    try:
        stat = path.stat()
    except FileNotFoundError:
        return None
    return (stat.st_ino, stat.st_size, stat.st_mtime_ns) if stat.st_size else None


def json_list(values: Iterable[object]) -> str:
    """Any number of values as one parameter, for `IN_LIST`."""
    return json.dumps(list(values))


class Store:
    """One of Apple's SQLite files. Safe to share between threads; every method can raise `UnavailableError`.

    `required` names the tables and columns without which the store counts as an unknown schema.
    SQL can call `fold(text)`, since SQLite's own `LIKE` folds ASCII case only.
    """

    def __init__(
        self,
        path: Path,
        what: str,
        *,
        required: Mapping[str, Iterable[str]],
        mode: IndexMode = "auto",
        grant: Grant = FULL_DISK_ACCESS,
    ) -> None:
        self.path = path
        self.what = what
        self._folder = path.parent
        self._wal = path.with_name(path.name + "-wal")
        self._required = {table: set(columns) for table, columns in required.items()}
        self._mode = mode
        self._grant = grant
        self._lock = threading.RLock()
        self._identity: Hashable = None
        self._watcher: sqlite3.Connection | None = None
        self._idle: list[sqlite3.Connection] = []
        self._queries_under_way = 0
        self._schema_version = self._data_version = -1
        self._columns: dict[str, frozenset[str]] = {}
        self._cache: dict[Hashable, tuple[Hashable, object]] = {}

    def stamp(self) -> Hashable:
        """A value that changes with every commit. Takes well under a millisecond."""
        with self._lock, self._translating():
            # The app writes the WAL before it publishes a commit, so the file's time alone could miss one.
            self._open()
            return self._identity, file_stamp(self._wal), self._data_version

    def query(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        """All rows at once: an open cursor would block the app's checkpoints."""
        with self._translating(), self._connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def grouped(self, sql: str, keys: Iterable[object] | None = None) -> dict[Any, list[Any]]:
        """For a query of two columns, `owner` and one more: each owner's values, in order. With `keys`, only theirs."""
        where, parameters = ("1", []) if keys is None else (f"owner {IN_LIST}", [json_list(keys)])
        found: dict[Any, list[Any]] = {}
        for owner, value in self.query(f"SELECT * FROM ({sql}) WHERE {where} ORDER BY 1, 2", parameters):
            found.setdefault(owner, []).append(value)
        return found

    def columns(self, table: str) -> frozenset[str]:
        """The columns that `table` has in this release of macOS; none if it is missing."""
        with self._lock, self._translating():
            if self._watcher is None:
                self._open()
            return self._columns_of(cast("sqlite3.Connection", self._watcher), table)

    def column(self, table: str, *names: str, alias: str | None = None) -> str:
        """SQL for the first non-null of those `names` that exist, or `NULL` when none does."""
        existing = self.columns(table)
        present = [f'{alias or table}."{name}"' for name in names if name in existing]
        if len(present) > 1:
            return f"COALESCE({', '.join(present)})"
        return present[0] if present else "NULL"

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, kept until the store changes. Use a fixed set of keys: nothing is evicted."""
        stamp = self.stamp()
        kept = self._cache.get(key)
        if kept is None or kept[0] != stamp:
            kept = self._cache[key] = (stamp, compute())
        return cast("T", kept[1])

    def entities(self) -> dict[str, int]:
        """A Core Data store's `Z_ENT` numbers by entity name. They differ between releases."""
        return self.cached(
            Store.entities, lambda: {row[0]: row[1] for row in self.query("SELECT Z_NAME, Z_ENT FROM Z_PRIMARYKEY")}
        )

    def fingerprint(self) -> str:
        """Tells one release's tables and columns from another's, and says nothing of their content."""
        tables = sorted(row[0] for row in self.query("SELECT name FROM sqlite_master WHERE type = 'table'"))
        layout = repr([(table, sorted(self.columns(table))) for table in tables])
        return f"{len(tables)} tables, {hashlib.sha256(layout.encode()).hexdigest()[:12]}"

    def unknown_schema(self, problem: str) -> UnavailableError:
        return UnavailableError(
            StoreState.UNKNOWN_SCHEMA,
            f"Could not understand {self.what} at {self.path}: {problem}.",
            "The file is damaged, or from a macOS release that Pomona does not know. Open the app so that it can "
            "repair or upgrade it; if that does not help, report the output of `pomona doctor`.",
        )

    def close(self) -> None:
        with self._lock:
            for connection in filter(None, [self._watcher, *self._idle]):
                connection.close()
            self._watcher = None
            self._idle = []
            self._schema_version = self._data_version = -1

    def _open(self) -> sqlite3.Connection:
        """Check that the store is still there, readable and understood; return the long-lived connection."""
        with reading(self.path, self.what, self._grant):
            identity = file_stamp(self.path)
            if identity != self._identity or not os.access(self.path, os.R_OK) or self._mode == "immutable":
                self.close()
            if self._watcher is None:
                # SQLite's error cannot tell denied from absent. Only ever probe with our connections closed:
                # closing any descriptor of a file drops the locks that this process holds on it.
                if not self._queries_under_way:
                    self.path.open("rb").close()
                self._identity = identity
                self._watcher = self._connect()
                if identity and identity[1] % self._watcher.execute("PRAGMA page_size").fetchone()[0]:
                    raise sqlite3.DatabaseError(_CUT_SHORT)  # SQLite would take the missing end for zeros
            os.scandir(self._folder).close()  # notices a revoked grant, which open descriptors outlive
        if (data_version := self._watcher.execute("PRAGMA data_version").fetchone()[0]) != self._data_version:
            version = self._watcher.execute("PRAGMA schema_version").fetchone()[0]
            if version != self._schema_version:
                self._columns = {}
                self._check_schema(self._watcher)
            self._schema_version, self._data_version = version, data_version
        return self._watcher

    def _connect(self) -> sqlite3.Connection:
        option = "immutable=1" if self._mode == "immutable" else "mode=ro"
        connection = sqlite3.connect(
            f"{self.path.resolve().as_uri()}?{option}", uri=True, timeout=BUSY_TIMEOUT_SECONDS, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode(errors="replace")  # one bad byte must not cost a query
        connection.create_function("fold", 1, _fold_sql, deterministic=True)
        connection.execute("PRAGMA query_only = 1")
        return connection

    def _columns_of(self, connection: sqlite3.Connection, table: str) -> frozenset[str]:
        if table not in self._columns:
            rows = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
            self._columns[table] = frozenset(row[0] for row in rows)
        return self._columns[table]

    def _check_schema(self, connection: sqlite3.Connection) -> None:
        for table, required in self._required.items():
            columns = self._columns_of(connection, table)
            if not columns:
                raise self.unknown_schema(f"it has no table {table}")
            if missing := required - columns:
                raise self.unknown_schema(f"{table} lacks {', '.join(sorted(missing))}")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            watcher = self._open()
            connection = self._idle.pop() if self._idle else self._connect()
            self._queries_under_way += 1
        try:
            yield connection
        finally:
            with self._lock:
                self._queries_under_way -= 1
                if watcher is self._watcher and len(self._idle) < MAX_IDLE_CONNECTIONS:
                    self._idle.append(connection)
                else:
                    connection.close()

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self.close()
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                reason = f"The app has locked {self.what} for writing."
                raise UnavailableError(StoreState.DENIED, reason, "Try again in a few seconds.") from error
            if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_AUTH, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY):
                reason = f"SQLite was denied access to {self.what} or its -wal and -shm files: {error}."
                raise UnavailableError(StoreState.DENIED, reason, self._grant.hint, pane=self._grant.pane) from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR) or any(
                words in str(error) for words in ("no such", _CUT_SHORT)
            ):
                raise self.unknown_schema(str(error)) from error
            raise


def _fold_sql(value: Any) -> str | None:
    return fold(value) if isinstance(value, str) else None
