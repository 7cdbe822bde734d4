"""Exact matching. The trigram index proposes items, and their text decides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pomona.api import fold
from pomona.index.catalogue import Catalogue
from pomona.index.filters import Filter
from pomona.index.items import Item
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
    """The items that hold the folded `literal`, in date order: in the `title`, the `text`, either (`all`), or those
    or their attachments (`files`)."""
    for item in catalogue.scan(where, [literal], oldest_first=oldest_first):
        if not literal or holds(_searched(catalogue, item, within), literal):
            yield item


def _searched(catalogue: Catalogue, item: Item, within: str) -> str:
    if within == "title":
        return item.title
    text = catalogue.text(item.id)
    text = text if within == "files" else item.body(text)
    return text if within == "text" else f"{item.title} {text}"


def with_phrases(catalogue: Catalogue, where: Filter, phrases: Sequence[Phrase]) -> Iterator[Item]:
    for item in catalogue.scan(where, [piece for phrase in phrases for piece in phrase.pieces]):
        text = fold(f"{item.title} {catalogue.text(item.id)}")
        if all(phrase.pattern.search(text) for phrase in phrases):
            yield item
