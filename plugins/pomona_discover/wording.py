"""The words that carry a topic."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from pomona.api import UNSPACED, fold, is_unspaced, one_line, query_terms, stem, word_parts, words

NAME_SHARE = 0.8
MAX_TITLE_CHARS = 300

_TITLES = r"(?<!\b[A-Z]\.)(?<!\b[MD][rs]\.)(?<!\bMrs\.)(?<!\bProf\.)"
_LEADING_ON = "".join(rf"(?<!\b{re.escape(each)}\.)" for each in ("a.m", "p.m", "e.g", "i.e", "vs", "cf", "approx"))
# These can also end a sentence, and the next word then shows it.
_SHORTENED = "etc incl excl esp est ca min max mins hr hrs wk wks yr yrs oz lb lbs ft dept appt inc ltd corp st ave"
_GOING_ON = "".join(rf"(?<!\b(?i:{each})\.(?=\s+[a-z\d$€£]))" for each in _SHORTENED.split())
# The next sentence may begin in lower case, as in a text, so abbreviations have to be known by name.
BETWEEN_SENTENCES = re.compile(rf"(?<=[.?!])(?=\s){_TITLES}(?i:{_LEADING_ON}){_GOING_ON}\s+|(?<=[。？！])(?![？！])|\n")
_WITHIN_SENTENCE = re.compile(rf"(?<=[a-z,{UNSPACED}] )[^\W\d_]+")
# They order a search, mark a reply or end a verb, and are no part of a topic.
_ASIDES = frozenset({"latest", "newest", "recent", "recently", "lately", "re", "up"})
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
# Chinese has no spaces to set a question word apart, so it would be sought as a part of the words beside it.
_QUESTION_WORDS = re.compile(
    r"请问|[是在有]?(?:什么时候|什么时间|多少钱?|多久|几点|几号|哪一?天|哪里|哪儿|怎么样)|是(?:什么|谁)|[吗呢](?=[？?]|$)"
)
_OCCASION = re.compile(
    r"\b(?:1:1|1-on-1|one-on-one|call|meeting|catch[- ]?up|check-in|lunch|dinner|coffee|hold|busy)\b|[\"「」«»]",
    re.IGNORECASE,
)


def subject_of(title: str) -> str:
    """What an event is about, if its title says: of "Lunch with Priya", only Priya."""
    subject = one_line(_OCCASION.sub(" ", title[:MAX_TITLE_CHARS]))
    return subject if topic_terms(subject) else ""


def topic_of(question: str) -> str:
    """Of "What do I think about rest?", only "rest"."""
    line = one_line(question)
    asked = _ASKING.match(line.replace("’", "'"))
    topic = asked[asked.lastgroup or 0] if asked else line
    if '"' not in topic:
        topic = one_line(_QUESTION_WORDS.sub(" ", topic))
    return topic.rstrip("?？。. ") or line


def topic_terms(text: str) -> set[str]:
    """The terms that a search for `text` would look for. A compound counts by its parts."""
    return {term for word in set(words(fold(text))) for term in _part_terms(word)}


def mostly_capitalised(texts: Iterable[str]) -> set[str]:
    """The terms that these texts treat as names."""
    seen: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for text in texts:
        for word in _WITHIN_SENTENCE.findall(text):
            term = stem(fold(word))
            seen[term] += 1
            capitalised[term] += word[0].isupper()
    return {term for term, count in capitalised.items() if count >= NAME_SHARE * seen[term]}


def _part_terms(word: str) -> list[str]:
    parts = [word] if is_unspaced(word) else word_parts(word)
    return [term for part in parts if part not in _ASIDES for term in query_terms(part)]
