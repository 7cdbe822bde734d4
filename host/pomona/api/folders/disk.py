"""What is on disk now. The walk and a ref take the same steps, so no ref reaches what the walk leaves out."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pomona.api.archives import decode_plist
from pomona.api.cloud import forbid_downloads
from pomona.api.folders.disk_items import DiskFile, DiskFolder, Root
from pomona.api.folders.names import (
    IGNORE_FILE,
    MARKERS,
    comparable,
    is_document_package,
    is_ignored,
    is_left_out,
    is_package,
    is_private_key,
    project_files_for,
    readable,
    spellings,
    to_id,
    without_stub,
)
from pomona.api.folders.roots import identify, outermost

SF_DATALESS = 0x40000000
MAX_KEY_BYTES = 16_384
MAX_IGNORE_FILE_BYTES = 200_000


class Disk:
    """Those of the roots that can be read, and the way down from them."""

    def __init__(self, home: Path, roots: Sequence[Root]) -> None:
        forbid_downloads()
        self._library = os.path.realpath(home / "Library")  # the apps' stores, which have scopes of their own
        self._device = status.st_dev if (status := _status(os.path.realpath(home))) else None
        self.roots: dict[str, DiskFolder] = {}
        for root in outermost([each for each in roots if isinstance(identify(each), tuple)]):
            location = os.path.realpath(root.location)
            if (status := _status(location)) and not self._is_root(key := self._id(status)):
                around = self.roots.get(to_id(root.shown_in or ""))
                typed = [f"~/{root.location.relative_to(home)}"] if root.location.is_relative_to(home) else []
                names = dict.fromkeys(
                    readable(each).removesuffix("/.") for each in (location, str(root.location), *typed)
                )
                folder = DiskFolder(
                    id=key,
                    name=readable(root.name),
                    path=readable(root.name),
                    parent=around.id if around else None,
                    aliases=tuple(names),
                    location=location,
                    key=to_id(root.name),
                    lineage=(key, *(around.lineage if around else ())),
                )
                self.roots[folder.key] = _entered(folder, status)

    def folder_in(self, parent: DiskFolder, name: str) -> DiskFolder | None:
        location = os.path.join(parent.location, name)  # noqa: PTH118
        status = _visible_status(parent, name, location)
        if not status or not stat.S_ISDIR(status.st_mode) or is_package(name):
            return None
        key, shown = self._id(status), readable(name)
        signs = [f"{parent.location}/{each}" for each in project_files_for(name)]
        signs += [] if _is_dataless(status) else [f"{location}/{each}" for each in MARKERS]
        is_library = comparable(location) == comparable(self._library)
        if is_library or self._is_root(key) or any(map(os.path.lexists, signs)):
            return None
        folder = DiskFolder(
            id=key,
            name=shown,
            path=f"{parent.path}/{shown}",
            parent=parent.id,
            aliases=tuple(f"{each}/{shown}" for each in parent.aliases),
            location=location,
            key=f"{parent.key}/{to_id(name)}",
            lineage=(key, *parent.lineage),
            ignore_files=parent.ignore_files,
        )
        return _entered(folder, status)

    def subfolders(self, folder: DiskFolder) -> list[DiskFolder]:
        names = (each.name for each in _entries(folder) if each.is_dir(follow_symlinks=False))
        return [found for name in sorted(names) if (found := self.folder_in(folder, name))]

    def find(self, ids: Iterable[str]) -> Iterator[DiskFile]:
        """The ids may be guesses. Each step is looked at anew, so a folder that has become a link leads nowhere."""
        folders: dict[str, DiskFolder | None] = dict(self.roots)
        for item_id in ids:
            key, *parts = item_id.split("/")
            folder = folders.get(key)
            for part in parts[:-1]:
                if folder and (key := f"{key}/{part}") not in folders:
                    folders[key] = next(filter(None, (self.folder_in(folder, each) for each in spellings(part))), None)
                folder = folders.get(key)
            if (
                folder
                and parts
                and (file := next(filter(None, (file_in(folder, n) for n in spellings(parts[-1]))), None))
            ):
                yield file._replace(id=item_id)

    def _id(self, status: os.stat_result) -> str:
        # A device's number can change at a restart, so the usual one is left out.
        return f"folder-{status.st_ino}" + ("" if status.st_dev == self._device else f"-{status.st_dev}")

    def _is_root(self, key: str) -> bool:
        """With "Desktop & Documents" on, those two are also inside iCloud Drive."""
        return any(key == each.id for each in self.roots.values())


def files_in(folder: DiskFolder) -> dict[str, DiskFile]:
    """By their names on disk."""
    names = {without_stub(each.name) for each in _entries(folder)}
    return {name: file for name in names if (file := file_in(folder, name))}


def file_in(folder: DiskFolder, name: str) -> DiskFile | None:
    location, stub = f"{folder.location}/{name}", f"{folder.location}/.{name}.icloud"
    if not (status := _visible_status(folder, name, location, stub)):
        return None
    size, modified, changed, evicted = status.st_size, status.st_mtime_ns, status.st_ctime_ns, _is_dataless(status)
    if stat.S_ISDIR(status.st_mode) and is_package(name):
        parts = list(_parts(location, status)) if is_document_package(name) else []
        size, evicted = sum(each.st_size for each in parts), evicted or any(map(_is_dataless, parts))
        modified = max((each.st_mtime_ns for each in parts), default=modified)  # its own can miss an edit
    elif not stat.S_ISREG(status.st_mode):
        return None
    elif size < MAX_KEY_BYTES and not os.path.lexists(location):
        location, evicted, size = stub, True, _size_in_stub(stub)
    created = getattr(status, "st_birthtime", None)
    file = DiskFile(
        f"{folder.key}/{to_id(name)}", readable(name), folder, location, size, modified, changed, created, evicted
    )
    if file.extension == "key" and stat.S_ISREG(status.st_mode):  # a Keynote file is a zip, and no small one
        return file if (size > MAX_KEY_BYTES if evicted else _start(location, 2) == b"PK") else None
    return None if not file.extension and holds_private_key(file) else file


def holds_private_key(file: DiskFile) -> bool:
    return not file.evicted and file.size < MAX_KEY_BYTES and is_private_key(_start(file.location, 1000))


def flags_of(status: os.stat_result) -> int:
    """Only a Mac has them."""
    return getattr(status, "st_flags", 0)


def _size_in_stub(stub: str) -> int:
    with suppress(ValueError, KeyError, TypeError):
        return int(decode_plist(_start(stub, MAX_KEY_BYTES))["NSURLFileSizeKey"])
    return 0


def _is_dataless(status: os.stat_result) -> bool:
    return bool(flags_of(status) & SF_DATALESS)


def _status(location: str) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except (OSError, ValueError):
        return None


def _visible_status(parent: DiskFolder, name: str, location: str, stub: str | None = None) -> os.stat_result | None:
    if parent.evicted or is_left_out(name):
        return None
    status = _status(location)
    if status and flags_of(status) & stat.UF_HIDDEN:
        return None
    if not status and not (stub and (status := _status(stub)) and stat.S_ISREG(status.st_mode)):
        return None
    slash = "/" if stat.S_ISDIR(status.st_mode) else ""
    return None if is_ignored(location + slash, parent.ignore_files) else status


def _entered(folder: DiskFolder, status: os.stat_result) -> DiskFolder:
    """With its own `.gitignore`. While that is evicted, there is no telling what to leave out."""
    location = f"{folder.location}/{IGNORE_FILE}"
    if _is_dataless(status) or _status(f"{folder.location}/.{IGNORE_FILE}.icloud"):
        return replace(folder, evicted=True)
    if not (own := _status(location)):
        return folder
    if _is_dataless(own):
        return replace(folder, evicted=True)
    text = _start(location, MAX_IGNORE_FILE_BYTES).decode("utf-8-sig", errors="replace")
    return replace(folder, ignore_files=(*folder.ignore_files, (folder.location, text)))


def _entries(folder: DiskFolder) -> list[os.DirEntry[str]]:
    with suppress(OSError):  # it has gone, or is locked, which costs only itself
        return [] if folder.evicted else list(os.scandir(folder.location))
    return []


def _parts(location: str, status: os.stat_result) -> Iterator[os.stat_result]:
    if stat.S_ISDIR(status.st_mode) and not _is_dataless(status):
        with suppress(OSError):
            for each in list(os.scandir(location)):
                yield from _parts(each.path, each.stat(follow_symlinks=False))
    else:
        yield status


def _start(location: str, size: int) -> bytes:
    """Of a file that is on this Mac. One that was evicted just now fails at once, since downloads are forbidden."""
    with suppress(OSError), os.fdopen(os.open(location, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
        return opened.read(size) or b""
    return b""
