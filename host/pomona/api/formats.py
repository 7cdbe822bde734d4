"""Kinds of file, and what their readers are given and give back."""

from __future__ import annotations

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from pomona.api.decoding import decode, decode_as

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_FILE_TEXT_CHARS = 2_000_000
"""The host cuts a file's text here, so a reader may stop once it has more."""


@dataclass
class File:
    """What a format's reader is given."""

    name: str
    content: Path | bytes
    """A path can also be a package's folder."""
    charset: str | None = None
    """What its sender declared."""
    encoding: str | None = None
    """What the caller insists on."""
    guessed_encoding: str | None = None
    """Set by `text`, for the result to name."""

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    @property
    def data(self) -> bytes:
        with self.open() as file:
            return file.read()

    def text(self, data: bytes | None = None, *, charset: str | None = None, html: bool = False) -> str:
        """The file as text; or `data`, a part of it, which may have a `charset` of its own."""
        data = self.data if data is None else data
        if self.encoding:
            return decode_as(data, self.encoding)
        text, guess = decode(data, charset or self.charset, html=html)
        self.guessed_encoding = self.guessed_encoding or guess
        return text


class Extracted(NamedTuple):
    """What a reader found, where a string does not say it all."""

    text: str
    hidden: bool = False
    """There were also words that a reader of the file does not see."""
    problem: str | None = None
    """What the text lacks."""
    pages: int | None = None
    """How many the format's `draw` can give."""
    scanned: tuple[int, ...] = ()
    """The pages, from 1, whose words are only in a picture."""


@dataclass(frozen=True)
class Format:
    """A kind of file. Its functions run in a child process, under limits of time and memory."""

    name: str
    read: Callable[[File], str | Extracted]
    """A `ToolError` that it raises reaches the caller. Any other exception reports the file as damaged."""
    suffixes: tuple[str, ...] = ()
    """With their dots. They count before `mime_types`."""
    mime_types: tuple[str, ...] = ()
    version: int = 1
    """Raise it when the same file would give other text. Files already indexed are then read again."""
    draw: Callable[[File, int], Image] | None = None
    """A page, from 1, as a Pillow image: to show it, and to recognise its text."""
    reads_in_parts: bool = False
    """It never loads the whole file, which may therefore be much larger."""
    is_mail: bool = False
    """Its text has `From:` and `To:` lines. Excluding anyone whom they name hides the file."""


class Picture(NamedTuple):
    """An image that goes with a result, scaled down."""

    data: bytes
    mime_type: str
    width: int
    height: int
