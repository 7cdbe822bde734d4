"""What the source reads from: the store, or without Full Disk Access the app."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from pomona_notes.models import Attachment, Folder, Note


class Notebook(Protocol):
    """Only what the user can see is in it, and nothing of a locked note's content."""

    def stamp(self) -> Hashable: ...

    def folders(self) -> Mapping[Any, Folder]: ...

    def notes(self) -> Collection[Note]:
        """Last edited first."""

    def find(self, ids: Sequence[str]) -> list[Note]: ...

    def bodies(self, notes: Sequence[Note]) -> Mapping[str, bytes | str | None]:
        """By note id: the store's blob, or the app's plain text."""

    def attachments(self, notes: Sequence[Note]) -> Mapping[str, Sequence[Attachment]]:
        """By note id."""

    def file(self, attachment: Attachment) -> Path | None: ...
