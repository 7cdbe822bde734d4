"""Every change to the catalogue. Each is one transaction, and records what Qdrant must do to catch up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pomona.api import Document, Entry, fold, json_list
from pomona.index.catalogue import IN_LIST, Catalogue, encode_fields
from pomona.index.chunking import Chunk, chunks, cleaned, embedding_text
from pomona.index.vectors import Point, Sparse

CACHE_KIB = 32_000
_TERM_ID = np.dtype("<u4")
_WEIGHT = np.dtype("<f2")


@dataclass(frozen=True)
class Prepared:
    """A document, ready to store. All that a bad document can break happens while this is made."""

    revision: str
    document: Document
    date: float | None
    fields: str
    chunks: list[Chunk]

    @classmethod
    def of(cls, document: Document, revision: str) -> Prepared:
        document = cleaned(document)
        date = document.date.timestamp() if document.date else None
        return cls(revision, document, date, encode_fields(document), chunks(document))

    @classmethod
    def withheld(cls, entry: Entry, revision: str) -> Prepared:
        """Only the fact that this revision was seen, so that it is not read again."""
        return cls(revision, Document(id=entry.id, containers=entry.containers), None, "", [])


class Writer:
    """Used by one thread at a time."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._facets = catalogue.facets
        self._db = catalogue.connect()
        self._db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")

    def close(self) -> None:
        self._db.close()

    def put(self, surface: str, batch: Sequence[Prepared]) -> None:
        with self._db:
            added: list[tuple[int, float | None, Chunk]] = []
            indexed = []
            facets = []
            for prepared in batch:
                item = self._put_item(surface, prepared)
                added += [(item, prepared.date, chunk) for chunk in self._keep_unchanged(item, prepared)]
                facets += [(item, facet) for facet in self._facets.of_document(surface, prepared.document)]
                if prepared.chunks:
                    indexed.append((item, prepared.document))
            self._db.executemany("INSERT INTO facets VALUES (?, ?)", facets)
            self._db.executemany(
                "INSERT INTO texts VALUES (?, ?, ?)",
                [(item, document.context, document.text) for item, document in indexed],
            )
            self._add_chunks(surface, added)
            # Last and in id order: otherwise FTS5 writes a new segment for each row.
            self._db.executemany(
                "INSERT INTO trigrams (rowid, folded) VALUES (?, ?)",
                sorted((item, _folded(document.title, document.text)) for item, document in indexed),
            )

    def remove(self, surface: str, keys: Sequence[str]) -> None:
        with self._db:
            sql = f"SELECT id FROM items WHERE surface = ? AND key {IN_LIST}"
            items = [row[0] for row in self._db.execute(sql, [surface, json_list(keys)])]
            rows = self._db.execute(f"SELECT id FROM chunks WHERE item {IN_LIST}", [json_list(items)])
            self._drop_chunks([row[0] for row in rows])
            self._clear(items)
            self._db.execute(f"DELETE FROM items WHERE id {IN_LIST}", [json_list(items)])

    def erase_traces(self) -> None:
        """Deleted text is overwritten in the main file, but lingers in the WAL until this. It never waits."""
        [(timeout,)] = self._db.execute("PRAGMA busy_timeout")
        self._db.executescript(
            f"PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {int(timeout)};"
        )

    def to_drop(self, limit: int) -> list[int]:
        return [row[0] for row in self._db.execute("SELECT id FROM dropped LIMIT ?", [limit])]

    def mark_dropped(self, ids: Iterable[int]) -> None:
        with self._db:
            self._db.execute(f"DELETE FROM dropped WHERE id {IN_LIST}", [json_list(ids)])

    def to_place(self, limit: int) -> list[Point]:
        rows = self._db.execute(
            """SELECT id, surface, date, embedded, sparse,
                      (SELECT group_concat(facet) FROM facets WHERE facets.item = chunks.item)
               FROM chunks WHERE NOT placed LIMIT ?""",
            [limit],
        )
        return [
            Point(
                id=chunk,
                facets=[self._facets.surface(surface), *map(int, facets.split(",") if facets else ())],
                date=date,
                sparse=None if embedded else _unpack(sparse),
            )
            for chunk, surface, date, embedded, sparse, facets in rows
        ]

    def mark_placed(self, ids: Iterable[int]) -> None:
        with self._db:
            self._db.execute(f"UPDATE chunks SET placed = 1 WHERE id {IN_LIST}", [json_list(ids)])

    def to_embed(self, limit: int, besides: Iterable[int]) -> dict[int, str]:
        """The newest chunks that lack a dense vector, with the text to embed."""
        rows = self._db.execute(
            f"""SELECT chunks.id, title, substr(text, start + 1, end - start), context FROM chunks
                JOIN items ON items.id = chunks.item JOIN texts ON texts.item = chunks.item
                WHERE NOT embedded AND placed AND chunks.id NOT {IN_LIST} ORDER BY chunks.date DESC LIMIT ?""",
            [json_list(besides), limit],
        )
        return {row[0]: embedding_text(*row[1:]) for row in rows}

    def still_placed(self, ids: Iterable[int]) -> list[int]:
        rows = self._db.execute(f"SELECT id FROM chunks WHERE id {IN_LIST} AND placed", [json_list(ids)])
        return [row[0] for row in rows]

    def mark_embedded(self, ids: Iterable[int]) -> None:
        with self._db:
            self._db.execute(f"UPDATE chunks SET embedded = 1 WHERE id {IN_LIST}", [json_list(ids)])

    def forget_vectors(self, *, dense_only: bool) -> None:
        """Record that Qdrant no longer has the dense vectors, or any."""
        with self._db:
            self._db.execute("UPDATE chunks SET embedded = 0 WHERE embedded")
            self._db.execute("DELETE FROM meta WHERE key = 'model'")
            if not dense_only:
                self._db.execute("UPDATE chunks SET placed = 0 WHERE placed")
                self._db.execute("DELETE FROM dropped")

    def set_meta(self, key: str, value: object) -> None:
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])

    def _put_item(self, surface: str, prepared: Prepared) -> int:
        document = prepared.document
        values = [prepared.revision, prepared.date, document.title, document.copy_of, document.problem, prepared.fields]
        old = self._db.execute("SELECT id FROM items WHERE surface = ? AND key = ?", [surface, document.id]).fetchone()
        if old:
            self._clear([old[0]])
        sql = "INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._db.execute(sql, [old[0] if old else None, surface, document.id, *values]).lastrowid or 0

    def _clear(self, items: Sequence[int]) -> None:
        """Remove the items' text and facets."""
        ids = [json_list(items)]
        rows = self._db.execute(f"SELECT id, title, text FROM items JOIN texts ON item = id WHERE id {IN_LIST}", ids)
        self._db.executemany(
            "INSERT INTO trigrams (trigrams, rowid, folded) VALUES ('delete', ?, ?)",
            [(item, _folded(title, text)) for item, title, text in rows],
        )
        self._db.execute(f"DELETE FROM texts WHERE item {IN_LIST}", ids)
        self._db.execute(f"DELETE FROM facets WHERE item {IN_LIST}", ids)

    def _keep_unchanged(self, item: int, prepared: Prepared) -> list[Chunk]:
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
            self._drop_chunks(gone)
        return new

    def _add_chunks(self, surface: str, added: Sequence[tuple[int, float | None, Chunk]]) -> None:
        counts = Counter(term for _, _, chunk in added for term in chunk.weights)
        ids = dict(self._db.execute(f"SELECT term, id FROM terms WHERE term {IN_LIST}", [json_list(counts)]))
        self._db.executemany(
            "UPDATE terms SET chunks = chunks + ? WHERE id = ?", [(counts[term], known) for term, known in ids.items()]
        )
        new = [term for term in counts if term not in ids]
        self._db.executemany("INSERT INTO terms (term, chunks) VALUES (?, ?)", [(term, counts[term]) for term in new])
        ids.update(self._db.execute(f"SELECT term, id FROM terms WHERE term {IN_LIST}", [json_list(new)]))
        self._db.executemany(
            "INSERT INTO chunks (item, surface, date, start, end, digest, sparse) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (item, surface, date, chunk.start, chunk.end, chunk.digest, _pack(chunk.weights, ids))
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


def _folded(title: str, text: str) -> str:
    return fold(f"{title} {text}")


def _pack(weights: dict[str, float], ids: dict[str, int]) -> bytes:
    indices = np.array([ids[term] for term in weights], _TERM_ID)
    return indices.tobytes() + np.array(list(weights.values()), _WEIGHT).tobytes()


def _unpack(blob: bytes) -> Sparse:
    count = len(blob) // (_TERM_ID.itemsize + _WEIGHT.itemsize)
    weights = np.frombuffer(blob, _WEIGHT, count, count * _TERM_ID.itemsize)
    return Sparse(np.frombuffer(blob, _TERM_ID, count).tolist(), weights.tolist())
