"""Which hits are about a topic. A ranked search always has a tail; a timeline or an answer must not."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta

from pomona.api import Hit, IndexedItem, Query, make_ref, terms
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import is_web_page
from pomona_discover.wording import mostly_capitalised, sought, topic_of, topic_terms

FIRST_DEPTH, MAX_DEPTH = 80, 640
# A deeper search is worth making while the last hits of this one are still about the topic.
TAIL = 20
# In a longer text, words that lie far apart have nothing to do with each other.
MAX_WHOLE_TEXT_CHARS = 4000
MOST_WORDS = 2 / 3
CONVERSATION = timedelta(days=1)
NAME_SAMPLE = 40
NAMED_COSINE, REST_COSINE = 0.3, 0.15


@dataclass(frozen=True)
class Match:
    hit: Hit
    item: IndexedItem
    coverage: float
    """The share of the topic's words that the item has."""
    telling: bool
    """Whether those are more than one ordinary word, which could be there by chance."""
    has_names: bool
    """Whether it has those that are names. A text about another launch is close in meaning, and beside the point."""
    cosine: float | None
    """None where the model has no say: it is off, has yet to embed the item, or does not know the script."""
    cosine_without_names: float | None = None
    """To the rest of a topic that has names: all that says "Atlas" is close to "Atlas pricing", not to "pricing"."""


@dataclass(frozen=True)
class Bar:
    """What an item needs if it lacks many of the topic's words."""

    cosine: float
    """With none of them."""
    credit: float
    """What having all of them would take off that."""
    coverage: float
    """Where there is no cosine."""
    name_suffices: bool = False
    word_suffices: bool = False

    def passes(self, match: Match) -> bool:
        if not match.has_names:
            return False
        if match.coverage >= MOST_WORDS:
            return True
        if match.cosine is None:
            return match.coverage >= self.coverage and (match.telling or self.word_suffices)
        if match.cosine_without_names is not None and not self.name_suffices:
            return match.cosine >= NAMED_COSINE and match.cosine_without_names >= REST_COSINE
        return match.cosine >= self.cosine - self.credit * match.coverage


STRICT = Bar(cosine=0.6, credit=0.2, coverage=MOST_WORDS)
"""For a list, where every item claims to be about the topic."""
LENIENT = Bar(cosine=0.38, credit=0.18, coverage=0.5, name_suffices=True)
"""For a question, whose words are seldom those of its answer."""
ANY_PART = Bar(cosine=0.38, credit=0.46, coverage=0.5, name_suffices=True, word_suffices=True)
"""Where a part of the topic will do: "rest and recovery"."""


@dataclass(frozen=True)
class Findings:
    matches: list[Match]
    """Best first."""
    left_out: int
    """Hits that have some of the words, and are not about the topic."""
    complete: bool


def about(
    ctx: DiscoverContext, query: Query, bar: Bar = STRICT, max_depth: int = MAX_DEPTH, *, echo: bool = False
) -> Findings:
    """The items that are about `query.text`, however old. `echo` is as in `Context.search`."""
    query = replace(query, text=topic_of(query.text), recency=False)
    depth = min(FIRST_DEPTH, max_depth)
    while True:
        hits = ctx.search(query, depth, echo=echo)
        matches = _measured(ctx, query.text, hits)
        passed = {match.hit.ref for match in matches if bar.passes(match)}
        complete = len(hits) < depth or passed.isdisjoint(hit.ref for hit in hits[-TAIL:])
        if complete or depth >= max_depth:
            break
        depth = max_depth
    passed |= _same_conversation(matches, passed)
    left_out = sum(match.coverage > 0 for match in matches if match.hit.ref not in passed)
    return Findings([match for match in matches if match.hit.ref in passed], left_out, complete)


def _measured(ctx: DiscoverContext, topic: str, hits: list[Hit]) -> list[Match]:
    library = ctx.library
    indexed = {hit.ref: make_ref(hit.surface, hit.id) for hit in hits}  # an occurrence has a ref of its own
    current = library.current(list(indexed.values()))
    items = {ref: current[key] for ref, key in indexed.items() if key in current}
    hits = [hit for hit in hits if hit.ref in items]
    texts = library.texts([items[hit.ref] for hit in hits])
    held = [set(terms(_wording(hit, items[hit.ref], text))) for hit, text in zip(hits, texts, strict=True)]
    wanted = sought(topic, set().union(*held))
    names = mostly_capitalised([topic, *(hit.passage for hit in hits[:NAME_SAMPLE])])
    named = [spellings for spellings in wanted if spellings & names]
    knows_topic, *known = library.understands([topic, *(hit.passage for hit in hits)])
    matches = [
        Match(
            hit,
            items[hit.ref],
            # A topic of symbols or common words alone is found literally.
            coverage=sum(bool(each & words) for each in wanted) / len(wanted) if wanted else not hit.meaning_only,
            telling=bool(named) or sum(bool(each & words) for each in wanted) > 1,
            has_names=not named or any(each & words for each in named),
            cosine=hit.cosine if knows_topic and understood else None,
        )
        for hit, words, understood in zip(hits, held, known, strict=True)
    ]
    rest = " ".join(word for word in topic.split() if not any(each & topic_terms(word) for each in named))
    return _against(ctx, rest, matches) if named and topic_terms(rest) else matches


def _against(ctx: DiscoverContext, rest: str, matches: list[Match]) -> list[Match]:
    doubtful = [match for match in matches if match.has_names and match.coverage < MOST_WORDS and match.cosine]
    if not doubtful:
        return matches
    cosines = ctx.library.vectors([match.item for match in doubtful]) @ ctx.library.embed([rest])[0]
    by_ref = dict(zip((match.hit.ref for match in doubtful), map(float, cosines), strict=True))
    return [replace(match, cosine_without_names=by_ref.get(match.hit.ref)) for match in matches]


def _wording(hit: Hit, item: IndexedItem, text: str) -> str:
    body = text if len(text) <= MAX_WHOLE_TEXT_CHARS else ""
    people = " ".join(f"{person.name} {person.handle}" for person in hit.people)
    details = " ".join(value for value in item.details.values() if isinstance(value, str))
    address = item.url if is_web_page(item) else ""
    parts = (hit.title, body, hit.passage, item.folder, people, hit.author, details, address)
    return " ".join(str(part) for part in parts if part)


def _same_conversation(matches: Iterable[Match], passed: set[str]) -> set[str]:
    """Once "the Atlas launch" has been said, people say "the launch": for a day, or for good in a titled thread."""
    spoken = [(match, match.hit.date) for match in matches if match.hit.thread and match.hit.date]
    anchors = [(match.hit.thread, date) for match, date in spoken if match.hit.ref in passed]
    return {
        match.hit.ref
        for match, date in spoken
        if match.coverage >= 0.5
        and any(
            thread == match.hit.thread and (match.hit.title or abs(date - then) <= CONVERSATION)
            for thread, then in anchors
        )
    }
