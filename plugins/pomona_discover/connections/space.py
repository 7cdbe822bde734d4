"""Items as points, and each one's nearest neighbours."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pomona.api import IndexedItem, Library
from pomona_discover.connections.shelf import whole_text
from pomona_discover.connections.words import OPENING_CHARS, Rarity, subject_words

NEIGHBOURS = 24
BLOCK_ROWS = 512  # of the similarity matrix, which is never held whole
COLUMNS_PER_GROUP = 16
TEXTS_PER_READ = 500
WORD_DIMENSIONS = 1024
MIN_SUBSTANTIAL_WORDS = 5

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Scale:
    """What cosines mean, for one kind of vector."""

    unlike: float
    close: float
    same_point: float
    duplicate: float


BY_MEANING = Scale(unlike=0.28, close=0.27, same_point=0.45, duplicate=0.88)
# Words alone cannot tell that two texts make the same point in different words.
BY_WORDS = Scale(unlike=0.05, close=0.14, same_point=np.inf, duplicate=0.7)


class Space:
    """Items whose vectors can be compared with each other."""

    def __init__(self, items: list[IndexedItem], texts: list[str], vectors: Floats, scale: Scale) -> None:
        self.items = items
        self.texts = texts
        self.vectors = vectors
        self.scale = scale

    @cached_property
    def neighbours(self) -> tuple[Rows, Floats]:
        """For each item, the rows of the nearest others and their cosines, the nearest first."""
        size = len(self.items)
        count = min(NEIGHBOURS, size - 1)
        rows, cosines = np.zeros((size, count), np.intp), np.zeros((size, count), np.float32)
        for start in range(0, size if count else 0, BLOCK_ROWS):
            block = self.vectors[start : start + BLOCK_ROWS] @ self.vectors.T
            np.fill_diagonal(block[:, start:], -np.inf)
            rows[start : start + BLOCK_ROWS], cosines[start : start + BLOCK_ROWS] = largest(block, count)
        return rows, cosines

    @cached_property
    def background(self) -> Floats:
        """For each item, the cosine that is nothing special: high for a hub, and within a crowded subject."""
        return np.maximum(self.neighbours[1][:, -1], 0)

    @cached_property
    def distinct(self) -> NDArray[np.bool_]:
        """False for each near-duplicate of a newer item."""
        rows, cosines = self.neighbours
        newer = rows < np.arange(len(rows))[:, None]
        return np.asarray(~((cosines >= self.scale.duplicate) & newer).any(axis=1))


def substantial(among: Sequence[Space]) -> list[Space]:
    """Without the items that say too little to carry a connection, and the spaces that this leaves empty."""
    found = []
    for space in among:
        if keep := [row for row, text in enumerate(space.texts) if is_substantial(text)]:
            items, texts = [space.items[row] for row in keep], [space.texts[row] for row in keep]
            found.append(Space(items, texts, space.vectors[keep], space.scale))
    return found


def spaces(library: Library, items: Sequence[IndexedItem]) -> tuple[list[Space], Rarity]:
    """The items by their stored vectors; and by their words, those that the model has not read or cannot read."""
    texts = openings(library, items)
    rarity = Rarity(texts)
    vectors = library.vectors(items)
    readable = vectors.any(axis=1)
    if readable.any():
        readable &= np.array(library.understands(texts))
    found = []
    if rows := np.flatnonzero(readable).tolist():
        found.append(Space([items[row] for row in rows], [texts[row] for row in rows], vectors[rows], BY_MEANING))
    if others := [row for row in np.flatnonzero(~readable).tolist() if subject_words(texts[row])]:
        own = [texts[row] for row in others]
        found.append(Space([items[row] for row in others], own, word_vectors(own, rarity), BY_WORDS))
    return found, rarity


def openings(library: Library, items: Sequence[IndexedItem]) -> list[str]:
    """The title and the start of the text, for each item."""
    found = []
    for start in range(0, len(items), TEXTS_PER_READ):
        batch = items[start : start + TEXTS_PER_READ]
        found += [whole_text(*each)[:OPENING_CHARS] for each in zip(batch, library.texts(batch), strict=True)]
    return found


def is_substantial(text: str) -> bool:
    return any(len(set(subject_words(part))) >= MIN_SUBSTANTIAL_WORDS for part in (text[:100], text))


def word_vectors(texts: Sequence[str], rarity: Rarity) -> Floats:
    """TF-IDF, hashed to a fixed size. Signs keep collisions from adding up."""
    vectors = np.zeros((len(texts), WORD_DIMENSIONS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for term, weight in rarity.weights(text).items():
            digest = zlib.crc32(term.encode())
            vector[digest % WORD_DIMENSIONS] += weight if digest >> 31 else -weight
    return unit(vectors)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def largest(matrix: Floats, count: int) -> tuple[Rows, Floats]:
    """The columns and values of the `count` largest in each row, in falling order."""
    height, width = matrix.shape
    groups = width // COLUMNS_PER_GROUP
    if groups > 2 * count:
        # The largest values lie in the groups with the largest maxima, and a maximum is far cheaper than a partition.
        grouped = groups * COLUMNS_PER_GROUP
        best, _ = largest(matrix[:, :grouped].reshape(height, COLUMNS_PER_GROUP, groups).max(axis=1), count)
        members = (best[:, :, None] + groups * np.arange(COLUMNS_PER_GROUP)).reshape(height, -1)
        members = np.hstack([members, np.tile(np.arange(grouped, width), (height, 1))])
        among = np.argpartition(np.take_along_axis(matrix, members, axis=1), -count, axis=1)[:, -count:]
        columns = np.take_along_axis(members, among, axis=1)
    else:
        columns = np.argpartition(matrix, -count, axis=1)[:, -count:]
    values = np.take_along_axis(matrix, columns, axis=1)
    order = np.argsort(-values, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(values, order, axis=1)
