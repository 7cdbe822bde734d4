"""How an index that an earlier Pomona wrote is brought up to date.

The tables are altered at once, when the catalogue opens. The items follow in the background: each records the
`ANALYSIS` and the `Source.documents_version` that made it, a pass reads again those that have another, and the writer
changes only what came out differently.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable

from pomona.api.text import fold, narrow_fold

ANALYSIS = 2
"""Raise it when the same document would give other terms, trigrams, facets, fields or attachments to read."""

# The first leads from format 1 to format 2, and so on. Searches wait for them, so none may rewrite a table.
_MIGRATIONS = (
    """ALTER TABLE items ADD COLUMN analysis INTEGER NOT NULL DEFAULT 1;
       ALTER TABLE items ADD COLUMN reading INTEGER NOT NULL DEFAULT 1;""",
    """CREATE TABLE news (
           number INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL UNIQUE, added INTEGER NOT NULL);""",
    """ALTER TABLE terms ADD COLUMN tags_only INTEGER NOT NULL DEFAULT 0;
       ALTER TABLE chunks ADD COLUMN tags_only INTEGER NOT NULL DEFAULT 0;
       ALTER TABLE totals ADD COLUMN tags_only INTEGER NOT NULL DEFAULT 0;
       CREATE TRIGGER tags_added AFTER INSERT ON chunks WHEN new.tags_only BEGIN
           INSERT INTO totals (surface, chunks, tags_only) VALUES (new.surface, 0, 1)
           ON CONFLICT DO UPDATE SET tags_only = tags_only + 1;
       END;
       CREATE TRIGGER tags_dropped AFTER DELETE ON chunks WHEN old.tags_only BEGIN
           UPDATE totals SET tags_only = tags_only - 1 WHERE surface = old.surface;
       END;""",
)
FORMAT_VERSION = len(_MIGRATIONS) + 1


def migrate(connection: sqlite3.Connection, version: int) -> None:
    steps = "".join(_MIGRATIONS[version - 1 :])
    connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


def fold_of(analysis: int) -> Callable[[str], str]:
    """FTS5 deletes a row's trigrams only when given the very text that it indexed, so every earlier `fold` is kept."""
    return narrow_fold if analysis == 1 else fold
