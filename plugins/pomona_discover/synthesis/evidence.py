"""Choosing the passages that an answer may rest on: retrieve, gate, expand, diversify."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pomona.api import IndexedItem, Query, Ranking, UnavailableError
from pomona_discover.relevance import FIRST_DEPTH, Findings, Match, about
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import is_web_page
from pomona_discover.synthesis.timing import CARDS
from pomona_discover.wording import topic_of, topic_terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

NEIGHBOUR_STRENGTH = 0.5
FEEDBACK_ITEMS = 3
NEIGHBOURS = 12
# A neighbour must be close to the expanded query, and no stranger to the question itself.
NEIGHBOUR_COSINE, NEIGHBOUR_QUESTION_COSINE = 0.5, 0.28
RELEVANCE_WEIGHT = 0.7
DUPLICATE_OVERLAP = 0.9
ASIDE_FACTOR = 0.6
SLIGHT_BYTES = 25

_BIRTHDAY = re.compile(r"(?:['’]s (?:next )?)?\b(?:birthday|date of birth|born|how old)\b|的?生日", re.IGNORECASE)


@dataclass(frozen=True)
class Excerpt:
    item: IndexedItem
    text: str
    strength: float
    """From 0 to 1, which the best has."""


@dataclass(frozen=True)
class Evidence:
    excerpts: list[Excerpt]
    more: bool
    """Relevant passages were left out for want of room."""
    ranking: Ranking


def gather(ctx: DiscoverContext, query: Query, limit: int) -> Evidence:
    several = re.search(r" (?:and|or|vs\.?|versus) ", query.text)
    findings = about(ctx, query, FIRST_DEPTH, any_part=bool(several), echo=True)
    matches = [match for match in findings.matches if match.hit.coverage or not _is_slight(match)]
    if cards := _cards_for_birthday(ctx, query):
        findings = findings if matches else cards
        known = {match.item.ref for match in cards.matches}
        matches = [*cards.matches, *(match for match in matches if match.item.ref not in known)]
    if not matches:
        return Evidence([], more=False, ranking=findings.ranking)
    best = max(map(_strength, matches))
    excerpts = [Excerpt(match.item, match.hit.passage, _strength(match) / best) for match in matches]
    if any(match.hit.cosine is not None for match in matches):
        with suppress(UnavailableError):  # the model went away meanwhile; what was found still stands
            excerpts += _in_other_words(ctx, query, excerpts)
    chosen, more = _varied(excerpts, ctx.library.vectors([each.item for each in excerpts]), limit)
    return Evidence(chosen, more=more or not findings.complete, ranking=findings.ranking)


def _cards_for_birthday(ctx: DiscoverContext, query: Query) -> Findings | None:
    """A card's birthday is not among its words, so the card is sought by the rest of the question."""
    allowed = CARDS in ctx.surfaces and (not query.surfaces or CARDS in query.surfaces)
    name, asked = _BIRTHDAY.subn(" ", topic_of(query.text))
    if not (allowed and asked and topic_terms(name)) or query.account or query.folder:
        return None
    cards = about(ctx, replace(query, text=name, surfaces=[CARDS]), FIRST_DEPTH)
    named = [match for match in cards.matches if topic_terms(name) & topic_terms(match.item.title)]
    return replace(cards, matches=named) if named else None


def _strength(match: Match) -> float:
    """Meaning counts for more than in a search. A newsletter or a page's title is seldom what the user thinks."""
    score, cosine = match.hit.score, match.hit.cosine
    strength = score if cosine is None else (score + 2 * max(cosine, 0)) / 2
    aside = "automated" in match.item.labels or is_web_page(match.item) or _is_slight(match)
    return max(strength, 1e-6) * (ASIDE_FACTOR if aside else 1)


def _is_slight(match: Match) -> bool:
    """A few words are near in meaning to too many things."""
    return len(match.hit.passage.encode()) < SLIGHT_BYTES


def _in_other_words(ctx: DiscoverContext, query: Query, found: list[Excerpt]) -> list[Excerpt]:
    """Expand the query with its best matches (Rocchio), which needs no language model and sends nothing away."""
    import numpy as np

    library, topic = ctx.library, topic_of(query.text)
    if '"' in topic or not library.understands([topic])[0]:  # a quoted phrase must occur
        return []
    question = library.embed([topic])[0]
    leaders = sorted(found, key=lambda each: -each.strength)[:FEEDBACK_ITEMS]
    expanded = question + library.vectors([each.item for each in leaders]).mean(axis=0)
    known = {each.item.ref for each in found}
    near = [
        (item, passage)
        for item, cosine, passage in library.nearest(expanded / np.linalg.norm(expanded), query, NEIGHBOURS)
        if cosine >= NEIGHBOUR_COSINE
        and item.ref not in known
        and len(passage) >= SLIGHT_BYTES
        and library.understands([passage])[0]
    ]
    if not near:
        return []
    cosines = library.vectors([item for item, _ in near]) @ question
    return [
        Excerpt(item, passage, NEIGHBOUR_STRENGTH)
        for (item, passage), cosine in zip(near, cosines, strict=True)
        if cosine >= NEIGHBOUR_QUESTION_COSINE
    ]


def _varied(excerpts: list[Excerpt], vectors: NDArray[np.float32], limit: int) -> tuple[list[Excerpt], bool]:
    """Maximal marginal relevance, and whether any are left. Shared words stand in where there are no vectors."""
    words = [topic_terms(each.text or each.item.title) for each in excerpts]
    likeness = dict.fromkeys(range(len(excerpts)), 0.0)
    chosen: list[Excerpt] = []
    while likeness and len(chosen) < limit:
        pick = max(
            likeness, key=lambda at: RELEVANCE_WEIGHT * excerpts[at].strength - (1 - RELEVANCE_WEIGHT) * likeness[at]
        )
        chosen.append(excerpts[pick])
        del likeness[pick]
        for at in list(likeness):
            overlap = len(words[at] & words[pick]) / (len(words[at] | words[pick]) or 1)
            likeness[at] = max(likeness[at], overlap, float(vectors[at] @ vectors[pick]))
            if overlap >= DUPLICATE_OVERLAP:
                del likeness[at]
    return chosen, bool(likeness)
