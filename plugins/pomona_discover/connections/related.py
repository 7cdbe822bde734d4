"""The items tied to one item. The index proposes them by each kind of tie, so the library is never read whole."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta

from pomona.api import (
    MACHINES,
    DateRange,
    IndexedItem,
    Page,
    Paging,
    Query,
    ToolError,
    fold,
    handle_kind,
    make_ref,
    quoted,
    split_ref,
)
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.evidence import MANY_TEXTS, VAGUE
from pomona_discover.connections.furniture import is_furniture
from pomona_discover.connections.shelf import Shelf, labelled, link_label, shown, whole_text
from pomona_discover.connections.space import BY_MEANING, is_substantial, openings
from pomona_discover.connections.words import SAMPLE_TEXTS, Rarity, Weights, overlap, quote, spelled, spread, stems

CANDIDATES_PER_TIE = 60
MAX_TIES_OF_A_KIND = 12
MAX_LINKS = 200
SAMPLED_FROM = 4800
KEYWORDS = 12
MAX_LISTED = 10

# A link is the user's own word that two items belong together, so it outranks any likeness.
LINK_WEIGHT = 1.5
THREAD_WEIGHT = 0.5
TAG_WEIGHT = 0.8
PERSON_WEIGHT = 0.3
WORDS_WEIGHT = 0.8
SIMILAR_MEANING = 0.3
SIMILAR_WORDS = 0.08
# What likeness alone must come to. In a large library, something is always a little like anything.
ALIKE_IN_BOTH = 0.55
ALIKE_IN_WORDS = 0.15
MORE_AMONG_MANY = 0.1
# Someone who is in more items than this writes about many things.
FEW_ITEMS_OF_A_PERSON = 8
SAME_DAYS = timedelta(days=3)
ONE_EXCHANGE, LINES_AROUND = timedelta(hours=1), 2
MIN_SHARED_WORDS = 2
CROWD = 20
SHARE_OF_BEST = 0.6
COPY_WORDS = 0.85

_rarities: Cache[Rarity] = Cache()


@dataclass
class Relative:
    item: IndexedItem
    score: float = 0.0
    reasons: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    passage: str = ""
    weights: Weights = field(default_factory=dict)
    tied: bool = False
    """By a link, a thread, a tag or a person."""
    shares_words: bool = False
    alike: bool = False
    comparable: bool = False
    """Its score is a fair measure for others, even if it is not shown: both texts are long enough to have a subject."""

    def add(self, weight: float, reason: str, *details: str) -> None:
        self.score += weight
        self.reasons[reason] += details

    @property
    def why(self) -> list[str]:
        """A tie says more than a likeness, and so comes first."""
        reasons = sorted(self.reasons.items(), key=lambda each: each[0].startswith(("similar meaning", "words")))
        return [f"{reason}: {', '.join(each)}" if each else reason for reason, each in reasons]


def related(shelf: Shelf, ref: str | None, title: str | None, paging: Paging) -> Page:
    origin, exact = (shelf.item(ref), True) if ref else _by_title(shelf, title or "")
    [text] = openings(shelf.library, [origin])
    rarity = _rarity(shelf, origin.surface)
    weights = rarity.weights(text)
    found: dict[str, Relative] = {}
    for item, weight, reason, details in _ties(shelf, origin):
        relative = found.setdefault(item.ref, Relative(item))
        relative.add(weight, reason, *details)
        relative.tied = True
    people = _other_people(shelf, origin)
    involved = {handle: shelf.items(CANDIDATES_PER_TIE, person=handle) for handle in people}
    found = {item.ref: Relative(item) for items in involved.values() for item in items} | found
    _add_likeness(shelf, origin, text, weights, rarity, found, people.values())
    for handle, name in people.items():
        weight = PERSON_WEIGHT * _specificity(involved[handle]) / math.sqrt(len(people))
        for item in shelf.items(person=handle, ids={split_ref(ref)[1] for ref in found}):
            if item.ref in found:
                relative = found[item.ref]
                relative.add(weight, "people", name)
                relative.tied |= _is_tied_by(name, len(involved[handle]), origin, relative)
    is_card = origin.title in people.values()  # all cards are alike, by their form
    others = [each for each in found.values() if each.item.ref != origin.ref and (each.tied or not is_card)]
    ranked = _worth_showing(others)
    return shelf.page(
        paging,
        ranked,
        lambda each: [each.item],
        lambda each: shown(
            each.item,
            score=round(each.score, 2),
            snippet=quote(each.passage, weights) or None,
            attachment=shelf.library.attachment_with(each.item, each.passage),
            why=each.why,
            **_speaker(shelf, each.item),
        ),
        to=shown(origin),
        match=None if exact else "fuzzy",
    )


def _speaker(shelf: Shelf, item: IndexedItem) -> dict[str, str | None]:
    """A chat's line has no title, so who said it, and in which chat, is all that names it."""
    author = next((person for person in item.people if person.role == "from"), None)
    if not author or not _is_chat_line(item):
        return {}
    names = shelf.ctx.names([person.handle for person in item.people])
    return {
        "from": names.get(author.handle) or author.name or author.handle,
        "folder": names.get(item.folder or "", item.folder),
    }


def _is_tied_by(name: str, their_items: int, origin: IndexedItem, relative: Relative) -> bool:
    """People write of many things, so a shared person is enough only for their card, or with a second sign."""
    item = relative.item
    if name in (origin.title, item.title):
        return True
    same_days = origin.date and item.date and abs(origin.date - item.date) <= SAME_DAYS
    return their_items <= FEW_ITEMS_OF_A_PERSON and bool(same_days or relative.shares_words)


def _worth_showing(candidates: list[Relative]) -> list[Relative]:
    """The best first. What is only alike must be nearly as alike as the best, and no copy of another."""
    candidates = sorted(candidates, key=lambda each: (-each.score, each.item.ref))
    rivals = [each for each in candidates if (each.alike or each.comparable) and not each.tied]
    rivals = [each for each in rivals if not is_furniture(each.item)]
    # A copy of the item itself is no measure for the others.
    best = min(rivals[0].score, 1) if rivals else 0
    # Where many are near, they share only a field or a manner. What shares the subject stands out from them.
    crowd = min(rivals[CROWD].score, best) if len(rivals) > CROWD else 0
    least = max(SHARE_OF_BEST * best, (best + crowd) / 2)
    alike: list[Relative] = []
    for each in rivals:
        is_copy = any(overlap(each.weights, other.weights) >= COPY_WORDS for other in alike)
        if each.alike and each.score >= least and not is_copy:
            alike.append(each)
    kept = {each.item.ref for each in alike}
    return [each for each in candidates if each.tied or each.item.ref in kept]


def _by_title(shelf: Shelf, title: str) -> tuple[IndexedItem, bool]:
    """The item that a title names, and whether it has that very title. The filters are for its relatives."""
    holding = shelf.library.items(Query(literal=title, literal_in="title"), MAX_LINKS)
    exact = [item for item in holding if fold(item.title) == fold(title)]
    exact = [item for item in exact if item.surface == "notes"] or exact
    if len({(item.surface, item.thread or item.ref) for item in exact}) > 1:
        candidates = [shown(item) for item in exact[:MAX_LISTED]]
        raise ToolError(f"Several items are titled {quoted(title)}.", "Pass the `ref` of one.", candidates=candidates)
    if exact:
        return exact[0], True
    if holding:
        return min(holding, key=lambda item: (item.surface != "notes", len(item.title))), False
    for hit in shelf.ctx.search(Query(text=title, recency=False)):
        if hit.good and not hit.meaning_only:
            return shelf.item(hit.ref), False
    raise ToolError(f"Nothing is titled {quoted(title)}.", "Find the item with apple_search, and pass its `ref`.")


def _rarity(shelf: Shelf, surface: str) -> Rarity:
    """Sampled from all over the item's own app first. Beside the newest small talk, any word is rare."""

    def compute(_: Rarity | None) -> Rarity:
        own = spread(shelf.library.items(replace(everything, surfaces=[surface]), SAMPLED_FROM), SAMPLE_TEXTS)
        others = [item for item in shelf.library.items(everything, SAMPLE_TEXTS) if item.surface != surface]
        return Rarity(openings(shelf.library, [*own, *others][:SAMPLE_TEXTS]))

    everything = Query(surfaces=shelf.query.surfaces, without_categories=MACHINES)
    sampled = Query(surfaces=sorted({surface, *everything.surfaces}) if everything.surfaces else ())
    version = shelf.library.version(sampled, vectors=False)
    edition, _ = _rarities.get((version.scope, surface), version.content, compute)
    return edition.value if edition else Rarity([])


def _ties(shelf: Shelf, origin: IndexedItem) -> Iterator[tuple[IndexedItem, float, str, list[str]]]:
    """Links, thread and tags: each as an item, a weight, a reason and its details."""
    outgoing = shelf.among(make_ref(origin.surface, target) for target in labelled(origin, "link"))
    for title in filter(None, sorted(labelled(origin, "wikilink"))[:MAX_LINKS]):
        holding = shelf.items(MAX_LINKS, literal=title, literal_in="title")
        outgoing += [item for item in holding if fold(item.title) == title]
    incoming = shelf.items(MAX_LINKS, labels=[link_label(origin)])
    if origin.title:
        incoming += shelf.items(MAX_LINKS, labels=[f"wikilink:{fold(origin.title)}"])
    for reason, linked in (("linked from it", outgoing), ("links to it", incoming)):
        for item in {item.ref: item for item in linked if item.surface == origin.surface}.values():
            yield item, LINK_WEIGHT, reason, []

    thread = _thread(shelf, origin)
    for item in thread:
        yield item, THREAD_WEIGHT * _specificity(thread), "same thread", []
    for tag in sorted(labelled(origin, "tag"))[:MAX_TIES_OF_A_KIND]:
        tagged = shelf.items(MAX_LINKS, labels=[f"tag:{tag}"])
        for item in tagged:
            yield item, TAG_WEIGHT * _specificity(tagged), "tags", [f"#{tag}"]


def _thread(shelf: Shelf, origin: IndexedItem) -> list[IndexedItem]:
    """A mail's thread has one subject. A chat goes on for years, so only the lines around one belong with it."""
    if not origin.thread:
        return []
    if not _is_chat_line(origin) or not origin.date:
        return [
            item for item in shelf.items(CANDIDATES_PER_TIE, thread=origin.thread) if item.surface == origin.surface
        ]
    around = DateRange(origin.date - ONE_EXCHANGE, origin.date + ONE_EXCHANGE)
    lines = [
        item.ref for item in shelf.library.items(Query(surfaces=[origin.surface], thread=origin.thread, dates=around))
    ]
    at = lines.index(origin.ref) if origin.ref in lines else 0
    return shelf.among(lines[max(at - LINES_AROUND, 0) : at + LINES_AROUND + 1])


def _is_chat_line(item: IndexedItem) -> bool:
    return bool(item.thread) and not item.title


def _specificity(sharing: list[IndexedItem]) -> float:
    """From 1 for what two items share, to a half for what a hundred do."""
    return 1 / (1 + math.log(max(len(sharing), 2) / 2, 50))


def _other_people(shelf: Shelf, origin: IndexedItem) -> dict[str, str]:
    """A handle and the name of each person in the item. The user is in everything, and so ties nothing."""
    me = shelf.ctx.me()
    own = set(me.handles if me else ())
    if "sent" in origin.labels:
        own |= {person.handle for person in origin.people if person.role == "from"}
    elif origin.people:
        sent = shelf.library.items(Query(surfaces=[origin.surface], labels=["sent"]), CANDIDATES_PER_TIE)
        own |= {person.handle for item in sent for person in item.people if person.role == "from"}
    people = [person for person in origin.people if handle_kind(person.handle) != "other" and person.handle not in own][
        :MAX_TIES_OF_A_KIND
    ]
    names = shelf.ctx.names([person.handle for person in people])
    handles = {names.get(person.handle) or person.name or person.handle: person.handle for person in people}
    return {handle: name for name, handle in handles.items()}


def _add_likeness(
    shelf: Shelf,
    origin: IndexedItem,
    text: str,
    weights: Weights,
    rarity: Rarity,
    found: dict[str, Relative],
    people: Iterable[str],
) -> None:
    """Add the items that are alike in meaning or words, and weigh every candidate by both."""
    library = shelf.library
    [vector] = library.vectors([origin])
    by_meaning = vector.any() and library.understands([text])[0]
    for item, _, passage in library.nearest(vector * by_meaning, shelf.query, CANDIDATES_PER_TIE):
        found.setdefault(item.ref, Relative(item)).passage = passage
    if keywords := spelled(_heaviest(weights, KEYWORDS), text):
        hits = shelf.ctx.search(replace(shelf.query, text=" ".join(keywords)), CANDIDATES_PER_TIE)
        passages = {hit.ref: hit.passage for hit in hits if hit.ref not in found}
        found |= {item.ref: Relative(item, passage=passages[item.ref]) for item in shelf.among(passages)}

    items = [each.item for each in found.values()]
    texts = openings(library, items)
    more = MORE_AMONG_MANY * (rarity.sampled > MANY_TEXTS)
    speakers = set(stems(" ".join(people)))
    cosines = [0.0] * len(items)
    if by_meaning and items:
        cosines = (library.vectors(items) @ vector * library.understands(texts)).tolist()
    for each, opening, cosine in zip(found.values(), texts, cosines, strict=True):
        each.passage = each.passage or opening.removeprefix(f"{each.item.title}\n")
        compared = whole_text(each.item, each.passage)
        own = rarity.weights(compared)
        shared = overlap(own, weights)
        likeness = max(cosine, 0) + WORDS_WEIGHT * shared
        each.score += likeness
        each.weights = own
        telling = (own.keys() & weights.keys()) - rarity.common - VAGUE - speakers
        each.shares_words = len(telling) >= MIN_SHARED_WORDS and shared >= SIMILAR_WORDS
        in_a_chat = _is_chat_line(origin) or _is_chat_line(each.item)
        each.comparable = not in_a_chat and is_substantial(text) and is_substantial(opening)
        if not cosine:
            each.alike = each.shares_words and shared >= ALIKE_IN_WORDS
        elif each.shares_words:
            each.alike = cosine >= SIMILAR_MEANING and likeness >= ALIKE_IN_BOTH + more
        elif in_a_chat:  # a line's vector has its neighbours' meaning too
            each.alike = False
        elif each.comparable:
            # Stock phrases, such as those that set up a call, bring any two texts near.
            each.alike = cosine >= BY_MEANING.same_point + more and (
                shared < SIMILAR_WORDS or cosine >= BY_MEANING.duplicate
            )
        else:  # a few words are near in meaning to too many things
            each.alike = bool(telling) and cosine >= ALIKE_IN_BOTH + more
        if cosine >= SIMILAR_MEANING:
            each.add(0, f"similar meaning ({cosine:.2f})")
        if shared >= SIMILAR_WORDS:
            common = {term: own[term] * weights[term] for term in own.keys() & weights.keys()}
            each.add(0, "words", *spelled(_heaviest(common, 3), text))


def _heaviest(weights: Weights, count: int) -> list[str]:
    return sorted(weights, key=lambda term: (-weights[term], term))[:count]
