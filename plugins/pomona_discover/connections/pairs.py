"""Abstraction pairs: two items, filed apart, that make the same point in different words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from pomona.api import IndexedItem
from pomona_discover.connections.bridges import surprise
from pomona_discover.connections.space import Space
from pomona_discover.connections.words import Rarity, overlap

MAX_EXAMINED = 1500
MAX_SHARED_WORDS = 0.2


@dataclass(frozen=True)
class Pair:
    items: tuple[IndexedItem, IndexedItem]
    score: float


def find_pairs(among: Sequence[Space], rarity: Rarity) -> list[Pair]:
    """The best first, and no item twice. In a library of one folder, nothing is filed apart and any two will do."""
    one_folder = len({(item.surface, item.folder) for space in among for item in space.items}) == 1
    weights = cache(rarity.weights)
    found = []
    for space in among:
        neighbours, cosines = space.neighbours
        folders: dict[object, int] = {}
        folder = np.array([folders.setdefault((item.surface, item.folder), len(folders)) for item in space.items], int)
        usable = (cosines >= space.scale.same_point) & (cosines < space.scale.duplicate)
        usable &= space.distinct[:, None] & space.distinct[neighbours]
        usable &= (folder[:, None] != folder[neighbours]) | one_folder
        rows, ranks = np.nonzero(usable & (usable.cumsum(axis=1) <= 3))
        for at in np.argsort(-cosines[rows, ranks], kind="stable")[:MAX_EXAMINED]:
            one, other = sorted((rows[at], neighbours[rows[at], ranks[at]]))
            items = space.items[one], space.items[other]
            if factor := surprise(*items):
                shared = overlap(weights(space.texts[one]), weights(space.texts[other]))
                if shared <= MAX_SHARED_WORDS:
                    found.append(Pair(items, (float(cosines[rows[at], ranks[at]]) - shared) * factor))
    used: set[str] = set()
    chosen = []
    for pair in sorted(found, key=lambda each: -each.score):
        if used.isdisjoint(refs := [item.ref for item in pair.items]):
            used.update(refs)
            chosen.append(pair)
    return chosen
