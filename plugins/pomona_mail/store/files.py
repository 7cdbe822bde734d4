"""Finding a message's file and its detached attachments.

Paths are strings here: this runs for every message, and `pathlib` would cost more than reading the file.
"""

# ruff: noqa: PTH112, PTH116

from __future__ import annotations

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from pomona.api import fold
from pomona_mail.models import Mailbox

SUFFIXES = (".emlx", ".partial.emlx")
MAX_WALK_DEPTH = 12
# A folder can change again within the same tick of the file system's clock.
SETTLED_NANOSECONDS = 2 * 10**9

_PART_NUMBER = re.compile(r"\d+(?:\.\d+)*")


def shard(rowid: int) -> str:
    """The folders between `Data` and `Messages`: the digits of the thousands, reversed."""
    return "".join([f"{digit}/" for digit in reversed(str(rowid // 1000))]) if rowid >= 1000 else ""


class Listing(NamedTuple):
    modified: int | None
    folders: list[str]
    rowids: frozenset[int]


class Inventory(NamedTuple):
    """What a mailbox has on disk."""

    messages: dict[int, str]
    """The folder of each message's file."""
    with_attachments: set[int]


class MailFiles:
    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}
        self._folders: dict[str, str] = {}

    def data_folders(self, mailbox: Mailbox) -> list[str]:
        """Where the mailbox's shards are: inside a folder whose name cannot be derived."""
        folder = self._folder(mailbox)
        return [f"{inner}/Data/" for inner in self._list(folder).folders] if folder else []

    @staticmethod
    def expected(data_folders: list[str], rowid: int) -> list[str]:
        """The paths that a message's file has if it is where Mail puts it."""
        return [f"{data}{shard(rowid)}Messages/{rowid}{suffix}" for data in data_folders for suffix in SUFFIXES]

    def inventory(self, mailbox: Mailbox) -> Inventory:
        """Walks the mailbox, but lists only the folders that have changed since the last walk."""
        found = Inventory({}, set())
        pending = [(folder, 0)] if (folder := self._folder(mailbox)) else []
        while pending:
            folder, depth = pending.pop()
            listing = self._list(folder)
            if folder.endswith("/Attachments"):
                found.with_attachments.update(listing.rowids)
            else:
                found.messages.update(dict.fromkeys(listing.rowids, folder))
                pending += [(inner, depth + 1) for inner in listing.folders if depth < MAX_WALK_DEPTH]
        return found

    def _folder(self, mailbox: Mailbox) -> str | None:
        if mailbox.folder is None:
            return None
        expected = str(mailbox.folder)
        if not os.path.isdir(self._folders.get(expected, "")):
            if (found := _ignoring_form(mailbox.folder)) is None:
                return None
            self._folders[expected] = str(found)
        return self._folders[expected]

    def _list(self, folder: str) -> Listing:
        try:
            modified = os.stat(folder).st_mtime_ns
            if (kept := self._listings.get(folder)) and kept.modified == modified:
                return kept
            with os.scandir(folder) as entries:
                names = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
        except OSError:
            return Listing(None, [], frozenset())
        of_attachments = folder.endswith("/Attachments")
        stems = [name.partition(".")[0] for name, _ in names if of_attachments or name.endswith(".emlx")]
        inner = [name for name, is_folder in names if is_folder and not of_attachments and not name.endswith(".mbox")]
        listing = self._listings[folder] = Listing(
            modified if time.time_ns() - modified > SETTLED_NANOSECONDS else None,
            [f"{folder}/{name}" for name in sorted(inner)],
            frozenset([int(stem) for stem in stems if stem.isdecimal()]),
        )
        return listing


def read_start(path: str, limit: int) -> bytes:
    """At most `limit` bytes of a file."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        return os.read(descriptor, min(os.fstat(descriptor).st_size, limit))
    finally:
        os.close(descriptor)


def detached_file(message_file: str, rowid: int, part: str) -> Path | None:
    """The one file in a part's folder. Its name is Mail's choice, and the sender's name for it is never used."""
    if not _PART_NUMBER.fullmatch(part):
        return None
    folder = Path(message_file).parent.with_name("Attachments") / str(rowid) / part
    try:
        files = sorted(path for path in folder.iterdir() if path.name != ".DS_Store" and not path.is_symlink())
        return next((path for path in files if path.is_file() and path.stat().st_size), None)
    except OSError:
        return None


def _ignoring_form(path: Path) -> Path | None:
    """The folder at `path`. A case-sensitive volume may hold its name in another case or Unicode form."""
    try:
        if path.is_dir():
            return path
        parent = _ignoring_form(path.parent) if path.suffix == ".mbox" else None
        return next((each for each in parent.iterdir() if fold(each.name) == fold(path.name)), None) if parent else None
    except (OSError, ValueError):
        return None
