"""The folder of SQLite files in which Reminders keeps its accounts, about one in each."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path

from pomona.api import IndexMode, Store, StoreState, UnavailableError, reading
from pomona_reminders.models import Snapshot
from pomona_reminders.store.tables import read_store

STORES_PATH = Path("Library/Group Containers/group.com.apple.reminders/Container_v1/Stores")
OLD_STORES_PATH = Path("Library/Reminders/Container_v1/Stores")
WHAT = "the Reminders store"


class RemindersStores:
    """The union of all stores in the first of `places` that has any. Neither size nor age tells which are in use."""

    def __init__(self, places: Sequence[Path], region: str, mode: IndexMode = "auto") -> None:
        self._places = places
        self._region = region
        self._mode = mode
        self._lock = threading.RLock()
        self._stores: dict[Path, Store] = {}
        self._kept: tuple[Hashable, Snapshot] | None = None

    def stores(self) -> list[Store]:
        paths = self._paths()
        with self._lock:
            for gone in self._stores.keys() - paths:
                self._stores.pop(gone).close()
            for path in paths:
                if path not in self._stores:
                    self._stores[path] = Store(path, WHAT, required={}, mode=self._mode)
            return [self._stores[path] for path in paths]

    def stamp(self) -> Hashable:
        return tuple((store.path.name, _stamp(store)) for store in self.stores())

    def snapshot(self) -> Snapshot:
        stamp = self.stamp()
        kept = self._kept
        if kept is None or kept[0] != stamp:
            kept = self._kept = (stamp, self._read())
        return kept[1]

    def attachment(self, digest: str) -> Path | None:
        files = self._paths()[0].parent.parent / "Files"
        return next(files.glob(f"Account-*/Attachments/{digest}.*"), None)

    def _read(self) -> Snapshot:
        parts: list[Snapshot] = []
        failures = []
        for store in self.stores():
            try:
                parts.append(store.cached(read_store, partial(read_store, store, self._region)))
            except UnavailableError as error:
                if error.state is StoreState.DENIED:
                    raise
                failures.append(error)
        lists = [each for part in parts for each in part.lists.values()]
        if not lists:
            raise failures[0] if failures else self._never_used()
        reminders = (each for part in parts for each in part.reminders.values())
        return Snapshot(lists, reminders, failures)

    def _paths(self) -> list[Path]:
        for place in self._places:
            try:
                with reading(place, WHAT):
                    if place.is_file():
                        return [place]
                    names = [path.name for path in place.iterdir()]
            except UnavailableError as error:
                if error.state is StoreState.DENIED:
                    raise
                continue
            if found := sorted(name for name in names if name.endswith(".sqlite") and not name.startswith(".")):
                return [place / name for name in found]
        raise self._never_used()

    def _never_used(self) -> UnavailableError:
        return UnavailableError(
            StoreState.ABSENT,
            f"Could not find a Reminders store with any list at {self._places[0]}.",
            "Open Reminders once so that it creates its store, or correct the path in the settings.",
        )


def _stamp(store: Store) -> Hashable:
    """A damaged file costs only its own account."""
    try:
        return store.stamp()
    except UnavailableError as error:
        if error.state is StoreState.DENIED:
            raise
        return error.state
