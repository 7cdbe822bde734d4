"""Sleeping until a store changes, and knowing when to look again."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from pomona.api import FileEvents, Query, ToolError
from pomona.watching.caller import Caller
from pomona.watching.look import Found, Look
from pomona.watching.mark import Mark

MAX_WAITERS = 16
SETTLE_SECONDS = 0.05
SECOND_LOOK_SECONDS = 1
"""SQLite writes its WAL before it publishes the commit, and the publishing causes no event."""
PAUSE_SECONDS = 0.5
"""The least time between looks, however busy a store is."""
MAX_RETRY_SECONDS = 600
CANCEL_SECONDS = 0.5


class Vigil:
    """One thread's wait. With every store readable and the index current, only an event ends it."""

    def __init__(self) -> None:
        self._stirred = threading.Event()
        self._events = FileEvents(lambda _: self.stir())
        self._followed: set[Path] = set()
        self._troubles: set[object] = set()
        self._retry_seconds = 0.0
        self._looked = -math.inf
        self._second_look = self._next_look = math.inf

    def stir(self) -> None:
        self._stirred.set()

    def plan(self, paths: set[Path], troubles: Collection[object], *, lagging: bool) -> None:
        """After a look. `troubles` are what no event will tell of: they are tried again, ever more rarely."""
        unfollowed = self._events.follow(paths)
        if paths - unfollowed - self._followed:  # it may have changed between the look and now
            self.stir()
        self._followed, self._looked = paths - unfollowed, time.monotonic()
        earlier, self._troubles = self._troubles, {*troubles, *unfollowed}
        self._retry_seconds = min(2 * self._retry_seconds, MAX_RETRY_SECONDS) if self._troubles <= earlier else 1
        pause = PAUSE_SECONDS if lagging else self._retry_seconds if self._troubles else math.inf
        self._next_look = self._looked + pause

    def wait(self, seconds: float, cancelled: threading.Event | None = None) -> None:
        """Until it is time to look, or for that long."""
        end = min(time.monotonic() + seconds, self._next_look, self._second_look)
        while (left := end - time.monotonic()) > 0 and not (cancelled and cancelled.is_set()):
            if self._stirred.wait(min(left, CANCEL_SECONDS) if cancelled else left):
                time.sleep(max(SETTLE_SECONDS, self._looked + PAUSE_SECONDS - time.monotonic()))
                self._stirred.clear()
                self._second_look = time.monotonic() + SECOND_LOOK_SECONDS
                return
        if self._second_look <= time.monotonic():
            self._second_look = math.inf

    def close(self) -> None:
        self._events.close()


def await_changes(call: Caller, query: Query, mark: Mark | None, limit: int, seconds: float) -> Found:
    """What has changed since the mark, or since now. If nothing has, the first that does within that time."""
    deadline = time.monotonic() + seconds
    if seconds and len(call.waiters) >= MAX_WAITERS:
        raise ToolError(f"{MAX_WAITERS} calls are waiting already.", "Leave out wait_seconds, or use apple_watch.")
    with closing(Vigil()) as vigil:
        try:
            while True:
                if seconds:
                    call.waiters.add(vigil)
                fresh = call.afresh()
                look = Look(fresh, query)
                found = look.since(mark, limit) if mark else Found([], look.start())
                if found.hits or time.monotonic() >= deadline:
                    break
                mark, (paths, blind) = found.mark, look.paths()
                vigil.plan({*paths, call.config_path}, blind, lagging=look.lagging)
                vigil.wait(deadline - time.monotonic(), call.cancelled)
                if call.cancelled.is_set():
                    break
        finally:
            call.waiters.discard(vigil)
    report(fresh, call)
    return found


def report(fresh: Caller, call: Caller) -> None:
    """What the last look lacked is what the client's result lacks."""
    for gap in fresh.degraded:
        call.degrade(gap)
    call.echoes.update(fresh.echoes)
