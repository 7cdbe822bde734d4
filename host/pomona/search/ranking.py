"""Score = fusion(keywords, meaning, literal) x boosts x recency. docs/search.md gives the reasons."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pomona.api import Category, DateRange
from pomona.index.items import Item, Passage
from pomona.search.asking import Concern
from pomona.search.parsing import Parsed, Timing

MEANING_WEIGHT = 0.4
PARAPHRASE_WEIGHT = 0.4
"""Added to that, by the share of the query's words that even the best passage lacks."""
COVERAGE_WEIGHT = 0.3
"""Of the keywords' part. BM25 alone prefers one word said three times to three words said once."""
FOREIGN_SCRIPT_MEANING_WEIGHT = 0.1
# Unrelated texts have a cosine of up to about this. Below it, meaning alone makes no hit.
MIN_COSINE = 0.25
# The best keyword score counts in full only if it is at least this share of a match of every word.
CONVINCING_MATCH = 0.5
LITERAL_WEIGHT = 0.25
TITLE_BOOST = 0.1
AUTHOR_BOOST = 0.5
CONCERN_BOOST = 0.6
PERIOD_BOOST, PERIOD_HALF_LIFE_DAYS = 0.6, 7
MACHINE_FACTOR = 0.8
QUESTION_FACTOR = 0.9
REPEAT_FACTOR = 0.8
NOISE_FACTOR = 0.6
"""For a one-time code that was not asked for, and for a "haha" that is found only by the lines beside it."""
SITTING_PULL, SITTING_SECONDS = 0.3, 6 * 3600
RECENCY_WEIGHT, RECENCY_HALF_LIFE_DAYS = 0.1, 90
OWN_LIFE_WEIGHT = 0.35
TEMPORAL_WEIGHT, TEMPORAL_HALF_LIFE_DAYS = 0.7, 1
RELEVANT_SHARE = 0.6
CROWDING_FACTOR = 0.9
MAX_CROWDING_STEPS = 5
TAGS_CROWDING_FACTOR = 0.6
SECONDS_A_DAY = 86_400


@dataclass(slots=True)
class Scored:
    passage: Passage
    bm25: float = 0.0
    cosine: float | None = None
    keywords: float = 0.0
    meaning: float = 0.0
    literal: float = 0.0
    conversation: float = 0.0
    title_boost: float = 1.0
    author_boost: float = 1.0
    recency: float = 1.0
    period_boost: float = 1.0
    concern_boost: float = 1.0
    voice: float = 1.0
    """Below 1 for a machine that was not asked for, a question in a chat, a repeat, and noise."""
    reranked: float | None = None
    verdict: float | None = None
    """The cross-encoder's logit."""
    closeness: float | None = None
    """The cosine on a scale where unrelated texts have 0. None where the model has no say."""
    terms: Mapping[int, float] = field(default_factory=dict)
    """Its weights for the query's terms, by their ids."""
    whole_query: bool = False
    """It holds the query as it was typed."""
    in_period: bool = False
    has: frozenset[int] = frozenset()
    """The places in `Keywords.sought` of the words that it has."""
    own_terms: frozenset[str] = frozenset()
    """Of a machine's line in a chat, the query's terms in the line itself. `has` counts the lines beside it too."""
    coverage: float = 0.0
    similar: Sequence[Item] = ()
    item: Item = field(init=False)

    def __post_init__(self) -> None:
        self.item = self.passage.item

    @property
    def match(self) -> float:
        return self.keywords + self.meaning + self.literal

    @property
    def relevance(self) -> float:
        boosts = self.title_boost * self.author_boost * self.period_boost * self.concern_boost
        return (self.match + self.conversation) * boosts * self.voice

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
            "conversation",
            "title_boost",
            "author_boost",
            "period_boost",
            "concern_boost",
            "voice",
            "recency",
            "reranked",
            "bm25",
            "cosine",
            "coverage",
            "verdict",
        )
        return {name: round(value, 4) for name in names if (value := getattr(self, name)) is not None}


def fuse(scored: Sequence[Scored], full_match: float, *, understood: bool) -> None:
    """Put keywords and meaning on one scale, on which the best conceivable passage has 1."""
    best_bm25 = max([CONVINCING_MATCH * full_match, *(each.bm25 for each in scored)])
    best_cosine = max([MIN_COSINE, *(each.cosine or 0.0 for each in scored)])
    best_coverage = max((each.coverage for each in scored), default=0.0)
    weight = MEANING_WEIGHT + PARAPHRASE_WEIGHT * (1 - best_coverage) if understood else FOREIGN_SCRIPT_MEANING_WEIGHT
    for each in scored:
        keywords = 0.0
        if each.bm25:
            covered = each.coverage / max(best_coverage, CONVINCING_MATCH)
            keywords = (1 - COVERAGE_WEIGHT) * each.bm25 / best_bm25 + COVERAGE_WEIGHT * covered
        # A passage that is still to be embedded is neither ahead of the others nor behind.
        meaning = keywords if each.cosine is None else max(each.cosine, 0.0) / best_cosine
        each.keywords, each.meaning = (1 - weight) * keywords, weight * meaning


def apply_recency(scored: Sequence[Scored], parsed: Parsed, now: float) -> None:
    """Age counts in both directions, so that next week's event is as fresh as last week's."""
    timing, weight, half_life = parsed.timing, RECENCY_WEIGHT, RECENCY_HALF_LIFE_DAYS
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
        if Concern.OWN_LIFE in parsed.concerns and date is not None:
            # Most of what is new is adverts and alerts, which must not gain on an old note.
            is_own = each.voice > MACHINE_FACTOR or each.item.category is Category.TRANSACTION
            each.recency = 1 - OWN_LIFE_WEIGHT * (1 - (freshness if is_own else 0))


def apply_periods(scored: Sequence[Scored], periods: Sequence[DateRange]) -> None:
    """The boost fades outside the time that was named, since people tell of things some days before and after."""
    spans = [period.unix() for period in periods]
    for each in scored:
        if spans and (date := each.item.date) is not None:
            days = min(max(start - date, date - end, 0) for start, end in spans) / SECONDS_A_DAY
            each.in_period = days < 1
            each.period_boost = 1 + PERIOD_BOOST * 0.5 ** (days / PERIOD_HALF_LIFE_DAYS)


def apply_conversation(scored: Sequence[Scored]) -> None:
    """A chat's line moves towards the best of its sitting: the answer is near the line that has the words."""
    by_chat = defaultdict(list)
    for each in scored:
        if each.item.is_chat_line and each.item.date is not None:
            by_chat[each.item.surface, each.item.fields["thread"]].append((each.item.date, each))
    for lines in by_chat.values():
        lines.sort(key=lambda line: -line[1].match)
        for date, each in lines:
            best = next(other for then, other in lines if abs(then - date) <= SITTING_SECONDS)
            each.conversation = SITTING_PULL * (best.match - each.match)


def apply_repeats(scored: Sequence[Scored]) -> None:
    """A chore that comes round each week leaves many equal reminders, and the second says nothing new."""
    seen = set()
    for each in sorted((each for each in scored if each.item.author is None), key=lambda each: -each.score):
        item = each.item
        if (said := (item.surface, item.title, each.passage.text)) in seen and not item.tags_only:
            each.voice *= REPEAT_FACTOR
        seen.add(said)


def one_per_item(scored: Iterable[Scored]) -> list[Scored]:
    """Best first: each item by its best passage, and copies of an item once."""
    best: dict[tuple[str, str], Scored] = {}
    for each in sorted(scored, key=lambda each: (-each.score, -(each.item.date or 0), each.item.key)):
        best.setdefault(identity(each.item), each)
    return list(best.values())


def identity(item: Item) -> tuple[str, str]:
    return item.surface, item.copy_of or item.key


def spread_over_surfaces(ranked: Sequence[Scored], deserves_room: Callable[[Scored], bool]) -> list[Scored]:
    """Each further hit from one app counts a little less, so that a large mailbox leaves room for the other apps.

    Only the hits that deserve it change places, and only with each other. Hits that are only tags come by the thousand
    with the same score, so after each the app steps back much further.
    """
    seen: Counter[str] = Counter()
    tagged: Counter[str] = Counter()
    discounted = {}
    for place, each in enumerate(ranked):
        if deserves_room(each):
            surface = each.item.surface
            tagged[surface] += each.item.tags_only
            room = CROWDING_FACTOR ** min(seen[surface], MAX_CROWDING_STEPS) * TAGS_CROWDING_FACTOR ** tagged[surface]
            discounted[place] = each.score * room
            seen[surface] += 1
    moved = dict(zip(discounted, sorted(discounted, key=lambda place: -discounted[place]), strict=True))
    return [ranked[moved.get(place, place)] for place in range(len(ranked))]
