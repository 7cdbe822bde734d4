"""Which words and names are real, by pyspellchecker's lists for twelve languages.

Its own class would make a million objects of them. The files have a word on each line, in order, so they are searched
as they are, and each is read only when it is first needed.
"""

from __future__ import annotations

import gzip
import threading
import unicodedata
from bisect import bisect_left
from functools import cache
from importlib.resources import files

LANGUAGES_BY_SCRIPT = {
    "LATIN": ("en", "es", "fr", "de", "it", "pt", "nl", "eu", "lv"),
    "CYRILLIC": ("ru",),
    "ARABIC": ("ar", "fa"),
}

_unpacking = threading.Lock()


def is_english(word: str) -> bool:
    return word.isascii() and _has_line("en", f'"{word}"')


def begins_english_word(start: str) -> bool:
    return _has_line("en", f'"{start}')


def is_listed(word: str) -> bool:
    """Whether any language has this word, which is in lower case and has its accents."""
    script = unicodedata.name(word[0], "").partition(" ")[0]
    return any(_has_line(language, f'"{word}"') for language in LANGUAGES_BY_SCRIPT.get(script, ()))


def _has_line(language: str, start: str) -> bool:
    with _unpacking:
        lines = _lines(language)
    wanted = start.encode()

    def word_at(offset: int) -> bytes:
        opening = lines.rfind(b"\n", 0, offset) + 2
        return lines[opening : lines.find(b'":', opening)]

    offset = bisect_left(range(len(lines)), wanted.strip(b'"'), key=word_at)
    return lines.startswith(wanted, offset)


@cache
def _lines(language: str) -> bytes:
    packed = files("spellchecker").joinpath("resources", f"{language}.json.gz").read_bytes()
    return gzip.decompress(packed).strip(b"{}\r\n")
