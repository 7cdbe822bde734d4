"""`Context.library`, for one call."""

from __future__ import annotations

import re
import weakref
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from pomona.api import (
    IN_LIST,
    DateRange,
    IndexedItem,
    Library,
    Novelty,
    Query,
    StoreState,
    UnavailableError,
    Version,
    from_unix_time,
    json_list,
    make_ref,
    split_ref,
)
from pomona.index.embedding import embedded_share
from pomona.index.items import Item
from pomona.index.shards import POINTS_PER_WRITE
from pomona.index.storage import Parts
from pomona.index.vectors import VectorStore
from pomona.search.caller import Caller
from pomona.search.engine import MODEL_LOAD_SECONDS, Search
from pomona.search.gathering import SCRIPT_SAMPLE_CHARS, point_filter
from pomona.search.ranking import identity

if TYPE_CHECKING:
    from pomona.api.library import Vectors

PASSAGES_PER_NEIGHBOUR = 4

_NOT_LATIN = re.compile(r"[^\W\d\x00-\u024f\u1e00-\u1eff]{2}")


class CallLibrary(Library):
    def __init__(self, call: Caller) -> None:
        self._call = call
        self._storage = call.indexer.storage
        self._embedder = call.indexer.embedder

    def version(self, query: Query, *, vectors: bool = True) -> Version:
        search = Search(self._call, query)
        with self._storage.use() as parts:
            search.report_completeness(parts, by_meaning=vectors)
            embedded = embedded_share(parts, self._embedder.space, list(search.targets)) if vectors else None
        views = [target.view for target in search.targets.values()]
        index = (weakref.ref(self._storage), self._storage.generation)
        progress = [(view.stamp, self._call.indexer.is_current(view)) for view in views]
        return Version((index, tuple(search.targets), self._call.limits), (embedded, *progress))

    def items(self, query: Query, limit: int | None = None) -> list[IndexedItem]:
        search = Search(self._call, query)
        with self._storage.use() as parts:
            search.report_completeness(parts, by_meaning=False)
            allowed = (item for item in search.in_date_order(parts) if search.targets[item.surface].allows(item))
            return [self._shown(search, item) for item in islice(allowed, limit)]

    def current(self, refs: Sequence[str]) -> dict[str, IndexedItem]:
        ids = defaultdict(list)
        for surface, item_id in map(split_ref, refs):
            ids[surface].append(item_id)
        found = []
        for surface in ids.keys() & self._call.searchable:
            search = Search(self._call, Query(surfaces=[surface], ids=ids[surface], include_hidden=True))
            with self._storage.use() as parts:
                items = search.in_date_order(parts, copies_once=False)
                found += [self._shown(search, item) for item in items if search.still_true(parts, item)]
        return {item.ref: item for item in found}

    def news(self, query: Query) -> dict[str, Novelty]:
        undated = replace(query, dates=DateRange())
        found: dict[str, Novelty] = {}
        for target in Search(self._call, undated).targets.values():
            app = target.view.app
            try:
                news = target.view.surface.news(query.dates)
            except UnavailableError as error:
                self._call.degrade(error.degraded(app))
                continue
            if news:
                search = Search(self._call, replace(undated, surfaces=[app], ids=news.keys()))
                with self._storage.use() as parts:
                    items = filter(target.allows, search.in_date_order(parts, copies_once=False))
                    found |= {make_ref(app, item.key): news[item.key] for item in items}
        return found

    def texts(self, items: Sequence[IndexedItem]) -> list[str]:
        with self._storage.use() as parts:
            texts = parts.catalogue.bodies(self._handles(parts, items))
        return [texts.get(item.handle, "") for item in items]

    def vectors(self, items: Sequence[IndexedItem]) -> Vectors:
        rows = {item.handle: row for row, item in enumerate(items)}
        with self._storage.use() as parts:
            sql = f"SELECT id, surface, item FROM chunks WHERE item {IN_LIST} AND embedded"
            chunks = parts.catalogue.query(sql, [json_list(self._handles(parts, items))])
            return self._summed(parts, [(chunk, surface, rows[item]) for chunk, surface, item in chunks], len(items))

    def passages(self, item: IndexedItem) -> tuple[list[str], Vectors]:
        with self._storage.use() as parts:
            text = parts.catalogue.text(item.handle)
            sql = f"SELECT id, surface, embedded, start, end FROM chunks WHERE item {IN_LIST} ORDER BY start"
            chunks = parts.catalogue.query(sql, [json_list(self._handles(parts, [item]))])
            rows = [(chunk, surface, row) for row, (chunk, surface, embedded, _, _) in enumerate(chunks) if embedded]
            return [text[start:end] for *_, start, end in chunks], self._summed(parts, rows, len(chunks))

    def attachment_with(self, item: IndexedItem, passage: str) -> str | None:
        with self._storage.use() as parts:
            sql = f"SELECT id FROM chunks WHERE item {IN_LIST}"
            chunks = [chunk for (chunk,) in parts.catalogue.query(sql, [json_list(self._handles(parts, [item]))])]
            holding = [each for each in parts.catalogue.passages(chunks) if each.text.strip() == passage.strip()]
        first = min(holding, key=lambda each: each.start, default=None)
        file = first.item.file_at(first.start) if first else None
        return file.name if file else None

    def nearest(self, vector: Vectors, query: Query, limit: int) -> list[tuple[IndexedItem, float, str]]:
        search = Search(self._call, query)
        with self._storage.use() as parts:
            search.report_completeness(parts, by_meaning=True)
            if not vector.any() or not embedded_share(parts, self._embedder.space)[0]:
                return []
            cosines: dict[int, float] = {}
            for where in search.filters(parts):
                if shard := self._embedded_shard(parts, where.surface):
                    cosines |= shard.search(
                        vector, point_filter(parts.catalogue, where), limit * PASSAGES_PER_NEIGHBOUR
                    )
            found: dict[tuple[str, str], tuple[IndexedItem, float, str]] = {}
            for chunk, _, text, item in sorted(
                parts.catalogue.passages(cosines), key=lambda each: -cosines[each.chunk]
            ):
                if len(found) < limit and identity(item) not in found and search.still_true(parts, item):
                    found[identity(item)] = (self._shown(search, item), cosines[chunk], text)
            return list(found.values())

    def embed(self, texts: Sequence[str]) -> Vectors:
        model = self._embedder.model(MODEL_LOAD_SECONDS)
        if model is None:
            reason = f"This needs the embedding model, which is {self._embedder.state}."
            raise UnavailableError(StoreState.ABSENT, reason, "apple_index_health says more.")
        return np.array([model.embed_query(text) for text in texts], np.float32).reshape(len(texts), model.size)

    def understands(self, texts: Sequence[str]) -> list[bool]:
        # Every model knows Latin letters, so most libraries never wait for it to load.
        samples = [text[:SCRIPT_SAMPLE_CHARS] for text in texts]
        doubtful = [not sample.isascii() and _NOT_LATIN.search(sample) is not None for sample in samples]
        model = self._embedder.model(MODEL_LOAD_SECONDS) if any(doubtful) else None
        return [not doubt or bool(model and model.knows(text)) for text, doubt in zip(samples, doubtful, strict=True)]

    def _handles(self, parts: Parts, items: Sequence[IndexedItem]) -> list[int]:
        """After a move or a rebuild, an old number could lead to text that this client may not see."""
        sql = f"SELECT id, revision FROM items WHERE id {IN_LIST}"
        revisions = dict(parts.catalogue.query(sql, [json_list(item.handle for item in items)]))
        generation = self._storage.generation
        return [item.handle for item in items if item.revision == (generation, revisions.get(item.handle))]

    def _embedded_shard(self, parts: Parts, surface: str) -> VectorStore | None:
        return parts.shards.get(surface) if embedded_share(parts, self._embedder.space, [surface])[0] else None

    def _summed(self, parts: Parts, chunks: Sequence[tuple[int, str, int]], count: int) -> Vectors:
        """`count` unit rows, each from the chunks assigned to it as (chunk, surface, row)."""
        sums = np.zeros((count, parts.catalogue.meta("model_size") or 1), np.float32)
        for surface in {surface for _, surface, _ in chunks}:
            shard = self._embedded_shard(parts, surface)
            rows = {chunk: row for chunk, its_surface, row in chunks if its_surface == surface}
            ids = list(rows)
            for start in range(0, len(ids), POINTS_PER_WRITE):
                if dense := shard and shard.get_dense(ids[start : start + POINTS_PER_WRITE]):
                    for chunk, vector in zip(dense, np.array(list(dense.values()), np.float32), strict=True):
                        sums[rows[chunk]] += vector
        sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
        return sums

    def _shown(self, search: Search, item: Item) -> IndexedItem:
        target = search.targets[item.surface]
        place, occurrence = target.view.scope.place(item.containers), target.occurrence(item)
        return IndexedItem(
            ref=make_ref(target.view.surface.app, item.key),
            surface=target.view.surface.app,
            title=item.title,
            date=occurrence.date if occurrence else from_unix_time(item.date),
            revision=(self._storage.generation, item.revision),
            account=place.account.name if place and place.account else None,
            folder=place.label if place else None,
            people=item.people,
            thread=item.fields.get("thread"),
            labels=frozenset(item.fields.get("labels", ())),
            details=item.fields.get("details", {}) | (occurrence.details or {} if occurrence else {}),
            url=item.fields.get("url"),
            handle=item.id,
            bookings=item.bookings,
            category=item.category,
        )
