"""Text to keyword terms, the same way for documents and queries. A change here is a change of the index format."""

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

# Scripts that are written without spaces, or (Hangul) glue particles to words: Thai to Khmer, kana, Han, Hangul.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f"
)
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
    """The terms to look for. A single character would match far too much, unless it is the whole word."""
    if is_unspaced(word):
        return tuple(_bigrams(word)) or (word,)
    return _spaced_terms(word)


def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def _bigrams(run: str) -> Iterator[str]:
    return map(str.__add__, run, run[1:])


def _unspaced_terms(run: str) -> Iterator[str]:
    return chain(run, _bigrams(run))


@lru_cache(maxsize=100_000)
def _spaced_terms(word: str) -> tuple[str, ...]:
    """`AR-15` and `AR15` both give `ar`, `15` and `ar15`; `e-mail` gives `email` too."""
    word = _CONTRACTION.sub("", word)
    parts = PART.findall(word)
    if len(parts) > MAX_CODE_PARTS:  # a hash or a chain of words, not a model number
        parts = word.split("-")
    if len(parts) > 1:
        parts.append(word.replace("-", ""))
    return tuple(stem(part) for part in parts if 0 < len(part) <= MAX_WORD_CHARS and part not in STOP_WORDS)
