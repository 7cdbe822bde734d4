"""Where a passage holds the query's words, and so which part of it to show."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from pomona.api import fold, one_line
from pomona.api.text import excerpt_at, unfolded_offset
from pomona.api.tokens import WORD, is_unspaced, query_terms, terms
from pomona.search.parsing import Phrase

SNIPPET_BYTES = 280
MIN_TRIMMED_CHARS = 4
MAX_WINDOWS = 40
MAX_NEIGHBOUR_CHARS = 30


def snippet(passage: str, weights: Mapping[str, float], phrases: Sequence[Phrase], literal: str) -> str:
    line = one_line(passage)
    return excerpt_at(line, heart(line, weights, phrases, literal), _size(line))


def heart(line: str, weights: Mapping[str, float], phrases: Sequence[Phrase], literal: str) -> int:
    """The offset of a quoted phrase, or the whole query, or else where the rarest of its words come together."""
    folded = fold(line)
    found = occurrences(folded, weights)
    exact = [match.start() for phrase in phrases if (match := phrase.pattern.search(folded))]
    if exact:
        offset = exact[0]
    elif literal and literal in folded and (" " in literal or not found):
        offset = folded.index(literal)
    else:
        offset = _densest(found, weights, _size(line) * 3 // 4)
    return unfolded_offset(line, folded, offset)


def occurrences(folded: str, wanted: Collection[str]) -> list[tuple[int, str, str]]:
    """Where the text holds each of `wanted`, as (offset, term, word)."""
    found = []
    for term in wanted:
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


def neighbours(folded: str, wanted: Collection[str]) -> Iterator[tuple[str, str]]:
    """The pairs of `wanted` terms that have only stop words between them."""
    for (at, term, word), (next_at, next_term, _) in pairwise(occurrences(folded, wanted)):
        if next_at - at < MAX_NEIGHBOUR_CHARS and not any(terms(folded[at + len(word) : next_at])):
            yield term, next_term


def _size(line: str) -> int:
    return SNIPPET_BYTES * len(line) // max(len(line.encode()), 1)


def _starts_word(folded: str, at: int) -> bool:
    return at == 0 or not folded[at - 1].isalpha() or folded[at].isdigit() or is_unspaced(folded[at - 1])


def _densest(found: Sequence[tuple[int, str, str]], weights: Mapping[str, float], span: int) -> int:
    def worth(start: int) -> float:
        return sum(weights[term] for term in {term for at, term, _ in found if start <= at < start + span})

    return max((at for at, _, _ in found[:: len(found) // MAX_WINDOWS + 1]), key=worth, default=0)
