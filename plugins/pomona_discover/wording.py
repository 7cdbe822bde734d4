"""The words that carry a topic."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from pomona.api import fold, one_line

MIN_PREFIX_CHARS = 3
MIN_TYPO_CHARS = 4
MIN_TWO_TYPOS_CHARS = 8
NAME_SHARE = 0.8
MAX_TITLE_CHARS = 300

_UNSPACED = "\u0e01-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED}]+)|\d+|[^\W\d_{_UNSPACED}]+")
_WITHIN_SENTENCE = re.compile(rf"(?<=[a-z,{_UNSPACED}] )[^\W\d_]+")
_COMMON = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by can could
    d did didn do does doesn doing don during each for from had has have having he her here hers him his how i if in
    into is isn it its just ll m me more most my no nor not of on once only or other our ours own re s same she should
    so some such t than that the their theirs them then there these they this those through to too until up ve very was
    we were what when where which while who whom whose why will with would you your yours
    latest newest recent recently lately""".split()  # noqa: SIM905
)
# Ways of asking. They say nothing of what is sought, and "think" would match half of a library.
_ASKING = re.compile(
    r"""^(?:please\ )?(?:(?:sum\ up|summari[sz]e|tell\ me|gather|find|show)(?:\ me)?\ )?(?:
        (?:what|how)\ (?:(?:do|did|have)\ )?(?:i|we)(?:'ve|\ have)?\ (?:really\ )?\w+(?:\ down)?
      | (?:what(?:'s|\ is|\ are)\ )?(?:my|our)\ (?:thoughts?|views?|opinions?|take|position|stance|thinking|notes)
      | where\ do\ (?:i|we)\ stand | what(?:'s|\ has)?\ happened | (?:every|any)thing
    )\ (?:about|on|of|regarding|with)\ (?P<topic>.+)
    | ^(?:sum\ up|summari[sz]e|tell\ me\ about)\ (?P<subject>.+)
    | ^(?:总结一?下?)?我?(?:对于?|关于)(?P<chinese>.+?)(?:的|有什么|是?怎么)(?:看法|想法|观点|看|想|一切|所有内容)
    | ^我(?:是?怎么|如何)看待?(?P<seen>.+)""",
    re.IGNORECASE | re.VERBOSE,
)
_OCCASION = re.compile(
    r"\b(?:1:1|1-on-1|one-on-one|call|meeting|catch[- ]?up|check-in|lunch|dinner|coffee|hold|busy)\b|[\"「」«»]",
    re.IGNORECASE,
)


def subject_of(title: str) -> str:
    """What an event is about, if its title says: of "Lunch with Priya", only Priya."""
    subject = one_line(_OCCASION.sub(" ", title[:MAX_TITLE_CHARS]))
    return subject if terms(subject) else ""


def topic_of(question: str) -> str:
    """Of "What do I think about rest?", only "rest"."""
    line = one_line(question)
    asked = _ASKING.match(line.replace("’", "'"))
    return (asked[asked.lastgroup or 0] if asked else line).rstrip("?？。. ") or line


def terms(text: str) -> set[str]:
    """Stems, less the common words. A script without spaces gives its pairs of characters."""
    found: set[str] = set()
    for word in _WORD.finditer(fold(text)):
        if run := word[1]:
            found.update(map(str.__add__, run, run[1:]) if len(run) > 1 else run)
        elif word[0] not in _COMMON:
            found.add(_stem(word[0]))
    return found


def respelled(wanted: Iterable[str], vocabulary: Collection[str]) -> list[set[str]]:
    """For each term, what counts as having it: itself, or if it occurs nowhere, what the search took it for."""
    from rapidfuzz.distance import OSA

    def stands_for(term: str, word: str) -> bool:
        if len(term) == 1 and not term.isascii():
            return term in word
        typos = (len(term) >= MIN_TYPO_CHARS) + (len(term) >= MIN_TWO_TYPOS_CHARS)
        return len(term) >= MIN_PREFIX_CHARS and (word.startswith(term) or OSA.distance(term, word) <= typos)

    return [
        {term} if term in vocabulary or term.isdecimal() else {term, *(w for w in vocabulary if stands_for(term, w))}
        for term in wanted
    ]


def mostly_capitalised(texts: Iterable[str]) -> set[str]:
    """The terms that these texts treat as names."""
    seen: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for text in texts:
        for word in _WITHIN_SENTENCE.findall(text):
            term = _stem(fold(word))
            seen[term] += 1
            capitalised[term] += word[0].isupper()
    return {term for term, count in capitalised.items() if count >= NAME_SHARE * seen[term]}


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    import Stemmer

    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # one for each call: a stemmer is not thread-safe
