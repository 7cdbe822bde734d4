"""Abstraction pairs: two items, filed apart, that make the same point in different words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from pomona.api import IndexedItem
from pomona_discover.connections.bridges import surprise
from pomona_discover.connections.evidence import Evidence, Leg
from pomona_discover.connections.space import Space
from pomona_discover.connections.words import overlap

MAX_EXAMINED = 1500
MAX_SHARED_WORDS = 0.2
# Among many items on one subject, any two are close. A pair is far closer than either item is to the rest.
MIN_LEAD = 0.15
RIVAL_RANK = 2


@dataclass(frozen=True)
class Pair:
    items: tuple[IndexedItem, IndexedItem]
    score: float
    leg: Leg


def find_pairs(among: Sequence[Space], evidence: Evidence, limit: int) -> list[Pair]:
    """The best first, and no item twice. In a library of one folder, nothing is filed apart and any two will do."""
    one_folder = len({(item.surface, item.folder) for space in among for item in space.items}) == 1
    weights = cache(evidence.rarity.weights)
    found = []
    for space in among:
        neighbours, cosines = space.neighbours
        folders: dict[object, int] = {}
        folder = np.array([folders.setdefault((item.surface, item.folder), len(folders)) for item in space.items], int)
        usable = (cosines >= space.scale.same_point) & (cosines < space.scale.duplicate)
        usable &= space.distinct[:, None] & space.distinct[neighbours]
        usable &= (folder[:, None] != folder[neighbours]) | one_folder
        if cosines.shape[1] > RIVAL_RANK:
            rival = cosines[:, RIVAL_RANK]
            usable &= cosines - np.maximum(rival[:, None], rival[neighbours]) >= MIN_LEAD
        rows, ranks = np.nonzero(usable)
        for at in np.argsort(-cosines[rows, ranks], kind="stable")[:MAX_EXAMINED]:
            one, other = sorted((rows[at], neighbours[rows[at], ranks[at]]))
            items = space.items[one], space.items[other]
            if factor := surprise(*items):
                shared = overlap(weights(space.texts[one]), weights(space.texts[other]))
                if shared <= MAX_SHARED_WORDS:
                    found.append(((float(cosines[rows[at], ranks[at]]) - shared) * factor, items))
    used: set[str] = set()
    chosen: list[Pair] = []
    for score, items in sorted(found, key=lambda each: -each[0]):
        if len(chosen) < limit and used.isdisjoint(refs := [item.ref for item in items]):
            used.update(refs)
            chosen.append(Pair(items, score, evidence.leg(*items)))
    return chosen
