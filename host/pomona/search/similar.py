"""Near-copies: what one sender wrote again and again, such as a shop's texts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import islice

from pomona.api import Category, fold
from pomona.api.tokens import terms
from pomona.index.catalogue import Catalogue
from pomona.index.filters import Filter
from pomona.index.gist import template
from pomona.index.items import Item
from pomona.search.ranking import Scored

SHARED_WORDS = 0.6
COMPARED_CHARS = 600
MIN_REPEATED_BYTES = 40
"""A person's shorter words, such as "ok", mean something else each time."""
MAX_LISTED_FROM = 5000

Wording = frozenset[str]


def wording(item: Item, text: str) -> Wording:
    """A machine fills in a template, so its numbers do not count. Anyone else must have written the very same."""
    if item.category is Category.CODE:
        return frozenset([Category.CODE])
    if not item.is_by_machine:
        return frozenset([fold(f"{item.title} {text}")] if len(text.encode()) >= MIN_REPEATED_BYTES else [])
    return _template_terms(f"{item.title} {text[:COMPARED_CHARS]}")


@lru_cache(maxsize=1024)
def _template_terms(text: str) -> Wording:
    """The same floods come up in one search after another."""
    return frozenset(terms(template(text)))


def alike(one: Wording, other: Wording) -> bool:
    return bool(one) and len(one & other) >= SHARED_WORDS * len(one | other)


class Folding:
    """Of one search. It remembers the rows that were given, so that no later page has a copy of one."""

    def __init__(self, still_true: Callable[[Item], bool]) -> None:
        self._still_true = still_true
        self._given: defaultdict[Hashable, list[Scored]] = defaultdict(list)
        self._wordings: dict[int, Wording] = {}

    def rows(self, ranked: Iterable[Scored]) -> list[Scored]:
        """For each set of near-copies the newest, in the place of the best, with the others as its `similar`."""
        groups: list[list[Scored]] = []
        by_kind: defaultdict[Hashable, list[list[Scored]]] = defaultdict(list)
        for each in ranked:
            kind = _kind(each)
            if any(self._alike(each, given) for given in self._given[kind]):
                continue
            if group := next((group for group in by_kind[kind] if self._alike(each, group[0])), None):
                group.append(each)
            else:
                groups.append([each])
                by_kind[kind].append(groups[-1])
        return [row for group in groups if (row := self._newest(group))]

    def give(self, row: Scored) -> None:
        self._given[_kind(row)].append(row)

    def _newest(self, group: list[Scored]) -> Scored | None:
        if len(group) > 1:
            group = [each for each in group if self._still_true(each.item)]
        row = max(group, key=lambda each: each.item.date or 0, default=None)
        if row:
            row.similar = [each.item for each in group if each is not row]
        return row

    def _alike(self, one: Scored, other: Scored) -> bool:
        for each in (one, other):
            if each.passage.chunk not in self._wordings:
                self._wordings[each.passage.chunk] = wording(each.item, each.passage.text)
        return alike(self._wordings[one.passage.chunk], self._wordings[other.passage.chunk])


def _kind(each: Scored) -> Hashable:
    """Two that differ in a word of the query, or in being of the time that it names, are never one row."""
    item = each.item
    if item.author is None:
        return item.id
    conversation = item.fields.get("thread") if item.category is Category.PERSON else None
    return item.surface, item.author.handle, conversation, each.has, each.own_terms, each.whole_query, each.in_period


def copies_of(catalogue: Catalogue, item: Item, where: Filter) -> Iterator[Item]:
    """The item's near-copies among those that pass `where`, newest first."""
    if item.author is None:
        return
    where.required.append(catalogue.facets.of(item.surface, "handle", [item.author.handle]))
    own = wording(item, item.body(catalogue.text(item.id)))
    for other, text in catalogue.with_texts(islice(catalogue.scan(where), MAX_LISTED_FROM)):
        same_sender = other.author is not None and other.author.handle == item.author.handle
        if same_sender and other.id != item.id and alike(own, wording(other, other.body(text))):
            yield other
