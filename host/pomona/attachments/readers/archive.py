"""A document that is made of many files: a zip, a folder, or a zip of that folder."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from pomona.api import File, ToolError, quoted

MAX_UNPACKED_BYTES = 200_000_000
_ENCRYPTED_OFFICE = b"\xd0\xcf\x11\xe0"


class Archive:
    """It unpacks only what is asked for, and refuses before that comes to too much."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._room = MAX_UNPACKED_BYTES
        self._members: dict[str, tuple[int, Callable[[], bytes]]] = {}
        if isinstance(file.content, Path) and file.content.is_dir():
            self._add_folder(file.content, "")
            return
        stream = file.open()
        if stream.read(len(_ENCRYPTED_OFFICE)) == _ENCRYPTED_OFFICE:
            message = f"{quoted(file.name)} has a password, or is in the format of Office 2003."
            raise ToolError(message, "Open it in its app, and save a copy without a password in today's format.")
        self.add_zip(ZipFile(stream))
        tops = {name.partition("/")[0] for name in self._members}
        if len(tops) == 1 and "." in (top := tops.pop()):
            self._members = {name.removeprefix(f"{top}/"): member for name, member in self._members.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    @property
    def names(self) -> list[str]:
        return sorted(self._members)

    def read(self, name: str) -> bytes:
        self.spend(self.size(name))
        return self._members[name][1]()

    def size(self, name: str) -> int:
        return self._members[name][0]

    def xml(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.read(name))

    def spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise ToolError(f"{quoted(self._file.name)} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")

    def unpack(self, name: str) -> None:
        """Take in the members of a zip that is itself a member."""
        self.add_zip(ZipFile(io.BytesIO(self.read(name))))

    def add_zip(self, zipped: ZipFile) -> None:
        def content(name: str, size: int) -> bytes:
            try:
                with zipped.open(name) as member:
                    return member.read(size)  # without a size, all is unpacked before the stated one is checked
            except (NotImplementedError, RuntimeError) as error:  # how iWork '09 and zip itself encrypt
                raise locked(self._file) from error

        for each in zipped.infolist():
            if not each.is_dir() and not each.filename.startswith("__MACOSX/"):
                self._members[each.filename] = each.file_size, partial(content, each.filename, each.file_size)

    def _add_folder(self, folder: Path, prefix: str) -> None:
        """A link could lead anywhere, so none is followed."""
        for entry in os.scandir(folder):
            if entry.is_dir(follow_symlinks=False):
                self._add_folder(Path(entry), f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False):
                self._members[prefix + entry.name] = entry.stat().st_size, Path(entry).read_bytes


def locked(file: File) -> ToolError:
    return ToolError(f"{quoted(file.name)} is protected by a password.", "Open it in its app.")


def local(name: str) -> str:
    """An XML name without its namespace."""
    return name.rpartition("}")[2]


def attribute(element: ElementTree.Element, name: str) -> str | None:
    return next((value for key, value in element.attrib.items() if local(key) == name), None)
