"""The thread that checks the standing watches while there are any, and fires them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import structlog

from pomona.api import Degraded, Hit, Person, ToolError
from pomona.index.items import Item
from pomona.index.news import LATE_DELIVERY_SECONDS
from pomona.system.faults import describe
from pomona.watching.caller import Caller
from pomona.watching.look import Found, Look
from pomona.watching.mark import LostPlaceError, Mark
from pomona.watching.waiting import Vigil
from pomona.watching.watches import Watch, Watches

MAX_HITS = 5
STOP_SECONDS = 5

log = structlog.get_logger()


class Keeper:
    def __init__(self, watches: Watches, config_path: Path, notify: Callable[[Sequence[Hit]], bool]) -> None:
        self.watches = watches
        self.problems: dict[str, list[Degraded]] = {}
        """For each waiting watch, what its last check could not see."""
        self.has_checked = threading.Event()
        """Clear from the start of the host until it has seen what came while none ran."""
        self.has_checked.set()
        self._config_path = config_path
        self._notify = notify
        self._lock = threading.Lock()
        self._running: tuple[threading.Thread, Vigil] | None = None
        self._telling: list[threading.Thread] = []
        self._one_notice = threading.Lock()
        self._closed = False
        self._marks: dict[str, Mark] = {}

    def start(self, caller_for: Callable[[Mapping[str, str]], Caller]) -> None:
        """`caller_for` makes a request of a client with these variables."""
        self.watches.on_change = partial(self._wake, caller_for)
        if self.watches.waiting():
            self.has_checked.clear()
            self._wake(caller_for)

    def close(self) -> None:
        with self._lock:
            self._closed, running = True, self._running
        if running:
            running[1].stir()
            running[0].join(STOP_SECONDS)
        deadline = time.monotonic() + STOP_SECONDS
        for thread in self._telling:
            thread.join(max(deadline - time.monotonic(), 0))

    def _wake(self, caller_for: Callable[[Mapping[str, str]], Caller]) -> None:
        with self._lock:
            if self._running:
                self._running[1].stir()
            elif not self._closed:
                vigil = Vigil()
                thread = threading.Thread(target=self._run, args=[caller_for, vigil], name="pomona-watch", daemon=True)
                self._running = thread, vigil
                thread.start()

    def _still_waiting(self) -> list[Watch]:
        with self._lock:
            waiting = [] if self._closed else self.watches.waiting()
            if not waiting:
                self._running = None
            return waiting

    def _run(self, caller_for: Callable[[Mapping[str, str]], Caller], vigil: Vigil) -> None:
        with closing(vigil):
            while waiting := self._still_waiting():
                paths, lagging = {self._config_path}, False
                troubles: set[str] = set()
                problems: dict[str, list[Degraded]] = {}
                for watch in waiting:
                    try:
                        call = caller_for(watch.scope)
                        look = self._check(watch, call)
                        own, blind = look.paths()
                        paths, troubles, lagging = paths | own, troubles | blind, lagging or look.lagging
                        problems[watch.id] = call.degraded
                    except Exception as error:
                        problems[watch.id] = [_problem(error)]
                        troubles.add(watch.id)
                        self._expire_if_due(watch)
                self.problems = problems
                if not lagging:
                    self.has_checked.set()
                if ends := [each.until for each in self.watches.waiting()]:
                    vigil.plan(paths, troubles, lagging=lagging)
                    left = (min(ends) - datetime.now(UTC)).total_seconds()
                    vigil.wait(left if left > 0 else 1)
        self.has_checked.set()

    def _check(self, watch: Watch, call: Caller) -> Look:
        who = watch.card or watch.filters.person
        look = Look(call, replace(watch.filters.as_query(), person=who))
        wanted = partial(_is_awaited, watch, call.person(who) if who else None)
        mark = self._marks.get(watch.id) or Mark.parse(watch.cursor)
        try:
            found = look.since(mark, MAX_HITS, wanted)
        except LostPlaceError:
            restart = replace(look.start(), begun=mark.begun) if look.is_current else mark
            found = Found(look.dated_since(watch.made.timestamp(), MAX_HITS, wanted), restart)
            if restart != mark and not found.hits:
                self.watches.update(watch.id, cursor=str(restart))
        self._marks[watch.id] = found.mark
        if found.hits:
            self._fire(watch, found.hits)
        elif found.mark.catching_up != mark.catching_up:  # otherwise the stored cursor gives the same, a little slower
            self.watches.update(watch.id, cursor=str(found.mark))
        if not found.hits and not look.lagging:
            self._expire_if_due(watch)
        return look

    def _fire(self, watch: Watch, hits: Sequence[Hit]) -> None:
        """Saved first: a crash may cost the notification, which the catch-up makes up for, but never repeats it."""
        refs = tuple(hit.ref for hit in hits)
        if not self._closed and self.watches.update(watch.id, state="fired", ended=datetime.now(UTC), refs=refs):
            log.info("watch fired")
            thread = threading.Thread(target=self._tell, args=[watch, hits], name="pomona-notify", daemon=True)
            thread.start()
            self._telling = [*filter(threading.Thread.is_alive, self._telling), thread]

    def _tell(self, watch: Watch, hits: Sequence[Hit]) -> None:
        """On a thread of its own: macOS can take half a minute, and the other watches must not wait for that."""
        try:
            with self._one_notice:
                self.watches.update(watch.id, notified=self._notify(hits))
        except Exception as error:
            log.error("notification failed", **describe(error))

    def _expire_if_due(self, watch: Watch) -> None:
        if watch in self.watches.waiting() and watch.until <= (now := datetime.now(UTC)):
            self.watches.update(watch.id, state="expired", ended=now)


def _is_awaited(watch: Watch, person: Person | None, item: Item, added: bool) -> bool:
    """A mail or message counts only if it is new, is not the user's own, and is from the person, not just to them."""
    details, date = item.fields.get("details", {}), item.date or 0
    if details.get("from_me") or details.get("draft") or details.get("unsent"):
        return False
    if watch.until < datetime.now(UTC) and not watch.made.timestamp() <= date <= watch.until.timestamp():
        return False
    if (author := item.author) is None:
        return True
    if date < watch.made.timestamp() - (LATE_DELIVERY_SECONDS if added else 0):
        return False
    return person is None or person.matches(author.handle, author.name or "")


def _problem(error: Exception) -> Degraded:
    if isinstance(error, ToolError):
        return Degraded("watch", error.message, error.hint or "")
    log.error("watch failed", **describe(error))
    return Degraded("watch", f"Checking it failed with {type(error).__name__}.", "The log has the details.")
