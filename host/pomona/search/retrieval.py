"""Gathering and scoring the passages for one ranked query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import compress, filterfalse, islice, pairwise
from typing import TYPE_CHECKING

from pomona.api import DateRange, fold
from pomona.api.tokens import terms
from pomona.index.catalogue import Catalogue
from pomona.index.embedder import Model
from pomona.index.filters import Filter
from pomona.index.storage import Parts
from pomona.index.vectors import PointFilter, Sparse
from pomona.search import ranking
from pomona.search.keywords import Keywords
from pomona.search.literal import containing, holds
from pomona.search.parsing import Parsed, Timing
from pomona.search.ranking import Fusion, Scored
from pomona.search.snippets import neighbours

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

# Passages asked of each lane, for each surface. It grows only for deep pages, or when a few long items fill it.
POOL = 32
MAX_POOL = 8192
MIN_PER_SURFACE = 5
FRESH_DAYS = 7


_embedding_threads = ThreadPoolExecutor(thread_name_prefix="pomona-query")


class Meaning:
    """A query's dense vector, which is made on another core while its keywords are searched."""

    def __init__(self, model: Model, text: str) -> None:
        self.vector = _embedding_threads.submit(model.embed_query, text).result
        self.model = model.name
        self.understood = model.knows(text)


class Retrieval:
    def __init__(
        self, parts: Parts, filters: Sequence[Filter], parsed: Parsed, keywords: Keywords, meaning: Meaning | None
    ) -> None:
        self._parts = parts
        self._filters = filters
        self._parsed = parsed
        self._keywords = keywords
        self._pairs = set(pairwise(terms(parsed.meaning))) if parsed.meaning.isascii() else set()
        self._paired_terms = {term for pair in self._pairs for term in pair}
        self._words = set(parsed.plain_words)
        self._meaning = meaning
        self._understood = meaning is not None and meaning.understood
        self._literal = fold(parsed.meaning).strip('"?') or parsed.meaning
        totals = parts.catalogue.totals()
        self._embedded = {
            name for name, each in totals.items() if meaning and each.embedded and each.model == meaning.model
        }
        self._tagged = {name for name, each in totals.items() if each.tags_only}
        self._major, self._all_terms = keywords.vector(with_minor=False), keywords.vector(with_minor=True)

    def ranked(self, now: datetime, *, recency: bool) -> Iterator[Scored]:
        """Items, best first. A larger pool is ranked only when the reader goes on, and only adds to the order so far:
        that keeps pages from repeating or skipping an item."""
        given: set[tuple[str, str]] = set()
        pool = POOL
        while True:
            scored, exhausted = self._score(pool, now if recency else None)
            if recency:
                ranking.apply_recency(scored, self._parsed.timing, now.timestamp())
            last = exhausted or pool >= MAX_POOL
            for each in ranking.spread_over_surfaces(ranking.one_per_item(scored)):
                if not last and len(given) >= pool // 2:  # further down, what is outside the pool could be better
                    break
                if ranking.identity(each.item) not in given:
                    given.add(ranking.identity(each.item))
                    yield each
            if last:
                return
            pool *= 4

    def _score(self, pool: int, now: datetime | None) -> tuple[list[Scored], bool]:
        literally = {where.surface: self._literal_candidates(where, pool) for where in self._filters}
        literal = set[int]().union(*literally.values())
        narrowed = [each for where in self._filters for each in (where, self._fresh_part(where, now)) if each]
        asked = [(where.surface, point_filter(self._parts.catalogue, where)) for where in narrowed]
        by_keyword = [self._search(surface, self._major, points, pool) for surface, points in asked]
        vector = self._meaning.vector() if self._meaning else None
        by_meaning = [
            self._search(surface, vector if self._understood else None, points, pool) for surface, points in asked
        ]
        bm25 = {} if self._keywords.minor else {chunk: score for lane in by_keyword for chunk, score in lane.items()}
        cosines = {chunk: cosine for lane in by_meaning for chunk, cosine in lane.items()}
        close = [{chunk for chunk in lane if lane[chunk] >= ranking.MIN_COSINE} for lane in by_meaning]
        exhausted = all(len(lane) < pool for lane in (*literally.values(), *by_keyword, *close))
        groups = [near.union(lane) for near, lane in zip(close, by_keyword, strict=True)]
        # What one lane found is scored in the other too.
        for (surface, _), group in zip(asked, groups, strict=True):
            for query, scores in ((self._all_terms, bm25), (vector, cosines)):
                unscored = (group | literally[surface]) - scores.keys()
                scores |= self._search(surface, query, PointFilter(ids=unscored), len(unscored))
        candidates = literal.union(*groups)
        fusion = Fusion(
            best_bm25=max([*bm25.values(), ranking.CONVINCING_MATCH * self._keywords.full_match]),
            best_cosine=max([*cosines.values(), ranking.MIN_COSINE]),
            meaning_weight=ranking.MEANING_WEIGHT if self._understood else ranking.FOREIGN_SCRIPT_MEANING_WEIGHT,
        )
        fused = {chunk: fusion.parts(bm25.get(chunk, 0.0), cosines.get(chunk)) for chunk in candidates}
        order = sorted(candidates, key=lambda chunk: (-fused[chunk][0] - fused[chunk][1], chunk))
        leaders = (islice(filter(group.__contains__, order), MIN_PER_SURFACE) for group in groups)
        # An app with thousands of equal tags would fill the pool, so the others have one of their own.
        tagged = set[int]().union(*compress(groups, (surface in self._tagged for surface, _ in asked)))
        written = islice(filterfalse(tagged.__contains__, order), pool)
        shortlist = literal.union(order[:pool], written, *leaders)
        scored = []
        for passage in self._parts.catalogue.passages(shortlist):
            chunk = passage.chunk
            each = Scored(passage, bm25.get(chunk, 0.0), cosines.get(chunk), *fused[chunk])
            self._boost(each, found_literally=chunk in literal)
            if each.relevance > 0:
                scored.append(each)
        return scored, exhausted and len(shortlist) == len(candidates)

    def _literal_candidates(self, where: Filter, pool: int) -> set[int]:
        """For what keywords cannot express: only common words, symbols, or a part of a word."""
        if self._keywords.whole_words or (self._major.indices and not self._keywords.unknown):
            return set()
        catalogue = self._parts.catalogue
        items = catalogue.scan(where) if self._parsed.phrases else containing(catalogue, where, self._literal, "files")
        return catalogue.chunk_ids(item.id for item in islice(items, pool))

    def _boost(self, each: Scored, *, found_literally: bool) -> None:
        title = each.item.title
        text = f"{title} {each.passage.text}"
        phrases = self._parsed.phrases
        if any(phrase.pattern.search(fold(text)) for phrase in phrases) if phrases else holds(text, self._literal):
            each.literal = ranking.LITERAL_WEIGHT
            if found_literally and not each.keywords:  # then it stands in for the keywords
                each.literal += 1 - ranking.MEANING_WEIGHT
        elif self._pairs and each.keywords:
            found = self._pairs.intersection(neighbours(text.lower(), self._paired_terms))
            each.literal = ranking.LITERAL_WEIGHT * len(found) / len(self._pairs)
        if (author := each.item.author) and (
            author.handle in self._keywords.handles or not self._words.isdisjoint(fold(author.name).split())
        ):
            each.author_boost = 1 + ranking.AUTHOR_BOOST
        weights = self._keywords.weights
        if title and self._keywords.full_match:
            in_title = sum(weights.get(term, 0.0) for term in _title_terms(title))
            each.title_boost = 1 + ranking.TITLE_BOOST * min(in_title / self._keywords.full_match, 1.0)

    def _fresh_part(self, where: Filter, now: datetime | None) -> Filter | None:
        """A query that asks for the recent must not lose it among older, closer matches."""
        if now is None or self._parsed.timing is Timing.ANY:
            return None
        start = now - timedelta(days=FRESH_DAYS)
        return replace(where, dates=DateRange(max(start, where.dates.start or start), where.dates.end))

    def _search(self, surface: str, query: Sparse | Dense | None, where: PointFilter, limit: int) -> dict[int, float]:
        shard = self._parts.shards.get(surface)
        if shard is None or query is None or not limit:
            return {}
        possible = bool(query.indices) if isinstance(query, Sparse) else surface in self._embedded
        return shard.search(query, where, limit) if possible else {}


def point_filter(catalogue: Catalogue, where: Filter) -> PointFilter:
    ids = None if where.items is None else catalogue.chunk_ids(where.items)
    return PointFilter(where.required, where.forbidden, where.dates, ids)


@lru_cache(maxsize=4096)
def _title_terms(title: str) -> frozenset[str]:
    return frozenset(terms(title))
