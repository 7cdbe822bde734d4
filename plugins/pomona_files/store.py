"""Where the user's files are, and what Finder has noted on them. `FolderTree` does the listing."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pomona.api import DiskFile, Root, fold, redact_url
from pomona_files.decoders import plist_values
from pomona_files.models import Marks

ICLOUD = "iCloud Drive"
DEFAULT_ROOTS = ("~/Documents", "~/Desktop", ICLOUD)
# Other apps' containers can hold data that Finder does not show.
ICLOUD_APPS = ("Pages", "Numbers", "Keynote", "Preview", "TextEdit")
ATTRIBUTES = "com.apple.metadata:" if sys.platform == "darwin" else "user.com.apple.metadata:"


def named_roots(home: Path, setting: Sequence[str]) -> list[Root]:
    """Touches no file."""
    roots: list[Root] = []
    for entry in setting or DEFAULT_ROOTS:
        if fold(entry) == fold(ICLOUD):
            cloud = home / "Library/Mobile Documents"
            roots.append(Root(ICLOUD, cloud / "com~apple~CloudDocs", bool(setting)))
            roots += [Root(f"iCloud {app}", cloud / f"com~apple~{app}/Documents", False, ICLOUD) for app in ICLOUD_APPS]
        else:
            location = Path(os.path.normpath(home / ("." if entry == "~" else entry.removeprefix("~/"))))
            name = location.name or "Disk"
            while any(name == each.name for each in roots):
                name += f" in {location.parent.name}"
            roots.append(Root(name, location, bool(setting)))
    return roots


def marks_of(file: DiskFile) -> Marks:
    import xattr

    def attribute(name: str) -> bytes:
        with suppress(OSError):
            return bytes(xattr.getxattr(os.fsencode(file.location), ATTRIBUTES + name, symlink=True))
        return b""

    names: Sequence[str] = ()
    with suppress(OSError, ValueError):
        names = xattr.listxattr(os.fsencode(file.location), symlink=True)
    if not any(name.startswith(ATTRIBUTES) for name in names):
        return Marks([], "", [], None)
    return Marks(
        tags=[each.partition("\n")[0] for each in plist_values(attribute("_kMDItemUserTags"), str)],
        comment=" ".join(plist_values(attribute("kMDItemFinderComment"), str)),
        origins=[redact_url(each) for each in plist_values(attribute("kMDItemWhereFroms"), str) if "://" in each],
        downloaded=next(
            (d.replace(tzinfo=UTC) for d in plist_values(attribute("kMDItemDownloadedDate"), datetime)), None
        ),
    )
