"""The question that the user is asked before a send. Nothing that will be sent can hide in it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from pomona.api import Send, one_line

# A dialog shows about this much without scrolling.
SCREEN_CHARS, SCREEN_LINES = 1500, 25
MAX_NAME_CHARS = 100

# Letters that draw nothing count as space.
_BLANK = re.compile(r"[\s\u115f\u1160\u2800\u3164\uffa0]{4,}")
_UNUSUAL = re.compile(r"[^\n\t -~]")
_JOINERS = re.compile(r"[\u200c-\u200f\ufe00-\ufe0f]+")
MAX_JOINERS = 2
MAX_SPACES = 24
MAX_SAME_LINES = 3


def question_for(send: Send, arguments: Mapping[str, object]) -> str:
    """Each field has one line, so that a subject or a file's name cannot pose as another field."""
    fields = {**send.fields, "File" if len(send.files) == 1 else "Files": [str(file) for file in send.files]}
    values = {
        name: ", ".join(map(str, value)) if isinstance(value, list | tuple) else value for name, value in fields.items()
    }
    lines = "\n".join(f"{name}: {one_line(str(value))}" for name, value in values.items() if value not in (None, ""))
    parts = [one_line(send.question), lines, send.text]
    shown = one_line(" ".join(parts))
    # Whatever the plugin made of them, the caller's own longer texts are there whole.
    parts += [text for text in _texts(arguments.values()) if len(text) > MAX_NAME_CHARS and one_line(text) not in shown]
    head, *rest = (_visible(part) for part in parts if part.strip())
    body = "\n\n".join(rest)
    if len(body) > SCREEN_CHARS or body.count("\n") > SCREEN_LINES:
        head += f" It is long ({len(body):,} characters): read it to its end."
    return f"{head}\n\n{body}".rstrip()


def _texts(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | tuple):
            yield from _texts(value)


def _visible(text: str) -> str:
    text = "\n".join(text.splitlines())
    text = _JOINERS.sub(lambda run: run[0] if len(run[0]) <= MAX_JOINERS else "".join(map(_code, run[0])), text)
    text = _BLANK.sub(_counted, _UNUSUAL.sub(_unless_it_shows, text))
    return "\n".join(line for _, run in groupby(text.split("\n")) for line in _once(list(run)))


def _once(lines: list[str]) -> list[str]:
    """A column of dots or of quote marks is as good as a gap."""
    return lines if len(lines) <= MAX_SAME_LINES else [lines[0], f"[that line {len(lines) - 1:,} more times]"]


def _unless_it_shows(match: re.Match[str]) -> str:
    """Emoji and Persian need their few joiners. Other invisible characters can carry or reorder text."""
    character = match[0]
    invisible = unicodedata.category(character) in ("Cc", "Cf", "Cs") or character >= "\U000e0000"
    return _code(character) if invisible and not _JOINERS.match(character) else character


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _counted(match: re.Match[str]) -> str:
    """A long gap would push what follows out of sight."""
    gap = match[0]
    if (breaks := gap.count("\n")) > 3:
        return f"\n[{breaks - 1:,} blank lines]\n"
    if len(gap) - breaks > MAX_SPACES:
        return "\n" * breaks or f" [{len(gap):,} spaces] "
    return gap
