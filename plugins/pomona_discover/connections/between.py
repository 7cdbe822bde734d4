"""Bridges whose ends the caller names: "what links X and Y?", or "where does X lead?"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pomona.api import IndexedItem, Page, Paging, ToolError, fold, quoted
from pomona_discover.connections.bridges import Bridge, show_bridge, strength, surprise, varied
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.shelf import Shelf, Survey
from pomona_discover.connections.space import (
    BY_MEANING,
    NEIGHBOURS,
    Floats,
    Space,
    openings,
    spaces,
    word_vectors,
)
from pomona_discover.connections.words import Rarity, words

# The caller chose the ends, so a weaker link is worth showing; and a few words score lower than a whole text.
NAMED_END_FACTOR = 0.6
MAX_LINKS = 50

End = IndexedItem | str

_cache: Cache[Survey[tuple[list[Space], Rarity]]] = Cache(kept=2)


def between(shelf: Shelf, given: Sequence[str], paging: Paging) -> Page:
    def find(items: list[IndexedItem], _: object) -> tuple[list[Space], Rarity]:
        found, rarity = spaces(shelf.library, items)
        return [space.substantial() for space in found], rarity

    if len({fold(each) for each in given}) < len(given):
        raise ToolError("Both sides of `between` are the same.", "Give two subjects or refs, or just one.")
    ends = [_end(shelf, each.strip()) for each in given]
    served = shelf.survey(_cache, find)
    among, rarity = served.found or ([], Rarity([]))
    found: list[Bridge] = []
    for space in among:
        vectors = _vectors(shelf, ends, space, rarity) if space.items else None
        if vectors is not None:
            found += _joining(space, ends, vectors) if len(ends) == 2 else _leading_from(space, ends[0], vectors[0])
    if len(ends) == 1:
        found = varied(found, given=None if isinstance(ends[0], str) else ends[0].ref)
    return shelf.page(
        paging,
        sorted(found, key=lambda each: -each.score),
        lambda each: [item for item in each.items if item not in ends],
        lambda each: show_bridge(shelf.library, each, rarity),
        **served.fields,
    )


def _end(shelf: Shelf, given: str) -> End:
    surface, colon, rest = given.partition(":")
    if colon and surface in shelf.ctx.surfaces and not rest.startswith(" "):
        return shelf.item(given)
    if not any(map(str.isalnum, given)):
        raise ToolError(f"{quoted(given)} names no subject.", "Give a few words, or a ref.")
    return given


def _vectors(shelf: Shelf, ends: Sequence[End], space: Space, rarity: Rarity) -> Floats | None:
    """The ends as points of this space, if they can be placed in it."""
    library = shelf.library
    texts = [end if isinstance(end, str) else openings(library, [end])[0] for end in ends]
    if space.scale is not BY_MEANING:
        return word_vectors(texts, rarity) if all(map(words, texts)) else None
    if not all(library.understands(texts)):
        return None
    return np.vstack([library.embed([end]) if isinstance(end, str) else library.vectors([end]) for end in ends])


def _near(space: Space, end: End, vector: Floats) -> Floats:
    """Each item's cosine to an end; 0 for what is too far, or is the end itself or a copy of it."""
    cosines = space.vectors @ vector
    usable = cosines >= space.scale.close * NAMED_END_FACTOR
    if isinstance(end, IndexedItem):
        usable &= cosines < space.scale.duplicate
    return np.where(usable, cosines, 0).astype(np.float32)


def _best_distinct(space: Space, scores: Floats, count: int) -> list[int]:
    """The rows with the highest positive scores, and of near-duplicates one."""
    rows: list[int] = []
    for row in np.argsort(-scores, kind="stable")[: count * 4].tolist():
        if scores[row] > 0 and not (space.vectors[rows] @ space.vectors[row] >= space.scale.duplicate).any():
            rows.append(row)
    return rows[:count]


def _joining(space: Space, ends: Sequence[End], vectors: Floats) -> Iterator[Bridge]:
    ab, bc = _near(space, ends[0], vectors[0]), _near(space, ends[1], vectors[1])
    ac = vectors[0] @ vectors[1]
    scores = strength(ab, bc, ac)
    for row in _best_distinct(space, scores, MAX_LINKS):
        yield Bridge(ends[0], space.items[row], ends[1], float(ab[row]), float(bc[row]), float(ac), float(scores[row]))


def _leading_from(space: Space, start: End, vector: Floats) -> Iterator[Bridge]:
    near, ac = _near(space, start, vector), space.vectors @ vector
    named = NAMED_END_FACTOR if isinstance(start, str) else 1.0
    for b in _best_distinct(space, near * (near >= space.scale.close * named), NEIGHBOURS):
        bc = space.vectors @ space.vectors[b]
        usable = (bc >= space.scale.close) & (bc < space.scale.duplicate) & (ac <= space.scale.unlike * named)
        scores = strength(near[b], bc, ac) * usable
        for c in _best_distinct(space, scores, 3):
            similarity = float(near[b]), float(bc[c]), float(ac[c])
            bridge = Bridge(start, space.items[b], space.items[c], *similarity, float(scores[c]))
            if factor := 1.0 if isinstance(start, str) else surprise(start, space.items[c]):
                yield replace(bridge, score=bridge.score * factor)
