"""The items tied to one item. The index proposes them by each kind of tie, so the library is never read whole."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pomona.api import MACHINES, IndexedItem, Page, Paging, Query, ToolError, fold, handle_kind, make_ref, quoted
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.evidence import MANY_TEXTS
from pomona_discover.connections.furniture import is_furniture
from pomona_discover.connections.shelf import Shelf, labelled, link_label, shown, whole_text
from pomona_discover.connections.space import BY_MEANING, is_substantial, openings
from pomona_discover.connections.words import SAMPLE_TEXTS, Rarity, Weights, overlap, quote, spelled

CANDIDATES_PER_TIE = 60
MAX_TIES_OF_A_KIND = 12
MAX_LINKS = 200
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
MIN_SHARED_WORDS = 2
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
    """By a link, a thread, a tag or a person who is in few items."""
    alike: bool = False

    def add(self, weight: float, reason: str, *details: str) -> None:
        self.score += weight
        self.reasons[reason] += details

    @property
    def why(self) -> list[str]:
        return [f"{reason}: {', '.join(each)}" if each else reason for reason, each in self.reasons.items()]


def related(shelf: Shelf, ref: str | None, title: str | None, paging: Paging) -> Page:
    origin, exact = (shelf.item(ref), True) if ref else _by_title(shelf, title or "")
    [text] = openings(shelf.library, [origin])
    rarity = _rarity(shelf, origin.surface)
    weights = rarity.weights(text)
    found: dict[str, Relative] = {}
    ties = list(_ties(shelf, origin))
    items_of = Counter(details[0] for _, _, reason, details in ties if reason == "people")
    for item, weight, reason, details in ties:
        relative = found.setdefault(item.ref, Relative(item))
        relative.add(weight, reason, *details)
        relative.tied |= reason != "people" or items_of[details[0]] <= FEW_ITEMS_OF_A_PERSON
    _add_likeness(shelf, origin, text, weights, rarity, found)
    ranked = _worth_showing([each for each in found.values() if each.item.ref != origin.ref])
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
        ),
        to=shown(origin),
        match=None if exact else "fuzzy",
    )


def _worth_showing(candidates: list[Relative]) -> list[Relative]:
    """The best first. What is only alike must be nearly as alike as the best, and no copy of another."""
    candidates = sorted(candidates, key=lambda each: (-each.score, each.item.ref))
    alike: list[Relative] = []
    for each in candidates:
        if each.alike and not each.tied and not is_furniture(each.item):
            # A copy of the item itself is no measure for the others.
            best = min(alike[0].score, 1) if alike else 0
            copy = any(overlap(each.weights, other.weights) >= COPY_WORDS for other in alike)
            if each.score >= SHARE_OF_BEST * best and not copy:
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
    """Sampled from the item's own app first. The newest items of all are small talk, beside which any word is rare."""

    def compute(_: Rarity | None) -> Rarity:
        own = shelf.library.items(replace(everything, surfaces=[surface]), SAMPLE_TEXTS)
        others = [item for item in shelf.library.items(everything, SAMPLE_TEXTS) if item.surface != surface]
        return Rarity(openings(shelf.library, [*own, *others][:SAMPLE_TEXTS]))

    everything = Query(surfaces=shelf.query.surfaces, without_categories=MACHINES)
    sampled = Query(surfaces=sorted({surface, *everything.surfaces}) if everything.surfaces else ())
    version = shelf.library.version(sampled, vectors=False)
    edition, _ = _rarities.get((version.scope, surface), version.content, compute)
    return edition.value if edition else Rarity([])


def _ties(shelf: Shelf, origin: IndexedItem) -> Iterator[tuple[IndexedItem, float, str, list[str]]]:
    """Links, thread, tags and people: each as an item, a weight, a reason and its details."""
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

    if origin.thread:
        thread = [
            item for item in shelf.items(CANDIDATES_PER_TIE, thread=origin.thread) if item.surface == origin.surface
        ]
        for item in thread:
            yield item, THREAD_WEIGHT * _specificity(thread), "same thread", []
    for tag in sorted(labelled(origin, "tag"))[:MAX_TIES_OF_A_KIND]:
        tagged = shelf.items(MAX_LINKS, labels=[f"tag:{tag}"])
        for item in tagged:
            yield item, TAG_WEIGHT * _specificity(tagged), "tags", [f"#{tag}"]
    people = _other_people(shelf, origin)
    for handle, name in people.items():
        involved = shelf.items(CANDIDATES_PER_TIE, person=handle)
        for item in involved:
            yield item, PERSON_WEIGHT * _specificity(involved) / math.sqrt(len(people)), "people", [name]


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
    shelf: Shelf, origin: IndexedItem, text: str, weights: Weights, rarity: Rarity, found: dict[str, Relative]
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
        by_words = len((own.keys() & weights.keys()) - rarity.common) >= MIN_SHARED_WORDS
        if not cosine:
            each.alike = by_words and shared >= ALIKE_IN_WORDS
        elif by_words and shared >= SIMILAR_WORDS:
            each.alike = cosine >= SIMILAR_MEANING and likeness >= ALIKE_IN_BOTH + more
        else:  # a few words are near in meaning to too many things
            each.alike = cosine >= more + (BY_MEANING.same_point if is_substantial(opening) else ALIKE_IN_BOTH)
        if cosine >= SIMILAR_MEANING:
            each.add(0, f"similar meaning ({cosine:.2f})")
        if shared >= SIMILAR_WORDS:
            common = {term: own[term] * weights[term] for term in own.keys() & weights.keys()}
            each.add(0, "words", *spelled(_heaviest(common, 3), text))


def _heaviest(weights: Weights, count: int) -> list[str]:
    return sorted(weights, key=lambda term: (-weights[term], term))[:count]
