"""Where a store keeps what. Tables, entity numbers and column suffixes all differ between releases of macOS."""

from __future__ import annotations

import re
import sqlite3

from pomona.api import Store, json_list

OBJECTS = "ZREMCDOBJECT"
REMINDERS = "ZREMCDREMINDER"
LISTS = "ZREMCDBASELIST"


class Layout:
    """Up to macOS 12 everything is in `ZREMCDOBJECT`; since, reminders and lists have tables of their own."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.reminders = REMINDERS if store.columns(REMINDERS) else OBJECTS
        self.lists = LISTS if store.columns(LISTS) else OBJECTS
        self.entities = store.entities()

    def rows(self, table: str, *entities: str, **fields: str) -> list[sqlite3.Row]:
        """The live rows of some entities, or all in the table, with `pk` and `fields`.

        A field names its columns, of which the first that exists and is not NULL counts. `ZNAME*` stands for `ZNAME`,
        `ZNAME1` and so on: Core Data numbers the columns of entities that share a table, and a row fills only its own.
        """
        existing = self.store.columns(table)
        numbers = [self.entities[name] for name in entities if name in self.entities]
        if not existing or (entities and not numbers):
            return []

        def column(names: str) -> str:
            patterns = [re.compile(name.replace("*", r"\d*")) for name in names.split()]
            matches = (name for pattern in patterns for name in sorted(filter(pattern.fullmatch, existing)))
            return self.store.column(table, *matches)

        selected = ", ".join(f'{column(names)} AS "{field}"' for field, names in {"pk": "Z_PK", **fields}.items())
        sql = f"SELECT {selected} FROM {table} WHERE NOT IFNULL({column('ZMARKEDFORDELETION')}, 0)"
        if entities:
            return self.store.query(f"{sql} AND Z_ENT IN (SELECT value FROM json_each(?))", [json_list(numbers)])
        return self.store.query(sql)
