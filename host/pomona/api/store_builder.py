"""Writing a sample SQLite store, for a plugin's demo and tests. An app's real store is only ever read."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, Self


class StoreBuilder:
    """Writes the sample store at `path`, in WAL mode like the apps. Each call commits; `with` makes many one commit."""

    skips_missing_columns = False
    """Whether `add_row` and `set_row` leave out the columns that the store lacks, as one of an older macOS does."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self.__kept: sqlite3.Connection | None = None
        self.__columns: dict[str, frozenset[str]] = {}

    def __enter__(self) -> Self:
        connection = self.__kept or self.__connect()
        connection.execute("BEGIN IMMEDIATE")
        self._connection, self.__columns = connection, {}
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        connection, self._connection = self._connection, None
        if connection:
            (connection.rollback if error_type else connection.commit)()
            if connection is not self.__kept:
                connection.close()

    @cached_property
    def db(self) -> sqlite3.Connection:
        """A connection that stays open until `close`, as a running app's does. Once asked for, all calls use it."""
        self.__kept = self._connection or self.__connect()
        return self.__kept

    def close(self) -> None:
        """Close `db`, if it was asked for."""
        if self.__kept:
            self.__kept.close()
            self.__kept = None
            del self.db

    def create(self, schema: str, entities: Mapping[str, int] | None = None) -> bool:
        """Make the store and its folders from SQL, unless it exists, and say whether it was made.

        `entities` are a Core Data store's entity numbers, for its table `Z_PRIMARYKEY`.
        """
        if self.path.exists():
            return False
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; BEGIN; {schema}")
            if entities:
                connection.executemany("INSERT INTO Z_PRIMARYKEY (Z_NAME, Z_ENT) VALUES (?, ?)", entities.items())
            connection.commit()
            connection.execute("PRAGMA journal_mode = WAL")
        return True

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

    def value(self, statement: str, *parameters: object) -> Any:
        """The first column of a statement's first row, or None if it has no rows."""
        rows = self.sql(statement, *parameters)
        return rows[0][0] if rows else None

    def add_row(self, table: str, /, **columns: object) -> int:
        """Insert a row, and return its row number, which is `Z_PK` in a Core Data store."""
        with self.transaction() as connection:
            row = self.__storable(table, columns)
            values = f"({', '.join(row)}) VALUES ({', '.join('?' * len(row))})" if row else "DEFAULT VALUES"
            return connection.execute(f"INSERT INTO {table} {values}", list(row.values())).lastrowid or 0

    def set_row(self, table: str, number: int, /, **columns: object) -> None:
        """Change a row. In a Core Data table this counts up `Z_OPT`, as every save does."""
        with self.transaction():
            row = self.__storable(table, columns)
            assignments = [f"{name} = ?" for name in row]
            if "Z_OPT" not in row and "Z_OPT" in self.__columns_of(table):
                assignments.append("Z_OPT = Z_OPT + 1")
            if assignments:
                self.sql(f"UPDATE {table} SET {', '.join(assignments)} WHERE ROWID = ?", *row.values(), number)

    def find_row(self, table: str, /, **columns: object) -> int | None:
        """The number of the first row with these values, if there is one."""
        where = " AND ".join(f"{name} IS ?" for name in columns) or "1"
        number: int | None = self.value(f"SELECT min(ROWID) FROM {table} WHERE {where}", *columns.values())
        return number

    def __storable(self, table: str, columns: Mapping[str, object]) -> Mapping[str, object]:
        if not self.skips_missing_columns:
            return columns
        existing = self.__columns_of(table)
        return {name: value for name, value in columns.items() if name in existing}

    def __columns_of(self, table: str) -> frozenset[str]:
        if table not in self.__columns:
            rows = self.sql("SELECT name FROM pragma_table_info(?)", table)
            self.__columns[table] = frozenset(name for (name,) in rows)
        return self.__columns[table]

    def __connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA cache_size = -200000")
        return connection
