"""The two sentences that show what ties two items, and whether they do show it."""

from __future__ import annotations

import re
from contextlib import suppress
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from pomona.api import IndexedItem, Library, UnavailableError, excerpt, fold, one_line, stem
from pomona_discover.connections.shelf import Json, shown
from pomona_discover.connections.space import BY_MEANING, Floats, openings
from pomona_discover.connections.words import (
    QUOTE_CHARS,
    Rarity,
    Weights,
    is_han,
    overlap,
    sentences,
    stems,
    subject_words,
)

MAX_PASSAGES = 4
WORDS_PER_WINDOW = 10
MAX_EMBEDDED_SENTENCES = 8
# Any two texts share a word by chance. Two rare ones in one sentence of each are seldom chance, unless there are very
# many texts to choose from. Chinese takes one more too: its words are short, and no vector vouches for the link.
CLEAR_WORDS = 2
MANY_TEXTS = 200
ONE_SUBJECT_OVERLAP = 0.1
ONE_SUBJECT_WORDS = 3

# They may be rare in a small library, and still say nothing of a subject.
VAGUE = frozenset(
    stems(
        """additional allow appreciate attach available comment contact create deal etc final forward hesitate
        information note receive regard request seem simply
        awesome bye care cool enjoy fun glad hey safe soon stay touch wow
        able add agree answer ask bad believe best better big bring call case change come consider
        current day decide different discuss easy end example explain feel find fine follow found give
        given good great happy hard help high hope idea important include issue keep kind know large
        later long look lot love low main mean meet mention month morning move new nice number old open
        part people person place plan point possible present problem propose provide put question reason
        recommend report result right send sent set show small start state suggest sure take talk tell
        think thought time today told tomorrow topic try turn want week went work world year 主要 成为 开始 包括
        部分 使用 目前 后来 位于 称为 同时 作为 第一 以上 之间 表示 认为 问题"""
    )
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|\b[A-Z]\w+(?= [A-Z])")

End = IndexedItem | str


class Showing(IntEnum):
    NONE = 0
    FAINT = 1
    CLEAR = 2


class Quote(NamedTuple):
    text: str
    passage: str = ""
    terms: frozenset[str] = frozenset()
    """The stems of its telling words."""
    names: frozenset[str] = frozenset()

    def attachment(self, library: Library, item: IndexedItem) -> str | None:
        return library.attachment_with(item, self.passage)

    def shown(self, library: Library, item: IndexedItem) -> Json:
        return shown(item, quote=self.text, attachment=self.attachment(library, item))


class Leg(NamedTuple):
    near: Quote
    far: Quote
    showing: Showing
    words: int = 0
    """How many telling words the two quotes share."""


class Evidence:
    """For one computation: it keeps what it has read of each item."""

    def __init__(self, library: Library, rarity: Rarity) -> None:
        self.rarity = rarity
        self._library = library
        self._passages: dict[str, tuple[list[str], Floats]] = {}
        self._weights: dict[str, Weights] = {}
        self._quotes_of = cache(self._read_quotes)
        self._embedded = cache(lambda text: library.embed([text])[0])

    def on_one_subject(self, one: End, other: End) -> bool:
        """Vectors can set two items far apart that name the same people and things."""
        first, second = self._words(one), self._words(other)
        shared = self._telling(first.keys() & second.keys())
        return len(shared) >= ONE_SUBJECT_WORDS or (len(shared) > 1 and overlap(first, second) >= ONE_SUBJECT_OVERLAP)

    def leg(self, item: IndexedItem, end: End, apart_from: End | None = None, besides: str = "") -> Leg:
        """The sentences of `item` and `end` that share most. Words that the end `apart_from` has too count for nothing,
        and the quote `besides` is avoided if another will do."""
        if isinstance(end, str):
            return self._leg_to_subject(item, end)
        ignored = self._words(apart_from).keys() if apart_from else set()

        def judged(near: Quote, far: Quote) -> Leg:
            # The very same sentence in both is a signature or a notice.
            shared = (near.terms & far.terms) - ignored if near.text != far.text else frozenset()
            # A name says who spoke more often than what about.
            words = shared - near.names - far.names
            lacking = CLEAR_WORDS + (self.rarity.sampled > MANY_TEXTS) + any(map(is_han, words)) - len(words)
            showing = Showing.CLEAR if lacking <= 0 else Showing.FAINT if lacking == 1 else Showing.NONE
            return Leg(near, far, showing, len(words) + (shared != words))

        def rank(leg: Leg) -> tuple[Showing, bool, int, float]:
            sides = (leg.near, self._words(end)), (leg.far, self._words(item))
            weight = sum(other.get(term, 0) for quote, other in sides for term in quote.terms & other.keys())
            return leg.showing, leg.near.text != besides, leg.words, weight

        nears = self._quotes(item, end)
        return max((judged(near, far) for far in self._quotes(end, item) for near in nears), key=rank)

    def _leg_to_subject(self, item: IndexedItem, subject: str) -> Leg:
        """A subject has too few words to share two. One will do, and so will a sentence that is close in meaning."""
        wanted, quotes = self._words(subject), self._quotes(item, subject)
        best = max(quotes, key=lambda each: sum(wanted.get(term, 0) for term in set(stems(each.text))))
        clear = not wanted.keys().isdisjoint(stems(best.text))
        if not clear and self._read(item)[1].any():
            with suppress(UnavailableError):
                cosines = [
                    self._embedded(each.text) @ self._embedded(subject) for each in quotes[:MAX_EMBEDDED_SENTENCES]
                ]
                best, clear = quotes[int(np.argmax(cosines))], bool(max(cosines) >= BY_MEANING.close)
        return Leg(best, Quote(subject), Showing.CLEAR if clear else Showing.NONE, CLEAR_WORDS * clear)

    def _quotes(self, item: IndexedItem, towards: End) -> list[Quote]:
        """The sentences of the item's passages that are most like the other end."""
        passages, vectors = self._read(item)
        if len(passages) > MAX_PASSAGES:
            if isinstance(towards, str) or not vectors.any() or not all(self._library.understands(passages[:1])):
                wanted = self._words(towards)
                likeness = np.array([sum(wanted.get(term, 0) for term in set(stems(each))) for each in passages])
            else:
                likeness = vectors @ self._read(towards)[1].sum(axis=0)
            passages = [passages[at] for at in np.argsort(-likeness, kind="stable")[:MAX_PASSAGES]]
        passages = [passage for passage in passages if passage.strip()] or [item.title]
        return [quote for passage in passages for quote in self._quotes_of(passage)]

    def _read_quotes(self, passage: str) -> list[Quote]:
        """Each as it will be shown, so that what counts as evidence is never cut off."""
        found = []
        for sentence in map(one_line, sentences(passage)):
            starts = (
                subject_words(sentence[QUOTE_CHARS // 2 :])[::WORDS_PER_WINDOW] if len(sentence) > QUOTE_CHARS else []
            )
            for text in dict.fromkeys(excerpt(sentence, word, QUOTE_CHARS) for word in ("", *starts)):
                names = frozenset(stem(fold(word)) for word in _NAME.findall(text))
                found.append(Quote(text, passage, self._telling(set(stems(text))), names))
        return found

    def _telling(self, terms: set[str]) -> frozenset[str]:
        return frozenset(terms - self.rarity.common - VAGUE)

    def _read(self, item: IndexedItem) -> tuple[list[str], Floats]:
        if item.ref not in self._passages:
            self._passages[item.ref] = self._library.passages(item)
        return self._passages[item.ref]

    def _words(self, end: End) -> Weights:
        name = end if isinstance(end, str) else end.ref
        if name not in self._weights:
            self._weights[name] = self.rarity.weights(
                end if isinstance(end, str) else openings(self._library, [end])[0]
            )
        return self._weights[name]
