"""Score = fusion(keywords, meaning, literal) x title and author boosts x recency. docs/search.md gives the reasons."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pomona.index.items import Item, Passage
from pomona.search.parsing import Timing

MEANING_WEIGHT = 0.4
FOREIGN_SCRIPT_MEANING_WEIGHT = 0.1
# Unrelated texts have a cosine of up to about this. Below it, meaning alone makes no hit.
MIN_COSINE = 0.25
# The best keyword score counts in full only if it is at least this share of a match of every word.
CONVINCING_MATCH = 0.5
LITERAL_WEIGHT = 0.2
TITLE_BOOST = 0.1
AUTHOR_BOOST = 0.3
RECENCY_WEIGHT, RECENCY_HALF_LIFE_DAYS = 0.1, 90
TEMPORAL_WEIGHT, TEMPORAL_HALF_LIFE_DAYS = 0.7, 1
RELEVANT_SHARE = 0.6
CROWDING_FACTOR = 0.9
MAX_CROWDING_STEPS = 5
TAGS_CROWDING_FACTOR = 0.6
SECONDS_A_DAY = 86_400


@dataclass
class Scored:
    passage: Passage
    bm25: float = 0.0
    cosine: float | None = None
    keywords: float = 0.0
    meaning: float = 0.0
    literal: float = 0.0
    title_boost: float = 1.0
    author_boost: float = 1.0
    recency: float = 1.0
    reranked: float | None = None

    @property
    def item(self) -> Item:
        return self.passage.item

    @property
    def relevance(self) -> float:
        return (self.keywords + self.meaning + self.literal) * self.title_boost * self.author_boost

    @property
    def first_score(self) -> float:
        return self.relevance * self.recency

    @property
    def score(self) -> float:
        return self.first_score if self.reranked is None else self.reranked

    def explanation(self) -> dict[str, float]:
        names = (
            "keywords",
            "meaning",
            "literal",
            "title_boost",
            "author_boost",
            "recency",
            "reranked",
            "bm25",
            "cosine",
        )
        return {name: round(value, 4) for name in names if (value := getattr(self, name)) is not None}


@dataclass(frozen=True)
class Fusion:
    """Puts both lanes on one scale, on which the best conceivable passage has 1."""

    best_bm25: float
    best_cosine: float
    meaning_weight: float

    def parts(self, bm25: float, cosine: float | None) -> tuple[float, float]:
        keywords = bm25 / self.best_bm25 if bm25 else 0.0
        # A passage that is still to be embedded is neither ahead of the others nor behind.
        meaning = keywords if cosine is None else max(cosine, 0.0) / self.best_cosine
        return (1 - self.meaning_weight) * keywords, self.meaning_weight * meaning


def apply_recency(scored: Sequence[Scored], timing: Timing, now: float) -> None:
    """Age counts in both directions, so that next week's event is as fresh as last week's."""
    weight, half_life = RECENCY_WEIGHT, RECENCY_HALF_LIFE_DAYS
    if timing is not Timing.ANY:
        weight, half_life = TEMPORAL_WEIGHT, TEMPORAL_HALF_LIFE_DAYS
    present = now
    if timing is Timing.LATEST:
        bar = RELEVANT_SHARE * max((each.relevance for each in scored), default=0)
        dates = [each.item.date for each in scored if each.relevance >= bar and each.item.date is not None]
        present = max((date for date in dates if date <= now), default=now)
    for each in scored:
        date = each.item.date
        freshness = 0.0 if date is None else 0.5 ** (abs(present - date) / SECONDS_A_DAY / half_life)
        each.recency = 1 - weight + weight * freshness


def one_per_item(scored: Iterable[Scored]) -> list[Scored]:
    """Best first: each item by its best passage, and copies of an item once."""
    best: dict[tuple[str, str], Scored] = {}
    for each in sorted(scored, key=lambda each: (-each.score, -(each.item.date or 0), each.item.key)):
        best.setdefault(identity(each.item), each)
    return list(best.values())


def identity(item: Item) -> tuple[str, str]:
    return item.surface, item.copy_of or item.key


def spread_over_surfaces(ranked: Sequence[Scored]) -> list[Scored]:
    """Each further hit from one app counts a little less, so that a large mailbox leaves room for the other apps.

    Hits that are only tags come by the thousand with the same score, so after each the app steps back much further.
    """
    seen: Counter[str] = Counter()
    tagged: Counter[str] = Counter()
    discounted = []
    for each in ranked:
        surface = each.item.surface
        tagged[surface] += each.item.tags_only
        room = CROWDING_FACTOR ** min(seen[surface], MAX_CROWDING_STEPS) * TAGS_CROWDING_FACTOR ** tagged[surface]
        discounted.append((each.score * room, each))
        seen[surface] += 1
    return [each for _, each in sorted(discounted, key=lambda pair: -pair[0])]
