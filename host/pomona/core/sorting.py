"""Categories for live reads. A few come from the store itself, and many from the index, which has read them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress

from pomona.api import Category, Degraded, Sorter, UnavailableError
from pomona.api.categories import MAX_FIRST_LOOK, Rows
from pomona.index.filters import UNSORTED
from pomona.index.indexer import Indexer
from pomona.index.surface import DOCUMENTS_AT_A_TIME, View

CATCH_UP_SECONDS = 2
MAX_KEPT_ANSWERS = 4


class CallSorter(Sorter):
    def __init__(self, view: View, indexer: Indexer, degrade: Callable[[Degraded], None]) -> None:
        self.overruled = bool(view.surface.labelling)
        self._view = view
        self._indexer = indexer
        self._degrade = degrade
        self._read: dict[str, Category | None] = {}
        self._whole = True

    def categories(self, ids: Sequence[str]) -> dict[str, Category]:
        indexed = self._from_index(ids)
        missing = [key for key in ids if key not in indexed]
        if len(missing) > MAX_FIRST_LOOK:
            self._fall_short(self._indexer.gap(self._view.name))
        unread = [key for key in missing[:MAX_FIRST_LOOK] if key not in self._read]
        for start in range(0, len(unread), DOCUMENTS_AT_A_TIME):
            self._read |= self._from_store(unread[start : start + DOCUMENTS_AT_A_TIME])
        return {key: category for key in ids if (category := indexed.get(key) or self._read.get(key))}

    def rows(self, key: Hashable, read: Callable[[], Rows]) -> Mapping[Category, Sequence[int]]:
        kept, key = self._view.sorted_rows, (key, self._view.ceiling)
        if (found := kept.get(key)) is None:
            rows = read()
            categories = self.categories([item for item, _ in rows])
            by_category = defaultdict(list)
            for item, row in rows:
                if item in categories:
                    by_category[categories[item]].append(row)
            found = dict(by_category)
            if self._whole:
                if len(kept) >= MAX_KEPT_ANSWERS:
                    kept.clear()
                kept[key] = found
        return found

    def _from_index(self, ids: Sequence[str]) -> Mapping[str, Category | None]:
        """An index that lags is asked only about more items than can be read while a client waits."""
        view, indexer, many = self._view, self._indexer, len(ids) > MAX_FIRST_LOOK
        if not many and not indexer.is_current(view):
            return {}
        with suppress(UnavailableError):
            if many and not indexer.is_current(view):
                indexer.wait_for_keywords(indexer.request([view]), CATCH_UP_SECONDS)
                if not indexer.is_current(view):
                    self._fall_short(indexer.gap(view.name))
            with indexer.storage.use() as parts:
                return parts.catalogue.categories(view.name, ids, view.surface.reading)
        return {}

    def _from_store(self, ids: Sequence[str]) -> dict[str, Category | None]:
        surface = self._view.surface
        found: dict[str, Category | None] = dict.fromkeys(ids)
        for key, document in surface.documents(ids).items() if self.overruled else ():
            if UNSORTED in document.labels:
                self._fall_short(surface.labelling.failure)
            hidden = UNSORTED in document.labels and self._view.scope.visible.exclude_categories
            found[key] = None if hidden else document.category
            ids = [each for each in ids if each != key]
        return found | surface.categories(ids) if ids else found

    def _fall_short(self, why: Degraded) -> None:
        self._whole = False
        self._degrade(why)
