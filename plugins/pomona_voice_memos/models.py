"""What Voice Memos holds, apart from how it is stored or shown."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

ALL_RECORDINGS = "all"
"""The id of the container that every memo is in."""


class State(StrEnum):
    """Whether a memo has a transcript, and if not, why."""

    TEXT = "available"
    NO_SPEECH = "no speech"
    NOT_TRANSCRIBED = "not transcribed"
    NOT_HERE = "audio not on this Mac"
    UNREADABLE = "unreadable"


PROBLEMS = {
    State.NOT_TRANSCRIBED: "It has no transcript yet. Voice Memos makes one when it is opened, from macOS 15 on.",
    State.NOT_HERE: "It has no transcript, as its audio is not on this Mac. Play it once in Voice Memos.",
    State.UNREADABLE: "It has no transcript, as its audio file could not be read. See whether Voice Memos plays it.",
}


class Line(NamedTuple):
    start: float
    """In seconds."""
    text: str


class Transcript(NamedTuple):
    state: State
    lines: tuple[Line, ...] = ()
    language: str | None = None


class Recording(NamedTuple):
    id: str
    title: str
    date: datetime | None
    seconds: float
    favorite: bool
    containers: tuple[str, ...]
    audio: Path | None
