"""Every change to the catalogue. Each is one transaction, and records what Qdrant must do to catch up."""

from __future__ import annotations

import json
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from pomona.api import json_list
from pomona.index.catalogue import IN_LIST, Catalogue
from pomona.index.chunking import Chunk, embedding_text
from pomona.index.items import Item
from pomona.index.prepared import Prepared, folded
from pomona.index.rewrites import Rewrites
from pomona.index.vectors import Point, Sparse

CACHE_KIB = 32_000
CHECKPOINT_PAGES = 16_000  # a long pass rewrites the same index pages again and again
BYTES_PER_TERM = 6


class Writer:
    """Used by one thread at a time."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.rewrites = Rewrites()
        self._db = catalogue.connect()
        self._db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        self._db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")

    def close(self) -> None:
        self._db.close()

    def put(self, surface: str, batch: Sequence[Prepared]) -> None:
        with self._db:
            sql = f"SELECT key, id FROM items WHERE surface = ? AND key {IN_LIST}"
            old = dict(self._db.execute(sql, [surface, json_list(each.key for each in batch)]))
            if old:
                self._clear(list(old.values()))
            [(last_id,)] = self._db.execute("SELECT TOTAL(seq) FROM sqlite_sequence WHERE name = 'items'")
            items = {old.get(each.key) or int(last_id) + number: each for number, each in enumerate(batch, 1)}
            self._db.executemany(
                "INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (item, surface, p.key, p.revision, p.date, p.title, p.copy_of, p.problem, p.fields, p.files_owed)
                    for item, p in items.items()
                ),
            )
            facets = ((item, facet) for item, each in items.items() for facet in each.facets)
            self._db.executemany("INSERT INTO facets VALUES (?, ?)", facets)
            indexed = [(item, items[item]) for item in sorted(items) if items[item].chunks]
            texts = ((item, each.context, each.text) for item, each in indexed)
            self._db.executemany("INSERT INTO texts VALUES (?, ?, ?)", texts)
            added = [
                (item, each.date, chunk)
                for item, each in items.items()
                for chunk in (self._keep_unchanged(surface, item, each) if each.key in old else each.chunks)
            ]
            self._add_chunks(surface, added)
            # Last and in id order: otherwise FTS5 writes a new segment for each row.
            rows = ((item, each.folded) for item, each in indexed)
            self._db.executemany("INSERT INTO trigrams (rowid, folded) VALUES (?, ?)", rows)

    def put_files(self, item: Item, prepared: Prepared | None) -> None:
        """Store an item with its attachments' text, or give up on that; unless a pass has since replaced it."""
        with self._db:
            sql = "UPDATE items SET files_owed = 0 WHERE id = ? AND revision = ?"
            if self._db.execute(sql, [item.id, item.revision]).rowcount and prepared:
                self.put(item.surface, [prepared])

    def remove(self, surface: str, keys: Sequence[str]) -> None:
        with self._db:
            sql = f"SELECT id FROM items WHERE surface = ? AND key {IN_LIST}"
            items = [row[0] for row in self._db.execute(sql, [surface, json_list(keys)])]
            rows = self._db.execute(f"SELECT id FROM chunks WHERE item {IN_LIST}", [json_list(items)])
            self._drop_chunks([row[0] for row in rows])
            self._clear(items)
            self._db.execute(f"DELETE FROM items WHERE id {IN_LIST}", [json_list(items)])

    def erase_trigrams(self) -> None:
        """FTS5 keeps a deleted item's trigrams until it happens to merge them. Slow: it rewrites them all."""
        with self._db:
            self._db.execute("INSERT INTO trigrams (trigrams) VALUES ('optimize')")

    def erase_traces(self) -> None:
        """Deleted text is overwritten in the main file, but lingers in the WAL until this. It never waits."""
        [(timeout,)] = self._db.execute("PRAGMA busy_timeout")
        self._db.executescript(
            f"PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {int(timeout)};"
        )

    def to_drop(self, limit: int) -> dict[str, list[int]]:
        found = defaultdict(list)
        for chunk, surface in self._db.execute("SELECT id, surface FROM dropped LIMIT ?", [limit]):
            found[surface].append(chunk)
        return found

    def mark_dropped(self, ids: Iterable[int]) -> None:
        with self._db:
            self._db.execute(f"DELETE FROM dropped WHERE id {IN_LIST}", [json_list(ids)])

    def to_place(self, limit: int) -> dict[str, list[Point]]:
        rows = self._db.execute(
            """SELECT id, surface, date, embedded, sparse,
                      (SELECT group_concat(facet) FROM facets WHERE facets.item = chunks.item)
               FROM chunks WHERE NOT placed LIMIT ?""",
            [limit],
        )
        found = defaultdict(list)
        for chunk, surface, date, embedded, sparse, facets in rows:
            numbers = list(map(int, facets.split(","))) if facets else []
            found[surface].append(Point(chunk, numbers, date, None if embedded else _unpack(sparse)))
        return found

    def mark_placed(self, surface: str, ids: Sequence[int]) -> None:
        self._mark("placed", surface, ids)

    def to_embed(self, limit: int, besides: Iterable[int]) -> dict[int, str]:
        """The newest chunks that lack a dense vector, with the text to embed."""
        rows = self._db.execute(
            f"""SELECT chunks.id, title, substr(text, start + 1, end - start), context FROM chunks
                JOIN items ON items.id = chunks.item JOIN texts ON texts.item = chunks.item
                WHERE NOT embedded AND placed AND chunks.id NOT {IN_LIST} ORDER BY chunks.date DESC LIMIT ?""",
            [json_list(besides), limit],
        )
        return {row[0]: embedding_text(*row[1:]) for row in rows}

    def still_placed(self, ids: Iterable[int]) -> dict[str, list[int]]:
        found = defaultdict(list)
        sql = f"SELECT id, surface FROM chunks WHERE id {IN_LIST} AND placed"
        for chunk, surface in self._db.execute(sql, [json_list(ids)]):
            found[surface].append(chunk)
        return found

    def mark_embedded(self, surface: str, ids: Sequence[int]) -> None:
        self._mark("embedded", surface, ids)

    def mark_compact(self, surface: str) -> None:
        with self._db:
            self._db.execute("UPDATE totals SET loose = 0 WHERE surface = ?", [surface])

    def forget_vectors(self, surface: str, *, dense_only: bool = False) -> None:
        """Record that Qdrant no longer has a surface's dense vectors, or any."""
        with self._db:
            [(embedded,)] = self._db.execute("SELECT TOTAL(embedded) FROM totals WHERE surface = ?", [surface])
            if embedded:
                self._db.execute("UPDATE chunks SET embedded = 0 WHERE embedded AND surface = ?", [surface])
            self._db.execute("UPDATE totals SET model = NULL WHERE surface = ?", [surface])
            if not dense_only:
                self._db.execute("UPDATE chunks SET placed = 0 WHERE placed AND surface = ?", [surface])
                self._db.execute("DELETE FROM dropped WHERE surface = ?", [surface])

    def set_model(self, surface: str, model: str, size: int) -> None:
        with self._db:
            self._db.execute("UPDATE totals SET model = ? WHERE surface = ?", [model, surface])
            self.set_meta("model_size", size)

    def set_meta(self, key: str, value: object) -> None:
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])

    def _mark(self, column: str, surface: str, ids: Sequence[int]) -> None:
        with self._db:
            self._db.execute(f"UPDATE chunks SET {column} = 1 WHERE id {IN_LIST}", [json_list(ids)])
            self._db.execute("UPDATE totals SET loose = loose + ? WHERE surface = ?", [len(ids), surface])

    def _clear(self, items: Sequence[int]) -> None:
        """Remove the items' text and facets."""
        ids = [json_list(items)]
        rows = self._db.execute(f"SELECT id, title, text FROM items JOIN texts ON item = id WHERE id {IN_LIST}", ids)
        self._db.executemany(
            "INSERT INTO trigrams (trigrams, rowid, folded) VALUES ('delete', ?, ?)",
            [(item, folded(title, text)) for item, title, text in rows],
        )
        self._db.execute(f"DELETE FROM texts WHERE item {IN_LIST}", ids)
        self._db.execute(f"DELETE FROM facets WHERE item {IN_LIST}", ids)

    def _keep_unchanged(self, surface: str, item: int, prepared: Prepared) -> list[Chunk]:
        """Keep the item's chunks that are still the same, with their embeddings. Returns those to add."""
        old: dict[int, list[int]] = {}
        for chunk_id, digest in self._db.execute("SELECT id, digest FROM chunks WHERE item = ?", [item]):
            old.setdefault(digest, []).append(chunk_id)
        new = []
        for chunk in prepared.chunks:
            if same := old.get(chunk.digest):
                self._db.execute(
                    "UPDATE chunks SET start = ?, end = ?, date = ?, placed = 0 WHERE id = ?",
                    [chunk.start, chunk.end, prepared.date, same.pop()],
                )
            else:
                new.append(chunk)
        if gone := [chunk_id for ids in old.values() for chunk_id in ids]:
            self.rewrites.begin(surface)
            self._drop_chunks(gone)
        return new

    def _add_chunks(self, surface: str, added: Sequence[tuple[int, float | None, Chunk]]) -> None:
        counts = Counter(chain.from_iterable(chunk.terms for _, _, chunk in added))
        sql = """INSERT INTO terms (term, chunks) SELECT key, value FROM json_each(?) WHERE true
                 ON CONFLICT DO UPDATE SET chunks = chunks + excluded.chunks RETURNING term, id"""
        ids = dict(self._db.execute(sql, [json.dumps(counts, sort_keys=True)]))
        self._db.executemany(
            "INSERT INTO chunks (item, surface, date, start, end, digest, sparse) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (item, surface, date, chunk.start, chunk.end, chunk.digest, _pack(chunk, ids))
                for item, date, chunk in added
            ],
        )

    def _drop_chunks(self, ids: Sequence[int]) -> None:
        rows = self._db.execute(f"DELETE FROM chunks WHERE id {IN_LIST} RETURNING sparse", [json_list(ids)])
        counts = Counter(term for (sparse,) in rows for term in _unpack(sparse).indices)
        self._db.executemany(
            "UPDATE terms SET chunks = chunks - ? WHERE id = ?", [(count, term) for term, count in counts.items()]
        )
        self._db.execute(f"DELETE FROM terms WHERE id {IN_LIST} AND chunks <= 0", [json_list(counts)])


def _pack(chunk: Chunk, ids: dict[str, int]) -> bytes:
    return struct.pack(f"<{len(chunk.terms)}I", *map(ids.__getitem__, chunk.terms)) + chunk.weights


def _unpack(blob: bytes) -> Sparse:
    count = len(blob) // BYTES_PER_TERM
    numbers = struct.unpack(f"<{count}I{count}e", blob)
    return Sparse(list(numbers[:count]), list(numbers[count:]))
