"""Visited pages in memory, laid out so that a search touches as little as it can: a year can hold 100,000."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, compress, repeat
from operator import contains
from typing import Any

from pomona.api import DateRange
from pomona_safari.models import VisitedPage


class Pages:
    """One page for each key. Profiles share pages, and URLs can differ only in a secret."""

    def __init__(self, pages: Iterable[VisitedPage] = ()) -> None:
        self.by_key: dict[str, VisitedPage] = {}
        repeats: dict[str, list[VisitedPage]] = defaultdict(list)
        for page in sorted(pages, key=lambda page: page.times[-1], reverse=True):
            if self.by_key.setdefault(page.key, page) is not page:
                repeats[page.key].append(page)
        for key, others in repeats.items():
            self.by_key[key] = _as_one([self.by_key[key], *others])
        self.ordered = list(self.by_key.values())
        """Last visited first."""

    def search(self, words: Iterable[str], dates: DateRange, *, url_only: bool = False) -> Sequence[int]:
        """The positions in `ordered` of the pages that hold all the folded words, by their last visit in `dates`."""
        found: Sequence[int] = self.visited_in(dates)[0] if dates else range(len(self.ordered))
        for word in sorted(words, key=len, reverse=True):  # a long word leaves fewer pages for the others
            texts = self._urls if url_only else self._texts
            among = texts if isinstance(found, range) else map(texts.__getitem__, found)
            found = list(compress(found, map(contains, among, repeat(word))))
        return found

    def visited_in(self, dates: DateRange) -> tuple[list[int], list[float]]:
        """The positions of the pages that have a visit in `dates`, and the last such visit of each; latest first."""
        import numpy as np

        (low, high), (owners, times) = dates.apple(), self._visits
        within = (times >= low) & (times < high)
        owners, times = owners[within], times[within]
        is_last = np.diff(owners, append=-1) != 0
        owners, times = owners[is_last], times[is_last]
        order = np.argsort(-times, kind="stable")
        return owners[order].tolist(), times[order].tolist()

    @cached_property
    def _texts(self) -> list[str]:
        return [page.folded_text for page in self.ordered]

    @cached_property
    def _urls(self) -> list[str]:
        return [page.folded_url for page in self.ordered]

    @cached_property
    def _visits(self) -> tuple[Any, Any]:
        """Every visit's page and time, page by page."""
        import numpy as np

        times = [page.times for page in self.ordered]
        owners = np.repeat(np.arange(len(times)), np.fromiter(map(len, times), int))
        return owners, np.fromiter(chain.from_iterable(times), float)


def _as_one(same: Sequence[VisitedPage]) -> VisitedPage:
    return next((page for page in same if page.title), same[0])._replace(
        times=sorted(time for page in same for time in page.times),
        profiles=tuple(dict.fromkeys(profile for page in same for profile in page.profiles)),
    )
