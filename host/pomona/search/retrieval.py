"""Scoring the passages for one ranked query, and putting their items in order."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice, pairwise

from pomona.api import Category, DateRange, fold
from pomona.api.tokens import terms
from pomona.index.ahead import weeks_in
from pomona.index.catalogue import Totals
from pomona.index.filters import Filter
from pomona.index.storage import Parts
from pomona.search import ranking
from pomona.search.asking import DECIDING, Concern
from pomona.search.gathering import COMING, WHOLE, Gathering, Lane, Meaning
from pomona.search.judgement import Judgement, measure_coverage
from pomona.search.keywords import Keywords
from pomona.search.literal import containing, holds
from pomona.search.parsing import Parsed, Timing
from pomona.search.ranking import Scored
from pomona.search.similar import Folding
from pomona.search.snippets import neighbours, occurrences

# Passages taken by keyword, and as many by meaning. It grows only for deep pages, or when a few long items fill it.
POOL = 24
FLOODED_POOL = 128
MAX_POOL = 8192
FRESH_DAYS = 7
COMING_DAYS = 180
SLIGHT_BYTES = 12


class Retrieval:
    def __init__(
        self,
        parts: Parts,
        totals: Mapping[str, Totals],
        filters: Sequence[Filter],
        categorised: Collection[str],
        parsed: Parsed,
        keywords: Keywords,
        meaning: Meaning | None,
    ) -> None:
        """`categorised` are the surfaces whose items are messages."""
        self._parts = parts
        self._filters = filters
        self._parsed = parsed
        self._keywords = keywords
        self._pairs = set(pairwise(terms(parsed.meaning))) if parsed.meaning.isascii() else set()
        ids = keywords.ids
        self._pair_ids = {(one, two): {ids[one], ids[two]} for one, two in self._pairs if one in ids and two in ids}
        self._words = set(parsed.plain_words)
        self._meaning = meaning
        self._categorised = categorised
        self._literal = fold(parsed.meaning).strip('"?') or parsed.meaning
        self._rarities = {keywords.ids[term]: weight for term, weight in keywords.weights.items()}
        self._chunks = sum(each.chunks - each.tags_only for each in totals.values())
        self._gathering = Gathering(parts, totals, keywords, meaning)

    def ranked(self, now: datetime, *, recency: bool, folding: Folding | None = None) -> Iterator[Scored]:
        """Items, best first. A larger pool is ranked only when the reader goes on, and only adds to the order so far:
        that keeps pages from repeating or skipping an item."""
        given: set[tuple[str, str]] = set()
        pool, count = POOL, 0
        while True:
            scored, exhausted = self._score(pool, now if recency else None)
            if recency:
                ranking.apply_recency(scored, self._parsed, now.timestamp())
            ranking.apply_repeats(scored)
            last = exhausted or pool >= MAX_POOL
            items = [each for each in ranking.one_per_item(scored) if ranking.identity(each.item) not in given]
            rows = folding.rows(items) if folding else items
            if pool == POOL and not last and len(rows) < len(items) // 2:  # near-copies may have kept the answer out
                pool = FLOODED_POOL
                continue
            for each in ranking.spread_over_surfaces(rows, Judgement(rows).rivals_the_best):
                if not last and count >= pool * 2 // 3:  # further down, what is outside the pool could be better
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
        catalogue, keywords = self._parts.catalogue, self._keywords
        literal = {where.surface: self._literal_candidates(where, pool) for where in self._filters}
        found = self._gathering.gather(self._lanes(now), literal, pool)
        scored = [
            Scored(passage, self._bm25(weights), found.cosines.get(passage.chunk), terms=weights)
            for passage, weights in catalogue.weighed_passages(found.chunks, self._rarities)
        ]
        ranking.apply_periods(scored, self._parsed.periods)
        if keywords.handles or self._parsed.periods:
            self._discount_accidents(scored)
        for each in scored:
            each.closeness = self._meaning.closeness(each.cosine, each.passage.text) if self._meaning else None
            self._boost(each, found_literally=each.passage.chunk in literal[each.item.surface])
            if now and self._answers_concern(each, found.coming):
                each.concern_boost = 1 + ranking.CONCERN_BOOST
        measure_coverage(scored, keywords.sought, self._chunks)
        ranking.fuse(scored, keywords.full_match, understood=self._meaning is not None and self._meaning.understood)
        scored = [each for each in scored if each.match > 0]
        ranking.apply_conversation(scored)
        return scored, found.exhausted

    def _bm25(self, weights: Mapping[int, float]) -> float:
        return sum(self._rarities[term] * weight for term, weight in weights.items())

    def _answers_concern(self, each: Scored, coming: Collection[int]) -> bool:
        if Concern.DECISION in self._parsed.concerns:
            return not each.item.is_by_machine and DECIDING.search(fold(each.passage.text)) is not None
        return each.passage.chunk in coming

    def _discount_accidents(self, scored: Iterable[Scored]) -> None:
        """In a chat with Maya, "Thanks, Maya!" is no more about her than any line. A bare 14 is not "14 March"."""
        keywords = self._keywords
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
                each.bm25 = self._bm25({term: each.terms[term] for term in meant})

    def _literal_candidates(self, where: Filter, pool: int) -> frozenset[int]:
        """For what keywords cannot express: only common words, symbols, or a part of a word."""
        keywords = self._keywords
        if keywords.whole_words or (keywords.weights.keys() - keywords.minor and not keywords.unknown):
            return frozenset()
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
            if found_literally and not each.bm25:  # then it stands in for the keywords
                each.literal += 1 - ranking.MEANING_WEIGHT
        elif each.terms and (paired := self._paired(each.terms.keys())):
            found = self._pairs.intersection(neighbours(text.lower(), paired))
            each.literal = ranking.LITERAL_WEIGHT * len(found) / len(self._pairs)
        if (author := each.item.author) and (
            author.handle in self._keywords.handles or not self._words.isdisjoint(fold(author.name).split())
        ):
            each.author_boost = 1 + ranking.AUTHOR_BOOST
        if each.item.is_chat_line and each.item.is_by_machine and each.bm25:
            each.own_terms = frozenset(term for _, term, _ in occurrences(fold(text), self._keywords.ids))
        each.voice = self._voice(each)
        weights = self._keywords.weights
        if title and self._keywords.full_match:
            in_title = sum(weights.get(term, 0.0) for term in _title_terms(title))
            each.title_boost = 1 + ranking.TITLE_BOOST * min(in_title / self._keywords.full_match, 1.0)

    def _paired(self, had: Set[int]) -> set[str]:
        """The terms that follow each other in the query, and of which a passage has both."""
        return {term for pair, ids in self._pair_ids.items() if ids <= had for term in pair}

    def _voice(self, each: Scored) -> float:
        item, category, text = each.item, each.item.category, each.passage.text
        # A chat's line is also found by its neighbours. That says nothing for a "haha", or for a shop's next text.
        doubtful = item.is_chat_line and not each.literal and (item.is_by_machine or len(text.encode()) < SLIGHT_BYTES)
        if doubtful and each.bm25 and not occurrences(fold(text), self._keywords.ids):
            return ranking.NOISE_FACTOR
        if item.is_by_machine and category not in self._parsed.machines and each.author_boost == 1:
            return ranking.NOISE_FACTOR if category is Category.CODE else ranking.MACHINE_FACTOR
        return ranking.QUESTION_FACTOR if item.is_chat_line and text.rstrip().endswith(("?", "？")) else 1.0

    def _lanes(self, now: datetime | None) -> Iterator[Lane]:
        """What a query singles out (a person, a time, a receipt) must not be lost among closer matches."""
        parsed, facets = self._parsed, self._parts.catalogue.facets
        periods = list(parsed.periods)
        if now and parsed.timing is not Timing.ANY:
            periods = [DateRange(now - timedelta(days=FRESH_DAYS))]
        elif now and Concern.OWN_LIFE in parsed.concerns:
            periods = [DateRange(now - timedelta(days=ranking.RECENCY_HALF_LIFE_DAYS))]
        for where in self._filters:
            yield Lane(where, WHOLE)
            if Category.TRANSACTION in parsed.machines and where.surface in self._categorised:
                yield Lane(where.requiring(facets.of(where.surface, "category", [Category.TRANSACTION])), "dealings")
            if self._keywords.handles and where.surface in self._categorised:
                yield Lane(where.requiring(facets.of(where.surface, "handle", self._keywords.handles)), "people")
            for number, period in enumerate(periods):
                yield Lane(where.within(period), f"period {number}")
            if now and Concern.COMING in parsed.concerns:
                yield Lane(where.within(DateRange(now)), COMING)
                if where.surface in self._categorised:
                    weeks = weeks_in(DateRange(now, now + timedelta(days=COMING_DAYS)))
                    yield Lane(where.requiring(facets.of(where.surface, "week", weeks)), COMING)


@lru_cache(maxsize=4096)
def _title_terms(title: str) -> frozenset[str]:
    return frozenset(terms(title))
