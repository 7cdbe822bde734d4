"""What was said around a hit and after it. A query's filters do not narrow that; the client's scope does."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import islice

from pomona.api import Category, DateRange, Query, excerpt, from_unix_time, handle_forms, make_ref
from pomona.index.filters import Filter
from pomona.index.items import Item
from pomona.index.storage import Parts
from pomona.search.caller import Caller
from pomona.search.gathering import point_filter
from pomona.search.ranking import identity
from pomona.search.targets import Target

MAX_FOLLOWING_LINES = 3
FOLLOWING_BYTES = 120
"""Lines are added until they say this much."""
LINE_CHARS = 160
SELF_CONTAINED_BYTES = 100
MAX_PAUSE_SECONDS = 12 * 3600
MAX_COUNTED = 100
NEWEST_TRIED = 5
"""While the index lags, the very newest may be gone from the store."""
MAX_LOOKED_UP = 200
EXCHANGE_SPAN = timedelta(days=30)

Shown = dict[str, object]


class Conversations:
    def __init__(
        self,
        call: Caller,
        parts: Parts,
        targets: Mapping[str, Target],
        still_true: Callable[[Item, Target], bool],
    ) -> None:
        """`targets` select all that the client may see."""
        self._call = call
        self._catalogue = parts.catalogue
        self._shards = parts.shards
        self._targets = targets
        self._still_true = still_true
        self._filters: dict[str, Filter] = {}

    def around(self, item: Item, text: str, author: Callable[[Item], str | None], *, in_full: bool) -> Shown:
        """`later`; and with `in_full`, a chat's completing lines and the exchange in other apps, which cost more."""
        if not item.fields.get("thread") or item.date is None or item.author is None:
            return {}
        if item.is_chat_line and item.is_by_machine:  # a short code's next text is no reply
            return {}
        where = self._visible(item.surface)
        beside = partial(self._catalogue.in_thread, where, item)
        following = self._catalogue.count_after(where, item, MAX_COUNTED)
        shown: Shown = {}
        if item.is_chat_line:
            asks, brief = "?" in text or "？" in text, len(text.encode()) < SELF_CONTAINED_BYTES
            if in_full and brief and not asks:
                shown["preceded_by"] = self._lines(item, beside("before", 1), author)
            if following and (text.rstrip().endswith(("?", "？")) or (in_full and (asks or brief))):
                near = {identity(each): each for each in beside("after", 2 * MAX_FOLLOWING_LINES)}.values()
                shown["followed_by"] = self._lines(item, islice(near, MAX_FOLLOWING_LINES), author)
        if following:
            shown["later"] = self._later(beside("after", NEWEST_TRIED, furthest=True), following)
        elif in_full and item.category is Category.PERSON:
            shown["later"] = self._exchange(item)
        return {key: value for key, value in shown.items() if value}

    def _lines(self, item: Item, near: Iterable[Item], author: Callable[[Item], str | None]) -> list[Shown]:
        lines: list[Shown] = []
        said, last = 0, item.date or 0
        for each in filter(self._is_true, near):
            if said >= FOLLOWING_BYTES or abs((each.date or 0) - last) > MAX_PAUSE_SECONDS:
                break
            text = excerpt(each.body(self._catalogue.text(each.id)), size=LINE_CHARS)
            lines.append({"ref": self._ref(each), "from": "me" if _is_own(each) else author(each), "text": text})
            said, last = said + len(text.encode()), each.date or 0
        return lines

    def _later(self, newest_first: Iterable[Item], count: int) -> Shown | None:
        newest = next(filter(self._is_true, newest_first), None)
        return {"count": count, "ref": self._ref(newest)} if newest else None

    def _exchange(self, item: Item) -> Shown | None:
        """People agree on something by mail, and change it by text."""
        others = [each for each in item.people if each.role == ("to" if _is_own(item) else "from")]
        start = from_unix_time(item.date)
        if len(others) != 1 or start is None or self._targets.keys() == {item.surface}:
            return None
        person = self._call.person(others[0].handle) if "@" in others[0].handle or "+" in others[0].handle else None
        if person is None:
            return None
        if start >= self._call.now:
            return None
        dates = DateRange(start, min(start + EXCHANGE_SPAN, self._call.now))
        said: list[Item] = []
        for surface in self._targets.keys() - {item.surface}:
            if self._targets[surface].view.surface.source.categorises:
                theirs = self._catalogue.facets.of(surface, "handle", handle_forms(person.handles))
                where = self._visible(surface).within(dates).requiring(theirs)
                said += islice(_between_two(self._scan(where)), MAX_COUNTED)
        later = self._later(sorted(said, key=lambda each: -(each.date or 0)), min(len(said), MAX_COUNTED))
        return later and {**later, "with": person.name}

    def _scan(self, where: Filter) -> Iterable[Item]:
        """The catalogue would test all of a month's items for the person. Qdrant knows which are theirs."""
        if where.impossible or (shard := self._shards.get(where.surface)) is None:
            return ()
        chunks = shard.matching(point_filter(self._catalogue, where), MAX_LOOKED_UP)
        if len(chunks) < MAX_LOOKED_UP:
            where = replace(where, items=self._catalogue.items_of(chunks))
        return self._catalogue.scan(where)

    def _visible(self, surface: str) -> Filter:
        if surface not in self._filters:
            where = self._filters[surface] = self._targets[surface].filter(self._catalogue, Query(), None)
            where.forbidden |= self._catalogue.facets.of(surface, "label", ["draft"])
        return self._filters[surface]

    def _is_true(self, item: Item) -> bool:
        return self._still_true(item, self._targets[item.surface])

    def _ref(self, item: Item) -> str:
        return make_ref(self._targets[item.surface].view.surface.app, item.key)


def _is_own(item: Item) -> bool:
    return "sent" in item.fields.get("labels", ())


def _between_two(items: Iterable[Item]) -> Iterator[Item]:
    return (each for each in items if each.category is Category.PERSON and len(each.fields["people"]) <= 2)
