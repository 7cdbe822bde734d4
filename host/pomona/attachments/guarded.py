"""What the extractor's child process does."""

from __future__ import annotations

import errno
import resource
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pomona.api import MAX_FILE_TEXT_CHARS, Extracted, File, Format, Picture, ToolError, forbid_downloads, quoted
from pomona.attachments import pictures, recognition
from pomona.attachments.formats import Kind, formats_in

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_MEMORY_BYTES = 2_000_000_000


class Refusal(NamedTuple):
    """A failure after which the process is still fit for the next file."""

    message: str
    hint: str | None = None


def run(scratch: str, work: Callable[..., object], kind: Kind, file: File, *arguments: object) -> object:
    _confine(scratch)
    try:
        return work(kind, file, *arguments)
    except ToolError as error:
        return Refusal(error.message, error.hint)
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.EDEADLK:
            return Refusal(f"{quoted(file.name)} is not downloaded.", "Open it in its app once, then retry.")
        return Refusal(damaged(file, kind, type(error).__name__))


def damaged(file: File, kind: Kind, failure: str) -> str:
    return f"{quoted(file.name)} could not be read as {kind.name} ({failure}). It may be damaged, or have a password."


def read(kind: Kind, file: File) -> tuple[Extracted, str | None]:
    found = _format(kind).read(file)
    found = Extracted(found) if isinstance(found, str) else Extracted(*found)
    text = found.text.replace("\r\n", "\n").replace("\r", "\n").strip()[: MAX_FILE_TEXT_CHARS + 1]
    return found._replace(text=text), file.guessed_encoding


def picture(kind: Kind, file: File, page: int) -> Picture:
    return pictures.scaled_down(_drawn(kind, file, page))


def recognise(kind: Kind, file: File, page: int, recogniser: str) -> str:
    image = _drawn(kind, file, page)
    return "" if recognition.is_ornament(image) else recognition.text_in(image, recogniser)


@cache
def _confine(scratch: str) -> None:
    tempfile.tempdir = scratch
    if sys.platform == "darwin":  # it refuses a limit on memory, so the readers' own and the time limit stop a bomb
        forbid_downloads()
    else:
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _format(kind: Kind) -> Format:
    return next(each for each in formats_in(kind.target) if each.name == kind.name)


def _drawn(kind: Kind, file: File, page: int) -> Image:
    draw = _format(kind).draw
    assert draw is not None
    return pictures.flattened(draw(file, page))
