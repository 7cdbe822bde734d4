"""How an index that an earlier Pomona wrote is brought up to date.

The tables are altered at once, when the catalogue opens. The items follow in the background: each records the
`ANALYSIS` and the `Source.documents_version` that made it, a pass reads again those that have another, and the writer
changes only what came out differently.
"""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from collections.abc import Callable

from pomona.api import fold, one_line

ANALYSIS = 2
"""Raise it when the same document would give other terms, trigrams, facets, fields or attachments to read."""

# The first leads from format 1 to format 2, and so on. Searches wait for them, so none may rewrite a table.
_MIGRATIONS = (
    """ALTER TABLE items ADD COLUMN analysis INTEGER NOT NULL DEFAULT 1;
       ALTER TABLE items ADD COLUMN reading INTEGER NOT NULL DEFAULT 1;""",
)
FORMAT_VERSION = len(_MIGRATIONS) + 1

_IGNORED_1 = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f\ufeff]")
_LOOK_ALIKES_1 = str.maketrans("øłđıħ‘’ʼ“”‐‑–—\0", "oldih'''\"\"---- ") | {ord("æ"): "ae", ord("œ"): "oe"}


def migrate(connection: sqlite3.Connection, version: int) -> None:
    steps = "".join(_MIGRATIONS[version - 1 :])
    connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


def fold_of(analysis: int) -> Callable[[str], str]:
    """FTS5 deletes a row's trigrams only when given the very text that it indexed, so every earlier `fold` is kept."""
    return _fold_1 if analysis == 1 else fold


def _fold_1(text: str) -> str:
    if text.isascii():
        return fold(text)
    plain = _IGNORED_1.sub("", unicodedata.normalize("NFKD", text).casefold())
    return one_line(unicodedata.normalize("NFC", plain.translate(_LOOK_ALIKES_1)))
