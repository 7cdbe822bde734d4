"""`Bookmarks.plist`: the bookmarks and the Reading List, which all profiles share."""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path

from pomona.api import StoreState, UnavailableError, file_stamp, reading
from pomona_safari.decoders.bookmarks import decode
from pomona_safari.models import Shelf

WHAT = "Safari's bookmarks"


class BookmarksFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._kept: tuple[Hashable, Shelf] | None = None

    def stamp(self) -> Hashable:
        with reading(self.path, WHAT):
            self.path.open("rb").close()  # only opening it shows a grant that was revoked
            return file_stamp(self.path)

    def read(self) -> Shelf:
        stamp, kept = self.stamp(), self._kept
        if kept is None or kept[0] != stamp:
            with reading(self.path, WHAT):
                data = self.path.read_bytes()
            try:
                kept = self._kept = (stamp, decode(data))
            except Exception as error:  # plistlib lets the errors of struct, expat and others through
                reason = f"Could not understand {WHAT} at {self.path}."
                hint = "The file is damaged, or Safari was writing it. Open Safari, then try again."
                raise UnavailableError(StoreState.UNKNOWN_SCHEMA, reason, hint) from error
        return kept[1]
