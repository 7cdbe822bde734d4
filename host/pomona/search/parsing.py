"""What a typed query asks for. Nothing in it is syntax, but for a pair of quotes."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from pomona.api import Category, DateRange, find_dates, fold, one_line
from pomona.api.tokens import PART, UNSPACED, WORD, is_unspaced, query_terms, stem, words
from pomona.search.asking import (
    Concern,
    concerns_of,
    is_question,
    is_way_of_asking,
    machines_asked_for,
    without_deciding,
    without_reference,
)

MAX_PERIODS = 4

_QUOTED = re.compile(r'"([^"]+)"|「([^」]+)」|«([^»]+)»|„([^"]+)"')
# The way of asking, which says nothing about what is sought.
_FRAMING = re.compile(
    r"^(?:(?:what|where|when) (?:did|do|have) (?:i|we) \w+(?: down)?|(?:(?:find|show)(?: me)? )?(?:every|any)thing)"
    r" (?:about|on|regarding) ",
    re.IGNORECASE,
)
_RECENT = re.compile(
    r"\b(?:recent(?:ly)?|lately|today|tonight|yesterday|this week)\b|最近|今天|今日|昨天|本周|这周|今週|최근|오늘"
)
_LATEST = re.compile(r"\b(?:latest|newest|most recent(?:ly)?)\b|最新|최신")


class Timing(Enum):
    ANY = "any"
    RECENT = "recent"
    """Near today."""
    LATEST = "latest"
    """The newest of what matches, however long ago that was."""


@dataclass(frozen=True)
class Phrase:
    """Words that must follow each other, whatever punctuation parts them."""

    pieces: tuple[str, ...]
    pattern: re.Pattern[str]

    @classmethod
    def of(cls, folded: str) -> Phrase:
        pieces = tuple(piece for word in words(folded) for piece in PART.findall(word))
        if not pieces:
            return cls((folded,), re.compile(re.escape(folded)))
        letter = rf"[^\W_{UNSPACED}]"
        start = "" if is_unspaced(pieces[0]) else f"(?<!{letter})"
        end = "" if is_unspaced(pieces[-1]) else f"(?!{letter})"
        return cls(pieces, re.compile(start + r"[\W_]*".join(map(re.escape, pieces)) + end))


@dataclass(frozen=True)
class Parsed:
    meaning: str
    """What to embed."""
    words: tuple[str, ...]
    """Folded words that make an item a candidate."""
    minor_words: tuple[str, ...]
    """Words such as "latest" or an app's name, which count only for items found by the others."""
    phrases: tuple[Phrase, ...]
    timing: Timing
    periods: tuple[DateRange, ...]
    """The times that it names. "In March" is both the last one and the next."""
    date_words: frozenset[str]
    machines: frozenset[Category]
    """The kinds of machines' mail that it asks for."""
    concerns: Concern

    @property
    def plain_words(self) -> list[str]:
        """Those that could be a name, without any `'s`."""
        return [word.removesuffix("'s") for word in dict.fromkeys(self.words) if len(word) > 1 and query_terms(word)]

    @property
    def only_asks_for_newest(self) -> bool:
        return self.timing is not Timing.ANY and not self.phrases and not any(map(query_terms, self.words))


def parse(text: str, surfaces: Collection[str], now: datetime) -> Parsed:
    asked = one_line(text)
    text = _FRAMING.sub("", asked) or asked
    text = text if _QUOTED.search(text) else without_reference(text)
    folded = fold(text)
    # "What did I write about X" asks for all that there is, of whatever age.
    concerns = concerns_of(fold(asked)) if not _FRAMING.match(asked) or "we" in asked.lower().split() else Concern.NONE
    phrases = [inner for match in _QUOTED.finditer(folded) if (inner := match[match.lastindex or 0].strip())]
    unquoted = _QUOTED.sub(" ", folded)
    if Concern.DECISION in concerns and any(map(query_terms, words(bare := without_deciding(unquoted)))):
        unquoted = bare
    timing = Timing.LATEST if _LATEST.search(unquoted) else Timing.RECENT if _RECENT.search(unquoted) else Timing.ANY
    minor = [word for pattern in (_LATEST, _RECENT) for found in pattern.findall(unquoted) for word in words(found)]
    rest = WORD.findall(_RECENT.sub(" ", _LATEST.sub(" ", unquoted)))
    app_names = {stem(name) for name in surfaces}
    named = [word for word in rest if stem(word) in app_names]
    others = [word for word in rest if word not in named]
    if timing is not Timing.ANY or any(map(query_terms, others)):
        rest, minor = others, minor + named
    subject = [word for word in rest if not is_way_of_asking(word)]
    if is_question(folded) and (phrases or any(map(query_terms, subject))):
        rest = subject
    sought = [*rest, *(word for phrase in phrases for word in words(phrase))]
    prose = _QUOTED.sub(" ", text)
    dates = [each for each in find_dates(prose, now, past=True) if each.day_stated]
    dates += [each for each in find_dates(prose, now) if each.day_stated] if dates else []
    return Parsed(
        meaning=text,
        words=tuple(sought),
        minor_words=tuple(minor),
        phrases=tuple(map(Phrase.of, phrases)),
        timing=timing,
        periods=tuple(dict.fromkeys(DateRange(each.when.start, each.when.end) for each in dates))[:MAX_PERIODS],
        date_words=frozenset(word for each in dates for word in words(fold(prose[slice(*each.span)]))),
        machines=machines_asked_for(folded),
        concerns=Concern.NONE if dates or timing is not Timing.ANY else concerns,
    )
