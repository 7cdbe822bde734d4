"""One profile's `History.db`, kept in memory and brought up to date by reading only what is new."""

from __future__ import annotations

import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from pomona.api import Store, fold, json_list
from pomona_safari.urls import page_key, readable, redact_title, redact_url

VISITS = "history_visits"
REQUIRED = {"history_items": ("id", "url"), VISITS: ("id", "history_item", "visit_time", "title")}
UNSETTLED_VISITS = 200
"""Safari fills in a visit's title and redirect after it writes the row, so the newest are always read again."""

# Whether anything old has changed, as it does when history is cleared or expires.
_CHECKSUM = f"""
    SELECT count(*), total(visit_time), total(length(title)), (SELECT count(*) FROM history_items WHERE id <= :item)
    FROM {VISITS} WHERE id <= :visit
"""


class VisitedPage(NamedTuple):
    key: str
    url: str
    title: str
    """The newest that it has had; empty if it never had one."""
    times: Sequence[float]
    """Of its visits, oldest first, in seconds since 2001."""
    profiles: tuple[str, ...]
    folded_url: str
    folded_text: str
    """The title and the URL."""

    def visits_between(self, low: float, high: float) -> Sequence[float]:
        return self.times[bisect_left(self.times, low) : bisect_left(self.times, high)]


def merged(pages: Iterable[VisitedPage]) -> dict[str, VisitedPage]:
    """One page for each key, last visited first. Profiles share pages, and URLs can differ only in a secret."""
    found: dict[str, VisitedPage] = {}
    repeats: dict[str, list[VisitedPage]] = defaultdict(list)
    for page in sorted(pages, key=lambda page: page.times[-1], reverse=True):
        if found.setdefault(page.key, page) is not page:
            repeats[page.key].append(page)
    for key, others in repeats.items():
        same = [found[key], *others]
        found[key] = next((page for page in same if page.title), same[0])._replace(
            times=sorted(time for page in same for time in page.times),
            profiles=tuple(dict.fromkeys(profile for page in same for profile in page.profiles)),
        )
    return found


class History:
    def __init__(self, profile: str, store: Store) -> None:
        self.store = store
        self._profiles = (profile,)
        self._lock = threading.Lock()
        self._stamp: Hashable = None
        self._by_item: dict[int, VisitedPage] = {}
        self._pages: dict[str, VisitedPage] = {}
        self._settled = {"visit": 0, "item": 0}
        self._checksum: tuple[object, ...] | None = None
        self._unsettled_items: set[int] = set()

    def pages(self) -> dict[str, VisitedPage]:
        """By key, last visited first. The same object comes back until the store changes."""
        with self._lock:
            stamp = self.store.stamp()
            if stamp != self._stamp:
                self._refresh()
                self._stamp = stamp
            return self._pages

    def _refresh(self) -> None:
        # The new marks come first: whatever Safari writes while the rows are read then counts as a change next time.
        ((visit, item),) = self.store.query(f"SELECT max(id), (SELECT max(id) FROM history_items) FROM {VISITS}")
        settled = {"visit": max((visit or 0) - UNSETTLED_VISITS, 0), "item": item or 0}
        checksum = self._checksum_at(settled)
        unsettled = self._items_visited_after(settled["visit"])
        if self._checksum and self._checksum_at(self._settled) == self._checksum:
            items = self._unsettled_items | self._items_visited_after(self._settled["visit"])
            fresh = self._read(items)
            for gone in items - fresh.keys():
                self._by_item.pop(gone, None)
            self._by_item |= fresh
        else:
            self._by_item = self._read(None)
        self._settled, self._checksum, self._unsettled_items = settled, checksum, unsettled
        self._pages = merged(self._by_item.values())

    def _checksum_at(self, marks: dict[str, int]) -> tuple[object, ...]:
        return tuple(self.store.query(_CHECKSUM, marks)[0])

    def _items_visited_after(self, visit: int) -> set[int]:
        return {row[0] for row in self.store.query(f"SELECT history_item FROM {VISITS} WHERE id > ?", [visit])}

    def _read(self, items: set[int] | None) -> dict[int, VisitedPage]:
        """These items, or all. A URL that only ever redirected, untitled, is no page; a titled one was really read."""
        among = "" if items is None else "AND history_item IN (SELECT value FROM json_each(?))"
        parameters = [] if items is None else [json_list(items)]
        shown = (
            f"typeof(visit_time) IN ('real', 'integer') AND NOT IFNULL({self.store.column(VISITS, 'synthesized')}, 0)"
        )
        times = defaultdict(list)
        for item, time in self.store.query(
            f"SELECT history_item, visit_time FROM {VISITS} WHERE {shown} {among}", parameters
        ):
            times[item].append(time)
        rows = self.store.query(
            f"""SELECT history_item, url, (
                    SELECT title FROM {VISITS} titled WHERE titled.history_item = history_items.id AND trim(title) != ''
                    ORDER BY visit_time DESC LIMIT 1
                ) AS newest_title
                FROM {VISITS} JOIN history_items ON history_items.id = history_item
                WHERE typeof(url) = 'text' {among} GROUP BY history_item
                HAVING newest_title IS NOT NULL OR max({self.store.column(VISITS, "redirect_destination")} IS NULL)""",
            parameters,
        )
        return {item: self._page(url, title, times[item]) for item, url, title in rows if item in times}

    def _page(self, stored_url: str, stored_title: object, times: list[float]) -> VisitedPage:
        url, title = redact_url(stored_url), redact_title(stored_title)
        folded_url = fold(readable(url))
        times.sort()
        return VisitedPage(page_key(url), url, title, times, self._profiles, folded_url, f"{fold(title)} {folded_url}")
