"""Swanson's ABC: A and C are unlike, and both are close to B."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pomona.api import IndexedItem, Library, Page, Paging, fold
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.evidence import Evidence, Leg, Quote, Showing
from pomona_discover.connections.shelf import Json, Shelf, Survey, labelled, link_label, shown
from pomona_discover.connections.space import BLOCK_ROWS, Floats, Rows, Space, largest, spaces, substantial

MAX_BRIDGES = 200
MAX_EXAMINED = 600
MAX_WEAK_BRIDGES = 3
AMPLE_WORDS = 4  # shared by the two quotes of a leg
PAIRS_PER_MIDDLE = 2
MAX_USES_OF_AN_ITEM = 2
REUSE_FACTOR = 0.6
# What the user has already filed together is less of a surprise.
SHARED_TAG_FACTOR = 0.6
SAME_FOLDER_FACTOR = 0.85
DETOUR_PENALTY = 0.75
# The ends are at most this alike, as a share of the weaker leg.
MAX_SPAN_SHARE = 0.6


@dataclass(frozen=True)
class Bridge:
    a: IndexedItem | str
    """An end is an item, or a subject in the caller's words."""
    b: IndexedItem
    c: IndexedItem | str
    ab: float
    bc: float
    ac: float
    score: float
    weak: bool = False
    legs: tuple[Leg, Leg] | None = None
    """The quotes from B to A and from B to C, once they have been looked for."""

    @property
    def items(self) -> list[IndexedItem]:
        return [each for each in (self.a, self.b, self.c) if isinstance(each, IndexedItem)]


_cache: Cache[Survey[list[Bridge]]] = Cache()


def bridges(shelf: Shelf, paging: Paging) -> Page:
    def find(items: list[IndexedItem], _: object) -> list[Bridge]:
        found, rarity = spaces(shelf.library, items)
        evidence = Evidence(shelf.library, rarity)
        return borne_out(find_bridges(substantial(found)), evidence)

    served = shelf.survey(_cache, find)
    return shelf.page(
        paging,
        served.found or [],
        lambda each: each.items,
        lambda each: show_bridge(shelf.library, each),
        **served.fields,
    )


def find_bridges(among: Sequence[Space]) -> list[Bridge]:
    """What the vectors suggest, which is mostly chance: see `borne_out`."""
    return [bridge for space in among if len(space.items) >= 3 for bridge in _candidates(space)]


def with_quotes(bridge: Bridge, evidence: Evidence) -> Bridge:
    a, b, c = bridge.a, bridge.b, bridge.c
    to_a = evidence.leg(b, a, apart_from=c)
    legs = to_a, evidence.leg(b, c, apart_from=a, besides=to_a.near.text)
    return replace(bridge, legs=legs, weak=bridge.weak or any(leg.showing < Showing.CLEAR for leg in legs))


def borne_out(
    candidates: Sequence[Bridge], evidence: Evidence, given: str | None = None, *, asked: bool = False
) -> list[Bridge]:
    """Those whose quotes show both links, the best first; then a few whose quotes only hint at one, or at both if the
    caller `asked` where something leads."""
    firm, weak = [], []
    for candidate in sorted(candidates, key=lambda each: -each.score)[:MAX_EXAMINED]:
        if evidence.on_one_subject(candidate.a, candidate.c):
            continue
        bridge = with_quotes(candidate, evidence)
        showings = sorted(leg.showing for leg in bridge.legs or ())
        words = min(AMPLE_WORDS, *(leg.words for leg in bridge.legs or ()))
        bridge = replace(bridge, score=bridge.score * words / AMPLE_WORDS)
        if not bridge.weak:
            firm.append(bridge)
        elif showings[0] == Showing.FAINT and (asked or showings[1] == Showing.CLEAR):
            weak.append(bridge)
    firm = varied(firm, given)
    used = {item.ref for bridge in firm for item in bridge.items} - {given}
    weak = [bridge for bridge in weak if used.isdisjoint(item.ref for item in bridge.items)]
    return firm + varied(weak, given)[:MAX_WEAK_BRIDGES]


def varied(candidates: Sequence[Bridge], given: str | None = None) -> list[Bridge]:
    """Ranked so that no item dominates, except the `given` ref that all of them start from."""
    uses: Counter[str] = Counter()
    spanned = set()
    chosen = []
    for bridge in sorted(candidates, key=lambda each: -each.score):
        refs = [item.ref for item in bridge.items if item.ref != given]
        ends = frozenset(end if isinstance(end, str) else end.ref for end in (bridge.a, bridge.c))
        if ends not in spanned and all(uses[ref] < MAX_USES_OF_AN_ITEM for ref in refs):
            score = bridge.score * REUSE_FACTOR ** sum(uses[ref] for ref in refs)
            chosen.append(replace(bridge, score=score))
            spanned.add(ends)
            uses.update(refs)
    return sorted(chosen, key=lambda each: -each.score)[:MAX_BRIDGES]


def surprise(a: IndexedItem, c: IndexedItem) -> float:
    """From 0 for two items that are tied already, to 1 for two that have nothing to do with each other."""
    if a.thread and (a.surface, a.thread) == (c.surface, c.thread):
        return 0.0
    factor = SAME_FOLDER_FACTOR if (a.surface, a.folder) == (c.surface, c.folder) else 1.0
    if not (a.labels or c.labels):
        return factor
    for one, other in ((a, c), (c, a)):
        if link_label(other) in one.labels or f"wikilink:{fold(other.title)}" in one.labels:
            return 0.0
    return factor * (SHARED_TAG_FACTOR if labelled(a, "tag") & labelled(c, "tag") else 1.0)


def show_bridge(library: Library, bridge: Bridge) -> Json:
    assert bridge.legs
    to_a, to_c = bridge.legs
    files = [leg.near.attachment(library, bridge.b) for leg in bridge.legs]

    def end(side: IndexedItem | str, quote: Quote) -> Json:
        return {"subject": side} if isinstance(side, str) else quote.shown(library, side)

    return {
        "score": round(bridge.score, 3),
        "similarity": {"ab": round(bridge.ab, 2), "bc": round(bridge.bc, 2), "ac": round(bridge.ac, 2)},
        "weak": bridge.weak or None,
        "a": end(bridge.a, to_a.far),
        "b": shown(
            bridge.b,
            quote_a=to_a.near.text,
            quote_c=to_c.near.text,
            attachment=", ".join(dict.fromkeys(filter(None, files))) or None,
            attachment_a=files[0],
            attachment_c=files[1],
        ),
        "c": end(bridge.c, to_c.far),
    }


def _candidates(space: Space) -> Iterator[Bridge]:
    """The best pairs of ends for each item as the middle. Only its neighbours can be its ends."""
    neighbours, cosines = space.neighbours
    scale, count, distinct = space.scale, neighbours.shape[1], space.distinct
    # A leg counts for what it has over the usual likeness around its two items, or crowded subjects would win them all.
    standing_out = cosines - (space.background[:, None] + space.background[neighbours]) / 2
    usable = (cosines >= scale.close) & (cosines < scale.duplicate) & (standing_out > 0) & distinct[neighbours]
    middles = np.flatnonzero(distinct & (usable.sum(axis=1) >= 2))
    for start in range(0, len(middles), BLOCK_ROWS):
        block = middles[start : start + BLOCK_ROWS]
        around = space.vectors[neighbours[block]]
        across = around @ around.transpose(0, 2, 1)
        legs = np.where(usable[block], standing_out[block], 0)
        weaker = np.minimum(cosines[block, :, None], cosines[block, None, :])
        unlike = across <= np.minimum(scale.unlike, MAX_SPAN_SHARE * weaker)
        scores = np.triu(strength(legs[:, :, None], legs[:, None, :], across) * unlike, 1)
        pairs, best = largest(scores.reshape(len(block), -1), PAIRS_PER_MIDDLE)
        at, rank = np.nonzero(best > 0)
        first, second = np.divmod(pairs[at, rank], count)
        b = block[at]
        a, c, ab, bc = neighbours[b, first], neighbours[b, second], cosines[b, first], cosines[b, second]
        detour = np.maximum(_detour(space, a, c, b), _detour(space, c, a, b))
        score = best[at, rank] * (1 - DETOUR_PENALTY * np.clip(detour / np.minimum(ab, bc), 0, 1))
        columns = (a, b, c, ab, bc, across[at, first, second], score)
        for one, middle, other, to_one, to_other, span, worth in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            if factor := surprise(space.items[one], space.items[other]):
                items = space.items[one], space.items[middle], space.items[other]
                yield Bridge(*items, to_one, to_other, span, worth * factor)


def strength(ab: Floats, bc: Floats, ac: Floats) -> Floats:
    """The legs' harmonic mean, which the weaker one rules; and more, the further the bridge spans."""
    found: Floats = 2 * ab * bc / np.maximum(ab + bc, 1e-9) * (1 - np.maximum(ac, 0))
    return found


def _detour(space: Space, start: Rows, end: Rows, middle: Rows) -> Floats:
    """The weaker leg of the best other route. Where many items join two subjects, the join is no discovery."""
    neighbours, cosines = space.neighbours
    stops = neighbours[start]
    onward = (space.vectors[stops] @ space.vectors[end][:, :, None])[:, :, 0]
    others = (stops != middle[:, None]) & space.distinct[stops]
    best: Floats = (np.minimum(cosines[start], onward) * others).max(axis=1, initial=0)
    return best
