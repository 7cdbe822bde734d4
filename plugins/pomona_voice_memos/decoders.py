"""The transcript that Voice Memos keeps inside an audio file, which is a tree of boxes."""

from __future__ import annotations

import json
import math
import os
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from pomona.api import is_unspaced, one_line
from pomona_voice_memos.models import Line, State, Transcript

TRANSCRIPT_KEY = b"com.apple.VoiceMemos.tsrp"
MAX_PAYLOAD_BYTES = 32_000_000  # an hour of speech takes about half a megabyte
MAX_BOXES = 10_000
PAUSE_SECONDS = 1.5
LINE_SECONDS = 12

_SENTENCE_ENDS = tuple(".?!。？！")


class _Box(NamedTuple):
    """`start` and `end` are those of its payload."""

    kind: bytes
    start: int
    end: int


def read_transcript(file: BinaryIO) -> Transcript:
    """Reads the boxes' headers and the transcript, and never the sound."""
    try:
        movie = next(_boxes(file, _Box(b"", 0, file.seek(0, os.SEEK_END)), b"moov"), None)
        if movie is None:
            return Transcript(State.UNREADABLE)
        found = [_decode(json.loads(payload)) for payload in _payloads(file, movie) if payload]
    except (ValueError, struct.error, RecursionError, OverflowError):
        return Transcript(State.UNREADABLE)
    return max(found, key=lambda each: len(each.lines), default=Transcript(State.NOT_TRANSCRIBED))


def _payloads(file: BinaryIO, movie: _Box) -> Iterator[bytes]:
    for track in _boxes(file, movie, b"trak"):
        for parent in (track, *_boxes(file, track, b"mdia")):
            for user_data in _boxes(file, parent, b"udta"):
                yield from (_read(file, box) for box in _boxes(file, user_data, b"tsrp"))
        for meta in _boxes(file, track, b"meta"):
            yield from _from_metadata(file, meta)


def _from_metadata(file: BinaryIO, meta: _Box) -> Iterator[bytes]:
    file.seek(meta.start)
    if file.read(4) == bytes(4):  # MP4 has a version here. QuickTime has none, and its first box's size comes at once
        meta = meta._replace(start=meta.start + 4)
    for keys in _boxes(file, meta, b"keys"):
        # After a version and a count, each key is shaped like a box.
        for number, key in enumerate(_boxes(file, keys._replace(start=keys.start + 8)), 1):
            if _read(file, key) == TRANSCRIPT_KEY:
                lists = _boxes(file, meta, b"ilst")
                for item in (item for each in lists for item in _boxes(file, each, number.to_bytes(4))):
                    yield from (_read(file, data)[8:] for data in _boxes(file, item, b"data"))  # after type and locale


def _boxes(file: BinaryIO, parent: _Box, wanted: bytes | None = None) -> Iterator[_Box]:
    position = parent.start
    for _ in range(MAX_BOXES):
        if position + 8 > parent.end:
            return
        file.seek(position)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:
            [size] = struct.unpack(">Q", file.read(8))
        start, position = file.tell(), position + size if size else parent.end
        if not start <= position <= parent.end:
            raise ValueError("a box does not fit its parent")
        if wanted in (None, kind):
            yield _Box(kind, start, position)
    raise ValueError("too many boxes")


def _read(file: BinaryIO, box: _Box) -> bytes:
    if box.end - box.start > MAX_PAYLOAD_BYTES:
        raise ValueError("a box is too large")
    file.seek(box.start)
    return file.read(box.end - box.start)


def _decode(payload: Any) -> Transcript:
    match payload:
        case {"attributedString": {"runs": list(runs), "attributeTable": list(table)}}:
            by_number = dict(enumerate(table))
            runs = [by_number.get(each) if isinstance(each, int) else each for each in runs]
        case {"attributedString": list(runs)}:
            pass
        case {"attributedString": str(text)}:
            runs = [text]
        case _:
            raise ValueError("the transcript has an unknown shape")
    lines = tuple(Line(round(start, 1), one_line(text)) for start, text in _lines(runs) if text.strip())
    locale = payload.get("locale")
    language = locale.get("identifier") if isinstance(locale, dict) else None
    return Transcript(State.TEXT if lines else State.NO_SPEECH, lines, language if isinstance(language, str) else None)


def _timed(runs: list[Any]) -> Iterator[tuple[str, float]]:
    """Each run's text with its start. One without times follows on from the one before."""
    start = end = 0.0
    for text, attributes in zip(runs, [*runs[1:], None], strict=False):
        if isinstance(text, str):
            start = end
            match attributes:
                case {"timeRange": [int() | float() as first, int() | float() as last]} if math.isfinite(first + last):
                    start, end = max(first, 0), max(last, 0)
            yield text, start


def _lines(runs: list[Any]) -> Iterator[tuple[float, str]]:
    """A line ends with a sentence, at a pause, or when it grows long. A pause often counts into the word before it."""
    line, began, last_began = "", 0.0, 0.0
    for text, start in _timed(runs):
        # Only between words: in a spaced script a run without a space of its own goes on with the last word.
        new_word = any(map(str.isalnum, text)) and (text[0].isspace() or line[-1:].isspace() or is_unspaced(text[0]))
        ended = line.rstrip().endswith(_SENTENCE_ENDS) or start - last_began > PAUSE_SECONDS
        if new_word and (ended or start - began > LINE_SECONDS):
            yield began, line
            line = ""
        if not line.strip():
            began = start
        line += text
        if any(map(str.isalnum, text)):
            last_began = start
    yield began, line
