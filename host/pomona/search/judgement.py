"""Whether a hit answers the query. A score only orders hits: the best of a bad lot also scores near 1."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from pomona.search.keywords import Sought, rarity
from pomona.search.ranking import LITERAL_WEIGHT, NOISE_FACTOR, Scored

JUDGED_HITS = 10
"""The result is judged by its first hits, whichever page is asked for."""
CLOSENESS_WEIGHT = 1.5
AUTHOR_CREDIT = 0.15
VERDICT_WEIGHT, NEUTRAL_VERDICT = 0.045, -4
"""The cross-encoder gives logits from about -11 to 11, and is hard on whatever is no question."""
CONVINCING_STRENGTH = 1.12
SHARE_OF_BEST = 0.65
RIVAL_SHARE = 0.9
# Where the model has no say, this stands in for it, so that just over half of the words are convincing.
CLOSENESS_BY_COVERAGE = 0.8
# In a smaller library, how many passages have a word says little about the word.
MIN_CHUNKS = 1000


def measure_coverage(scored: Sequence[Scored], sought: Sequence[Sought], chunks: int) -> None:
    """Give each hit its share of the query's words, in which a rare word counts for more.

    A word that none of them has counts as the rarest, since the index may know it only from hidden items.
    """
    chunks = max(chunks, MIN_CHUNKS)
    held = set[int]().union(*(each.terms for each in scored))
    weights = [
        word.share * rarity(min((count for term, count in word.terms.items() if term in held), default=1), chunks)
        for word in sought
    ]
    total = sum(weights)
    places = defaultdict(list)
    for at, word in enumerate(sought):
        for term in word.terms:
            places[term].append(at)
    others = [(at, word) for at, word in enumerate(sought) if word.quoted or word.of_date or word.handles]
    for each in scored:
        has = set(range(len(sought))) if each.whole_query else {at for term in each.terms for at in places[term]}
        if others:
            has.update(at for at, word in others if _has_without_its_terms(each, word))
        each.has = frozenset(has)
        each.coverage = sum(map(weights.__getitem__, has)) / total if sought else float(each.whole_query)


def _has_without_its_terms(each: Scored, word: Sought) -> bool:
    return word.quoted or (word.of_date and each.in_period) or (bool(word.handles) and _involves(each, word.handles))


def _involves(each: Scored, handles: Collection[str]) -> bool:
    return any(person.handle in handles for person in each.item.people)


def strength(each: Scored) -> float:
    closeness = CLOSENESS_BY_COVERAGE * each.coverage if each.closeness is None else each.closeness
    by_author = AUTHOR_CREDIT if each.author_boost > 1 and each.closeness is not None else 0.0
    verdict = 0.0 if each.verdict is None else VERDICT_WEIGHT * (each.verdict - NEUTRAL_VERDICT)
    total = each.coverage + CLOSENESS_WEIGHT * closeness + by_author + verdict
    return total * NOISE_FACTOR if each.voice == NOISE_FACTOR else total


def _has_every_word(each: Scored) -> bool:
    """That convinces, unless they are scattered and the cross-encoder has read the passage."""
    return each.coverage > 0.999 and (each.verdict is None or each.literal >= LITERAL_WEIGHT)


class Judgement:
    def __init__(self, ranked: Sequence[Scored]) -> None:
        head = ranked[:JUDGED_HITS]
        self._best = max(map(strength, head), default=0.0)
        self.confident = self._best >= CONVINCING_STRENGTH or any(map(_has_every_word, head))

    def is_good(self, each: Scored) -> bool:
        return self.confident and (_has_every_word(each) or strength(each) >= SHARE_OF_BEST * self._best)

    def rivals_the_best(self, each: Scored) -> bool:
        return self.is_good(each) and strength(each) >= RIVAL_SHARE * self._best


def missing_words(sought: Sequence[Sought], had: Collection[int]) -> list[str]:
    """As they were typed. `had` has the places in `sought` of those that some hit has."""
    missing = []
    for (word, is_had), run in groupby(enumerate(sought), lambda pair: (pair[1].word, pair[0] in had)):
        if not is_had:
            missing.append("".join(each.character for _, each in run) or word)
    return list(dict.fromkeys(missing))
