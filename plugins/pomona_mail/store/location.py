"""Which of the `V<n>` folders Mail uses now."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from pomona.api import reading
from pomona_mail.store.accounts import read_plist

MAIL_PATH = Path("Library/Mail")
INDEX_PATH = Path("MailData/Envelope Index")
PERSISTENCE_NAME = "PersistenceInfo.plist"
WHAT = "Mail's store"

_VERSION = re.compile(r"V\d{1,4}")


class Location(NamedTuple):
    root: Path
    """Holds a folder for each account."""
    database: Path


def locate(folder: Path, index: Path | None = None) -> Location:
    """`folder` is `~/Library/Mail`, or one version's folder. `index` overrides the Envelope Index in it."""
    with reading(folder, WHAT):
        versions = [path.name for path in folder.iterdir() if _VERSION.fullmatch(path.name)]
        versions.sort(key=lambda name: -int(name[1:]))
        last_used = read_plist(folder / PERSISTENCE_NAME).get("LastUsedVersionDirectoryName")
        roots = [folder / name for name in ([last_used] if last_used in versions else []) + versions]
        root = next((root for root in roots if (root / INDEX_PATH).exists()), roots[0] if roots else folder)
    return Location(root, index or root / INDEX_PATH)
