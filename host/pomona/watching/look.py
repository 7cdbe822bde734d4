"""One look at what has changed since a mark, through a search's filters and the client's scope."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pomona.api import Hit, Query, ToolError, UnavailableError, fold
from pomona.api.tokens import is_unspaced, query_terms, terms
from pomona.index import news
from pomona.index.filters import Filter
from pomona.index.items import Item
from pomona.index.storage import Parts
from pomona.search.engine import Search
from pomona.search.parsing import parse
from pomona.search.ranking import identity
from pomona.watching.caller import Caller
from pomona.watching.mark import LostPlaceError, Mark

Wanted = Callable[[Item, bool], bool]
"""A further test of an item, which is also told whether it was added rather than changed."""


class Found(NamedTuple):
    hits: list[Hit]
    mark: Mark
    truncated: bool = False


class Look(Search):
    """The query's words must all occur. A ranking has no place here: the best of one new item is any item."""

    def __init__(self, call: Caller, query: Query) -> None:
        self._begun = int(time.time())
        self._sought = parse(query.text, call.apps, call.now)
        if query.text and not (self._sought.phrases or any(map(query_terms, self._sought.words))):
            raise ToolError("The query has no word to look for.", "Leave it out, or put the words in double quotes.")
        self._apps = {name.strip().lower() for name in query.surfaces} or set(call.searchable)
        self._views, _ = call.views(query.surfaces)
        self._candidates: set[int] | None = None
        super().__init__(call, replace(query, text=""))

    @property
    def lagging(self) -> bool:
        """Whether a pass is under way that may yet bring something."""
        return self._indexer.running and any(name not in self._indexer.failures for name in self._behind)

    @property
    def is_current(self) -> bool:
        return not self._behind

    def paths(self) -> tuple[set[Path], set[str]]:
        """What to follow, and the apps for which that will not do: they are unreadable, or name no path."""
        paths: set[Path] = set()
        blind = self._apps | set(self._behind)
        for view in self._views:
            with suppress(UnavailableError):
                paths.update(own := view.surface.paths())
                if own and not view.surface.gaps and view.name not in self._behind:
                    blind.discard(view.app)
        return paths, blind

    def start(self) -> Mark:
        """The mark for now."""
        with self._indexer.storage.use() as parts:
            self.report_completeness(parts, by_meaning=False)
            behind = frozenset(self._apps.difference(self.targets).union(self._behind))
            return Mark(news.identity(parts.catalogue), news.last_number(parts.catalogue), self._begun, {}, behind)

    def since(self, mark: Mark, limit: int, wanted: Wanted = lambda *_: True) -> Found:
        """In the order in which they were noticed."""
        with self._indexer.storage.use() as parts:
            catalogue, last = parts.catalogue, news.last_number(parts.catalogue)
            lost = any(mark.of(app) < news.complete_from(catalogue, app) for app in self.targets)
            if lost or mark.index != news.identity(catalogue) or mark.number > last:
                raise LostPlaceError
            self.report_completeness(parts, by_meaning=False)
            held = {app: mark.of(app) for app in self._apps.union(mark.held).difference(self.targets)}
            page: dict[object, tuple[Item, bool]] = {}
            reached = last
            for row, item in self._changed(parts, mark, last):
                added = row.added > mark.of(row.surface)
                if row.surface in held or not wanted(item, added) or not self._has_words(parts, item):
                    continue
                if not self.still_true(parts, item):  # the pass that is under way will settle it
                    if row.surface in self._behind:
                        held[row.surface] = row.number - 1
                elif len(page) < limit or identity(item) in page:
                    page.setdefault(identity(item), (item, added))
                else:
                    reached = row.number - 1
                    break
            self._hits.learn_names([item for item, _ in page.values()])
            hits = [self._change(parts, item, added=added) for item, added in page.values()]
        truncated = reached < last
        places = {app: max(mark.of(app), reached) for app in self._apps} | held
        number = max(mark.number, reached)
        settled = () if truncated else set(self.targets).difference(self._behind, held)
        held = {app: place for app, place in places.items() if place != number}
        return Found(hits, Mark(mark.index, number, mark.begun, held, mark.catching_up.difference(settled)), truncated)

    def dated_since(self, begun: float, limit: int, wanted: Wanted) -> list[Hit]:
        """For when the record is lost: what was written to the user since then, by its own date."""
        with self._indexer.storage.use() as parts:
            sql = "SELECT id FROM items WHERE surface = ? AND date BETWEEN ? AND ?"
            rows = (parts.catalogue.query(sql, [app, begun, time.time()]) for app in self.targets)
            self._candidates = {row[0] for each in rows for row in each}
            items = (
                item
                for item in self.in_date_order(parts)
                if item.author and wanted(item, True) and self._has_words(parts, item) and self.still_true(parts, item)
            )
            return [self._change(parts, item, added=True) for item in islice(items, limit)]

    def filters(self, parts: Parts) -> list[Filter]:
        among = self._candidates or set()
        return [
            replace(where, items=among if where.items is None else among.intersection(where.items))
            for where in super().filters(parts)
        ]

    def _changed(self, parts: Parts, mark: Mark, last: int) -> Iterator[tuple[news.Row, Item]]:
        for batch in news.rows(parts.catalogue, min(map(mark.of, self.targets), default=last), last):
            rows = [row for row in batch if row.number > mark.of(row.surface)]
            self._candidates = {row.item for row in rows}
            passing = {item.id: item for item in self.in_date_order(parts, copies_once=False)}
            for row in rows:
                item = passing.get(row.item)
                if item and (row.surface not in mark.catching_up or news.is_dated_since(item.date, mark.begun)):
                    yield row, item

    def _has_words(self, parts: Parts, item: Item) -> bool:
        if not (self._sought.words or self._sought.phrases):
            return True
        text = f"{self._hits.author(item) or ''}\n{item.title}\n{parts.catalogue.text(item.id)}"
        present = set(terms(text))
        has_phrases = all(phrase.pattern.search(fold(text)) for phrase in self._sought.phrases)
        return has_phrases and all(_occurs(word, present) for word in self._sought.words)

    def _change(self, parts: Parts, item: Item, *, added: bool) -> Hit:
        hit = self._hits.dated(parts, item)
        return replace(hit, shown={"change": "added" if added else "changed", **hit.shown})


def _occurs(word: str, present: set[str]) -> bool:
    needed = query_terms(word)
    if len(needed) < 2 or is_unspaced(word):
        return present.issuperset(needed)
    *pieces, joined = needed
    return joined in present or present.issuperset(pieces)
