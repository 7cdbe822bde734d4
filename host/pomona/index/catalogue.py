"""The catalogue's file, and the questions that searches ask of it. `writer.py` changes it."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from itertools import islice, starmap
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pomona.api import IN_LIST, Category, StoreState, UnavailableError, json_list
from pomona.index import sparse
from pomona.index.domains import DomainHandles
from pomona.index.filters import UNSORTED, Facets, Filter
from pomona.index.items import ATTACHED, Item, Passage
from pomona.index.versions import ANALYSIS, FORMAT_VERSION, migrate
from pomona.index.vocabulary import Vocabulary

MAX_TRIGRAMS = 8
COMMONEST_FIRST = " etaoinsrhldcumfpgwyb"
TEXTS_AT_A_TIME = 24
SORTING_FACTOR = 20
"""Sorting `count` candidates is quicker than a walk through `size` items, until count² is this many times size."""
MANY_IDS = 200
KEPT_ID_SETS = 4
BUSY_TIMEOUT_SECONDS = 10
MAPPED_BYTES = 2**31

ITEM = ", ".join(
    f"items.{name}" for name in ("id", "surface", "key", "title", "date", "copy_of", "problem", "fields", "revision")
)
_TERM = "term, id, max(chunks - tags_only, 1)"  # "sky" on 50,000 photos is no commoner in what people write
_IDENTITY = "coalesce(copy_of, key)"
_THREAD = "json_extract(fields, '$.thread')"
# No part of the format: SQLite keeps it up for any version of Pomona. Withheld items have no fields.
_BY_THREAD = f"CREATE INDEX IF NOT EXISTS items_by_thread ON items (surface, {_THREAD}, date) WHERE fields != ''"


class Term(NamedTuple):
    id: int
    chunks: int


class Totals(NamedTuple):
    chunks: int = 0
    embedded: int = 0
    model: str | None = None
    loose: int = 0
    tags_only: int = 0


class Catalogue:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[sqlite3.Connection] = []
        # Good until a row is added. The id of one that has gone does no harm, since ids are never used again.
        self._kept_ids = lru_cache(KEPT_ID_SETS)(self._read_ids)
        self.vocabulary = Vocabulary(self.query)
        with closing(self.connect()) as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                _create(connection)
            elif version < FORMAT_VERSION:
                migrate(connection, version)
            elif version > FORMAT_VERSION:
                raise UnavailableError(
                    StoreState.UNKNOWN_SCHEMA,
                    f"The index has format {version}, from a newer Pomona; this one reads up to {FORMAT_VERSION}.",
                    "Upgrade Pomona, or run `pomona index --rebuild`.",
                )
            connection.execute(_BY_THREAD)
            salt = connection.execute("SELECT value FROM meta WHERE key = 'salt'").fetchone()[0]
        self._domains = DomainHandles(self.connect)
        self.facets = Facets(salt, self._domains.excluded_by)

    def connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, timeout=BUSY_TIMEOUT_SECONDS, check_same_thread=False)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")  # private text stays inside the data folder
        return connection

    def close(self) -> None:
        self._domains.close()
        while self._idle:
            self._idle.pop().close()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        connection = self._borrow()
        try:
            return connection.execute(sql, parameters).fetchall()
        finally:
            self._idle.append(connection)

    def meta(self, key: str) -> Any:
        rows = self.query("SELECT value FROM meta WHERE key = ?", [key])
        return rows[0][0] if rows else None

    def totals(self) -> dict[str, Totals]:
        return {row[0]: Totals(*row[1:]) for row in self.query("SELECT * FROM totals WHERE chunks")}

    def could_have(self, surface: str, points: int) -> bool:
        """Whether a shard's count is one that a crash between the two stores' writes could explain."""
        [(chunks, unplaced, dropped)] = self.query(
            """SELECT (SELECT TOTAL(chunks) FROM totals WHERE surface = ?1),
                      (SELECT COUNT(*) FROM chunks WHERE NOT placed AND NOT embedded AND surface = ?1),
                      (SELECT COUNT(*) FROM dropped WHERE surface = ?1)""",
            [surface],
        )
        return bool(points > 0 and chunks - unplaced <= points <= chunks + dropped)

    def holds_more_than(self, surface: str, items: int) -> bool:
        return bool(self.query("SELECT 1 FROM items WHERE surface = ? LIMIT 1 OFFSET ?", [surface, items]))

    def keys(self, surface: str) -> list[str]:
        return [row[0] for row in self.query("SELECT key FROM items WHERE surface = ?", [surface])]

    def owing_files(self, surfaces: Iterable[str], limit: int, owed: int | None = None) -> list[Item]:
        """The newest of those that are owed this, or anything."""
        sql = f"""SELECT {ITEM} FROM items WHERE files_owed AND +files_owed = coalesce(?, files_owed)
                  AND +surface {IN_LIST} ORDER BY date DESC LIMIT ?"""
        return [Item(*row) for row in self.query(sql, [owed, json_list(surfaces), limit])]

    def revisions(self, where: Filter) -> dict[str, str]:
        condition, parameters = where.sql()
        return dict(self.query(f"SELECT key, revision FROM items WHERE {condition}", parameters))

    def outdated(self, where: Filter, reading: int) -> set[str]:
        """The keys of the items that another analysis made, or another version of their source."""
        condition, parameters = where.sql()
        sql = f"SELECT key FROM items WHERE {condition} AND (analysis != ? OR reading != ?)"
        return {row[0] for row in self.query(sql, [*parameters, ANALYSIS, reading])}

    def terms(self, wanted: Iterable[str]) -> dict[str, Term]:
        rows = self.query(f"SELECT {_TERM} FROM terms WHERE term {IN_LIST}", [json_list(wanted)])
        return {row[0]: Term(*row[1:]) for row in rows}

    def terms_starting(self, prefix: str, limit: int) -> dict[str, Term]:
        rows = self.query(
            f"SELECT {_TERM} FROM terms WHERE term >= ? AND term < ? ORDER BY chunks DESC LIMIT ?",
            [prefix, prefix + "\U0010ffff", limit],
        )
        return {row[0]: Term(*row[1:]) for row in rows}

    def item_ids(self, surface: str, keys: Iterable[str]) -> frozenset[int]:
        return self._ids(f"SELECT json_group_array(id) FROM items WHERE key {IN_LIST} AND surface = ?", keys, surface)

    def with_attachments(self, where: Filter) -> set[int]:
        condition, parameters = where.sql()
        sql = f"SELECT id FROM items WHERE {condition} AND instr(fields, ?)"
        return {row[0] for row in self.query(sql, [*parameters, f'"{ATTACHED}":true'])}

    def categories(self, surface: str, keys: Iterable[str], reading: int) -> dict[str, Category | None]:
        """Of those items that have one from this reading of their source. None for an item that is withheld."""
        named: dict[str, Category | None] = {"": None, **{each.value: each for each in Category}}
        rows = self.query(
            f"""SELECT key, CASE fields WHEN '' THEN '' ELSE json_extract(fields, '$.category') END FROM items
                WHERE surface = ? AND key {IN_LIST} AND reading = ? AND revision NOT IN ('', ?)""",
            [surface, json_list(keys), reading, UNSORTED],
        )
        return {key: named[name] for key, name in rows if name in named}

    def chunk_ids(self, items: Iterable[int]) -> frozenset[int]:
        return self._ids(f"SELECT json_group_array(id) FROM chunks WHERE item {IN_LIST}", items)

    def passages(self, chunks: Iterable[int]) -> list[Passage]:
        return [passage for passage, _ in self.weighed_passages(chunks, ())]

    def weighed_passages(self, chunks: Iterable[int], terms: Iterable[int]) -> list[tuple[Passage, dict[int, float]]]:
        """Each with the BM25 weights of those of the terms that it has."""
        rows = self.query(
            f"""SELECT sparse, chunks.id, start, substr(text, start + 1, end - start), {ITEM} FROM chunks
                JOIN items ON items.id = chunks.item JOIN texts ON texts.item = chunks.item
                WHERE chunks.id {IN_LIST}""",
            [json_list(chunks)],
        )
        weigh = sparse.weigher(terms)
        return [(Passage(row[1], row[2], row[3], Item(*row[4:])), weigh(row[0])) for row in rows]

    def terms_in(self, items: Iterable[int], wanted: Iterable[int]) -> set[int]:
        rows = self.query(f"SELECT sparse FROM chunks WHERE item {IN_LIST}", [json_list(items)])
        weigh = sparse.weigher(wanted)
        return {term for (packed,) in rows for term in weigh(packed)}

    def items_of(self, chunks: Iterable[int]) -> set[int]:
        return {row[0] for row in self.query(f"SELECT item FROM chunks WHERE id {IN_LIST}", [json_list(chunks)])}

    def in_thread(
        self, where: Filter, item: Item, side: Literal["before", "after"], limit: int, *, furthest: bool = False
    ) -> list[Item]:
        """The items on one side of an item in its thread, without its own copies. The nearest come first."""
        clauses, parameters = _beside(where, item, side)
        order = "DESC" if furthest != (side == "before") else "ASC"
        rows = self.query(f"SELECT {ITEM} {clauses} ORDER BY date {order}, id {order} LIMIT ?", [*parameters, limit])
        return list(starmap(Item, rows))

    def count_after(self, where: Filter, item: Item, most: int) -> int:
        """How many items follow one in its thread, with copies counted once."""
        clauses, parameters = _beside(where, item, "after")
        sql = f"SELECT count(*) FROM (SELECT DISTINCT {_IDENTITY} {clauses} LIMIT ?)"
        return int(self.query(sql, [*parameters, most])[0][0])

    def text(self, item: int) -> str:
        rows = self.query("SELECT text FROM texts WHERE item = ?", [item])
        return str(rows[0][0]) if rows else ""

    def with_texts(self, items: Iterator[Item]) -> Iterator[tuple[Item, str]]:
        while batch := list(islice(items, TEXTS_AT_A_TIME)):
            sql = f"SELECT item, text FROM texts WHERE item {IN_LIST}"
            texts = dict(self.query(sql, [json_list(item.id for item in batch)]))
            yield from ((item, texts.get(item.id, "")) for item in batch)

    def context(self, item: int) -> str:
        return "".join(row[0] for row in self.query("SELECT context FROM texts WHERE item = ?", [item]))

    def bodies(self, items: Iterable[int]) -> dict[int, str]:
        sql = f"SELECT text, {ITEM} FROM items JOIN texts ON item = id WHERE id {IN_LIST}"
        return {row[1]: Item(*row[1:]).body(row[0]) for row in self.query(sql, [json_list(items)])}

    def scan(self, where: Filter, holding: Collection[str] = (), *, oldest_first: bool = False) -> Iterator[Item]:
        """The items that pass, in date order: all that contain the folded strings `holding`, and some that do not."""
        direction = "ASC" if oldest_first else "DESC"
        order = f"ORDER BY items.date {direction}, items.id {direction}"
        if not (trigrams := _trigram_query(holding)):
            condition, parameters = where.sql()
            return self._items(f"{condition} AND items.fields != '' {order}", parameters)  # withheld items have none
        [(ids, count, size)] = self.query(
            """SELECT json_group_array(rowid), COUNT(*), (SELECT TOTAL(chunks) FROM totals WHERE surface = ?)
               FROM trigrams WHERE trigrams MATCH ?""",
            [where.surface, trigrams],
        )
        # Many candidates are met soonest on a walk in date order, which can stop early.
        if count**2 > SORTING_FACTOR * size:
            condition, parameters = where.sql()
            return self._items(f"{condition} AND +items.id {IN_LIST} {order}", [*parameters, ids])
        rows = self.query(f"SELECT id FROM items WHERE id {IN_LIST} AND +surface = ? {order}", [ids, where.surface])
        return self._passing([row[0] for row in rows if where.items is None or row[0] in where.items], where, order)

    def _passing(self, ids: Sequence[int], where: Filter, order: str) -> Iterator[Item]:
        """Most readers stop after a few, so the items are tested and fetched a few at a time."""
        start, step = 0, TEXTS_AT_A_TIME
        while start < len(ids):
            condition, parameters = replace(where, items=ids[start : start + step]).sql()
            yield from self._items(f"{condition} {order}", parameters)
            start, step = start + step, 2 * step

    def _items(self, clauses: str, parameters: Sequence[object]) -> Iterator[Item]:
        connection = self._borrow()
        try:
            with closing(connection.execute(f"SELECT {ITEM} FROM items WHERE {clauses}", parameters)) as rows:
                yield from starmap(Item, rows)
        finally:
            self._idle.append(connection)

    def census(self, where: Filter) -> dict[str, int]:
        """Counts of what passes a filter."""
        condition, parameters = where.sql()
        [counts] = self.query(
            f"""SELECT COUNT(DISTINCT items.id), COUNT(DISTINCT CASE WHEN problem NOT NULL THEN items.id END),
                       COUNT(chunks.id), TOTAL(embedded)
                FROM items JOIN chunks ON chunks.item = items.id WHERE {condition}""",
            parameters,
        )
        return dict(zip(("items", "incomplete_items", "chunks", "embedded"), map(int, counts), strict=True))

    def _ids(self, sql: str, among: Iterable[object], *more: str) -> frozenset[int]:
        """A large frozen set, such as all unread mail, comes again with each search: see `_kept_ids`."""
        if isinstance(among, frozenset) and len(among) > MANY_IDS:
            return self._kept_ids(sql, among, more, *self.query("SELECT total(seq) FROM sqlite_sequence"))
        return self._read_ids(sql, among, more)

    def _read_ids(self, sql: str, among: Iterable[object], more: Sequence[str], *_: object) -> frozenset[int]:
        return frozenset(json.loads(self.query(sql, [json_list(among), *more])[0][0]))

    def _borrow(self) -> sqlite3.Connection:
        """Put it back in `_idle`."""
        try:
            return self._idle.pop()
        except IndexError:
            connection = self.connect()
            connection.execute(f"PRAGMA mmap_size = {MAPPED_BYTES}")  # readers then share one cache: the system's
            return connection


def _create(connection: sqlite3.Connection) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.executescript(
        f"""BEGIN; {schema}
            INSERT INTO meta VALUES ('salt', x'{os.urandom(16).hex()}');
            PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"""
    )


def _beside(where: Filter, item: Item, side: str) -> tuple[str, list[object]]:
    condition, parameters = where.sql()
    clauses = f"""FROM items INDEXED BY items_by_thread WHERE fields != '' AND {_THREAD} = ? AND {_IDENTITY} != ?
                  AND (date, id) {"<" if side == "before" else ">"} (?, ?) AND {condition}"""
    return clauses, [item.fields["thread"], item.copy_of or item.key, item.date, item.id, *parameters]


def _trigram_query(strings: Collection[str]) -> str:
    """Of those that look rarest. One like "the" takes the longest to look up, and rules out the least."""

    def commonness(trigram: str) -> int:
        return sum(len(COMMONEST_FIRST) - at for at in map(COMMONEST_FIRST.find, trigram) if at >= 0)

    trigrams = dict.fromkeys(text[at : at + 3] for text in strings for at in range(len(text) - 2))
    return " AND ".join('"' + each.replace('"', '""') + '"' for each in sorted(trigrams, key=commonness)[:MAX_TRIGRAMS])
