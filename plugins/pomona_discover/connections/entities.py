"""Listing entities, and the items that mention one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pomona.api import IndexedItem, Page, Paging, Query, ToolError, excerpt, fold, one_line, quoted, similar
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.graph import CARDS, Entity, Graph, build_graph, key, mention_weight
from pomona_discover.connections.names import LETTER
from pomona_discover.connections.shelf import Json, Served, Shelf, Survey, labelled, shown, whole_text
from pomona_discover.connections.words import QUOTE_CHARS, is_han

MAX_ITEMS_PER_FORM = 2000
MAX_CANDIDATES = 10
WITNESSES = 20

_cache: Cache[Survey[Graph]] = Cache(kept=3)


@dataclass(frozen=True)
class Mention:
    item: IndexedItem
    weight: float
    text: str


def list_entities(shelf: Shelf, query: str | None, kind: str | None, paging: Paging) -> Page:
    served = _graph(shelf)
    graph = served.found
    if graph is None:
        return Page([], extra=served.fields)
    found = [entity for entity in graph.entities if entity.mentions and (kind is None or kind in entity.kinds)]
    if query:
        wanted = key(query)
        found = [entity for entity in found if any(wanted in key(form) for form in (entity.name, *entity.aliases))]
    page = paging.slice(found, total=len(found), **served.fields)
    chosen = found[paging.offset : paging.offset + paging.limit]
    page.items = [
        _described(entity) | {"weight": round(entity.weight, 1), "count": len(entity.mentions)}
        for entity in (chosen if served.state == "ready" else still_mentioned(shelf, graph, chosen))
    ]
    return page


def entity_items(shelf: Shelf, name: str, paging: Paging) -> Page:
    """The graph only resolves the name. The items come from the index, so they are current and go back all the way."""
    served = _graph(shelf)
    graph = served.found
    if graph is None:
        return Page([], extra=served.fields)
    entity, match = _resolve(shelf, graph, name)
    found = sorted(_mentions(shelf, graph, entity), key=lambda each: -each.weight)
    if not found and served.state != "ready":  # what a stale graph knows of it may come from items that are gone
        entity, match = Entity(name), "text"
    pattern = name_pattern(graph, entity)
    return shelf.page(
        paging,
        found,
        lambda each: [each.item],
        lambda each: shown(each.item, weight=round(each.weight, 2), snippet=mention_quote(each.text, pattern) or None),
        entity=_described(entity),
        match=match,
    )


def still_mentioned(shelf: Shelf, graph: Graph, entities: list[Entity]) -> list[Entity]:
    """A name must not outlive the items that it came from, which may have been deleted or locked since."""
    witnesses = {entity: [graph.items[ref] for ref in list(entity.mentions)[:WITNESSES]] for entity in entities}
    sound = shelf.unchanged(item for items in witnesses.values() for item in items)
    return [entity for entity, items in witnesses.items() if any(item.ref in sound for item in items)]


def name_pattern(graph: Graph, entity: Entity) -> re.Pattern[str]:
    """Matches the entity in a text: in any case, but one like "Will" only with a capital inside a sentence."""
    options = [f"(?i:#{re.escape(tag)})" for tag in entity.tags]
    for form in sorted(_forms(entity), key=len, reverse=True):
        option = r"\s+".join(map(re.escape, form.split()))
        lone_word = entity.kinds - {"tag"} and " " not in form
        if lone_word and graph.usage.is_ordinary(form):
            option = rf"(?<=[\w,] ){option}"
        elif not lone_word or key(entity.name).startswith(key(form)):  # a surname or initials keep their capitals
            option = f"(?i:{option})"
        if entity.name.startswith(f"{form} "):
            option += "(?! [A-Z][a-z])"  # someone else with this first name
        options.append(option)
    before, after = ("", "") if is_han(entity.name) else (f"(?<!{LETTER})", f"(?!{LETTER})")
    return re.compile(f"{before}(?:{'|'.join(options)}){after}")


def mention_quote(text: str, pattern: re.Pattern[str]) -> str:
    """The words around a mention; by preference one that stands in a sentence."""
    lines = [(line, found[0]) for line in text.splitlines() if (found := pattern.search(line))]
    line, mention = max(lines, key=lambda each: min(len(each[0]), QUOTE_CHARS // 4), default=(text, ""))
    return excerpt(line, mention)


def _graph(shelf: Shelf) -> Served[Graph]:
    cards = shelf.library.version(Query(surfaces=[CARDS]), vectors=False) if CARDS in shelf.ctx.surfaces else None
    return shelf.survey(
        _cache,
        lambda items, previous: build_graph(shelf, items, previous),
        key=cards and cards.scope,
        depends_on=cards and cards.content,
        vectors=False,
    )


def _described(entity: Entity) -> Json:
    aliases = {*entity.aliases, *(f"#{tag}" for tag in entity.tags)} - {entity.name}
    return {"name": entity.name, "kinds": sorted(entity.kinds), "ref": entity.ref, "aliases": sorted(aliases) or None}


def _forms(entity: Entity) -> set[str]:
    return set() if entity.tags and entity.name.startswith("#") else {entity.name, *entity.aliases}


def _resolve(shelf: Shelf, graph: Graph, name: str) -> tuple[Entity, str | None]:
    """The entity that a name stands for, and how it matched if not exactly."""
    name, wanted = one_line(name), key(name)
    forms = [(form, entity) for entity in graph.entities for form in (entity.name, *entity.aliases, *entity.tags)]
    for form, entity in forms:
        if key(form) == wanted or entity.ref == name:
            if entity.kinds == {"tag"} and not name.startswith("#"):  # then the plain word is meant as well
                return Entity(name, {"tag"}, tags=entity.tags), None
            return entity, None

    def only(fits: Callable[[str], bool]) -> Entity | None:
        fitting = list(dict.fromkeys(entity for form, entity in forms if entity.mentions and fits(fold(form))))
        if len(fitting) > 1:
            names = [entity.name for entity in fitting[:MAX_CANDIDATES]]
            raise ToolError(f"{len(fitting)} entities match {quoted(name)}.", "Pass one's name.", candidates=names)
        return fitting[0] if fitting else None

    as_typed = Entity(name)
    if next(_mentions(shelf, graph, as_typed), None):
        return as_typed, "text"
    folded = fold(name)
    if found := only(lambda form: form.startswith(folded)) or only(lambda form: folded in form):
        return found, "partial"
    close = list(dict.fromkeys(each.name for each in similar(name, forms) if each.mentions))
    shelf.ctx.echo(did_you_mean=close[:MAX_CANDIDATES] or None)
    return as_typed, "none"


def _mentions(shelf: Shelf, graph: Graph, entity: Entity) -> Iterator[Mention]:
    forms = {fold(form) for form in _forms(entity)} - {""}
    shortest = [form for form in forms if not any(other in form for other in forms - {form})]
    lookups: list[Json] = [
        *({"literal": form} for form in shortest),
        *({"labels": [f"tag:{tag}"]} for tag in entity.tags),
        *({"person": handle} for handle in sorted(entity.handles)),
    ]
    candidates: dict[str, IndexedItem] = {}
    for lookup in lookups:
        items = shelf.items(MAX_ITEMS_PER_FORM + 1, **lookup)
        if len(items) > MAX_ITEMS_PER_FORM:
            shelf.say_cut(MAX_ITEMS_PER_FORM)
        candidates |= {item.ref: item for item in items[:MAX_ITEMS_PER_FORM] if item.surface != CARDS}
    items = sorted(candidates.values(), key=lambda item: -item.date.timestamp() if item.date else 0)
    pattern = name_pattern(graph, entity)
    unaccented = name_pattern(graph, Entity(fold(entity.name)))
    for item, text in zip(items, shelf.library.texts(items), strict=True):
        whole = whole_text(item, text)
        times = len(pattern.findall(whole)) or len(entity.tags & labelled(item, "tag"))
        if not times and forms and not (whole + entity.name).isascii() and not graph.usage.is_ordinary(entity.name):
            times = len(unaccented.findall(fold(whole)))
        if times or any(person.handle in entity.handles for person in item.people):
            yield Mention(item, mention_weight(times), text or item.title)
