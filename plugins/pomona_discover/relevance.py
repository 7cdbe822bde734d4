"""All the items about a topic. The search judges its hits; this reads on for as long as they are good."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from pomona.api import Hit, IndexedItem, Query, Ranking, make_ref, terms
from pomona_discover.settings import DiscoverContext
from pomona_discover.wording import topic_of, topic_terms

FIRST_DEPTH, MAX_DEPTH = 80, 640
# A deeper search is worth making while the last hits of this one are still about the topic.
TAIL = 20
PART_OF_THE_WORDS = 0.4
CONVERSATION = timedelta(days=1)


@dataclass(frozen=True)
class Match:
    hit: Hit
    item: IndexedItem


@dataclass(frozen=True)
class Findings:
    matches: list[Match]
    """Best first."""
    left_out: int
    """Hits that have some of the words, and are not about the topic."""
    complete: bool
    ranking: Ranking


def about(
    ctx: DiscoverContext, query: Query, max_depth: int = MAX_DEPTH, *, any_part: bool = False, echo: bool = False
) -> Findings:
    """The items that are about `query.text`, however old. `echo` is as in `Context.search`.

    With `any_part`, a part of the topic will do: "rest" for "rest and recovery".
    """
    query = replace(query, text=topic_of(query.text), recency=False)
    wanted = topic_terms(query.text)

    def is_about(hit: Hit) -> bool:
        return (hit.good or (any_part and hit.coverage >= PART_OF_THE_WORDS)) and not _only_beside(hit, wanted)

    depth = min(FIRST_DEPTH, max_depth)
    while True:
        ranking = ctx.rank(query, depth, echo=echo)
        hits = ranking.hits
        complete = len(hits) < depth or not any(map(is_about, hits[-TAIL:]))
        if complete or depth >= max_depth:
            break
        depth = max_depth
    passed = {hit.ref: hit for hit in hits if is_about(hit)}
    anchors = list(passed.values())
    kept = [hit for hit in hits if hit.ref in passed or (_goes_on(hit, anchors) and not _only_beside(hit, wanted))]
    indexed = {hit.ref: make_ref(hit.surface, hit.id) for hit in kept}  # an occurrence has a ref of its own
    items = ctx.library.current(list(indexed.values()))
    matches = [Match(hit, items[indexed[hit.ref]]) for hit in kept if indexed[hit.ref] in items]
    return Findings(matches, sum(hit.coverage > 0 for hit in hits if hit.ref not in indexed), complete, ranking)


def _only_beside(hit: Hit, wanted: set[str]) -> bool:
    """A search finds a chat's line by its neighbours' words too. Words begin alike where the search mended a typo."""
    if hit.title or not hit.thread or hit.meaning_only or not wanted:
        return False
    return {term[:3] for term in wanted}.isdisjoint(term[:3] for term in terms(f"{hit.author or ''} {hit.passage}"))


def _goes_on(hit: Hit, anchors: Sequence[Hit]) -> bool:
    """Once "the Atlas launch" has been said, people say "the launch": for a day, or for good in a titled thread."""
    if not hit.thread or not hit.date or hit.coverage < PART_OF_THE_WORDS:
        return False
    return any(
        each.thread == hit.thread and each.date and (hit.title or abs(hit.date - each.date) <= CONVERSATION)
        for each in anchors
    )
