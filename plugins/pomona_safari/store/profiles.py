"""Where each profile keeps its history, and what the user calls it."""

from __future__ import annotations

from pathlib import Path

from pomona.api import Account, IndexMode, Store, StoreState, UnavailableError, reading
from pomona_safari.models import DEFAULT_PROFILE

LIBRARY = Path("Library/Safari")
CONTAINER = Path("Library/Containers/com.apple.Safari/Data/Library/Safari")
HISTORY_FILE = "History.db"
BOOKMARKS_FILE = "Bookmarks.plist"
TABS_FILE = "SafariTabs.db"
PROFILE_SUBTYPE = 2


class Profiles:
    def __init__(self, home: Path, only_store: Path | None, mode: IndexMode) -> None:
        self._home = home
        self._only_store = only_store
        required = {"bookmarks": ("title", "subtype", "external_uuid")}
        self._tabs = Store(home / CONTAINER / TABS_FILE, "Safari's profiles", required=required, mode=mode)

    def default_history(self) -> Path:
        usual, contained = (self._home / folder / HISTORY_FILE for folder in (LIBRARY, CONTAINER))
        with reading(usual, "Safari's history"):
            return self._only_store or (contained if not usual.exists() and contained.exists() else usual)

    def other_histories(self) -> dict[str, Path]:
        """By the profile's id. Raises `UnavailableError`, as absent if Safari has no profiles."""
        folder = self._home / CONTAINER / "Profiles"
        with reading(folder, "Safari's profiles"):
            return {} if self._only_store else {path.name: path / HISTORY_FILE for path in sorted(folder.iterdir())}

    def account(self, profile: str) -> Account:
        """A profile whose name cannot be read goes by its id."""
        try:
            name = self._tabs.cached(Profiles, self._names).get(profile.upper())
            lost = False
        except UnavailableError as error:
            name, lost = None, error.state is not StoreState.ABSENT
        if profile == DEFAULT_PROFILE:
            return Account(profile, name or "Personal", ("default",), named=not lost)
        return Account(profile, name or profile, named=bool(name))

    def _names(self) -> dict[str, str]:
        rows = self._tabs.query(
            "SELECT upper(external_uuid), title FROM bookmarks WHERE subtype = ?", [PROFILE_SUBTYPE]
        )
        return {row[0]: row[1] for row in rows}
