"""Reading strangers' files in a child process, so that a corrupt, huge or hanging one costs only itself."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from pomona.api import Attachment, Extracted, File, Picture, ToolError, quoted, reading
from pomona.attachments import guarded
from pomona.attachments.formats import Formats, Kind
from pomona.system.child import Child, ChildFailedError

MAX_FILE_BYTES = 50_000_000
MAX_FILE_BYTES_IN_PARTS = 4_000_000_000
TIME_LIMIT_SECONDS = 20
LOW_PRIORITY_SECONDS = 120
_SAVE_INSTEAD = "Open it in its app. Call the app's save_attachment tool, if it has one, to get the file."

T = TypeVar("T")


class Extractor:
    """For one thread. It keeps its process from one file to the next."""

    def __init__(self, *, low_priority: bool = False) -> None:
        self._low_priority = low_priority
        self._child: tuple[Child, TemporaryDirectory[str]] | None = None

    def read(self, kind: Kind, file: File) -> tuple[Extracted, str | None]:
        """Also the encoding, if it had to be guessed. A text past the limit is one character longer than that."""
        return self._run(guarded.read, kind, file)

    def picture(self, kind: Kind, file: File, page: int = 1) -> Picture:
        return self._run(guarded.picture, kind, file, page)

    def recognise(self, kind: Kind, file: File, page: int, recogniser: str) -> str:
        return self._run(guarded.recognise, kind, file, page, recogniser)

    def close(self) -> None:
        running, self._child = self._child, None
        if running:
            running[0].close()
            running[1].cleanup()

    def _run(self, work: Callable[..., T], kind: Kind, file: File, *arguments: object) -> T:
        name = quoted(file.name)
        _require_size(file.name, kind, _size(file))
        # The scratch folder is ours to remove, since a child that is stopped cannot.
        self._child = self._child or (Child(low_priority=self._low_priority), TemporaryDirectory(prefix="pomona-file-"))
        child, scratch = self._child
        seconds = LOW_PRIORITY_SECONDS if self._low_priority else TIME_LIMIT_SECONDS
        try:
            child.start(guarded.run, scratch.name, work, kind, file, *arguments)
            if child.finished(seconds):
                result: T | guarded.Refusal = child.result()
                if isinstance(result, guarded.Refusal):
                    raise ToolError(result.message, result.hint or _SAVE_INSTEAD)
                return result
            problem = f"Reading {name} took more than {seconds} s, and was stopped."
        except ChildFailedError as error:
            problem = guarded.damaged(file, kind, str(error))
        self.close()
        raise ToolError(problem, _SAVE_INSTEAD)


def readable_kind(formats: Formats, attachment: Attachment) -> Kind:
    """Refuses what can be refused without reading it."""
    kind = formats.of(attachment)
    if kind is None:
        names = ", ".join(dict.fromkeys(each.name for each in formats.kinds))
        raise ToolError(f"{quoted(attachment.name)} is not of a kind that Pomona reads: {names}.", _SAVE_INSTEAD)
    _require_size(attachment.name, kind, attachment.size or 0)
    return kind


def _require_size(name: str, kind: Kind, size: int) -> None:
    limit = MAX_FILE_BYTES_IN_PARTS if kind.reads_in_parts else MAX_FILE_BYTES
    if size > limit:
        raise ToolError(f"{quoted(name)} is larger than {limit // 10**6:,} MB.", _SAVE_INSTEAD)


def _size(file: File) -> int:
    """Opening shows a denial, and unlike reading it downloads nothing."""
    if not isinstance(file.content, Path):
        return len(file.content)
    with reading(file.content, "an attachment"):
        descriptor = os.open(file.content, os.O_RDONLY | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
    finally:
        os.close(descriptor)
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        raise ToolError(f"{quoted(file.name)} is no ordinary file.", "Pipes and devices are not read.")
    return status.st_size
