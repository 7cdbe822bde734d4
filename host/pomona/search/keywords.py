"""A query's words as weighted terms of the index, with typos and unfinished words put right."""

from __future__ import annotations

import math
import string
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from pomona.api.tokens import is_unspaced, query_terms, stem
from pomona.index.catalogue import Catalogue, Term
from pomona.index.vectors import Sparse
from pomona.search.parsing import Parsed

MIN_TYPO_CHARS = 4
MIN_TWO_TYPOS_CHARS = 8
MIN_PREFIX_CHARS = 3
MAX_CORRECTED_WORDS = 5
MAX_GUESSES = 3
MAX_TERMS_COMPARED = 2000
GUESS_WEIGHT = 0.7


@dataclass
class Keywords:
    weights: dict[str, float] = field(default_factory=dict)
    """The rarity (IDF) of each term that the index has."""
    ids: dict[str, int] = field(default_factory=dict)
    minor: set[str] = field(default_factory=set)
    handles: set[str] = field(default_factory=set)
    """Of the people that the query names."""
    guesses: dict[str, str] = field(default_factory=dict)
    """For a term that was guessed, the word as typed."""
    unknown: list[str] = field(default_factory=list)
    """Words that the index lacks, with nothing like them."""
    full_match: float = 0.0
    """The score of a typical passage that holds each word once, the unknown ones too."""

    def vector(self, *, with_minor: bool) -> Sparse:
        terms = [term for term in self.weights if with_minor or term not in self.minor]
        return Sparse([self.ids[term] for term in terms], [self.weights[term] for term in terms])


def weigh(parsed: Parsed, catalogue: Catalogue, chunks: int, named: Mapping[str, Collection[str]]) -> Keywords:
    """`named` has the handles of those whom a word names: a chat knows its people only by their numbers."""

    def rarity(count: int) -> float:
        return math.log(1 + (max(chunks - count, 0) + 0.5) / (count + 0.5))

    def add(term: str, found: Term, weight: float = 1.0) -> None:
        keywords.weights.setdefault(term, weight * rarity(found.chunks))
        keywords.ids[term] = found.id

    keywords = Keywords()
    by_word = {word: query_terms(word) for word in (*parsed.words, *parsed.minor_words)}
    known = catalogue.terms(term for terms in by_word.values() for term in terms)
    for term, found in known.items():
        add(term, found)
    keywords.minor = set(known) - {term for word in parsed.words for term in by_word[word]}
    keywords.full_match = sum(weight for term, weight in keywords.weights.items() if term not in keywords.minor)
    missing = [word for word in dict.fromkeys(parsed.words) if by_word[word] and known.keys().isdisjoint(by_word[word])]
    for word, handles in named.items():
        keywords.handles.update(handles)
        numbers = catalogue.terms(handle.lstrip("+") for handle in handles if "@" not in handle)
        for term, found in numbers.items():
            add(term, found)
        if numbers and (typed := {word, f"{word}'s"}.intersection(missing)):
            missing = [each for each in missing if each not in typed]
            keywords.full_match += rarity(max(found.chunks for found in numbers.values()))
    for position, word in enumerate(missing):
        guesses = _guess(word, catalogue) if position < MAX_CORRECTED_WORDS else {}
        for term in sorted(guesses, key=lambda term: -guesses[term].chunks)[:MAX_GUESSES]:
            if term not in known:
                add(term, guesses[term], GUESS_WEIGHT)
                keywords.guesses[term] = word
        if not guesses:
            keywords.unknown.append(word)
        keywords.full_match += rarity(max((found.chunks for found in guesses.values()), default=1))
    return keywords


def _guess(word: str, catalogue: Catalogue) -> dict[str, Term]:
    """Terms that the word may stand for. Numbers and codes are never guessed: a near one is simply another."""
    if not word.isalpha() or is_unspaced(word) or len(word) < MIN_PREFIX_CHARS:
        return {}
    found = catalogue.terms_starting(word, MAX_GUESSES)
    if len(word) >= MIN_TYPO_CHARS:
        found |= catalogue.terms(stem(edit) for edit in _one_edit_away(word) if _same_start(word, edit))
    if not found and len(word) >= MIN_TWO_TYPOS_CHARS:
        similar = catalogue.terms_starting(word[:2], MAX_TERMS_COMPARED)
        forms = {word, stem(word)}
        found = {
            term: entry
            for term, entry in similar.items()
            if len(term) >= MIN_TWO_TYPOS_CHARS - 1 and any(OSA.distance(form, term) <= 2 for form in forms)
        }
    return found


def _same_start(word: str, edit: str) -> bool:
    """Another first letter makes another short word, as "oiling" is to "filing", far more often than a typo."""
    return len(word) >= MIN_TWO_TYPOS_CHARS or edit[0] == word[0] or edit[1::-1] == word[:2]


def _one_edit_away(word: str) -> Collection[str]:
    letters = set(word) | set(string.ascii_lowercase if word.isascii() else _alphabet_around(word))
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edits = {head + tail[1:] for head, tail in splits} | {head + tail[1::-1] + tail[2:] for head, tail in splits}
    return edits | {head + letter + rest for head, tail in splits for letter in letters for rest in (tail, tail[1:])}


def _alphabet_around(word: str) -> str:
    """The letters of a script such as Cyrillic or Greek lie together in Unicode."""
    middle = ord(max(word))
    return "".join(filter(str.islower, map(chr, range(middle - 32, middle + 32))))
