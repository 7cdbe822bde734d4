"""Comparing texts by the words that they share, and quoting the sentence that shares most."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from pomona.api import excerpt, fold, is_unspaced, one_line, stem, word_parts, words
from pomona_discover.wording import BETWEEN_SENTENCES

OPENING_CHARS = 3000
SAMPLE_TEXTS = 600
COMMON_SHARE, FEW_TEXTS = 0.03, 6
QUOTE_CHARS = 200
SHORTEST_QUOTE_BYTES = 25
MIN_WORD_CHARS, MAX_WORD_CHARS = 3, 30

HAN = "\u3400-\u9fff"
_HIRAGANA = "\u3040-\u309f"  # mostly particles and endings
_HAN_RUN = re.compile(f"[{HAN}]+")
_ONE_SCRIPT = re.compile(f"[{HAN}]+|[^{HAN}{_HIRAGANA}]+")
_ADDRESS = re.compile(r"https?://\S+|@[\w.-]+")

FUNCTION_WORDS = frozenset(
    """a about above across actually after again against all almost along already also although always am among an and
    another any anyone anything are aren't around as at away back be because been before being below between both but by
    can can't cannot could couldn't did didn't do does doesn't doing don't done down during each either else enough even
    ever every everyone everything few first for from further get gets getting go goes going got had has hasn't have
    haven't having he her here hers him his how however i if in instead into is isn't it its itself just last less let
    like made make makes many may maybe me might more most much must my need needs neither never next no nobody none nor
    not nothing now of off often on once one only onto or other others otherwise our ours out over own per perhaps
    please quite rather really said same say says see shall she should shouldn't since so some someone something still
    such than thank thanks that the their theirs them then there therefore these they thing things this those though
    three through thus to too two under unless until up upon us use used using very via want was wasn't way we well were
    what whatever when where whether which while who whom whose why will with within without won't would wouldn't yes
    yet you your yours
    一个 一些 一种 不是 之后 之前 也是 什么 今天 他们 以及 但是 你们 其中 其他 可以 可能 因为 因此 如果 对于 就是
    已经 并且 当时 我们 或者 所以 时候 没有 然后 现在 由于 而且 自己 还是 还有 这个 这些 这样 进行 通过 那个
    需要""".split()  # noqa: SIM905
)

T = TypeVar("T")
Weights = dict[str, float]

_stem = lru_cache(maxsize=100_000)(stem)


def subject_words(text: str) -> list[str]:
    """The folded words of a text's opening that say something about its subject, with repeats."""
    folded = _ADDRESS.sub(" ", fold(text[:OPENING_CHARS]))
    return [part for word in words(folded) for part in (_cut(word) if is_unspaced(word) else _telling_parts(word))]


def is_han(text: str) -> bool:
    return _HAN_RUN.match(text) is not None


def stems(text: str) -> list[str]:
    return list(map(_stem, subject_words(text)))


def spread(values: Sequence[T], count: int) -> Sequence[T]:
    """At most `count` of the values, from all over the sequence."""
    return values[:: math.ceil(len(values) / count) or 1]


class Rarity:
    """How telling each word is, estimated from a sample of the library."""

    def __init__(self, texts: Sequence[str]) -> None:
        sample = spread(texts, SAMPLE_TEXTS)
        holders = Counter(term for text in sample for term in set(stems(text)))
        self.sampled = len(sample)
        self._unseen = math.log(len(sample) + 2)
        # Among many English texts, every Chinese word would seem rare.
        chinese = sum(_HAN_RUN.search(text) is not None for text in sample)
        most = {True: max(FEW_TEXTS, COMMON_SHARE * chinese), False: max(FEW_TEXTS, COMMON_SHARE * len(sample))}
        self.common = frozenset(term for term, count in holders.items() if count > most[is_han(term)])
        """The stems that so many texts have that sharing one says nothing."""
        self._rarity = {term: math.log((len(sample) + 2) / (count + 1)) for term, count in holders.items()}

    def weights(self, text: str) -> Weights:
        """TF-IDF by stem, with unit length."""
        counts = Counter(stems(text))
        raw = {term: (1 + math.log(count)) * self._rarity.get(term, self._unseen) for term, count in counts.items()}
        length = math.hypot(*raw.values()) or 1.0
        return {term: weight / length for term, weight in raw.items()}


def overlap(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    """The cosine of two texts' weights."""
    return sum(first[term] * second[term] for term in first.keys() & second.keys())


def spelled(terms: Iterable[str], text: str) -> list[str]:
    """Each stem as the text first writes it."""
    spellings = {stem(word): word for word in reversed(subject_words(text))}
    return [spellings[term] for term in terms if term in spellings]


def sentences(text: str) -> list[str]:
    """Those long enough to stand as evidence, or else the whole text."""
    parts = (part.strip() for part in BETWEEN_SENTENCES.split(text))
    return [part for part in parts if len(part.encode()) >= SHORTEST_QUOTE_BYTES] or [text.strip()]


def quote(text: str, towards: Mapping[str, float], besides: str = "") -> str:
    """The sentence with most of the weight of `towards`. It differs from the quote `besides` if another will do."""

    def worth(sentence: str) -> float:
        weight = shared_weight(sentence, towards) + 1e-6
        return weight / 2 if besides and besides.strip("…") in one_line(sentence) else weight

    best = max(sentences(text), key=worth)
    heaviest = max(subject_words(best), key=lambda word: towards.get(stem(word), 0), default="")
    return excerpt(best, heaviest, QUOTE_CHARS)


def shared_weight(text: str, weights: Mapping[str, float]) -> float:
    """How much of another text's weights, from 0 to 1, this text has the words for."""
    return sum(weights.get(term, 0) ** 2 for term in set(stems(text)))


@lru_cache(maxsize=100_000)
def _telling_parts(word: str) -> tuple[str, ...]:
    return () if word in FUNCTION_WORDS else tuple(filter(_is_telling, word_parts(word)))


def _is_telling(part: str) -> bool:
    fits = MIN_WORD_CHARS <= len(part) <= MAX_WORD_CHARS
    return fits and part not in FUNCTION_WORDS and not any(map(str.isdecimal, part))


def _cut(run: str) -> Iterator[str]:
    """Labels and quotes need real words, where the index makes do with pairs of characters."""
    for piece in _ONE_SCRIPT.findall(run):
        if is_han(piece):
            import rjieba

            yield from (word for word in rjieba.cut(piece) if len(word) > 1 and word not in FUNCTION_WORDS)
        elif _is_telling(piece):
            yield piece
