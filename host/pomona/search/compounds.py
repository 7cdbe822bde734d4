"""The longer words that hold a query's word: compounds, and words with their particles attached."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pomona.api.tokens import is_unspaced, stem
from pomona.index.catalogue import Catalogue, Term
from pomona.search.lexicon import begins_english_word, is_english

MIN_CHARS = 4
MIN_OTHER_PART_CHARS = 3
MIN_INFLECTED_CHARS = 5
MAX_COMPOUNDS = 24

# Arabic, Persian and Hebrew write "the", "and", "in", "my" and the like as part of the word. These are folded.
_ATTACHING = re.compile("[\u05d0-\u05ea\u0621-\u06d3]{3,}")
_BEFORE = re.compile("[وف]?(?:[بكل]?(?:ال)?|لل)|ن?مي|ו?[שמ]?[בכל]?ה?")
_AFTER = re.compile("|ه|ها|هاي|هم|هن|هما|ك|كم|نا|ي|ات|ان|ون|ين|يه|[امتش]|ים|ות|נו|[יוהך]")
_ARTICLE = re.compile("^(?:[وف]?[بك]?ال|لل)(?=...)")
_FIRST_PART = "bababa"


def compounds(word: str, catalogue: Catalogue, *, alone: bool) -> dict[str, Term]:
    """The commonest terms that hold a folded word. `alone` says that it is the whole query.

    English has few compounds and many accidents, so an English word among others is left as it is.
    """
    if not word.isalpha() or is_unspaced(word):
        return {}
    if _ATTACHING.fullmatch(word):
        bare = _ARTICLE.sub("", word)
        found = [bare, *(term for term, before, after in _around(bare, catalogue) if _are_particles(before, after))]
    elif len(word) < MIN_CHARS or ((english := is_english(word)) and not alone):
        return {}
    else:
        # The stemmer cuts more from the end of a long word: "steuer" stays, but "lohnsteuer" is "lohnsteu".
        own, as_last_part = stem(word), stem(_FIRST_PART + word).removeprefix(_FIRST_PART)
        splits = list(_around(own, catalogue)) if len(own) >= MIN_CHARS else []
        if as_last_part != own and len(as_last_part) >= MIN_CHARS:
            splits += [(term, before, "") for term, before, after in _around(as_last_part, catalogue) if not after]
        fits = _is_english_compound if english else _is_compound
        found = [term for term, before, after in splits if fits(term, before, after)]
    terms = catalogue.terms(found)
    return {term: terms[term] for term in sorted(terms, key=lambda term: -terms[term].chunks)[:MAX_COMPOUNDS]}


def _around(part: str, catalogue: Catalogue) -> Iterator[tuple[str, str, str]]:
    """Each longer term that holds `part`, with what comes before it and after it."""
    for term in catalogue.vocabulary.holding(part):
        if term != part:
            before, _, after = term.partition(part)
            yield term, before, after


def _are_particles(before: str, after: str) -> bool:
    return bool(_BEFORE.fullmatch(before) and _AFTER.fullmatch(after))


def _is_compound(term: str, before: str, after: str) -> bool:
    if before:
        return len(before) >= MIN_OTHER_PART_CHARS
    return len(after) >= MIN_OTHER_PART_CHARS or len(term) - len(after) >= MIN_INFLECTED_CHARS


def _is_english_compound(term: str, before: str, after: str) -> bool:
    """So "sourdough" holds "dough", but "parent" has nothing of "rent". Other languages share words with English."""
    rest = [part for part in (before, after) if part]
    if begins_english_word(term.removesuffix("i")):  # a stem ends in "i" for "y"
        return all(len(part) >= MIN_CHARS and is_english(part) for part in rest)
    return all(len(part) >= MIN_OTHER_PART_CHARS for part in rest)
