"""Asking Qdrant for the passages that are worth scoring."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple

from pomona.index.catalogue import Catalogue, Totals
from pomona.index.embedder import Model
from pomona.index.filters import Filter
from pomona.index.storage import Parts
from pomona.index.vectors import PointFilter, Sparse
from pomona.search.keywords import Keywords
from pomona.search.ranking import MIN_COSINE

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

WHOLE, COMING = "whole", "coming"
SIDE_SHARE = 3
"""A part of the library that a query singles out gets this fraction of the pool."""
LEADERS = 3
LEADING_SHARE = 0.6
"""Each app's best few are scored too, if they have this much of the best score: a mailbox must not crowd them out."""
SCRIPT_SAMPLE_CHARS = 100

Scores = dict[int, float]

_embedding_threads = ThreadPoolExecutor(thread_name_prefix="pomona-query")


class Meaning:
    """A query's dense vector, which is made on another core while its keywords are searched."""

    def __init__(self, model: Model, text: str, unrelated: float) -> None:
        self.vector = _embedding_threads.submit(model.embed_query, text).result
        self.model = model.name
        self.understood = model.knows(text)
        self._knows, self._unrelated = model.knows, unrelated

    def closeness(self, cosine: float | None, text: str) -> float | None:
        """To a model, all texts in a script that it does not know look alike."""
        if cosine is None or not self.understood or not self._knows(text[:SCRIPT_SAMPLE_CHARS]):
            return None
        return max(cosine - self._unrelated, 0.0) / (1 - self._unrelated)


class Lane(NamedTuple):
    """Some of one surface. The lanes of one `part` compete for its places in the pool."""

    where: Filter
    part: str


class Found(NamedTuple):
    chunks: set[int]
    cosines: Scores
    coming: Collection[int]
    exhausted: bool
    """Whether a larger pool would find no more."""


class Gathering:
    def __init__(self, parts: Parts, totals: Mapping[str, Totals], keywords: Keywords, meaning: Meaning | None) -> None:
        self._parts = parts
        self._meaning = meaning
        self._terms = keywords.vector()
        # Those that only greet someone who is named are about to lose their lead.
        self._keyword_share = 2 if keywords.handles else 1
        self._embedded = {
            name for name, each in totals.items() if meaning and each.embedded and each.model == meaning.model
        }
        self._tagged = {name for name, each in totals.items() if each.tags_only}

    def gather(self, lanes: Iterable[Lane], literal: Mapping[str, Collection[int]], pool: int) -> Found:
        """`literal` has each surface's passages that were found by their exact text."""
        asked = [
            (lane, point_filter(self._parts.catalogue, lane.where), pool if lane.part == WHOLE else pool // SIDE_SHARE)
            for lane in lanes
            if not lane.where.impossible
        ]
        by_keyword = [
            self._search(lane.where.surface, self._terms, points, places * self._keyword_share)
            for lane, points, places in asked
        ]
        vector = self._meaning.vector() if self._meaning else None
        sought = vector if self._meaning and self._meaning.understood else None
        nearest = [self._search(lane.where.surface, sought, points, places) for lane, points, places in asked]
        cosines = {chunk: cosine for scores in nearest for chunk, cosine in scores.items()}
        by_meaning = [{chunk: each for chunk, each in scores.items() if each >= MIN_COSINE} for scores in nearest]

        chunks, exhausted = set[int]().union(*literal.values()), all(len(each) < pool for each in literal.values())
        of_surface = {surface: set(found) for surface, found in literal.items()}
        coming: set[int] = set()
        for found, share in ((by_keyword, self._keyword_share), (by_meaning, 1)):
            rivals: defaultdict[tuple[str, bool, int], Scores] = defaultdict(dict)
            bar = LEADING_SHARE * max((max(scores.values()) for scores in found if scores), default=0)
            for (lane, _, places), scores in zip(asked, found, strict=True):
                # An app with thousands of equal tags would fill the pool, so it has one of its own.
                rivals[lane.part, lane.where.surface in self._tagged, places * share] |= scores
                of_surface[lane.where.surface].update(scores)
                coming.update(scores if lane.part == COMING else ())
                if lane.part == WHOLE:
                    chunks.update(chunk for chunk in list(scores)[:LEADERS] if scores[chunk] >= bar)
            for (part, _, places), scores in rivals.items():
                chunks.update(nlargest(places, scores, scores.__getitem__))
                exhausted &= part != WHOLE or len(scores) < places
        for surface, candidates in of_surface.items():
            unscored = (candidates & chunks) - cosines.keys()
            cosines |= self._search(surface, vector, PointFilter(ids=unscored), len(unscored))
        return Found(chunks, cosines, coming, exhausted)

    def _search(self, surface: str, query: Sparse | Dense | None, where: PointFilter, limit: int) -> Scores:
        shard = self._parts.shards.get(surface)
        if shard is None or query is None or not limit:
            return {}
        possible = bool(query.indices) if isinstance(query, Sparse) else surface in self._embedded
        return shard.search(query, where, limit) if possible else {}


def point_filter(catalogue: Catalogue, where: Filter) -> PointFilter:
    ids = None if where.items is None else catalogue.chunk_ids(where.items)
    return PointFilter(where.required, where.forbidden, where.dates, ids)
