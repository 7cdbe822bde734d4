"""Writes files as a Mac has them."""

from __future__ import annotations

import os
import plistlib
from datetime import datetime
from pathlib import Path

import xattr

from pomona_files.store import ATTRIBUTES

ICLOUD = "Library/Mobile Documents/com~apple~CloudDocs"


class FilesBuilder:
    """A path is from the home folder, and may begin with `iCloud Drive`."""

    def __init__(self, home: Path) -> None:
        self.home = home

    def path(self, path: str) -> Path:
        return self.home / (ICLOUD + path.removeprefix("iCloud Drive") if path.startswith("iCloud Drive") else path)

    def add(self, path: str, content: str | bytes = "", modified: datetime | None = None) -> Path:
        file = self.path(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        if modified:
            os.utime(file, (modified.timestamp(), modified.timestamp()))
        return file

    def mark(self, path: str, attribute: str, value: object) -> None:
        """Raises `OSError` on a disk without extended attributes."""
        data = plistlib.dumps(value, fmt=plistlib.FMT_BINARY)  # type: ignore[arg-type, unused-ignore]
        xattr.setxattr(str(self.path(path)), ATTRIBUTES + attribute, data)

    def tag(self, path: str, *tags: str) -> None:
        """A tag may end in a line break and its colour's number."""
        self.mark(path, "_kMDItemUserTags", list(tags))

    def evict(self, path: str) -> None:
        """As macOS 13 does: a hidden stub takes the file's place."""
        file = self.path(path)
        status, stub = file.stat(), file.with_name(f".{file.name}.icloud")
        facts = {"NSURLNameKey": file.name, "NSURLFileSizeKey": status.st_size}
        stub.write_bytes(plistlib.dumps(facts, fmt=plistlib.FMT_BINARY))
        os.utime(stub, ns=(status.st_atime_ns, status.st_mtime_ns))
        file.unlink()
