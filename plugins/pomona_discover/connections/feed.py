"""One stream of bridges, pairs and entity threads, ranked by the user's votes and kept varied."""

from __future__ import annotations

import hashlib
import math
import re
import threading
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pomona.api import Context, IndexedItem, Page, ToolError, quoted
from pomona_discover.connections.bridges import Bridge, find_bridges, show_bridge
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.entities import mention_quote, name_pattern
from pomona_discover.connections.evidence import quote_towards
from pomona_discover.connections.graph import Graph, build_graph, key
from pomona_discover.connections.pairs import find_pairs
from pomona_discover.connections.shelf import Json, Served, Shelf, Survey, shown
from pomona_discover.connections.space import spaces
from pomona_discover.connections.votes import Features, Taste, Vote, VoteLog, standing
from pomona_discover.connections.words import Rarity

DEFAULT_LIMIT = 8
CARDS_OF_A_KIND = 60
MIN_ITEMS_OF_A_THREAD = 3
THREAD_EVIDENCE = 3
MAX_OF_A_KIND_IN_A_ROW = 2
MAX_APPEARANCES = 2
APPEARANCE_WINDOW = 20
REMEMBERED_CARDS = 2000


@dataclass(frozen=True)
class Thread:
    name: str
    count: int
    pattern: re.Pattern[str]


@dataclass(frozen=True)
class Card:
    id: str
    kind: str
    items: Sequence[IndexedItem]
    features: Features
    about: Bridge | Thread | None


@dataclass(frozen=True)
class Deck:
    cards: list[Card]
    rarity: Rarity
    graph: Graph


_cache: Cache[Survey[Deck]] = Cache(kept=3)
# What a vote needs to know of a card that was shown, whichever filters it was found under.
_shown: OrderedDict[tuple[Path, str], Features] = OrderedDict()
_shown_lock = threading.Lock()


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
    taste, now_standing, folder = Taste(known), standing(votes), ctx.data_folder
    disliked = {vote.id for vote in standing(known).values() if vote.vote < 0}
    by_score = sorted(deck.cards, key=lambda card: -taste.score(card.features))
    ranked = [*_varied([card for card in by_score if card.id not in disliked])]
    ranked += [card for card in by_score if card.id in disliked]

    def show(card: Card) -> Json:
        _remember(folder, card)
        vote = now_standing[card.id].vote if card.id in now_standing else 0
        head = {"id": card.id, "kind": card.kind, "score": round(taste.score(card.features), 3), "vote": vote}
        return head | {name: value for name, value in _evidence(shelf, card, deck.rarity).items() if name not in head}

    page = shelf.page(paging, ranked, lambda card: card.items, show, **served.fields)
    page.next_cursor = page.next_cursor and f"{page.next_cursor}~{len(known)}"
    return page


def vote(ctx: Context[Any, Any], card_id: str, value: Literal[-1, 0, 1]) -> Json:
    log = VoteLog(ctx.data_folder)
    features = _shown.get((ctx.data_folder, card_id))
    features = features or next((each.features for each in log.read() if each.id == card_id), None)
    if features is None and card_id.startswith(("bridge-", "pair-", "entity-")):  # shown before the host restarted
        deck = _served(Shelf(ctx, notes_first=True)).found
        features = next((card.features for card in (deck.cards if deck else ()) if card.id == card_id), None)
    if features is None:
        raise ToolError(f"The feed has no item {quoted(card_id)}.", "Call apple_feed again, and pass an item's `id`.")
    log.add(Vote(id=card_id, vote=value, features=dict(features)))
    return {"id": card_id, "vote": value}


def _served(shelf: Shelf) -> Served[Deck]:
    return shelf.survey(_cache, lambda items, previous: _deck(shelf, items, previous))


def _deck(shelf: Shelf, items: list[IndexedItem], previous: Deck | None) -> Deck:
    among, rarity = spaces(shelf.library, items)
    among = [space.substantial() for space in among]
    graph = build_graph(shelf, items, previous.graph if previous else None)
    bridges = find_bridges(among)[:CARDS_OF_A_KIND]
    pairs = find_pairs(among, rarity)[:CARDS_OF_A_KIND]
    cards = [_card("bridge", each.items, each.score / bridges[0].score, each) for each in bridges]
    cards += [_card("pair", each.items, each.score / pairs[0].score, None) for each in pairs]
    return Deck([*cards, *_threads(graph)], rarity, graph)


def _threads(graph: Graph) -> Iterator[Card]:
    """Names that run through many items, and across folders if there are any."""
    folders_needed = min(2, len({_folder(item) for item in graph.items.values()}))
    found = []
    for entity in graph.entities:
        mentioning = [graph.items[ref] for ref, times in entity.mentions.most_common() if times]
        one_per_folder = {_folder(item): item for item in reversed(mentioning)}
        if len(mentioning) >= MIN_ITEMS_OF_A_THREAD and len(one_per_folder) >= folders_needed:
            evidence = sorted(mentioning, key=lambda item: one_per_folder[_folder(item)] is not item)[:THREAD_EVIDENCE]
            found.append((math.log(len(mentioning)) * math.sqrt(len(one_per_folder)), entity, evidence))
    found.sort(key=lambda each: -each[0])
    for merit, entity, evidence in found[:CARDS_OF_A_KIND]:
        thread = Thread(entity.name, len(entity.mentions), name_pattern(graph, entity))
        yield _card("entity", evidence, merit / found[0][0], thread)


def _card(kind: str, items: Sequence[IndexedItem], merit: float, about: Bridge | Thread | None) -> Card:
    """`merit` is 1 for the best of its kind."""
    identity = key(about.name) if isinstance(about, Thread) else sorted(item.ref for item in items)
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


def _evidence(shelf: Shelf, card: Card, rarity: Rarity) -> Json:
    library, about = shelf.library, card.about
    if isinstance(about, Bridge):
        return show_bridge(library, about, rarity)
    if isinstance(about, Thread):
        texts = zip(card.items, library.texts(card.items), strict=True)
        evidence = [shown(item, quote=mention_quote(text or item.title, about.pattern)) for item, text in texts]
        return {"name": about.name, "count": about.count, "evidence": evidence}
    sides = zip(card.items, reversed(card.items), strict=True)
    return {"evidence": [shown(item, quote=quote_towards(library, item, other, rarity)) for item, other in sides]}


def _remember(folder: Path, card: Card) -> None:
    with _shown_lock:
        _shown[folder, card.id] = card.features
        _shown.move_to_end((folder, card.id))
        if len(_shown) > REMEMBERED_CARDS:
            _shown.popitem(last=False)


def _folder(item: IndexedItem) -> tuple[str, str | None]:
    return item.surface, item.folder


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=6).hexdigest()
