"""Choosing the part of a passage to show."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from pomona.api import fold, one_line
from pomona.api.text import excerpt_at, unfolded_offset
from pomona.index.terms import WORD, is_unspaced, query_terms
from pomona.search.parsing import Phrase

SNIPPET_BYTES = 280
MIN_TRIMMED_CHARS = 4
MAX_WINDOWS = 40


def snippet(passage: str, weights: Mapping[str, float], phrases: Sequence[Phrase], literal: str) -> str:
    """Around a quoted phrase, or the whole query, or else where the rarest of its words come together."""
    line = one_line(passage)
    folded = fold(line)
    size = SNIPPET_BYTES * len(line) // max(len(line.encode()), 1)
    found = occurrences(folded, weights)
    exact = [match.start() for phrase in phrases if (match := phrase.pattern.search(folded))]
    if exact:
        offset = exact[0]
    elif literal and literal in folded and (" " in literal or not found):
        offset = folded.index(literal)
    else:
        offset = _densest(found, weights, size * 3 // 4)
    return excerpt_at(line, unfolded_offset(line, folded, offset), size)


def occurrences(folded: str, terms: Collection[str]) -> list[tuple[int, str, str]]:
    """Where the text holds each of `terms`, as (offset, term, word)."""
    found = []
    for term in terms:
        # Stemming changes at most a word's end, so looking for the rest spares analysing every word.
        start = term if len(term) < MIN_TRIMMED_CHARS else term[:-1]
        at = folded.find(start)
        while at >= 0:
            if is_unspaced(term):
                found.append((at, term, term))
            elif (word := WORD.match(folded, at)) and _starts_word(folded, at) and term in query_terms(word[0]):
                found.append((at, term, word[0]))
            at = folded.find(start, at + 1)
    return sorted(found)


def _starts_word(folded: str, at: int) -> bool:
    return at == 0 or not folded[at - 1].isalpha() or folded[at].isdigit() or is_unspaced(folded[at - 1])


def _densest(found: Sequence[tuple[int, str, str]], weights: Mapping[str, float], span: int) -> int:
    def worth(start: int) -> float:
        return sum(weights[term] for term in {term for at, term, _ in found if start <= at < start + span})

    return max((at for at, _, _ in found[:: len(found) // MAX_WINDOWS + 1]), key=worth, default=0)
