"""Where a store keeps what. Tables, entity numbers and column suffixes all differ between releases of macOS."""

from __future__ import annotations

import sqlite3

from pomona.api import Store, Table

OBJECTS = "ZREMCDOBJECT"
REMINDERS = "ZREMCDREMINDER"
LISTS = "ZREMCDBASELIST"


class Layout:
    """Up to macOS 12 everything is in `ZREMCDOBJECT`; since, reminders and lists have tables of their own."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.reminders = REMINDERS if Table(store, REMINDERS) else OBJECTS
        self.lists = LISTS if Table(store, LISTS) else OBJECTS
        self.entities = store.entities()

    def rows(self, table: str, *entities: str, **fields: str) -> list[sqlite3.Row]:
        """The live rows of some entities, or all in the table, with `pk` and `fields` as `Table` takes them."""
        found = Table(self.store, table)
        return found.rows({"pk": "Z_PK", **fields}, f"NOT {found.field('ZMARKEDFORDELETION:int')}", entities=entities)
