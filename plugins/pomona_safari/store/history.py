"""One profile's `History.db`, kept in memory and brought up to date by reading only what is new."""

from __future__ import annotations

import json
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable

from pomona.api import REDACTED, Store, Table, fold, json_list, redact_url
from pomona_safari.decoders.urls import page_key, readable, redact_title
from pomona_safari.models import VisitedPage
from pomona_safari.store.pages import Pages

VISITS = "history_visits"
REQUIRED = {"history_items": ("id", "url"), VISITS: ("id", "history_item", "visit_time", "title")}
UNSETTLED_VISITS = 200
"""Safari fills in a visit's title and redirect after it writes the row, so the newest are always read again."""

# Whether anything old has changed, as it does when history is cleared or expires.
_CHECKSUM = f"""
    SELECT count(*), total(visit_time), total(length(title)), (SELECT count(*) FROM history_items WHERE id <= :item)
    FROM {VISITS} WHERE id <= :visit
"""
# LIKE knows only ASCII, and nothing of a URL's escapes, so all that has more than that may hold the word.
_MAY_HOLD = f"""
    SELECT url FROM history_items WHERE typeof(url) = 'text' AND (
        url LIKE :word OR instr(url, '%') OR length(url) != length(CAST(url AS BLOB)) OR id IN (
            SELECT history_item FROM {VISITS} WHERE title LIKE :word OR length(title) != length(CAST(title AS BLOB))
        )
    ) LIMIT :limit
"""


class History:
    def __init__(self, profile: str, store: Store) -> None:
        self.store = store
        self._profiles = (profile,)
        self._lock = threading.Lock()
        self._stamp: Hashable = None
        self._by_item: dict[int, VisitedPage] = {}
        self._pages = Pages()
        self._settled = {"visit": 0, "item": 0}
        self._checksum: tuple[object, ...] | None = None
        self._unsettled_items: set[int] = set()

    def pages(self) -> Pages:
        """The same object comes back until the store changes."""
        with self._lock:
            stamp = self.store.stamp()
            if stamp != self._stamp:
                self._refresh()
                self._stamp = stamp
            return self._pages

    @property
    def in_memory(self) -> bool:
        return self._checksum is not None

    def urls_that_may_hold(self, word: str, limit: int) -> list[str]:
        """Redacted. The word has only ASCII letters and digits."""
        return [redact_url(row[0]) for row in self.store.query(_MAY_HOLD, {"word": f"%{word}%", "limit": limit})]

    def pages_at(self, urls: Iterable[str]) -> Iterable[VisitedPage]:
        """Straight from the store: those with these redacted URLs, whatever secrets they have, and a few others."""
        parts = (url.partition(REDACTED) for url in urls)
        ranges = {(start, f"{start}\U0010ffff" if secret else start) for start, secret, _ in parts}
        rows = self.store.query(
            """SELECT history_items.id FROM json_each(?) CROSS JOIN history_items
               WHERE url BETWEEN json_extract(value, '$[0]') AND json_extract(value, '$[1]')""",
            [json.dumps(list(ranges))],
        )
        return self._read({row[0] for row in rows}).values()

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
        self._pages = Pages(self._by_item.values())

    def _checksum_at(self, marks: dict[str, int]) -> tuple[object, ...]:
        return tuple(self.store.query(_CHECKSUM, marks)[0])

    def _items_visited_after(self, visit: int) -> set[int]:
        return {row[0] for row in self.store.query(f"SELECT history_item FROM {VISITS} WHERE id > ?", [visit])}

    def _read(self, items: set[int] | None) -> dict[int, VisitedPage]:
        """These items, or all. A URL that only ever redirected, untitled, is no page; a titled one was really read."""
        among = "" if items is None else "AND history_item IN (SELECT value FROM json_each(?))"
        parameters = [] if items is None else [json_list(items)]
        visits = Table(self.store, VISITS)
        shown = f"typeof(visit_time) IN ('real', 'integer') AND NOT {visits.field('synthesized:int')}"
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
                HAVING newest_title IS NOT NULL OR max({visits.field("redirect_destination")} IS NULL)""",
            parameters,
        )
        return {item: self._page(url, title, times[item]) for item, url, title in rows if item in times}

    def _page(self, stored_url: str, stored_title: object, times: list[float]) -> VisitedPage:
        url, title = redact_url(stored_url), redact_title(stored_title)
        folded_url = fold(readable(url))
        times.sort()
        return VisitedPage(page_key(url), url, title, times, self._profiles, folded_url, f"{fold(title)} {folded_url}")
