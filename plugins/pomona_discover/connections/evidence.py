"""Choosing the sentence of one item that shows its tie to another."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from pomona.api import IndexedItem, Library, UnavailableError
from pomona_discover.connections.space import Floats, openings
from pomona_discover.connections.words import Rarity, quote, sentences, shared_weight

MAX_EMBEDDED_SENTENCES = 12
TELLING_WORDS = 0.005


def quote_towards(
    library: Library, item: IndexedItem, other: IndexedItem | str, rarity: Rarity, besides: str = ""
) -> str:
    """The passage is chosen by its stored vector, and the sentence by shared words. Only where there are none is the
    model asked, which may have to load."""

    def towards() -> Floats:
        vector: Floats = (library.embed([other]) if isinstance(other, str) else library.vectors([other]))[0]
        return vector

    passages, vectors = library.passages(item)
    other_text = other if isinstance(other, str) else openings(library, [other])[0]
    weights = rarity.weights(other_text)
    text = "".join(passages) or item.title
    with suppress(UnavailableError):
        if vectors.any() and all(library.understands([text, other_text])):
            text = passages[int(np.argmax(vectors @ towards()))] if len(passages) > 1 else text
            options = sentences(text)[:MAX_EMBEDDED_SENTENCES]
            if len(options) > 1 and shared_weight(text, weights) < TELLING_WORDS:
                text = options[int(np.argmax(library.embed(options) @ towards()))]
    return quote(text, weights, besides)
