"""Gathering and scoring the passages for one ranked query."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import compress, filterfalse, islice, pairwise
from typing import TYPE_CHECKING

from pomona.api import Category, DateRange, fold
from pomona.api.tokens import terms
from pomona.index.catalogue import Catalogue
from pomona.index.embedder import Model
from pomona.index.filters import Filter
from pomona.index.storage import Parts
from pomona.index.vectors import PointFilter, Sparse
from pomona.search import ranking
from pomona.search.judgement import Judgement, measure_coverage
from pomona.search.keywords import Keywords
from pomona.search.literal import containing, holds
from pomona.search.parsing import Parsed, Timing
from pomona.search.ranking import Fusion, Scored
from pomona.search.similar import Folding
from pomona.search.snippets import neighbours, occurrences

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

# Passages asked of each lane, for each surface. It grows only for deep pages, or when a few long items fill it.
POOL = 32
MAX_POOL = 8192
MIN_PER_SURFACE = 5
FRESH_DAYS = 7
SLIGHT_BYTES = 12
SCRIPT_SAMPLE_CHARS = 100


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
        self._chunks = sum(each.chunks - each.tags_only for each in totals.values())
        self._embedded = {
            name for name, each in totals.items() if meaning and each.embedded and each.model == meaning.model
        }
        self._tagged = {name for name, each in totals.items() if each.tags_only}
        self._major, self._all_terms = keywords.vector(with_minor=False), keywords.vector(with_minor=True)

    def ranked(self, now: datetime, *, recency: bool, folding: Folding | None = None) -> Iterator[Scored]:
        """Items, best first. A larger pool is ranked only when the reader goes on, and only adds to the order so far:
        that keeps pages from repeating or skipping an item."""
        given: set[tuple[str, str]] = set()
        pool, count = POOL, 0
        while True:
            scored, exhausted = self._score(pool, now if recency else None)
            if recency:
                ranking.apply_recency(scored, self._parsed.timing, now.timestamp())
            last = exhausted or pool >= MAX_POOL
            items = [each for each in ranking.one_per_item(scored) if ranking.identity(each.item) not in given]
            rows = folding.rows(items) if folding else items
            if pool == POOL and not last and len(rows) < len(items) // 2:  # near-copies may have kept the answer out
                pool *= 4
                continue
            for each in ranking.spread_over_surfaces(rows, Judgement(rows).rivals_the_best):
                if not last and count >= pool // 2:  # further down, what is outside the pool could be better
                    break
                given.update(map(ranking.identity, (each.item, *each.similar)))
                count += 1
                if folding:
                    folding.give(each)
                yield each
            if last:
                return
            pool *= 4

    def _score(self, pool: int, now: datetime | None) -> tuple[list[Scored], bool]:
        literally = {where.surface: self._literal_candidates(where, pool) for where in self._filters}
        literal = set[int]().union(*literally.values())
        narrowed = [each for where in self._filters for each in (where, *self._wanted_parts(where, now))]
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
        fusion = self._fusion(bm25.values(), cosines.values())
        fused = {chunk: fusion.parts(bm25.get(chunk, 0.0), cosines.get(chunk)) for chunk in candidates}
        order = sorted(candidates, key=lambda chunk: (-fused[chunk][0] - fused[chunk][1], chunk))
        leaders = (islice(filter(group.__contains__, order), MIN_PER_SURFACE) for group in groups)
        # An app with thousands of equal tags would fill the pool, so the others have one of their own.
        tagged = set[int]().union(*compress(groups, (surface in self._tagged for surface, _ in asked)))
        written = islice(filterfalse(tagged.__contains__, order), pool)
        # Those that only greet someone who is named are about to lose their lead.
        shortlist = literal.union(order[: pool * 2 if self._keywords.handles else pool], written, *leaders)
        catalogue = self._parts.catalogue
        weights = catalogue.term_weights(shortlist, set(self._keywords.ids.values()))
        scored = [
            Scored(
                passage, bm25.get(passage.chunk, 0.0), cosines.get(passage.chunk), terms=weights.get(passage.chunk, {})
            )
            for passage in catalogue.passages(shortlist)
        ]
        ranking.apply_periods(scored, self._parsed.periods)
        if self._keywords.handles or self._parsed.periods:
            self._discount_accidents(scored)
            fusion = self._fusion((each.bm25 for each in scored), cosines.values())
        for each in scored:
            each.keywords, each.meaning = fusion.parts(each.bm25, each.cosine)
            each.closeness = self._meaning.closeness(each.cosine, each.passage.text) if self._meaning else None
            self._boost(each, found_literally=each.passage.chunk in literal)
        scored = [each for each in scored if each.relevance > 0]
        ranking.apply_conversation(scored)
        measure_coverage(scored, self._keywords.sought, self._chunks)
        return scored, exhausted and len(shortlist) == len(candidates)

    def _fusion(self, bm25: Iterable[float], cosines: Iterable[float]) -> Fusion:
        return Fusion(
            best_bm25=max([*bm25, ranking.CONVINCING_MATCH * self._keywords.full_match]),
            best_cosine=max([*cosines, ranking.MIN_COSINE]),
            meaning_weight=ranking.MEANING_WEIGHT if self._understood else ranking.FOREIGN_SCRIPT_MEANING_WEIGHT,
        )

    def _discount_accidents(self, scored: Iterable[Scored]) -> None:
        """In a chat with Maya, "Thanks, Maya!" is no more about her than any line. A bare 14 is not "14 March"."""
        keywords = self._keywords
        rarities = {keywords.ids[term]: weight for term, weight in keywords.weights.items()}
        names = [word for word in keywords.sought if word.handles]
        of_date = {term: word for word in keywords.sought if word.of_date for term in word.terms}
        for each in scored:
            accidents = set()
            if names and each.item.is_chat_line:
                present = {person.handle for person in each.item.people}
                accidents = {term for name in names if not present.isdisjoint(name.handles) for term in name.terms}
            dated = each.terms.keys() & of_date.keys()
            if len(dated) == 1 and not each.in_period and of_date[min(dated)].word.isdecimal():
                accidents |= dated if len(self._parsed.date_words) > 1 else set()
            if accidents and (meant := each.terms.keys() - accidents):
                each.bm25 = sum(rarities[term] * each.terms[term] for term in meant)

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
            # Beside a phrase there may be other words, and "art" is not found in "party".
            each.whole_query = not self._keywords.sought or (found_literally and not phrases)
            if found_literally and not each.keywords:  # then it stands in for the keywords
                each.literal += 1 - ranking.MEANING_WEIGHT
        elif self._pairs and each.keywords and len(each.terms) > 1:
            found = self._pairs.intersection(neighbours(text.lower(), self._paired_terms))
            each.literal = ranking.LITERAL_WEIGHT * len(found) / len(self._pairs)
        if (author := each.item.author) and (
            author.handle in self._keywords.handles or not self._words.isdisjoint(fold(author.name).split())
        ):
            each.author_boost = 1 + ranking.AUTHOR_BOOST
        each.voice = self._voice(each)
        weights = self._keywords.weights
        if title and self._keywords.full_match:
            in_title = sum(weights.get(term, 0.0) for term in _title_terms(title))
            each.title_boost = 1 + ranking.TITLE_BOOST * min(in_title / self._keywords.full_match, 1.0)

    def _voice(self, each: Scored) -> float:
        category, text = each.item.category, each.passage.text
        by_machine = category is not None and category.is_machine
        # A chat's line is also found by its neighbours. That says nothing for a "haha", or for a shop's next text.
        doubtful = each.item.is_chat_line and not each.literal and (by_machine or len(text.encode()) < SLIGHT_BYTES)
        if doubtful and each.bm25 and not occurrences(fold(text), self._keywords.ids):
            return ranking.NOISE_FACTOR
        if by_machine and category not in self._parsed.machines and each.author_boost == 1:
            return ranking.NOISE_FACTOR if category is Category.CODE else ranking.MACHINE_FACTOR
        return ranking.QUESTION_FACTOR if each.item.is_chat_line and text.rstrip().endswith(("?", "？")) else 1.0

    def _wanted_parts(self, where: Filter, now: datetime | None) -> Iterator[Filter]:
        """What a query singles out (the recent, a time, a receipt) must not be lost among closer matches."""
        if Category.TRANSACTION in self._parsed.machines:
            dealings = self._parts.catalogue.facets.of(where.surface, "category", [Category.TRANSACTION])
            yield replace(where, required=[*where.required, dealings])
        periods = list(self._parsed.periods)
        if now is not None and self._parsed.timing is not Timing.ANY:
            periods = [DateRange(now - timedelta(days=FRESH_DAYS))]
        for period in periods:
            start = max(filter(None, (period.start, where.dates.start)), default=None)
            end = min(filter(None, (period.end, where.dates.end)), default=None)
            if start is None or end is None or start < end:
                yield replace(where, dates=DateRange(start, end))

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
