"""Clustering unit vectors, and placing the clusters on a plane. The same input gives the same result."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pomona_discover.connections.space import Floats, Rows, Space, unit

ROUNDS = 30
RESTARTS = 3
SEED_TRIALS = 4
PIECES = 300
PIECE_ROUNDS = 4
TIES_OF_AN_ITEM = 10
# How many times more ties than chance gives two groups need to be one topic. At 1, kindred subjects run together.
RESOLUTION = 1.5
SPREADING_ROUNDS = 100
COVERED_AREA = 0.3
MARGIN = 0.03

Plane = NDArray[np.float64]


def clusters(vectors: Floats, count: int) -> list[list[int]]:
    """Spherical k-means: the rows of at most `count` clusters, in each the most typical first."""
    random = np.random.default_rng(0)
    tries = (_settled(vectors, _seeds(vectors, count, random)) for _ in range(RESTARTS))
    return _grouped(max(tries, key=lambda each: float(each.max(axis=1).sum())))


def natural_clusters(space: Space, most: int) -> list[list[int]]:
    """As many clusters as the items fall into, up to `most`.

    The items are cut into small pieces, which are joined while their items are each other's neighbours more often than
    chance would have it (modularity). Unlike k-means, this does not spend its clusters on the largest subject.
    """
    vectors = space.vectors
    piece = np.arange(len(vectors))
    if len(vectors) > PIECES:
        piece = _settled(vectors, _seeds(vectors, PIECES, np.random.default_rng(0)), PIECE_ROUNDS).argmax(axis=1)
    (neighbours, cosines), nearest = space.neighbours, min(TIES_OF_AN_ITEM, math.isqrt(len(vectors)))
    neighbours, cosines = neighbours[:, :nearest], cosines[:, :nearest]
    ties = np.zeros((piece.max() + 1,) * 2)
    np.add.at(ties, (piece[:, None], piece[neighbours]), np.maximum(cosines, 0) ** 2)
    group = _joined(ties + ties.T)[piece]
    sizes = np.bincount(group)
    # An item that is like no other is no topic. It goes to the nearest one.
    kept = [each for each in np.argsort(-sizes, kind="stable")[:most] if sizes[each] >= min(2, sizes.max())]
    return _grouped(_settled(vectors, unit(np.array([vectors[group == each].sum(axis=0) for each in kept]))))


def positions(groups: Sequence[Floats]) -> list[Plane]:
    """Points in the unit square. Each group is a disc of its own, near the groups that it is like.

    One projection of all items would pile the groups on each other, since two dimensions hold little of a text vector.
    """
    if not groups:
        return []
    centres = np.zeros((len(groups), max(group.shape[1] for group in groups)), np.float32)
    for centre, group in zip(centres, groups, strict=True):
        centre[: group.shape[1]] = unit(group.mean(axis=0))
    sizes = np.array([len(group) for group in groups])
    radii = np.sqrt(COVERED_AREA * sizes / sizes.sum() / math.pi)
    middles = _spread_out(_projected(centres) / 2, radii)
    placed = [middle + radius * _in_disc(group) for middle, radius, group in zip(middles, radii, groups, strict=True)]
    everything = np.vstack(placed)
    low, high = everything.min(axis=0), everything.max(axis=0)
    scale = (1 - 2 * MARGIN) / max(float((high - low).max()), 1e-9)
    return [0.5 + (points - (low + high) / 2) * scale for points in placed]


def _grouped(cosines: Floats) -> list[list[int]]:
    assigned, typical_first = cosines.argmax(axis=1), np.argsort(-cosines.max(axis=1), kind="stable")
    return [typical_first[assigned[typical_first] == cluster].tolist() for cluster in np.unique(assigned)]


def _joined(ties: Plane) -> Rows:
    """The group of each piece. The two groups whose ties most exceed chance are joined, until none do."""
    group, total = np.arange(len(ties)), ties.sum()
    while True:
        degrees = ties.sum(axis=1)
        excess = np.triu(ties * total / np.maximum(np.outer(degrees, degrees), 1e-12), 1)
        into, other = np.unravel_index(excess.argmax(), excess.shape)
        if excess[into, other] <= RESOLUTION:
            return group
        ties[into] += ties[other]
        ties[:, into] += ties[:, other]
        ties[other] = ties[:, other] = 0
        group[group == other] = into


def _seeds(vectors: Floats, count: int, random: np.random.Generator) -> Floats:
    """Greedy k-means++."""
    rows = [int(random.integers(len(vectors)))]
    distances = np.maximum(1 - vectors @ vectors[rows[0]], 0).astype(np.float64)
    while len(rows) < count and distances.max() > 1e-4:
        trials = random.choice(len(vectors), SEED_TRIALS, p=distances / distances.sum())
        after = np.minimum(distances, np.maximum(1 - vectors[trials] @ vectors.T, 0))
        best = after.sum(axis=1).argmin()
        rows.append(int(trials[best]))
        distances = after[best]
    return vectors[rows]


def _settled(vectors: Floats, centres: Floats, rounds: int = ROUNDS) -> Floats:
    """Each vector's cosine to each centre, once the centres have stopped moving."""
    cosines: Floats = vectors @ centres.T
    for _ in range(rounds):
        assigned = cosines.argmax(axis=1)
        members = (assigned == np.arange(len(centres))[:, None]).astype(np.float32)
        cosines = vectors @ unit(members @ vectors).T
        if (cosines.argmax(axis=1) == assigned).all():
            break
    return cosines


def _projected(vectors: Floats) -> Plane:
    """On their two principal components, found by subspace iteration."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.random.default_rng(0).standard_normal((centred.shape[1], 2), np.float32)
    for _ in range(12):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    return np.asarray(centred @ axes, np.float64)


def _in_disc(vectors: Floats) -> Plane:
    """Their projection, with the distances from the middle evened out so as to fill a unit disc."""
    points = _projected(vectors)
    ranks = np.hypot(*points.T).argsort(kind="stable").argsort()
    angles = np.arctan2(points[:, 1], points[:, 0])
    radii = np.sqrt((ranks + 0.5) / len(points)) * (len(points) > 1)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _spread_out(middles: Plane, radii: Plane) -> Plane:
    """Push overlapping discs apart."""
    middles = middles + np.random.default_rng(0).normal(0, 1e-3, middles.shape)
    wanted = (radii[:, None] + radii + MARGIN) * (1 - np.eye(len(radii)))
    for _ in range(SPREADING_ROUNDS):
        offsets = middles[:, None] - middles
        distances = np.maximum(np.linalg.norm(offsets, axis=2), 1e-9)
        middles = middles + (offsets * (np.maximum(wanted - distances, 0) / distances / 2)[:, :, None]).sum(axis=1)
    return middles
