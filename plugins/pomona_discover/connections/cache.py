"""Results that take long to compute: the last one is served while a single refresh runs."""

from __future__ import annotations

import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

FIRST_WAIT_SECONDS = 20.0  # well within an MCP client's time-out
REFRESH_WAIT_SECONDS = 0.1  # enough for a small library, which then never shows a stale result
KEPT_RESULTS = 6

T = TypeVar("T")

State = Literal["ready", "refreshing", "running"]


@dataclass(frozen=True)
class Edition(Generic[T]):
    value: T
    content: Hashable
    name: str


@dataclass
class _Slot(Generic[T]):
    latest: Edition[T] | None = None
    refresh: Future[None] | None = None


class Cache(Generic[T]):
    def __init__(self, kept: int = KEPT_RESULTS) -> None:
        self._kept = kept
        self._slots: OrderedDict[Hashable, _Slot[T]] = OrderedDict()
        self._lock = threading.Lock()

    def get(
        self, key: Hashable, content: Hashable, compute: Callable[[T | None], T]
    ) -> tuple[Edition[T] | None, State]:
        """The result kept under `key`, renewed if `content` has changed. `compute` is given the previous one."""
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._kept:
                self._slots.popitem(last=False)
            if slot.latest and slot.latest.content == content:
                return slot.latest, "ready"
            if slot.refresh is None or (slot.refresh.done() and not slot.refresh.exception()):
                slot.refresh = Future()
                arguments = (slot, slot.refresh, content, compute)
                threading.Thread(target=self._renew, args=arguments, name="pomona-connections", daemon=True).start()
            refresh, patience = slot.refresh, REFRESH_WAIT_SECONDS if slot.latest else FIRST_WAIT_SECONDS
        wait([refresh], patience)
        with self._lock:
            # A failure is reported once, even if nobody was waiting when it happened. The next call tries again.
            if refresh.done() and (failure := refresh.exception()):
                if slot.refresh is refresh:
                    slot.refresh = None
                raise failure
            if slot.latest is None:
                return None, "running"
            return slot.latest, "ready" if slot.latest.content == content else "refreshing"

    def _renew(self, slot: _Slot[T], done: Future[None], content: Hashable, compute: Callable[[T | None], T]) -> None:
        try:
            edition = Edition(compute(slot.latest.value if slot.latest else None), content, uuid.uuid4().hex[:8])
        except Exception as error:
            done.set_exception(error)
        else:
            with self._lock:
                slot.latest = edition
                done.set_result(None)
