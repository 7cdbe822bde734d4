"""`exclusions.json`: what each exclusion has matched, so that a rename or an edited card does not undo it."""

from __future__ import annotations

import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pomona.api import ToolError
from pomona.api.excluded import digest
from pomona.api.files import VersionedList
from pomona.config.layers import SettingsError

FORMAT_VERSION = 1
FILE_NAME = "exclusions.json"
CONFIG, CLIENTS = "config", "clients"

Key = tuple[str, str, str, str]
"""The party, the setting, the kind of match, and a digest of the name."""


class Matches:
    def __init__(self, path: Path) -> None:
        advice = "Restore it. Or delete it, and see with `pomona doctor` that each exclusion still matches."
        self._file = VersionedList(path, "matches", tuple[Key, list[str]], if_damaged=advice, version=FORMAT_VERSION)
        self._lock = threading.RLock()
        self._known: dict[Key, frozenset[str]] | None = None
        self._unsaved = False
        self._forgettings = 0

    def of(self, party: str, setting: str) -> Memory:
        """Raises if the file cannot be read: without it, a renamed folder would be shown."""
        with self._lock:
            self._load()
            return Memory(self, party, setting, self._forgettings)

    def add(self, key: Key, matched: Collection[str]) -> frozenset[str]:
        with self._lock:
            known = self._load()
            if not known.get(key, frozenset()).issuperset(matched):
                known[key] = known.get(key, frozenset()).union(matched)
                self._unsaved = True
            self._save()
            return known.get(key, frozenset())

    def keep_only(self, setting: str, names: Collection[str]) -> None:
        """Forget what the config file no longer has. A client's entry cannot be told from one of an absent client."""
        with self._lock, suppress(SettingsError):  # `of` reports it, where it matters
            known, kept = self._load(), set(map(digest, names))
            for key in [key for key in known if key[:2] == (CONFIG, setting) and key[3] not in kept]:
                del known[key]
                self._forgettings += 1
                self._unsaved = True
            self._save()

    def _load(self) -> dict[Key, frozenset[str]]:
        if self._known is None:
            try:
                self._known = {key: frozenset(found) for key, found in self._file.read()}
            except ToolError as error:
                raise SettingsError(f"{error.message} It records what is excluded.", error.hint) from None
        return self._known

    def _save(self) -> None:
        if self._unsaved:
            matches = [(key, sorted(found)) for key, found in sorted(self._load().items())]
            with suppress(OSError):  # on a full disk it holds in memory, and the next use tries again
                self._file.write(matches)
                self._unsaved = False


@dataclass(frozen=True)
class Memory:
    """The matches of one party's entries for one app, or for `exclude_people`."""

    matches: Matches
    party: str
    setting: str
    edition: int
    """Scopes are cached by their limits, and one from before an entry was forgotten must not be used again."""

    def __call__(self, kind: str, entry: str, matched: Collection[str] = ()) -> frozenset[str]:
        return self.matches.add((self.party, self.setting, kind, digest(entry)), matched)
