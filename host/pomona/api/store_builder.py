"""Writing a sample SQLite store, for a plugin's demo and tests. An app's real store is only ever read."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self


class StoreBuilder:
    """Writes the sample store at `path`, in WAL mode like the apps. Each call commits; `with` makes many one commit."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        self._connection = sqlite3.connect(self.path, isolation_level=None)
        self._connection.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA cache_size = -200000; BEGIN IMMEDIATE"
        )
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.execute("ROLLBACK" if error_type else "COMMIT")
            connection.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Join the transaction that is under way, or make one."""
        with nullcontext() if self._connection else self:
            assert self._connection
            yield self._connection

    def sql(self, statement: str, *parameters: object) -> list[Any]:
        """Run any statement, and return its rows."""
        with self.transaction() as connection:
            return connection.execute(statement, parameters).fetchall()
