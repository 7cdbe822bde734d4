"""The folder of SQLite files in which Reminders keeps its accounts, about one in each."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from pathlib import Path

from pomona.api import IndexMode, Store, StoreSet, StoreState, UnavailableError, reading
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
        # A damaged file costs only its own account, but a denial is of the whole folder.
        self._set = StoreSet(lambda path: Store(path, WHAT, required={}, mode=mode), fatal=[StoreState.DENIED])
        self._kept: tuple[Hashable, Snapshot] | None = None

    def stores(self) -> list[Store]:
        return self._set.readable(self._paths())

    def stamp(self) -> Hashable:
        return self._set.stamps(self._paths())

    def snapshot(self) -> Snapshot:
        stamp = self.stamp()
        kept = self._kept
        if kept is None or kept[0] != stamp:
            kept = self._kept = (stamp, self._read())
        return kept[1]

    def attachment(self, digest: str) -> Path | None:
        files = next(iter(self._paths().values())).parent.parent / "Files"
        return next(files.glob(f"Account-*/Attachments/{digest}.*"), None)

    def _read(self) -> Snapshot:
        survey = self._set.contents(self._paths(), lambda _, store: read_store(store, self._region))
        survey.require(self._never_used(), lambda part: part.lists)
        lists = (each for part in survey.answers.values() for each in part.lists.values())
        reminders = (each for part in survey.answers.values() for each in part.reminders.values())
        return Snapshot(lists, reminders, survey.failures.values())

    def _paths(self) -> dict[str, Path]:
        for place in self._places:
            try:
                with reading(place, WHAT):
                    if place.is_file():
                        return {place.name: place}
                    names = [path.name for path in place.iterdir()]
            except UnavailableError as error:
                if error.state is StoreState.DENIED:
                    raise
                continue
            if found := sorted(name for name in names if name.endswith(".sqlite") and not name.startswith(".")):
                return {name: place / name for name in found}
        raise self._never_used()

    def _never_used(self) -> UnavailableError:
        return UnavailableError(
            StoreState.ABSENT,
            f"Could not find a Reminders store with any list at {self._places[0]}.",
            "Open Reminders once so that it creates its store, or correct the path in the settings.",
        )
