"""Exact matching. The trigram index proposes items, and their text decides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pomona.api import fold
from pomona.index.catalogue import Catalogue, Item
from pomona.index.filters import Filter
from pomona.search.parsing import Phrase


def holds(text: str, literal: str) -> bool:
    """Whether the text contains the folded `literal`."""
    if text.isascii():  # most text, and nearly all of it can be ruled out without folding its white space
        lower = text.lower()
        if " " not in literal or not all(map(lower.__contains__, literal.split())):
            return literal in lower
    return literal in fold(text)


def containing(
    catalogue: Catalogue, where: Filter, literal: str, within: str = "all", *, oldest_first: bool = False
) -> Iterator[Item]:
    """The items whose title or text (`within` says which) holds the folded `literal`, in date order."""
    for item in catalogue.scan(where, [literal], oldest_first=oldest_first):
        title = "" if within == "text" else item.title
        if not literal or holds(title if within == "title" else f"{title} {catalogue.text(item.id)}", literal):
            yield item


def with_phrases(catalogue: Catalogue, where: Filter, phrases: Sequence[Phrase]) -> Iterator[Item]:
    for item in catalogue.scan(where, [piece for phrase in phrases for piece in phrase.pieces]):
        text = fold(f"{item.title} {catalogue.text(item.id)}")
        if all(phrase.pattern.search(text) for phrase in phrases):
            yield item
