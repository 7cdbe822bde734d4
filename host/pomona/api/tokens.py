"""Text to words and keyword terms, for the index, queries and plugins. A change here needs a new `ANALYSIS`."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import Stemmer

from pomona.api.text import fold

MAX_WORD_CHARS = 40
MAX_CODE_PARTS = 3

UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f"
)
"""For a regular expression's `[...]`: the scripts that are written without spaces, or glue particles to words.

They are Thai to Khmer, kana, Han and Hangul.
"""
_LETTERS = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"  # \w leaves out the vowel signs of Indic scripts
WORD = re.compile(rf"[{UNSPACED}]+|{_LETTERS}(?:['-]{_LETTERS})*")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:['-][a-z0-9]+)*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
PART = re.compile(r"\d+|[^\d-]+")
_CONTRACTION = re.compile(r"'(?:s|d|ll|m|re|ve)$|'")

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by can could
    did didnt do does doesnt doing dont during each for from had has have having he her here hers him his how i if in
    into is isnt it its just me more most my no nor not of on once only or other our ours own same she should so some
    such than that the their theirs them then there these they this those through to too until very was we were what
    when where which while who whom whose why will with would you your yours""".split()  # noqa: SIM905
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def is_unspaced(text: str) -> bool:
    """Whether the text begins in a script that is written without spaces."""
    return _UNSPACED.match(text) is not None


def words(folded: str) -> list[str]:
    """The words of folded text. A run of an unspaced script counts as one."""
    return (_ASCII_WORD if folded.isascii() else WORD).findall(folded)


def terms(text: str) -> Iterator[str]:
    """Every term of a document's text, with repeats."""
    if text.isascii():
        return chain.from_iterable(map(_spaced_terms, _ASCII_WORD.findall(text.lower())))
    return chain.from_iterable(
        _unspaced_terms(word) if not word.isascii() and is_unspaced(word) else _spaced_terms(word)
        for word in words(fold(text))
    )


def query_terms(word: str) -> tuple[str, ...]:
    """The terms to look for, for one of `words`. A single character would match far too much, unless it is all."""
    if is_unspaced(word):
        return tuple(_bigrams(word)) or (word,)
    return _spaced_terms(word)


def word_parts(word: str) -> list[str]:
    """The pieces of one of `words`, without `'s` and the like: `ar` and `15` of `ar-15`. They are not stemmed."""
    word = _CONTRACTION.sub("", word)
    parts = PART.findall(word)
    return word.split("-") if len(parts) > MAX_CODE_PARTS else parts  # a hash or a chain of words, not a model number


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """The English stem of a folded word."""
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def _bigrams(run: str) -> Iterator[str]:
    return map(str.__add__, run, run[1:])


def _unspaced_terms(run: str) -> Iterator[str]:
    return chain(run, _bigrams(run))


@lru_cache(maxsize=100_000)
def _spaced_terms(word: str) -> tuple[str, ...]:
    """`AR-15` and `AR15` both give `ar`, `15` and `ar15`; `e-mail` gives `email` too."""
    parts = word_parts(word)
    if len(parts) > 1:
        parts.append("".join(parts))
    return tuple(stem(part) for part in parts if 0 < len(part) <= MAX_WORD_CHARS and part not in STOP_WORDS)
