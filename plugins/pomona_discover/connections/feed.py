"""One stream of bridges, pairs and entity threads, ranked by the user's votes and kept varied."""

from __future__ import annotations

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pomona.api import Context, IndexedItem, Page, ToolError, quoted
from pomona_discover.connections.bridges import Bridge, borne_out, find_bridges, show_bridge
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.evidence import Evidence
from pomona_discover.connections.graph import Graph, build_graph, key
from pomona_discover.connections.mentions import Entity, Finder
from pomona_discover.connections.pairs import Pair, find_pairs
from pomona_discover.connections.shelf import Json, Served, Shelf, Survey, shown
from pomona_discover.connections.space import spaces, substantial
from pomona_discover.connections.votes import Features, ShownCards, Taste, Vote, VoteLog, standing
from pomona_discover.connections.words import is_han

DEFAULT_LIMIT = 8
CARDS_OF_A_KIND = 60
MIN_ITEMS_OF_A_THREAD = 3
THREAD_EVIDENCE = 3
MAX_OF_A_KIND_IN_A_ROW = 2
MAX_APPEARANCES = 2
APPEARANCE_WINDOW = 20
# A name that is in more items than this is the library's daily bread, and the less of a discovery the more there are.
FAMILIAR_ITEMS = 12


@dataclass(frozen=True)
class Card:
    id: str
    kind: str
    items: Sequence[IndexedItem]
    features: Features
    about: Bridge | Pair | Entity


@dataclass(frozen=True)
class Deck:
    cards: list[Card]
    graph: Graph


_cache: Cache[Survey[Deck]] = Cache(kept=3)


def feed(shelf: Shelf, limit: int | None, cursor: str | None) -> Page:
    ctx = shelf.ctx
    # The cursor holds how many votes its ranking knew, so that voting while reading repeats and skips nothing.
    position, _, pinned = (cursor or "").partition("~")
    paging = ctx.paging(limit, position if re.fullmatch("[0-9]{1,9}", pinned) else cursor, DEFAULT_LIMIT)
    served = _served(shelf)
    deck = served.found
    if deck is None:
        return Page([], extra=served.fields)
    try:
        votes = VoteLog(ctx.data_folder).read()
    except ToolError as error:
        ctx.degrade("votes", f"{error.message} The feed is ranked without them.", error.hint or "")
        votes = []
    known = votes[: int(pinned)] if pinned else votes
    taste, now_standing = Taste(known), standing(votes)
    disliked = {vote.id for vote in standing(known).values() if vote.vote < 0}
    by_score = sorted(deck.cards, key=lambda card: -taste.score(card.features))
    ranked = [*_varied([card for card in by_score if card.id not in disliked])]
    ranked += [card for card in by_score if card.id in disliked]

    def show(card: Card) -> Json:
        vote = now_standing[card.id].vote if card.id in now_standing else 0
        head = {"id": card.id, "kind": card.kind, "score": round(taste.score(card.features), 3), "vote": vote}
        return head | {
            name: value for name, value in _evidence(shelf, card, deck.graph.finder).items() if name not in head
        }

    page = shelf.page(paging, ranked, lambda card: card.items, show, **served.fields)
    on_page = ranked[paging.offset : paging.offset + paging.limit]
    ShownCards(ctx.data_folder).add({card.id: card.features for card in on_page})
    page.next_cursor = page.next_cursor and f"{page.next_cursor}~{len(known)}"
    return page


def vote(ctx: Context[Any, Any], card_id: str, value: Literal[-1, 0, 1]) -> Json:
    log = VoteLog(ctx.data_folder)
    features: Mapping[str, float] | None = ShownCards(ctx.data_folder).read().get(card_id)
    features = features or next((each.features for each in log.read() if each.id == card_id), None)
    for notes_first in (True, False):  # it may have been shown when nothing could be written down
        if features is None and card_id.startswith(("bridge-", "pair-", "entity-")):
            deck = _served(Shelf(ctx, notes_first=notes_first)).found
            features = next((card.features for card in (deck.cards if deck else ()) if card.id == card_id), None)
    if features is None:
        raise ToolError(f"The feed has no item {quoted(card_id)}.", "Call apple_feed again, and pass an item's `id`.")
    log.add(Vote(id=card_id, vote=value, features=dict(features)))
    return {"id": card_id, "vote": value}


def _served(shelf: Shelf) -> Served[Deck]:
    return shelf.survey(_cache, lambda items, previous: _deck(shelf, items, previous))


def _deck(shelf: Shelf, items: list[IndexedItem], previous: Deck | None) -> Deck:
    among, rarity = spaces(shelf.library, items)
    among = substantial(among)
    graph = build_graph(shelf, items, previous.graph if previous else None)
    evidence = Evidence(shelf.library, rarity)
    bridges = [each for each in borne_out(find_bridges(among), evidence) if not each.weak][:CARDS_OF_A_KIND]
    pairs = find_pairs(among, evidence, CARDS_OF_A_KIND)
    cards = [_card("bridge", each.items, each.score / bridges[0].score, each) for each in bridges]
    cards += [_card("pair", each.items, each.score / pairs[0].score, each) for each in pairs]
    return Deck([*cards, *_threads(graph)], graph)


def _threads(graph: Graph) -> Iterator[Card]:
    """Names that run through several items, and across folders if there are any. Guesses make no thread."""
    folders_needed = min(2, len({_folder(item) for item in graph.items.values()}))
    found = []
    for entity in graph.entities:
        if entity.guess:
            continue
        # The dictionary finds every country and sea that a Chinese text names in passing.
        least = 2 if is_han(entity.name) and entity.kinds == {"name"} else 1
        sure = (ref for ref, times in entity.mentions.most_common() if times >= least and ref not in entity.guessed)
        mentioning = [graph.items[ref] for ref in sure]
        one_per_folder = {_folder(item): item for item in reversed(mentioning)}
        if len(mentioning) >= MIN_ITEMS_OF_A_THREAD and len(one_per_folder) >= folders_needed:
            evidence = sorted(mentioning, key=lambda item: one_per_folder[_folder(item)] is not item)[:THREAD_EVIDENCE]
            reach = math.log(min(len(mentioning), FAMILIAR_ITEMS)) * math.sqrt(len(one_per_folder))
            found.append((reach * min(1, FAMILIAR_ITEMS / len(entity.mentions)), entity, evidence))
    found.sort(key=lambda each: -each[0])
    for merit, entity, evidence in found[:CARDS_OF_A_KIND]:
        yield _card("entity", evidence, merit / found[0][0], entity)


def _card(kind: str, items: Sequence[IndexedItem], merit: float, about: Bridge | Pair | Entity) -> Card:
    """`merit` is 1 for the best of its kind."""
    identity = key(about.name) if isinstance(about, Entity) else sorted(item.ref for item in items)
    folders = {_folder(item) for item in items}
    features = {"bias": 1.0, f"kind:{kind}": 1.0, "merit": round(merit, 3), "spread": (len(folders) - 1) / 2}
    features |= {f"folder:{_digest(folder)}": 0.5 for folder in folders}
    features |= {f"item:{_digest(item.ref)}": 0.7 for item in items}
    return Card(f"{kind}-{_digest(identity)}", kind, items, features, about)


def _varied(cards: list[Card]) -> Iterator[Card]:
    """In their order, but for a card that would make a run of one kind or show an item yet again."""
    placed: list[Card] = []
    while cards:
        seen = Counter(item.ref for card in placed[1 - APPEARANCE_WINDOW :] for item in card.items)
        run = [card.kind for card in placed[-MAX_OF_A_KIND_IN_A_ROW:]]
        other_kind = [card for card in cards if run != [card.kind] * MAX_OF_A_KIND_IN_A_ROW] or cards
        fresh = (card for card in other_kind if all(seen[item.ref] < MAX_APPEARANCES for item in card.items))
        card = next(fresh, other_kind[0])
        cards = [each for each in cards if each is not card]
        placed.append(card)
        yield card


def _evidence(shelf: Shelf, card: Card, finder: Finder) -> Json:
    library, about = shelf.library, card.about
    if isinstance(about, Bridge):
        return show_bridge(library, about)
    if isinstance(about, Pair):
        quotes = zip(about.items, (about.leg.near, about.leg.far), strict=True)
        return {"evidence": [quote.shown(library, item) for item, quote in quotes]}
    texts = zip(card.items, library.texts(card.items), strict=True)
    evidence = [shown(item, quote=finder.quote(text or item.title, about)) for item, text in texts]
    return {"name": about.name, "count": len(about.mentions), "evidence": evidence}


def _folder(item: IndexedItem) -> tuple[str, str | None]:
    return item.surface, item.folder


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=6).hexdigest()
