"""The standing watches, and the file that keeps them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from pomona.api import Category, DateRange, Query, ToolError
from pomona.api.files import VersionedList
from pomona.api.lists import split_list

FILE_NAME = "watches.json"
FORMAT_VERSION = 1
MAX_WAITING = 50
KEPT_AFTER_ENDING = timedelta(days=30)
_SURFACES = "POMONA_SURFACES"


@dataclass(frozen=True, kw_only=True)
class Filters:
    query: str | None = None
    surfaces: tuple[str, ...] = ()
    account: str | None = None
    folder: str | None = None
    person: str | None = None
    category: tuple[Category, ...] = ()
    after: datetime | None = None
    before: datetime | None = None

    def as_query(self) -> Query:
        return Query(
            text=self.query or "",
            surfaces=self.surfaces,
            account=self.account,
            folder=self.folder,
            person=self.person,
            categories=self.category,
            dates=DateRange(self.after, self.before),
        )


@dataclass(frozen=True, kw_only=True)
class Watch:
    id: str
    filters: Filters
    card: str | None = None
    """The ref of the person's card, since a name may later fit two."""
    scope: dict[str, str]
    """The variables that bound the client that made it, and no others."""
    made: datetime
    until: datetime
    cursor: str
    state: Literal["waiting", "fired", "expired"] = "waiting"
    ended: datetime | None = None
    refs: tuple[str, ...] = ()
    """What made it fire. Their text is read when it is shown, within the reader's scope."""
    notified: bool = False
    told: bool = False
    """Whether a catch-up has listed it."""

    def is_visible_to(self, scope: Mapping[str, str]) -> bool:
        """To a client that has every app that it covers, and no bound that its maker lacked."""
        apps, covered = _apps(scope), set(self.filters.surfaces) or _apps(self.scope)
        has_apps = not apps or bool(covered and covered <= apps)
        bounds = scope.keys() - {_SURFACES} - _switched_on(scope)
        no_tighter = all(self.scope.get(name) == scope[name] for name in bounds)
        return has_apps and no_tighter and _switched_on(self.scope) <= _switched_on(scope)


def _switched_on(scope: Mapping[str, str]) -> set[str]:
    """The variables that give a client an opt-in plugin. They widen its scope, where all others narrow it."""
    switches = (name for name in scope if name.endswith("_ENABLED"))
    return {name for name in switches if scope[name].lower() in ("1", "true", "yes", "on", "t", "y")}


def _apps(scope: Mapping[str, str]) -> set[str]:
    return {name.lower() for name in split_list(scope.get(_SURFACES, ""))}


class Watches:
    def __init__(self, path: Path) -> None:
        self.on_change: Callable[[], None] = lambda: None
        advice = "Restore it, or delete it and add the watches again."
        self._file = VersionedList(path, "watches", Watch, if_damaged=advice, version=FORMAT_VERSION)
        self._lock = threading.RLock()
        self._known: dict[str, Watch] | None = None

    def all(self) -> list[Watch]:
        with self._lock:
            return list(self._load().values())

    def waiting(self) -> list[Watch]:
        """A file that cannot be read has none, and the tool says why."""
        with suppress(ToolError):
            return [each for each in self.all() if each.state == "waiting"]
        return []

    def add(self, watch: Watch) -> Watch:
        """One that is waiting for the same is renewed instead, so that a repeated call brings no second notice."""
        with self._changing() as known:
            waiting = self.waiting()
            alike = (each for each in waiting if (each.filters, each.scope) == (watch.filters, watch.scope))
            if same := next(alike, None):
                watch = replace(same, until=watch.until)
            elif len(waiting) >= MAX_WAITING:
                raise ToolError(f"{MAX_WAITING} watches are waiting already.", "Remove one first.")
            known[watch.id] = watch
        self.on_change()
        return watch

    def remove(self, watch_id: str) -> None:
        with self._changing() as known:
            known.pop(watch_id, None)
        self.on_change()

    def update(self, watch_id: str, **fields: Any) -> bool:
        """False if it was removed meanwhile. On a full disk the change holds in memory, so nothing fires twice."""
        with self._lock:
            known = self._load()
            if found := watch_id in known:
                known[watch_id] = replace(known[watch_id], **fields)
                with suppress(OSError):
                    self._file.write(list(known.values()))
            return found

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Watch]]:
        with self._lock:
            known = dict(self._load())
            yield known
            try:
                self._file.write(list(known.values()))
            except OSError as error:
                problem = f"Could not write {self._file.path}: {error.strerror}."
                raise ToolError(problem, "Nothing was changed.") from error
            self._known = known

    def _load(self) -> dict[str, Watch]:
        if self._known is None:
            try:
                self._known = {each.id: each for each in self._file.read()}
            except ToolError as error:
                raise ToolError(error.message, f"{error.hint} Until then no watch fires.") from None
        oldest = datetime.now(UTC) - KEPT_AFTER_ENDING
        self._known = {key: each for key, each in self._known.items() if not each.ended or each.ended > oldest}
        return self._known
