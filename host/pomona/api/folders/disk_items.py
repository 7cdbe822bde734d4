"""Roots, folders and files."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pomona.api.dates import from_unix_time
from pomona.api.scope import Container
from pomona.api.source import Attachment

IgnoreFiles = tuple[tuple[str, str], ...]
"""The folder and the text of each `.gitignore` that is in force, the outermost first."""


class Root(NamedTuple):
    """A folder to read. Its `name` begins the ids of its files, so no two may share one."""

    name: str
    location: Path
    required: bool = False
    """The user named it, so results say when it is missing."""
    shown_in: str | None = None
    """The root in which Finder shows it."""


@dataclass(frozen=True, kw_only=True)
class DiskFolder(Container):
    """A folder within a root. Its id is its inode, so that an exclusion follows it through a rename."""

    location: str
    """Its path on disk, with no link in it."""
    key: str
    """What the ids of its files begin with."""
    lineage: tuple[str, ...]
    """Its id and those of all around it, so that a folder too new for a client's scope is still bound by it."""
    ignore_files: IgnoreFiles = ()
    evicted: bool = False
    """Its entries, or its `.gitignore`, are only in the cloud, so it is not entered."""


class DiskFile(NamedTuple):
    """A file, or a package. Its id is its path from its root, fit for a ref."""

    id: str
    name: str
    folder: DiskFolder
    location: str
    """On macOS 13, an evicted file's is its stub's."""
    size: int
    modified_ns: int
    changed_ns: int
    """Tagging moves this, and not `modified_ns`."""
    created: float | None
    evicted: bool

    @property
    def path(self) -> str:
        """To show."""
        return f"{self.folder.aliases[0]}/{self.name}"

    @property
    def url(self) -> str:
        return Path(self.path if self.evicted else self.location).as_uri()

    @property
    def date(self) -> datetime | None:
        return from_unix_time(self.modified_ns // 10**9)

    @property
    def extension(self) -> str:
        return self.name.rpartition(".")[2].lower() if "." in self.name else ""

    @property
    def content(self) -> Attachment:
        """Make it the document's one attachment, and the host reads its text."""
        return Attachment(
            "file", self.name, size=self.size, downloaded=not self.evicted, revision=str(self.modified_ns)
        )
