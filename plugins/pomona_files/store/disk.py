"""What is on disk now. The walk and a ref take the same steps, so no ref reaches what the walk leaves out."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pomona.api import forbid_downloads, redact_url
from pomona_files import decoders
from pomona_files.decoders import IGNORE_FILE, MARKERS, plist_values, readable, spellings, to_id
from pomona_files.models import File, Folder, Marks, Root
from pomona_files.store.roots import identify, outermost

SF_DATALESS = 0x40000000
MAX_KEY_BYTES = 16_384
MAX_IGNORE_FILE_BYTES = 200_000
ATTRIBUTES = "com.apple.metadata:" if sys.platform == "darwin" else "user.com.apple.metadata:"


class Disk:
    """Those of the roots that can be read, and the way down from them."""

    def __init__(self, home: Path, roots: Sequence[Root]) -> None:
        forbid_downloads()
        self._library = os.path.realpath(home / "Library")  # the apps' stores, which have scopes of their own
        self._device = status.st_dev if (status := _status(os.path.realpath(home))) else None
        self.roots: dict[str, Folder] = {}
        for root in outermost([each for each in roots if isinstance(identify(each), tuple)]):
            location = os.path.realpath(root.location)
            if (status := _status(location)) and not self._is_root(key := self._id(status)):
                around = self.roots.get(to_id(root.shown_in or ""))
                typed = [f"~/{root.location.relative_to(home)}"] if root.location.is_relative_to(home) else []
                names = dict.fromkeys(
                    readable(each).removesuffix("/.") for each in (location, str(root.location), *typed)
                )
                folder = Folder(
                    id=key,
                    name=root.name,
                    path=root.name,
                    parent=around.id if around else None,
                    aliases=tuple(names),
                    location=location,
                    key=to_id(root.name),
                    lineage=(key, *(around.lineage if around else ())),
                )
                self.roots[folder.key] = _entered(folder, status)

    def folder_in(self, parent: Folder, name: str) -> Folder | None:
        location = os.path.join(parent.location, name)  # noqa: PTH118
        status = _visible_status(parent, name, location)
        if not status or not stat.S_ISDIR(status.st_mode) or decoders.is_package(name):
            return None
        key, shown = self._id(status), readable(name)
        signs = [f"{parent.location}/{each}" for each in decoders.project_files_for(name)]
        signs += [] if _is_dataless(status) else [f"{location}/{each}" for each in MARKERS]
        is_library = decoders.comparable(location) == decoders.comparable(self._library)
        if is_library or self._is_root(key) or any(map(os.path.lexists, signs)):
            return None
        folder = Folder(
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

    def subfolders(self, folder: Folder) -> list[Folder]:
        names = (each.name for each in _entries(folder) if each.is_dir(follow_symlinks=False))
        return [found for name in sorted(names) if (found := self.folder_in(folder, name))]

    def find(self, ids: Iterable[str]) -> Iterator[File]:
        """The ids may be guesses. Each step is looked at anew, so a folder that has become a link leads nowhere."""
        folders: dict[str, Folder | None] = dict(self.roots)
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


def files_in(folder: Folder) -> dict[str, File]:
    """By their names on disk."""
    names = {decoders.without_stub(each.name) for each in _entries(folder)}
    return {name: file for name in names if (file := file_in(folder, name))}


def file_in(folder: Folder, name: str) -> File | None:
    location, stub = f"{folder.location}/{name}", f"{folder.location}/.{name}.icloud"
    if not (status := _visible_status(folder, name, location, stub)):
        return None
    size, modified, changed, evicted = status.st_size, status.st_mtime_ns, status.st_ctime_ns, _is_dataless(status)
    if stat.S_ISDIR(status.st_mode) and decoders.is_package(name):
        parts = list(_parts(location, status)) if decoders.is_document_package(name) else []
        size, evicted = sum(each.st_size for each in parts), evicted or any(map(_is_dataless, parts))
        modified = max((each.st_mtime_ns for each in parts), default=modified)  # its own can miss an edit
    elif not stat.S_ISREG(status.st_mode):
        return None
    elif size < MAX_KEY_BYTES and not os.path.lexists(location):
        facts = next(iter(plist_values(_start(stub, MAX_KEY_BYTES), dict)), {})
        location, evicted, size = stub, True, each if isinstance(each := facts.get("NSURLFileSizeKey"), int) else 0
    created = getattr(status, "st_birthtime", None)
    file = File(
        f"{folder.key}/{to_id(name)}", readable(name), folder, location, size, modified, changed, created, evicted
    )
    if file.extension == "key" and stat.S_ISREG(status.st_mode):  # a Keynote file is a zip, and no small one
        return file if (size > MAX_KEY_BYTES if evicted else _start(location, 2) == b"PK") else None
    return None if not file.extension and holds_private_key(file) else file


def holds_private_key(file: File) -> bool:
    return not file.evicted and file.size < MAX_KEY_BYTES and decoders.is_private_key(_start(file.location, 1000))


def marks_of(file: File) -> Marks:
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


def flags_of(status: os.stat_result) -> int:
    """Only a Mac has them."""
    return getattr(status, "st_flags", 0)


def _is_dataless(status: os.stat_result) -> bool:
    return bool(flags_of(status) & SF_DATALESS)


def _status(location: str) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except (OSError, ValueError):
        return None


def _visible_status(parent: Folder, name: str, location: str, stub: str | None = None) -> os.stat_result | None:
    if parent.evicted or decoders.is_left_out(name):
        return None
    status = _status(location)
    if status and flags_of(status) & stat.UF_HIDDEN:
        return None
    if not status and not (stub and (status := _status(stub)) and stat.S_ISREG(status.st_mode)):
        return None
    slash = "/" if stat.S_ISDIR(status.st_mode) else ""
    return None if decoders.is_ignored(location + slash, parent.ignore_files) else status


def _entered(folder: Folder, status: os.stat_result) -> Folder:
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


def _entries(folder: Folder) -> list[os.DirEntry[str]]:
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
