"""Roots, folders and files."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pomona.api import Attachment, Container, from_unix_time

KINDS = {
    "document": "pdf doc docx pages odt rtf rtfd txt md markdown tex html htm epub eml",
    "spreadsheet": "xls xlsx xlsm numbers ods csv tsv",
    "presentation": "ppt pptx key odp",
    "image": "jpg jpeg png heic heif gif tif tiff webp bmp svg",
    "audio": "m4a mp3 wav aac aif aiff flac",
    "video": "mov mp4 m4v avi mkv webm",
}
_KIND_OF = {extension: kind for kind, extensions in KINDS.items() for extension in extensions.split()}

IgnoreFiles = tuple[tuple[str, str], ...]
"""The folder and the text of each `.gitignore` that is in force, the outermost first."""


class Root(NamedTuple):
    name: str
    location: Path
    required: bool = False
    """The user named it, so results say when it is missing."""
    shown_in: str | None = None
    """The root in which Finder shows it."""


@dataclass(frozen=True, kw_only=True)
class Folder(Container):
    """Its id is its inode, so that an exclusion follows it through a rename."""

    location: str
    """Its path on disk, with no link in it."""
    key: str
    """What the ids of its files begin with."""
    lineage: tuple[str, ...]
    """Its id and those of all around it, so that a folder too new for a client's scope is still bound by it."""
    ignore_files: IgnoreFiles = ()
    evicted: bool = False
    """Its entries, or its `.gitignore`, are only in the cloud, so it is not entered."""


class File(NamedTuple):
    id: str
    name: str
    folder: Folder
    location: str
    """On macOS 13, an evicted file's is its stub's."""
    size: int
    modified_ns: int
    changed_ns: int
    """Tagging moves this, and not `modified_ns`."""
    created: float | None
    evicted: bool

    @property
    def path(self) -> Path:
        return Path(self.location).with_name(self.name) if self.location.endswith(".icloud") else Path(self.location)

    @property
    def date(self) -> datetime | None:
        return from_unix_time(self.modified_ns // 10**9)

    @property
    def extension(self) -> str:
        return self.name.rpartition(".")[2].lower() if "." in self.name else ""

    @property
    def kind(self) -> str:
        return _KIND_OF.get(self.extension, "other")

    @property
    def content(self) -> Attachment:
        return Attachment(
            "file", self.name, size=self.size, downloaded=not self.evicted, revision=str(self.modified_ns)
        )


class Marks(NamedTuple):
    """What Finder and browsers note on a file."""

    tags: list[str]
    comment: str
    origins: list[str]
    downloaded: datetime | None
