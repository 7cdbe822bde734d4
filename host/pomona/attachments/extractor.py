"""Reading strangers' files in a child process, so that a corrupt, huge or hanging one costs only itself."""

from __future__ import annotations

import resource
import sys
from pathlib import Path

from pomona.api import Attachment, ToolError, Visible, quoted, reading
from pomona.attachments.formats import FORMATS, format_of, text_of
from pomona.system.child import Child, ChildFailedError

MAX_FILE_BYTES = 50_000_000
MAX_MEMORY_BYTES = 2_000_000_000
TIME_LIMIT_SECONDS = 20
_SAVE_INSTEAD = "Open it in its app, or save it with the app's save_attachment tool."


class Extractor:
    """For one thread. It keeps its process from one file to the next."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def text(self, attachment: Attachment, content: Path | bytes) -> str:
        return self.read(attachment, content).text

    def read(self, attachment: Attachment, content: Path | bytes) -> Visible:
        name, format_name = quoted(attachment.name), readable_format(attachment)
        if isinstance(content, Path):
            with reading(content, "an attachment"), content.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise _too_large(attachment)
        child = self._child = self._child or Child()
        try:
            child.start(_bounded, content, format_name)
            if child.finished(TIME_LIMIT_SECONDS):
                return Visible(*child.result())
            problem = f"Reading {name} took more than {TIME_LIMIT_SECONDS} s, and was stopped."
        except ChildFailedError as error:
            problem = f"{name} could not be read as {format_name} ({error}). It may be damaged, or have a password."
        self.close()
        raise ToolError(problem, _SAVE_INSTEAD)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()


def readable_format(attachment: Attachment) -> str:
    """Refuses what can be refused without reading it."""
    format_name = format_of(attachment)
    if format_name is None:
        message = f"{quoted(attachment.name)} is not of a kind that Pomona reads: {', '.join(FORMATS)}."
        raise ToolError(message, _SAVE_INSTEAD)
    if (attachment.size or 0) > MAX_FILE_BYTES:
        raise _too_large(attachment)
    return format_name


def _too_large(attachment: Attachment) -> ToolError:
    return ToolError(f"{quoted(attachment.name)} is larger than {MAX_FILE_BYTES // 10**6} MB.", _SAVE_INSTEAD)


def _bounded(data: bytes, format_name: str) -> Visible:
    if sys.platform != "darwin":  # macOS refuses this limit, so there only the time limit stops a bomb
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    return text_of(data, format_name)
