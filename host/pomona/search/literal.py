"""Exact matching. The trigram index proposes items, and their text decides."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pomona.api import fold
from pomona.index.catalogue import Catalogue
from pomona.index.filters import Filter
from pomona.index.items import Item
from pomona.search.parsing import Phrase


def holds(text: str, literal: str) -> bool:
    """Whether the text contains the folded `literal`."""
    if text.isascii():  # most text, which is spared the folding of its white space
        lowered = text.lower()
        if literal in lowered or not all(map(lowered.__contains__, literal.split())):
            return literal in lowered
        return _with_any_spacing(literal).search(lowered) is not None
    return literal in fold(text)


@lru_cache(maxsize=64)
def _with_any_spacing(literal: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, literal.split())))


def containing(
    catalogue: Catalogue, where: Filter, literal: str, within: str = "all", *, oldest_first: bool = False
) -> Iterator[Item]:
    """The items that hold the folded `literal`, in date order: in the `title`, the `text`, either (`all`), or those
    or their attachments (`files`)."""
    items = catalogue.scan(where, [literal], oldest_first=oldest_first)
    if not literal or within == "title":
        yield from (item for item in items if not literal or holds(item.title, literal))
        return
    for item, stored in catalogue.with_texts(items):
        text = stored if within == "files" else item.body(stored)
        if holds(text if within == "text" else f"{item.title} {text}", literal):
            yield item


def with_phrases(catalogue: Catalogue, where: Filter, phrases: Sequence[Phrase]) -> Iterator[Item]:
    pieces = [piece for phrase in phrases for piece in phrase.pieces]
    for item, stored in catalogue.with_texts(catalogue.scan(where, pieces)):
        text = fold(f"{item.title} {stored}")
        if all(phrase.pattern.search(text) for phrase in phrases):
            yield item
