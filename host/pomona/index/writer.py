"""Every change to the catalogue. Each is one transaction, and records what Qdrant must do to catch up."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from pomona.api import IN_LIST, Category, json_list
from pomona.index import news
from pomona.index.catalogue import ITEM, Catalogue
from pomona.index.chunking import Chunk
from pomona.index.gist import NEWSLETTER_CHARS, Gist, gist
from pomona.index.items import ATTACHED, Item
from pomona.index.prepared import Owed, Prepared, folded
from pomona.index.rewrites import Rewrites
from pomona.index.sparse import pack, unpack
from pomona.index.vectors import Point
from pomona.index.versions import ANALYSIS

CACHE_KIB = 32_000
CHECKPOINT_PAGES = 16_000  # a long pass rewrites the same index pages again and again


class _Stored(NamedTuple):
    """What the catalogue has of an item. One that is withheld has no text."""

    analysis: int
    date: float | None
    facets: str
    title: str
    context: str | None
    text: str | None

    @property
    def folded(self) -> str:
        return folded(self.title, self.text or "", self.analysis)

    def filed_as(self, new: Prepared) -> bool:
        return self.date == new.date and sorted(json.loads(self.facets)) == new.facets

    def reads_as(self, new: Prepared) -> bool:
        same_text = bool(new.chunks) and (self.title, self.context, self.text) == (new.title, new.context, new.text)
        return same_text and (self.analysis == ANALYSIS or self.folded == new.folded)


class Writer:
    """Used by one thread at a time."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.rewrites = Rewrites()
        self._db = catalogue.connect()
        self._db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        self._db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")

    def close(self) -> None:
        self._db.close()

    def put(self, surface: str, batch: Sequence[Prepared], reading: int, arrivals: Collection[str] = ()) -> None:
        """`reading` is the source's `documents_version`. Of a known item, only what differs is written."""
        with self._db:
            sql = f"SELECT key, id FROM items WHERE surface = ? AND key {IN_LIST}"
            known = dict(self._db.execute(sql, [surface, json_list(each.key for each in batch)]))
            old = self._stored(known.values())
            [(last_id,)] = self._db.execute("SELECT TOTAL(seq) FROM sqlite_sequence WHERE name = 'items'")
            items = {known.get(each.key) or int(last_id) + number: each for number, each in enumerate(batch, 1)}
            news.record(self._db, items, reading, arrivals)
            self._db.executemany(
                f"INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, {ANALYSIS}, {int(reading)})",
                (
                    (item, surface, p.key, p.revision, p.date, p.title, p.copy_of, p.problem, p.fields, p.files_owed)
                    for item, p in items.items()
                ),
            )
            refiled = {item: each for item, each in items.items() if item not in old or not old[item].filed_as(each)}
            self._db.execute(f"DELETE FROM facets WHERE item {IN_LIST}", [json_list(refiled.keys() & old)])
            facets = ((item, facet) for item, each in refiled.items() for facet in each.facets)
            self._db.executemany("INSERT INTO facets VALUES (?, ?)", facets)
            sql = f"UPDATE chunks SET placed = 0 WHERE item {IN_LIST}"
            self._db.execute(sql, [json_list(refiled.keys() & old)])
            added, reanalysed = [], {}
            for item, each in items.items():
                kept, new = self._keep_unchanged(surface, item, each) if item in old else ({}, each.chunks)
                added += [(item, each.date, chunk) for chunk in new]
                if kept and old[item].analysis != ANALYSIS:
                    reanalysed.update(kept)
            self._add_chunks(surface, added)
            self._renew_terms(surface, reanalysed)
            rewritten = [item for item in sorted(items) if item not in old or not old[item].reads_as(items[item])]
            self._remove_texts({item: old[item] for item in rewritten if item in old})
            indexed = [(item, items[item]) for item in rewritten if items[item].chunks]
            texts = ((item, each.context, each.text) for item, each in indexed)
            self._db.executemany("INSERT INTO texts VALUES (?, ?, ?)", texts)
            # Last and in id order: otherwise FTS5 writes a new segment for each row.
            rows = ((item, each.folded) for item, each in indexed)
            self._db.executemany("INSERT INTO trigrams (rowid, folded) VALUES (?, ?)", rows)

    def put_files(self, item: Item, prepared: Prepared | None) -> None:
        """Store an item with its attachments' text, or give up on that; unless a pass has since replaced it."""
        with self._db:
            sql = "UPDATE items SET files_owed = 0 WHERE id = ? AND revision = ? RETURNING reading"
            if (rows := self._db.execute(sql, [item.id, item.revision]).fetchall()) and prepared:
                self.put(item.surface, [prepared], rows[0][0])

    def adopt_formats(self, surface: str, fingerprint: str) -> None:
        """If the formats are not those of last time, have every attachment looked at again."""
        key = f"formats of {surface}"
        if self._db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchall() != [(fingerprint,)]:
            with self._db:
                sql = "UPDATE items SET files_owed = ? WHERE surface = ? AND instr(fields, ?)"
                self._db.execute(sql, [int(Owed.READING), surface, f'"{ATTACHED}":'])
                self.set_meta(key, fingerprint)

    def remove(self, surface: str, keys: Sequence[str]) -> None:
        with self._db:
            sql = f"SELECT id FROM items WHERE surface = ? AND key {IN_LIST}"
            items = [row[0] for row in self._db.execute(sql, [surface, json_list(keys)])]
            rows = self._db.execute(f"SELECT id FROM chunks WHERE item {IN_LIST}", [json_list(items)])
            self._drop_chunks([row[0] for row in rows])
            self._remove_texts(self._stored(items))
            self._db.execute(f"DELETE FROM facets WHERE item {IN_LIST}", [json_list(items)])
            self._db.execute(f"DELETE FROM news WHERE item {IN_LIST}", [json_list(items)])
            self._db.execute(f"DELETE FROM items WHERE id {IN_LIST}", [json_list(items)])

    def forget_news(self, surface: str) -> None:
        with self._db:
            news.forget(self._db, surface)

    def erase_fragments(self) -> None:
        """Slow: it rewrites the whole file. FTS5 keeps a deleted item's trigrams until it happens to merge them, and
        a row that SQLite once moved to another page can have left a copy in the gap."""
        with self._db:
            self._db.execute("INSERT INTO trigrams (trigrams) VALUES ('optimize')")
        self._db.execute("VACUUM")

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
            found[surface].append(Point(chunk, numbers, date, unpack(sparse), bool(embedded)))
        return found

    def mark_placed(self, surface: str, ids: Sequence[int]) -> None:
        self._mark("placed = 1, embedded = embedded OR tags_only", surface, ids)

    def newest_chunk(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM chunks").fetchone()[0])

    def unembedded(self, limit: int, favoured_since: float, besides: Iterable[int]) -> list[int]:
        """The newest chunks that lack a dense vector: while any are left, only those of people from that time on."""
        owed = f"""SELECT chunks.id FROM chunks CROSS JOIN items ON items.id = chunks.item
                   WHERE NOT embedded AND placed AND chunks.id NOT {IN_LIST} {{}} ORDER BY chunks.date DESC LIMIT ?"""
        favoured = f"AND chunks.date >= ? AND coalesce(json_extract(fields, '$.category'), '') NOT {IN_LIST}"
        machines, skipped = json_list(each.value for each in Category if each.is_machine), json_list(besides)
        rows = self._db.execute(owed.format(favoured), [skipped, favoured_since, machines, limit]).fetchall()
        return [row[0] for row in rows or self._db.execute(owed.format(""), [skipped, limit])]

    def to_embed(self, chunks: Sequence[int]) -> dict[int, Gist]:
        """Of those that are still there, in the same order."""
        rows = self._db.execute(
            f"""SELECT chunks.id, start, substr(text, start + 1, end - start), substr(text, 1, ?), context, {ITEM}
                FROM chunks JOIN items ON items.id = chunks.item JOIN texts ON texts.item = chunks.item
                WHERE chunks.id {IN_LIST}""",
            [NEWSLETTER_CHARS, json_list(chunks)],
        )
        found = {row[0]: gist(Item(*row[5:]), *row[1:5]) for row in rows}
        return {chunk: found[chunk] for chunk in chunks if chunk in found}

    def still_placed(self, ids: Iterable[int]) -> dict[str, list[int]]:
        found = defaultdict(list)
        sql = f"SELECT id, surface FROM chunks WHERE id {IN_LIST} AND placed"
        for chunk, surface in self._db.execute(sql, [json_list(ids)]):
            found[surface].append(chunk)
        return found

    def mark_embedded(self, surface: str, ids: Sequence[int]) -> None:
        self._mark("embedded = 1", surface, ids)

    def mark_compact(self, surface: str) -> None:
        with self._db:
            self._db.execute("UPDATE totals SET loose = 0 WHERE surface = ?", [surface])

    def forget_vectors(self, surface: str, *, dense_only: bool = False) -> None:
        """Record that Qdrant no longer has a surface's dense vectors, or any."""
        with self._db:
            [(embedded,)] = self._db.execute("SELECT TOTAL(embedded) FROM totals WHERE surface = ?", [surface])
            if embedded:
                sql = "UPDATE chunks SET embedded = 0 WHERE embedded AND surface = ? AND NOT (tags_only AND ?)"
                self._db.execute(sql, [surface, dense_only])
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

    def _mark(self, assignments: str, surface: str, ids: Sequence[int]) -> None:
        with self._db:
            self._db.execute(f"UPDATE chunks SET {assignments} WHERE id {IN_LIST}", [json_list(ids)])
            self._db.execute("UPDATE totals SET loose = loose + ? WHERE surface = ?", [len(ids), surface])

    def _stored(self, items: Iterable[int]) -> dict[int, _Stored]:
        rows = self._db.execute(
            f"""SELECT id, analysis, date, (SELECT json_group_array(facet) FROM facets WHERE facets.item = id),
                       title, context, text
                FROM items LEFT JOIN texts ON texts.item = id WHERE id {IN_LIST} ORDER BY id""",
            [json_list(items)],
        )
        return {row[0]: _Stored(*row[1:]) for row in rows}

    def _remove_texts(self, items: Mapping[int, _Stored]) -> None:
        self._db.executemany(
            "INSERT INTO trigrams (trigrams, rowid, folded) VALUES ('delete', ?, ?)",
            [(item, each.folded) for item, each in items.items() if each.text is not None],
        )
        self._db.execute(f"DELETE FROM texts WHERE item {IN_LIST}", [json_list(items)])

    def _keep_unchanged(self, surface: str, item: int, prepared: Prepared) -> tuple[dict[int, Chunk], Sequence[Chunk]]:
        """Keep the item's chunks that are still the same, with their embeddings. Returns them, and those to add."""
        old: dict[int, list[int]] = {}
        for chunk_id, digest in self._db.execute("SELECT id, digest FROM chunks WHERE item = ?", [item]):
            old.setdefault(digest, []).append(chunk_id)
        kept, new = {}, []
        for chunk in prepared.chunks:
            if same := old.get(chunk.digest):
                kept[same.pop(0)] = chunk
            else:
                new.append(chunk)
        self._db.executemany(
            """UPDATE chunks SET start = ?1, end = ?2, date = ?3
               WHERE id = ?4 AND (start, end, date) IS NOT (?1, ?2, ?3)""",
            [(chunk.start, chunk.end, prepared.date, chunk_id) for chunk_id, chunk in kept.items()],
        )
        if gone := [chunk_id for ids in old.values() for chunk_id in ids]:
            self.rewrites.begin(surface)
            self._drop_chunks(gone)
        return kept, new

    def _add_chunks(self, surface: str, added: Sequence[tuple[int, float | None, Chunk]]) -> None:
        ids = self._count_terms(chunk for _, _, chunk in added)
        self._db.executemany(
            """INSERT INTO chunks (item, surface, date, start, end, digest, sparse, tags_only)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            [
                (item, surface, date, chunk.start, chunk.end, chunk.digest, pack(chunk, ids), chunk.tags_only)
                for item, date, chunk in added
            ],
        )

    def _renew_terms(self, surface: str, chunks: Mapping[int, Chunk]) -> None:
        """Give stored chunks the terms of today's analysis, where those differ. Their embeddings stay."""
        if not chunks:
            return
        wanted = {term for chunk in chunks.values() for term in chunk.terms}
        ids = dict.fromkeys(wanted, 0)  # no term has that id
        ids.update(self._db.execute(f"SELECT term, id FROM terms WHERE term {IN_LIST}", [json_list(wanted)]))
        rows = self._db.execute(f"SELECT id, sparse FROM chunks WHERE id {IN_LIST}", [json_list(chunks)])
        if stale := {chunk_id: sparse for chunk_id, sparse in rows if sparse != pack(chunks[chunk_id], ids)}:
            self.rewrites.begin(surface)
            ids = self._count_terms(chunks[chunk_id] for chunk_id in stale)
            self._db.executemany(
                "UPDATE chunks SET sparse = ?, placed = 0 WHERE id = ?",
                [(pack(chunks[chunk_id], ids), chunk_id) for chunk_id in stale],
            )
            self._discount_terms([(sparse, chunks[chunk_id].tags_only) for chunk_id, sparse in stale.items()])

    def _drop_chunks(self, ids: Sequence[int]) -> None:
        rows = self._db.execute(f"DELETE FROM chunks WHERE id {IN_LIST} RETURNING sparse, tags_only", [json_list(ids)])
        self._discount_terms(rows.fetchall())

    def _count_terms(self, chunks: Iterable[Chunk]) -> dict[str, int]:
        """Enter the chunks' terms in the vocabulary. Returns their ids."""
        chunks = list(chunks)
        counts = Counter(chain.from_iterable(chunk.terms for chunk in chunks))
        sql = """INSERT INTO terms (term, chunks) SELECT key, value FROM json_each(?) WHERE true
                 ON CONFLICT DO UPDATE SET chunks = chunks + excluded.chunks RETURNING term, id"""
        ids = dict(self._db.execute(sql, [json.dumps(counts, sort_keys=True)]))
        tags = Counter(chain.from_iterable(chunk.terms for chunk in chunks if chunk.tags_only))
        self._db.executemany(
            "UPDATE terms SET tags_only = tags_only + ? WHERE id = ?", [(tags[term], ids[term]) for term in tags]
        )
        return ids

    def _discount_terms(self, chunks: Sequence[tuple[bytes, bool]]) -> None:
        """Each chunk is its sparse vector, and whether it is `tags_only`."""
        counts = Counter(term for sparse, _ in chunks for term in unpack(sparse).indices)
        tags = Counter(term for sparse, tags_only in chunks if tags_only for term in unpack(sparse).indices)
        self._db.executemany(
            "UPDATE terms SET chunks = chunks - ?, tags_only = tags_only - ? WHERE id = ?",
            [(count, tags[term], term) for term, count in counts.items()],
        )
        self._db.execute(f"DELETE FROM terms WHERE id {IN_LIST} AND chunks <= 0", [json_list(counts)])
