"""`Context.library`, for one call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from pomona.api import (
    IndexedItem,
    Library,
    Query,
    StoreState,
    UnavailableError,
    Version,
    from_unix_time,
    json_list,
    make_ref,
    split_ref,
)
from pomona.index.catalogue import IN_LIST, Item
from pomona.index.embedding import embedded_share
from pomona.index.storage import POINTS_PER_WRITE, Parts
from pomona.search.engine import MODEL_LOAD_SECONDS, Search
from pomona.search.ranking import identity
from pomona.search.retrieval import point_filter

if TYPE_CHECKING:
    from pomona.api.library import Vectors
    from pomona.call import Call

PASSAGES_PER_NEIGHBOUR = 4


class CallLibrary(Library):
    def __init__(self, call: Call) -> None:
        self._call = call
        self._storage = call.host.indexer.storage
        self._embedder = call.host.indexer.embedder

    def version(self, query: Query) -> Version:
        search = Search(self._call, query)
        with self._storage.use() as parts:
            search.report_completeness(parts, by_meaning=True)
            embedded = embedded_share(parts, self._embedder.name, list(search.targets))
        views = [target.view for target in search.targets.values()]
        scope = tuple((view.name, view.ceiling, view.narrowing) for view in views)
        progress = [(view.stamp, self._call.host.indexer.is_current(view)) for view in views]
        return Version((scope, tuple(self._call.policy.surfaces)), (self._storage.generation, embedded, *progress))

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

    def texts(self, items: Sequence[IndexedItem]) -> list[str]:
        with self._storage.use() as parts:
            sql = f"SELECT item, text FROM texts WHERE item {IN_LIST}"
            texts = dict(parts.catalogue.query(sql, [json_list(self._handles(items))]))
        return [texts.get(item.handle, "") for item in items]

    def vectors(self, items: Sequence[IndexedItem]) -> Vectors:
        rows = {item.handle: row for row, item in enumerate(items)}
        with self._storage.use() as parts:
            sql = f"SELECT id, item FROM chunks WHERE item {IN_LIST} AND embedded"
            chunks = parts.catalogue.query(sql, [json_list(self._handles(items))])
            return self._summed(parts, {chunk: rows[item] for chunk, item in chunks}, len(items))

    def passages(self, item: IndexedItem) -> tuple[list[str], Vectors]:
        with self._storage.use() as parts:
            sql = f"""SELECT id, embedded, substr(text, start + 1, end - start) FROM chunks JOIN texts USING (item)
                      WHERE item {IN_LIST} ORDER BY start"""
            chunks = parts.catalogue.query(sql, [json_list(self._handles([item]))])
            rows = {chunk: row for row, (chunk, embedded, _) in enumerate(chunks) if embedded}
            return [text for _, _, text in chunks], self._summed(parts, rows, len(chunks))

    def nearest(self, vector: Vectors, query: Query, limit: int) -> list[tuple[IndexedItem, float, str]]:
        search = Search(self._call, query)
        with self._storage.use() as parts:
            search.report_completeness(parts, by_meaning=True)
            if not vector.any() or not embedded_share(parts, self._embedder.name)[0]:
                return []
            cosines: dict[int, float] = {}
            for where in search.filters(parts):
                points = point_filter(parts.catalogue, where)
                cosines |= parts.vectors.search(vector, points, limit * PASSAGES_PER_NEIGHBOUR)
            found: dict[tuple[str, str], tuple[IndexedItem, float, str]] = {}
            for chunk, text, item in sorted(parts.catalogue.passages(cosines), key=lambda each: -cosines[each.chunk]):
                if len(found) < limit and identity(item) not in found and search.still_true(parts, item):
                    found[identity(item)] = (self._shown(search, item), cosines[chunk], text)
            return list(found.values())

    def embed(self, texts: Sequence[str]) -> Vectors:
        model = self._embedder.model(MODEL_LOAD_SECONDS)
        if model is None:
            reason = f"This needs the embedding model, which is {self._embedder.state}."
            raise UnavailableError(StoreState.ABSENT, reason, "apple_index_health says more.")
        return np.array([model.embed_query(text) for text in texts], np.float32).reshape(len(texts), model.size)

    def _handles(self, items: Sequence[IndexedItem]) -> list[int]:
        """After a rebuild, an old number could be that of an item which this client may not see."""
        generation = self._storage.generation
        return [item.handle for item in items if isinstance(item.revision, tuple) and item.revision[0] == generation]

    def _summed(self, parts: Parts, rows: dict[int, int], count: int) -> Vectors:
        """`count` unit rows, each from the chunks that `rows` assigns to it."""
        chunks = list(rows) if parts.catalogue.meta("model") == self._embedder.name else []
        sums = np.zeros((count, parts.catalogue.meta("model_size") or 1), np.float32)
        for start in range(0, len(chunks), POINTS_PER_WRITE):
            if dense := parts.vectors.get_dense(chunks[start : start + POINTS_PER_WRITE]):
                np.add.at(sums, [rows[chunk] for chunk in dense], np.array(list(dense.values()), np.float32))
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
            details=item.fields.get("details", {}),
            url=item.fields.get("url"),
            handle=item.id,
        )
