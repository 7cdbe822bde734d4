"""Bridges whose ends the caller names: "what links X and Y?", or "where does X lead?"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pomona.api import IndexedItem, Page, Paging, ToolError, fold, quoted
from pomona_discover.connections.bridges import (
    MAX_SPAN_SHARE,
    Bridge,
    borne_out,
    show_bridge,
    strength,
    surprise,
    with_quotes,
)
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.evidence import Evidence
from pomona_discover.connections.shelf import Shelf, Survey
from pomona_discover.connections.space import (
    BY_MEANING,
    NEIGHBOURS,
    Floats,
    Space,
    largest,
    openings,
    spaces,
    substantial,
    unit,
    word_vectors,
)
from pomona_discover.connections.words import Rarity, shared_weight, subject_words

# A subject in a few words has a lower cosine than a whole text, above all to an item that is about two things. So an
# item that has all of its words counts as close, and one that has some is that much closer.
CANDIDATES_FOR_WORDS = 150
# The caller asked about these very ends, so where no item is close to both, the nearest few are shown as weak.
WEAK_SHARE = 0.8
MAX_WEAK_LINKS = 3
ITEMS_ON_A_SUBJECT = 3
SUBJECT_SHARE = 0.75  # of the closest item's cosine
MAX_LINKS = 20
ENDS_PER_MIDDLE = 3

End = IndexedItem | str

_cache: Cache[Survey[tuple[list[Space], Rarity]]] = Cache(kept=2)


def between(shelf: Shelf, given: Sequence[str], paging: Paging) -> Page:
    def find(items: list[IndexedItem], _: object) -> tuple[list[Space], Rarity]:
        found, rarity = spaces(shelf.library, items)
        return substantial(found), rarity

    if len({fold(each) for each in given}) < len(given):
        raise ToolError("Both sides of `between` are the same.", "Give two subjects or refs, or just one.")
    ends = [_end(shelf, each.strip()) for each in given]
    served = shelf.survey(_cache, find)
    among, rarity = served.found or ([], Rarity([]))
    found: list[Bridge] = []
    for space in among:
        vectors = _vectors(shelf, ends, space, rarity)
        if vectors is not None:
            found += (_joining if len(ends) == 2 else _leading_from)(space, ends, vectors, rarity)
    evidence = Evidence(shelf.library, rarity)
    if len(ends) == 1:
        found = borne_out(found, evidence, given=None if isinstance(ends[0], str) else ends[0].ref, asked=True)
    else:
        found = [with_quotes(each, evidence) for each in sorted(found, key=lambda each: -each.score)]
        found = [each for each in found if not each.weak] or found[:MAX_WEAK_LINKS]
    if served.found and not found:
        shelf.ctx.echo(note="No item makes such a link. Try other words, or more `surfaces`.")
    return shelf.page(
        paging,
        found,
        lambda each: [item for item in each.items if item not in ends],
        lambda each: show_bridge(shelf.library, each),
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
        return word_vectors(texts, rarity) if all(map(subject_words, texts)) else None
    if not all(library.understands(texts)):
        return None
    vectors = np.vstack([library.embed([end]) if isinstance(end, str) else library.vectors([end]) for end in ends])
    if len(ends) == 2:
        for vector, end in zip(vectors, ends, strict=True):
            if isinstance(end, str):
                vector[:] = _widened(space, vector)
    return vectors


def _widened(space: Space, subject: Floats) -> Floats:
    """Moved towards what the library says about it, since a word or two have little in common with a whole text."""
    [rows], [cosines] = largest((space.vectors @ subject)[None], min(ITEMS_ON_A_SUBJECT, len(space.items)))
    rows = rows[cosines >= max(space.scale.close, SUBJECT_SHARE * cosines[0])]
    return unit(subject + space.vectors[rows].mean(axis=0)) if len(rows) else subject


def _legs(space: Space, ends: Sequence[End], cosines: Floats, rarity: Rarity) -> Floats:
    """A row for each end: how close each item is to it. 0 for the end itself and its copies."""
    legs = cosines.copy()
    rankings = (*cosines, cosines.sum(axis=0))
    likely = np.unique([np.argsort(-ranking)[:CANDIDATES_FOR_WORDS] for ranking in rankings])
    for leg, end in zip(legs, ends, strict=True):
        if isinstance(end, str):
            weights = rarity.weights(end)
            leg[likely] += [space.scale.close * shared_weight(space.texts[row], weights) for row in likely]
        else:
            leg[leg >= space.scale.duplicate] = 0
    return legs


def _best_distinct(space: Space, scores: Floats, count: int) -> list[int]:
    """The rows with the highest positive scores, and of near-duplicates one."""
    rows: list[int] = []
    for row in np.argsort(-scores, kind="stable")[: count * 4].tolist():
        if scores[row] > 0 and not (space.vectors[rows] @ space.vectors[row] >= space.scale.duplicate).any():
            rows.append(row)
    return rows[:count]


def _joining(space: Space, ends: Sequence[End], vectors: Floats, rarity: Rarity) -> Iterator[Bridge]:
    cosines, ac = vectors @ space.vectors.T, vectors[0] @ vectors[1]
    to_a, to_c = np.maximum(_legs(space, ends, cosines, rarity), 0)
    scores, weaker = strength(to_a, to_c, ac), np.minimum(to_a, to_c) / space.scale.close
    firm = _best_distinct(space, scores * (weaker >= 1), MAX_LINKS)
    for row in firm or _best_distinct(space, scores * (weaker >= WEAK_SHARE), MAX_WEAK_LINKS):
        ab, bc = cosines[:, row].tolist()
        yield Bridge(ends[0], space.items[row], ends[1], ab, bc, float(ac), float(scores[row]), weak=not firm)


def _leading_from(space: Space, ends: Sequence[End], vectors: Floats, rarity: Rarity) -> Iterator[Bridge]:
    [start], cosines, scale = ends, vectors @ space.vectors.T, space.scale
    [near], [ac] = _legs(space, ends, cosines, rarity), cosines
    near[near < scale.close] = 0
    for b in _best_distinct(space, near, NEIGHBOURS):
        bc = space.vectors @ space.vectors[b]
        unlike = (ac <= min(scale.unlike, MAX_SPAN_SHARE * near[b])) & (near == 0)
        scores = strength(near[b], bc * ((bc >= scale.close) & (bc < scale.duplicate) & unlike), ac)
        for c in _best_distinct(space, scores, ENDS_PER_MIDDLE):
            if factor := 1.0 if isinstance(start, str) else surprise(start, space.items[c]):
                similarity = float(ac[b]), float(bc[c]), float(ac[c])
                yield Bridge(start, space.items[b], space.items[c], *similarity, float(scores[c]) * factor)
