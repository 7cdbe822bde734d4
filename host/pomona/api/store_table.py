"""Selecting from a table whose columns differ between releases of macOS, and may hold a value of any type."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence

from pomona.api.store import Parameters, Store

_KINDS = {
    "": "{0}",
    "text": "IFNULL(CAST({0} AS TEXT), '')",
    "int": "IFNULL(CAST({0} AS INTEGER), 0)",
    "number": "CASE WHEN {0} BETWEEN -1e15 AND 1e15 THEN {0} END",  # text, blobs and infinities lie outside
    "blob": "CAST({0} AS BLOB)",
}


class Table:
    """A table of a `Store`, as this release of macOS has it. It is false if the release lacks it.

    A *field* names a column that may be missing, and is NULL if it is. `ZTITLE1|ZTITLE` is the first of the two that
    exists and is not NULL. `ZNAME*` stands for `ZNAME`, `ZNAME1` and so on, as Core Data numbers the columns of
    entities that share a table. A suffix settles the type: `:text` ('' for none), `:int` (0 for none), `:number`
    (NULL for anything else) or `:blob`. Fields are SQL, so they come from your code and never from a user.
    """

    def __init__(self, store: Store, name: str, alias: str | None = None) -> None:
        self.store = store
        self.name = name
        self.alias = alias or name

    def __bool__(self) -> bool:
        return bool(self.store.columns(self.name))

    def has(self, *columns: str) -> bool:
        """Whether the table has all of these columns."""
        return self.store.columns(self.name).issuperset(columns)

    def field(self, field: str, default: str = "NULL") -> str:
        """SQL for one field. `default` is the SQL for a release that has none of its columns."""
        names, _, kind = field.partition(":")
        if kind not in _KINDS:
            raise ValueError(f"The field {field!r} has an unknown type. Use one of: {', '.join(filter(None, _KINDS))}.")
        found = [f'{self.alias}."{name}"' for name in self._existing(names.split("|"))] or [default]
        return _KINDS[kind].format(f"COALESCE({', '.join(found)})" if found[1:] else found[0])

    def fields(self, fields: str = "", /, **named: str) -> str:
        """What follows `SELECT`: `fields`, with spaces between and each called by its first column, then `named`."""
        listed = [(re.split(r"[|*:]", field)[0], field) for field in fields.split()]
        return ", ".join(f'{self.field(field)} AS "{name}"' for name, field in [*listed, *named.items()])

    def view(self, fields: str = "", /, **named: str) -> str:
        """A subquery for `FROM` or `JOIN` with just these fields. It has no rows if the table is missing."""
        source = f"FROM {self.name} AS {self.alias}" if self else "WHERE 0"
        return f"(SELECT {self.fields(fields, **named)} {source})"

    def rows(
        self,
        fields: str | Mapping[str, str],
        where: str = "1",
        parameters: Parameters = (),
        *,
        entities: Sequence[str] = (),
        order: str = "",
    ) -> list[sqlite3.Row]:
        """The fields of the rows that match; none if the table is missing. A mapping gives each field a name.

        `entities` keeps only the rows of those Core Data entities, of which the release may lack some.
        """
        if not self:
            return []
        if entities:
            known = self.store.entities()
            numbers = ", ".join(str(int(known[name])) for name in entities if name in known)
            where = f"{self.alias}.Z_ENT IN ({numbers}) AND ({where})"
        selected = self.fields(fields) if isinstance(fields, str) else self.fields(**fields)
        sql = f"SELECT {selected} FROM {self.name} AS {self.alias} WHERE {where}"
        return self.store.query(f"{sql} ORDER BY {order}" if order else sql, parameters)

    def _existing(self, names: Sequence[str]) -> Iterator[str]:
        columns = self.store.columns(self.name)
        for name in names:
            if "*" in name:
                yield from sorted(filter(re.compile(name.replace("*", r"\d*")).fullmatch, columns))
            elif name in columns or (columns and name == "ROWID"):
                yield name
