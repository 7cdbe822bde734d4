"""Results that take long to compute: the last one is served while a single refresh runs."""

from __future__ import annotations

import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

FIRST_WAIT_SECONDS = 20.0  # well within an MCP client's time-out
# A refresh that is this quick is waited for. A slower one starts this late, or it would slow the call that caused it.
QUICK_SECONDS = 0.15
KEPT_RESULTS = 6

T = TypeVar("T")

State = Literal["ready", "refreshing", "running"]


@dataclass(frozen=True)
class Edition(Generic[T]):
    value: T
    content: Hashable
    name: str
    cpu_seconds: float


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
            slow = slot.latest is not None and slot.latest.cpu_seconds > QUICK_SECONDS
            if slot.refresh is None or (slot.refresh.done() and not slot.refresh.exception()):
                slot.refresh = Future()
                timer = threading.Timer(QUICK_SECONDS * slow, self._renew, (slot, slot.refresh, content, compute))
                timer.name, timer.daemon = "pomona-connections", True
                timer.start()
            refresh = slot.refresh
            patience = FIRST_WAIT_SECONDS if slot.latest is None else 0 if slow else 3 * QUICK_SECONDS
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
        started = time.thread_time()
        try:
            value = compute(slot.latest.value if slot.latest else None)
        except Exception as error:
            done.set_exception(error)
        else:
            with self._lock:
                slot.latest = Edition(value, content, uuid.uuid4().hex[:8], time.thread_time() - started)
                done.set_result(None)
