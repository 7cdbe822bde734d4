"""The entities of a library, and which items mention them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from pomona.api import IndexedItem, Person, Query, fold
from pomona_discover.connections.mentions import PLACE_NAMES, Entity, Finder
from pomona_discover.connections.names import (
    HAN_OPTIONAL_ENDINGS,
    NEVER_NAMES,
    Usage,
    Written,
    lower_case_words,
    written_names,
)
from pomona_discover.connections.shelf import Shelf, labelled, whole_text
from pomona_discover.connections.space import TEXTS_PER_READ, openings
from pomona_discover.connections.words import is_han

CARDS = "contacts"
MIN_ITEMS_OF_A_NAME = 2
RESAMPLE_SHARE = 0.05
# A short form joins a full name that accounts for this much of the full names that it could stand for.
DOMINANT_SHARE = 0.9
MAX_SHORT_USES_PER_FULL = 6


@dataclass(frozen=True)
class Scan:
    revision: Hashable
    written: Counter[Written]


@dataclass(frozen=True)
class Graph:
    entities: list[Entity]
    """The heaviest first. Contacts that nothing mentions come last."""
    items: Mapping[str, IndexedItem]
    finder: Finder
    scans: Mapping[str, Scan]
    lower_case: Counter[str]
    scans_since_sample: int


def key(name: str) -> str:
    """Equal for the spellings of one name: `#AtlasLaunch`, `atlas-launch` and `Atlas Launch`."""
    return "".join(filter(str.isalnum, fold(name))) or name


def build_graph(shelf: Shelf, listed: Sequence[IndexedItem], previous: Graph | None) -> Graph:
    items = [item for item in listed if item.surface != CARDS]
    scans, scanned = _scans(shelf, items, previous.scans if previous else {})
    scanned += previous.scans_since_sample + max(len(previous.items) - len(items), 0) if previous else 0
    if previous and scanned <= RESAMPLE_SHARE * len(items):
        lower_case = previous.lower_case
    else:
        lower_case, scanned = lower_case_words(openings(shelf.library, items)), 0

    me = shelf.ctx.me()
    entities = _contacts(shelf, items, me)
    known = {form.lower() for each in entities.values() for form in (each.name, each.name.split(" ")[0])}
    usage = Usage(lower_case, Counter(each for scan in scans.values() for each in scan.written), frozenset(known))
    _add_names(entities, scans, usage)
    _merge_short_forms(entities, usage)
    _add_tags(entities, items)
    own = entities.get(key(me.name)) if me else None
    likely = [entity for entity in dict.fromkeys(entities.values()) if entity is own or _recurs(entity)]
    finder = Finder(likely, usage)
    _recount(shelf, items, likely, finder)
    kept = [entity for entity in likely if entity is not own and _recurs(entity)]
    kept.sort(key=lambda entity: (-entity.weight, entity.name))
    return Graph(kept, {item.ref: item for item in items}, finder, scans, lower_case, scanned)


def with_texts(shelf: Shelf, items: Sequence[IndexedItem]) -> Iterator[tuple[IndexedItem, str]]:
    for start in range(0, len(items), TEXTS_PER_READ):
        batch = items[start : start + TEXTS_PER_READ]
        yield from zip(batch, shelf.library.texts(batch), strict=True)


def _recurs(entity: Entity) -> bool:
    return entity.kinds != {"name"} or len(entity.mentions) >= MIN_ITEMS_OF_A_NAME


def _recount(shelf: Shelf, items: Sequence[IndexedItem], entities: Sequence[Entity], finder: Finder) -> None:
    """Capitals only suggested the names. They are counted as `apple_entity_items` lists them, so the two agree."""
    for entity in entities:
        entity.mentions.clear()
    for item, text in with_texts(shelf, items):
        for entity, mention in finder.in_item(item, text).items():
            entity.mentions[item.ref] = mention.times
            if mention.guess:
                entity.guessed.add(item.ref)
    for entity in entities:
        doubtful = entity.kinds == {"name"} and finder.usage.is_doubtful(entity.name)
        entity.guess = doubtful or 0 < len(entity.guessed) == len(entity.mentions)


def _scans(shelf: Shelf, items: Sequence[IndexedItem], earlier: Mapping[str, Scan]) -> tuple[dict[str, Scan], int]:
    """A scan for each item, and how many of them are new."""
    scans = {item.ref: scan for item in items if (scan := earlier.get(item.ref)) and scan.revision == item.revision}
    changed = [item for item in items if item.ref not in scans]
    for item, text in with_texts(shelf, changed):
        scans[item.ref] = Scan(item.revision, written_names(whole_text(item, text)))
    return scans, len(changed)


def _contacts(shelf: Shelf, items: Sequence[IndexedItem], me: Person | None) -> dict[str, Entity]:
    """Everyone with a card, by `key`, with the items that they take part in."""
    cards = shelf.library.items(Query(surfaces=[CARDS])) if CARDS in shelf.ctx.surfaces else []
    namesakes = Counter(key(card.title) for card in cards)
    entities = {
        key(card.title): Entity(card.title, {"contact"}, card.ref if namesakes[key(card.title)] == 1 else None)
        for card in cards
        if card.title
    }
    names = shelf.ctx.names({person.handle for item in items for person in item.people})
    by_handle = {handle: entities.setdefault(key(name), Entity(name, {"contact"})) for handle, name in names.items()}
    for item in items:
        for person in item.people:
            if entity := by_handle.get(person.handle):
                entity.handles.add(person.handle)
                entity.mentions[item.ref] += 0
    if me:
        entities.setdefault(key(me.name), Entity(me.name, {"contact"}))
    return entities


def _add_names(entities: dict[str, Entity], scans: Mapping[str, Scan], usage: Usage) -> None:
    name_in, key_of = cache(usage.name), cache(key)
    spellings: dict[Entity, Counter[str]] = defaultdict(Counter)
    for ref, scan in scans.items():
        for written, times in scan.written.items():
            if name := name_in(written):
                entity = entities.get(key_of(name)) or entities.setdefault(key_of(name), Entity(name, {"name"}))
                entity.mentions[ref] += times
                spellings[entity][name] += 1
    for entity, counts in spellings.items():
        if "contact" not in entity.kinds:
            entity.name = max(counts, key=lambda name: (counts[name], name))
        entity.aliases |= {name for name in counts if fold(name) != fold(entity.name)}


def _merge_short_forms(entities: dict[str, Entity], usage: Usage) -> None:
    """Make "Priya" an alias of "Priya Raman", unless it could as well be someone or something else."""
    longer: dict[str, list[Entity]] = defaultdict(list)
    for entity in list(entities.values()):
        for short_key in set(map(key, _short_forms(entity))):
            longer[short_key].append(entity)
        first, _, rest = entity.name.partition(" ")
        if "contact" in entity.kinds and rest and len(first) > 1 and first.lower() not in NEVER_NAMES:
            entities.setdefault(key(first), Entity(first, {"name"}))  # it may be written only in lower case
    for short_key, options in longer.items():
        short = entities.get(short_key)
        if short is None or "contact" in short.kinds:
            continue
        if full := _meant(short, options, usage):
            full.aliases |= {short.name, *short.aliases}
            if len(options) > 1 or not ("contact" in full.kinds or usage.completes(short.name, full.name)):
                full.shared_aliases.add(fold(short.name))
            if fold(short.name) not in PLACE_NAMES:  # or else the place remains, for what does not mean the person
                full.mentions.update(short.mentions)
                entities[short_key] = full


def _short_forms(entity: Entity) -> Iterable[str]:
    name = entity.name
    parts = [part for part in name.split(" ") if not part.islower()]
    if is_han(name):
        return [name.removesuffix(ending) for ending in HAN_OPTIONAL_ENDINGS if name.endswith(ending)]
    if len(parts) < 2:
        return ()
    initials = ["".join(part[0] for part in parts)] if len(parts) > 2 else []
    # A long name without a card is an institution's, and one word of it is something else.
    return initials if initials and "contact" not in entity.kinds else [parts[0], parts[-1], *initials]


def _meant(short: Entity, options: list[Entity], usage: Usage) -> Entity | None:
    # A card counts for one item, so that two cards with one first name keep it from both until one is all there is.
    evidence = {entity: len(entity.mentions) + ("contact" in entity.kinds) for entity in options}
    cards = [entity for entity in options if "contact" in entity.kinds and key(entity.name).startswith(key(short.name))]
    if len(cards) == 1 and 2 * evidence[cards[0]] > sum(evidence[each] for each in options if _recurs(each)):
        return cards[0]
    full = max(evidence, key=lambda entity: evidence[entity])
    if evidence[full] < DOMINANT_SHARE * sum(evidence.values()):
        return None
    if full in cards:
        return full
    if short.name.isupper() and short.name not in full.name:
        return full if full.mentions.keys() & short.mentions.keys() else None
    # "Houston", in a hundred items, is not short for the "Houston Chronicle" of two.
    allowed = MAX_SHORT_USES_PER_FULL if usage.completes(short.name, full.name) else 1
    return full if len(short.mentions) <= allowed * len(full.mentions) else None


def _add_tags(entities: dict[str, Entity], items: Sequence[IndexedItem]) -> None:
    for item in items:
        for tag in labelled(item, "tag"):
            entity = entities.setdefault(key(tag), Entity(f"#{tag}"))
            entity.kinds.add("tag")
            entity.tags.add(tag)
            entity.mentions[item.ref] += 1
