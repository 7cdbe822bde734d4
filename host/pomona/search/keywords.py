"""A query's words as weighted terms of the index, with typos and unfinished words put right."""

from __future__ import annotations

import math
import re
import string
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from pomona.api import fold, handle_forms
from pomona.api.tokens import WORD, is_unspaced, query_terms, stem, word_parts
from pomona.index.catalogue import Catalogue, Term
from pomona.index.vectors import Sparse
from pomona.search.asking import FILLERS
from pomona.search.compounds import compounds
from pomona.search.lexicon import begins_english_word, is_english, is_listed
from pomona.search.parsing import Parsed

MIN_TYPO_CHARS = 4
MIN_TWO_TYPOS_CHARS = 8
MIN_PREFIX_CHARS = 3
MAX_CORRECTED_WORDS = 5
MAX_GUESSES = 3
MAX_TERMS_COMPARED = 2000
GUESS_WEIGHT = 0.7
COMPOUND_WEIGHT = 0.4
MAX_COMPOUNDED_WORDS = 8
MIN_DISTINCTIVE_CHARS = 6
"""A shorter word is one letter away from other real words in any language."""
_DOER = re.compile(r"([a-z]{4,}?)(?:er|or|ist|ian)s?")
_CONSONANT_KEYS = [each for row in ("qw", "rt", "sdfghjkl", "zxcvbnm") for each in (row, row[::-1])]


@dataclass(frozen=True)
class Sought:
    """One of the things that a hit should have: a word, a part of a hyphenated one, or a character of Chinese."""

    word: str
    """As it was typed."""
    terms: Mapping[int, int]
    """The ids of the terms of which any will do, each with the number of chunks that have it."""
    handles: Collection[str] = ()
    """Of those who have this name."""
    character: str = ""
    quoted: bool = False
    of_date: bool = False

    @property
    def share(self) -> float:
        """Of a word. Most Chinese words have two characters."""
        return 0.5 if self.character else 1.0


@dataclass
class Keywords:
    weights: dict[str, float] = field(default_factory=dict)
    """The rarity (IDF) of each term that the index has."""
    ids: dict[str, int] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    sought: list[Sought] = field(default_factory=list)
    minor: set[str] = field(default_factory=set)
    handles: set[str] = field(default_factory=set)
    """Of the people that the query names."""
    guesses: dict[str, str] = field(default_factory=dict)
    """For a term that was guessed, the word as typed."""
    unknown: list[str] = field(default_factory=list)
    """Words that the index lacks, with nothing like them."""
    compounds: dict[str, str] = field(default_factory=dict)
    """For a longer term that holds one of the words, that word."""
    whole_words: bool = False
    """The unknown words are all English. Inside other words their letters are an accident."""
    full_match: float = 0.0
    """The score of a typical passage that holds each word once, the unknown ones too."""

    def vector(self) -> Sparse:
        """Of the terms that make a passage a candidate."""
        terms = [term for term in self.weights if term not in self.minor]
        return Sparse([self.ids[term] for term in terms], [self.weights[term] for term in terms])


def rarity(count: int, chunks: int) -> float:
    return math.log(1 + (max(chunks - count, 0) + 0.5) / (count + 0.5))


def weigh(parsed: Parsed, catalogue: Catalogue, chunks: int, named: Mapping[str, Collection[str]]) -> Keywords:
    """`named` has the handles of those whom a word names: a chat knows its people only by their numbers."""

    def add(term: str, found: Term, weight: float = 1.0) -> None:
        keywords.weights.setdefault(term, weight * rarity(found.chunks, chunks))
        keywords.ids[term], keywords.counts[term] = found

    keywords = Keywords()
    by_word = {word: query_terms(word) for word in (*parsed.words, *parsed.minor_words)}
    known = catalogue.terms(term for terms in by_word.values() for term in terms)
    for term, found in known.items():
        add(term, found)
    keywords.minor = set(known) - {term for word in parsed.words for term in by_word[word]}
    keywords.full_match = sum(weight for term, weight in keywords.weights.items() if term not in keywords.minor)
    missing = [word for word in dict.fromkeys(parsed.words) if by_word[word] and known.keys().isdisjoint(by_word[word])]
    for word, own in named.items():
        handles = handle_forms(own)
        keywords.handles.update(handles)
        numbers = catalogue.terms(handle.lstrip("+") for handle in handles if "@" not in handle)
        for term, found in numbers.items():
            add(term, found)
        if numbers and (typed := {word, f"{word}'s"}.intersection(missing)):
            missing = [each for each in missing if each not in typed]
            keywords.full_match += rarity(max(found.chunks for found in numbers.values()), chunks)
    spellings = {fold(each): each for each in WORD.findall(unicodedata.normalize("NFC", parsed.meaning))}
    for position, word in enumerate(missing):
        doubted = position < MAX_CORRECTED_WORDS and word not in named
        guesses = _guess(word, spellings.get(word, word), catalogue) if doubted else {}
        for term in sorted(guesses, key=lambda term: -guesses[term].chunks)[:MAX_GUESSES]:
            if term not in known:
                add(term, guesses[term], GUESS_WEIGHT)
                keywords.guesses[term] = word
        if not guesses:
            keywords.unknown.append(word)
            # It only helps a hit up: "tower" has nothing to do with "towing", so the word still counts as missing.
            for term, found in catalogue.terms(_work_of(word)).items():
                add(term, found, GUESS_WEIGHT)
        keywords.full_match += rarity(max((found.chunks for found in guesses.values()), default=1), chunks)
    sought = parsed.plain_words
    for word in sought[:MAX_COMPOUNDED_WORDS]:
        # No rarer than the word itself, or an item that has it bare would come second.
        bare = known.get(stem(word))
        for term, found in compounds(word, catalogue, alone=len(sought) == 1).items():
            if term not in keywords.weights:
                add(
                    term,
                    found._replace(chunks=max(found.chunks, bare.chunks)) if bare else found,
                    COMPOUND_WEIGHT if bare else GUESS_WEIGHT,
                )
                keywords.compounds[term] = word
    keywords.whole_words = bool(keywords.unknown) and not parsed.phrases and all(map(is_english, keywords.unknown))
    keywords.sought = list(_sought(parsed, keywords, named, spellings))
    return keywords


def _sought(
    parsed: Parsed, keywords: Keywords, named: Mapping[str, Collection[str]], spellings: Mapping[str, str]
) -> Iterator[Sought]:
    def known(terms: Collection[str]) -> dict[int, int]:
        return {keywords.ids[term]: keywords.counts[term] for term in terms if term in keywords.ids}

    pieces = {piece for phrase in parsed.phrases for piece in phrase.pieces}
    for word in dict.fromkeys(parsed.words):
        plain, parts = word.removesuffix("'s"), word_parts(word)
        quoted = word in pieces or pieces.issuperset(parts)
        typed, handles = spellings.get(word, word), handle_forms(named.get(plain, ()))
        if is_unspaced(word):
            dated = "".join(parsed.date_words)
            for run in [run for run in FILLERS.split(word) if len(run) > 1] or [word]:
                for at, character in enumerate(run):
                    pairs = query_terms(run[max(at - 1, 0) : at + 2])
                    yield Sought(typed, known(pairs), handles, character, quoted, character in dated)
            continue
        others = [term for term, its in (keywords.guesses | keywords.compounds).items() if its in (word, plain)]
        for part in parts:
            if terms := query_terms(part):
                spelt = [*terms, stem("".join(parts)), *others]
                yield Sought(typed, known(spelt), handles, "", quoted, word in parsed.date_words)


def _work_of(word: str) -> list[str]:
    """A plumber's mail says "plumbing", and a dentist's "dental"."""
    doer = _DOER.fullmatch(word)
    forms = [doer[1] + ending for ending in ("ing", "al", "y")] if doer else []
    return [stem(form) for form in forms if is_english(form)]


def _guess(word: str, typed: str, catalogue: Catalogue) -> dict[str, Term]:
    """Terms that the word may stand for. Numbers, codes and real words are never guessed: a near one is another."""
    if not word.isalpha() or is_unspaced(word) or len(word) < MIN_PREFIX_CHARS or is_english(word):
        return {}
    completed, corrected = catalogue.terms_starting(word, MAX_GUESSES), _corrections(word, typed, catalogue)
    if not completed and not corrected:
        corrected = _two_edits_away(word, catalogue)
    if (completed or corrected) and any(map(is_listed, {word, typed.lower()})):
        # Many an unfinished English word is a word of some other language.
        return {term: found for term, found in completed.items() if begins_english_word(term)}
    return completed | corrected


def _corrections(word: str, typed: str, catalogue: Catalogue) -> dict[str, Term]:
    if len(word) < MIN_TYPO_CHARS:
        return {}
    edits = {edit: stem(edit) for edit in _one_edit_away(word) if _same_start(word, edit)}
    found = catalogue.terms(edits.values())
    if len(word) >= MIN_DISTINCTIVE_CHARS:
        return found
    # It may be a name, or of a language that has no list. Swapped letters, or the key beside, are a slip in any.
    return {
        term: found[term]
        for edit, term in edits.items()
        if term in found and (_is_slip(word, edit) or (not typed.istitle() and is_listed(edit)))
    }


def _is_slip(word: str, edit: str) -> bool:
    """Vowels are left out: Lena and Lens, or Mira and Mora, are two names."""
    differing = [typed + meant for typed, meant in zip(word, edit, strict=False) if typed != meant]
    beside = len(word) == len(edit) and len(differing) == 1 and any(differing[0] in row for row in _CONSONANT_KEYS)
    return beside or sorted(edit) == sorted(word)


def _two_edits_away(word: str, catalogue: Catalogue) -> dict[str, Term]:
    if len(word) < MIN_TWO_TYPOS_CHARS:
        return {}
    forms = {word, stem(word)}
    return {
        term: entry
        for term, entry in catalogue.terms_starting(word[:2], MAX_TERMS_COMPARED).items()
        if len(term) >= MIN_TWO_TYPOS_CHARS - 1 and any(OSA.distance(form, term) <= 2 for form in forms)
    }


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
