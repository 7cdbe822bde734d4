"""The catalogue's record of what really arrived or changed, as against what was only indexed, or indexed again.

Each such item has one row in `news`, whose number rises whenever it changes again. The row is written in the item's
own transaction, so a reader who remembers the last number misses nothing.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pomona.api import IN_LIST, Entry, json_list
from pomona.index.catalogue import Catalogue
from pomona.index.changes import TRY_AGAIN, Changes
from pomona.index.items import Item
from pomona.index.prepared import Prepared
from pomona.index.versions import ANALYSIS

CLOCK_SKEW_SECONDS = 300
LATE_DELIVERY_SECONDS = 86_400
ROWS_AT_A_TIME = 500
# Looking at an item does not change it.
_READ_STATE = ("unread", "read")


class Row(NamedTuple):
    number: int
    added: int
    """The number under which the item arrived; 0 if it was there from the start."""
    item: int
    surface: str


def identity(catalogue: Catalogue) -> str:
    """Another index has other numbers."""
    return hashlib.blake2b(b"news", digest_size=4, key=catalogue.facets.salt).hexdigest()


def last_number(catalogue: Catalogue) -> int:
    return int(catalogue.query("SELECT TOTAL(seq) FROM sqlite_sequence WHERE name = 'news'")[0][0])


def complete_from(catalogue: Catalogue, surface: str) -> int:
    """Before this number, the surface's record went with its items."""
    return int(catalogue.meta(_lost_key(surface)) or 0)


def rows(catalogue: Catalogue, after: int, until: int) -> Iterator[list[Row]]:
    sql = """SELECT number, added, item, surface FROM news JOIN items ON items.id = item
             WHERE number > ? AND number <= ? ORDER BY number LIMIT ?"""
    while batch := [Row(*row) for row in catalogue.query(sql, [after, until, ROWS_AT_A_TIME])]:
        yield batch
        after = batch[-1].number


def record(db: sqlite3.Connection, items: Mapping[int, Prepared], reading: int, arrivals: Collection[str]) -> None:
    """Call it before the items are written. `arrivals` has the keys of those that are news if they are unknown."""
    sql = f"""SELECT id, surface, key, title, date, copy_of, problem, fields, revision, text, added,
                     analysis = ? AND reading = ?
              FROM items LEFT JOIN texts ON texts.item = id LEFT JOIN news ON news.item = id WHERE id {IN_LIST}"""
    known = {row[0]: row for row in db.execute(sql, [ANALYSIS, reading, json_list(items)])}
    news: list[tuple[int, int | None]] = []
    for item, new in sorted(items.items(), key=lambda each: each[1].date or 0):
        if item not in known:
            if new.key in arrivals:
                news.append((item, None))
            continue
        *columns, text, added, read_alike = known[item]
        old = Item(*columns)
        if old.revision == new.revision or not new.fields:
            continue
        if not old.encoded_fields:  # it was withheld, by an exclusion or because it went missing for a moment
            if added and old.revision == TRY_AGAIN:
                news.append((item, None))
        elif old.problem != new.problem:  # a body that is downloaded late is news only if its mail is
            if added and not new.problem:
                news.append((item, added))
        elif _differs(old, text or "", new, read_alike=bool(read_alike)):
            news.append((item, added or 0))
    sql = """INSERT OR REPLACE INTO news (item, added)
             SELECT ?, COALESCE(?, TOTAL(seq) + 1) FROM sqlite_sequence WHERE name = 'news'"""
    db.executemany(sql, news)


def forget(db: sqlite3.Connection, surface: str) -> None:
    """The surface is about to leave the index. Its next pass is a first one again."""
    if db.execute("DELETE FROM meta WHERE key = ?", [_coverage_key(surface)]).rowcount:
        [(number,)] = db.execute("INSERT INTO news (item, added) VALUES (0, 0) RETURNING number").fetchall()
        db.execute("DELETE FROM news WHERE item = 0")
        db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [_lost_key(surface), number])


class Coverage:
    """Where an item that is new to the index is also new to the store: in containers that a pass has read whole."""

    def __init__(self, catalogue: Catalogue, surface: str) -> None:
        self.key = _coverage_key(surface)
        self._facets, self._surface = catalogue.facets, surface
        self._begun = time.time()
        self._upgrading = False
        self._being_read: set[int] = set()
        stored = json.loads(catalogue.meta(self.key) or "{}")
        self._since: float = stored.get("since", self._begun)
        self._first: bool = stored.get("first", True)
        self._unread: set[int] = set(stored.get("unread", ()))

    def begin(self, changes: Changes) -> str:
        """Take note of a pass's listing. Gives what to store under `key`."""
        self._upgrading = bool(changes.outdated)
        for containers, (allowed, wanted) in changes.verdicts.items():
            if allowed and wanted:
                self._being_read.add(self._number(containers))
            elif self._first or not allowed:
                self._unread.add(self._number(containers))
        return json.dumps({"since": self._since, "first": self._first, "unread": sorted(self._unread)})

    def finish(self) -> str:
        """What to store under `key` once the pass has read all that it listed."""
        return json.dumps({"since": self._begun, "first": False, "unread": sorted(self._unread - self._being_read)})

    def arrivals(self, entries: Sequence[Entry], batch: Sequence[Prepared]) -> set[str]:
        return {new.key for entry, new in zip(entries, batch, strict=True) if self._is_arrival(entry, new.date)}

    def _is_arrival(self, entry: Entry, date: float | None) -> bool:
        if self._first or (self._unread and self._number(entry.containers) in self._unread):
            return is_dated_since(date, self._since)
        # A newer source may list old items that the last one did not.
        return not self._upgrading or date is None or date >= self._since - LATE_DELIVERY_SECONDS

    def _number(self, containers: Sequence[str]) -> int:
        [number] = self._facets.of(self._surface, "container", ["\0".join(containers)])
        return number


def is_dated_since(date: float | None, since: float) -> bool:
    """Where the index cannot tell what is new, an item's own date decides."""
    return date is not None and since <= date <= time.time() + CLOCK_SKEW_SECONDS


def _differs(old: Item, text: str, new: Prepared, *, read_alike: bool) -> bool:
    if not read_alike:  # an upgrade may itself give other text and details
        return old.date != new.date
    now = Item(old.id, old.surface, new.key, new.title, new.date, new.copy_of, new.problem, new.fields, new.revision)
    return _content(old, text) != _content(now, new.text if new.chunks else "")


def _content(item: Item, text: str) -> object:
    details = {name: value for name, value in item.fields.get("details", {}).items() if name not in _READ_STATE}
    return item.title, item.date, item.body(text), details


def _coverage_key(surface: str) -> str:
    return f"coverage of {surface}"


def _lost_key(surface: str) -> str:
    return f"news of {surface} from"
