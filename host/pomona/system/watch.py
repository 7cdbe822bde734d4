"""Running a plugin's code so that the caller outlives it: on another thread, and for a limited time.

A thread cannot be stopped, so a call that runs out of time is left behind. Until it returns, further calls of its
kind are refused at once, apart from a rare trial.
"""

from __future__ import annotations

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

import structlog

from pomona.system.faults import PluginHungError

STALLED_SECONDS = 2.0
"""After this long, nobody who has other work waits for a call."""
RETRY_SECONDS = 5
"""The pause before the first trial. It doubles with each thread that is lost."""
TRIAL_SECONDS = 0.25
MAX_LOST_THREADS = 8
MAX_IDLE_THREADS = 8
MAX_LIMIT_SECONDS = 600
LOOK_SECONDS = 0.25

T = TypeVar("T")
Steps = Generator["Errand[Any] | None", None, T]
"""Work in steps. A step that gives an errand cannot go on before that is `ready`."""

log = structlog.get_logger()

_within: ContextVar[tuple[Errand[Any], ...]] = ContextVar("errands", default=())


@dataclass
class _Record:
    """How one kind of call has fared."""

    lost: set[Errand[Any]] = field(default_factory=set)
    refused_until: float | None = None
    """None while it is in good standing."""
    longest: float = 0


class Watch:
    """One plugin's calls. `what` names a kind of call in messages; each kind is judged by itself."""

    def __init__(self, plugin: str) -> None:
        self.plugin = plugin
        self._lock = threading.Lock()
        self._records: defaultdict[str, _Record] = defaultdict(_Record)

    def call(self, what: str, function: Callable[[], T], limit: float) -> T:
        """What the function returns or raises, or else `PluginHungError`."""
        errand = self.start(what, function, limit)
        errand.wait(TRIAL_SECONDS if errand.is_trial else None)
        return errand.result()

    def start(self, what: str, function: Callable[[], T], limit: float, *, elastic: bool = False) -> Errand[T]:
        """An `elastic` limit grows to fit a call that was late but did return, as a huge store's may."""
        with self._lock:
            record = self._records[what]
            if record.refused_until is not None and (
                time.monotonic() < record.refused_until or len(record.lost) >= MAX_LOST_THREADS
            ):
                raise PluginHungError(self.plugin, what)
            if elastic:
                limit = max(limit, min(2 * record.longest, MAX_LIMIT_SECONDS))
            errand: Errand[T] = Errand(self, what, limit, is_trial=record.refused_until is not None)
            if errand.is_trial:
                self._refuse(record, errand)
        context, name = copy_context(), threading.current_thread().name
        _on_another_thread(name, lambda: context.run(errand.run, function))
        return errand

    def is_hung(self, what: str) -> bool:
        with self._lock:
            record = self._records[what]
            return bool(record.lost) and record.refused_until is not None

    def give_up(self, errand: Errand[Any]) -> None:
        with self._lock:
            record = self._records[errand.what]
            if errand.returned or errand in record.lost:
                return
            self._refuse(record, errand)
        log.error("plugin hung", plugin=self.plugin, call=errand.what)

    def welcome_back(self, errand: Errand[Any], seconds: float) -> None:
        with self._lock:
            errand.returned = True
            record = self._records[errand.what]
            record.longest = max(record.longest, seconds)
            if errand in record.lost:
                record.lost.remove(errand)
                # One that is slow every time must not make every other caller wait, so it has to pass a trial.
                record.refused_until = None if seconds <= errand.limit else 0

    def _refuse(self, record: _Record, errand: Errand[Any]) -> None:
        record.refused_until = time.monotonic() + RETRY_SECONDS * 2 ** min(len(record.lost), MAX_LOST_THREADS)
        record.lost.add(errand)


class Errand(Generic[T]):
    """A call that is under way. One thread waits for it."""

    def __init__(self, watch: Watch, what: str, limit: float, *, is_trial: bool) -> None:
        self.what = what
        self.is_trial = is_trial
        self.returned = False
        self.excuses = 0
        self._watch = watch
        self.limit = limit
        self._started = self._looked = time.monotonic()
        self._counted = 0.0
        self._running = threading.Lock()  # quicker than an Event
        self._running.acquire()
        self._value: T
        self._error: BaseException | None = None

    @property
    def stalled(self) -> bool:
        return not self.returned and (self.is_trial or time.monotonic() - self._started > STALLED_SECONDS)

    @property
    def ready(self) -> bool:
        """Whether it has returned, or run out of time."""
        now = time.monotonic()
        if not self.excuses:
            # A long gap between looks means that the whole process stood still, which is not the plugin's doing.
            self._counted += min(now - self._looked, 4 * LOOK_SECONDS)
        self._looked = now
        return self.returned or self._counted >= self.limit

    def wait(self, timeout: float | None) -> bool:
        """Whether it is `ready`."""
        deadline = float("inf") if timeout is None else time.monotonic() + timeout
        while not self.ready:
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._running.acquire(timeout=min(left, LOOK_SECONDS, self.limit))
        return True

    def awaited(self) -> Steps[T]:
        """`wait` and `result`, for a caller that has other work."""
        while not self.ready:
            yield self
        return self.result()

    def result(self) -> T:
        """Gives up on it, if it has not returned."""
        self._watch.give_up(self)
        if not self.returned:
            raise PluginHungError(self._watch.plugin, self.what)
        if self._error:
            raise self._error
        return self._value

    def run(self, function: Callable[[], T]) -> None:
        _within.set((*_within.get(), self))
        try:
            self._value = function()
        except BaseException as error:
            self._error = error
        _within.set(())  # a cycle through the context would keep a large result until the next collection
        self._watch.welcome_back(self, time.monotonic() - self._started)
        self._running.release()


@contextmanager
def excused() -> Iterator[None]:
    """Stop the clock while a plugin waits for something of the host's that has its own limit, such as a script."""
    errands = _within.get()
    for errand in errands:
        errand.excuses += 1
    try:
        yield
    finally:
        for errand in errands:
            errand.excuses -= 1


# Not a ThreadPoolExecutor: the interpreter would wait for its hung threads at exit.
_idle: list[SimpleQueue[tuple[str, Callable[[], None]]]] = []
os.register_at_fork(after_in_child=_idle.clear)


def _on_another_thread(name: str, work: Callable[[], None]) -> None:
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=[inbox], daemon=True).start()
    inbox.put((name, work))


def _serve(inbox: SimpleQueue[tuple[str, Callable[[], None]]]) -> None:
    thread = threading.current_thread()
    while True:
        thread.name, work = inbox.get()  # a stack dump then shows whose call it is
        work()
        del work
        if len(_idle) >= MAX_IDLE_THREADS:
            return
        thread.name = "pomona-idle"
        _idle.append(inbox)
