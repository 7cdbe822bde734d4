"""Quick results that several tools, and one call after another, would each work out again."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from pomona.api import Query
from pomona_discover.settings import DiscoverContext

KEPT_RESULTS = 6

T = TypeVar("T")


class Memo(Generic[T]):
    """A result is kept for clients that may see the same, and only until any of their apps changes."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Hashable, T]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, ctx: DiscoverContext, compute: Callable[[], T], key: Hashable = None) -> T:
        version = ctx.library.version(Query(), vectors=False)
        slot = (version.scope, key)
        with self._lock:
            kept = self._kept.get(slot)
        if kept and kept[0] == version.content:
            return kept[1]
        result = compute()
        with self._lock:
            self._kept[slot] = (version.content, result)
            self._kept.move_to_end(slot)
            if len(self._kept) > KEPT_RESULTS:
                self._kept.popitem(last=False)
        return result
