"""Listing entities, and the items that mention one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pomona.api import IndexedItem, Page, Paging, Query, ToolError, fold, one_line, quoted, similar
from pomona_discover.connections.cache import Cache
from pomona_discover.connections.furniture import is_furniture
from pomona_discover.connections.graph import CARDS, Graph, build_graph, key, with_texts
from pomona_discover.connections.mentions import Entity, Finder, Mention, Phrase
from pomona_discover.connections.shelf import Json, Served, Shelf, Survey, shown

MAX_ITEMS_PER_FORM = 2000
MAX_CANDIDATES = 10
WITNESSES = 20

_cache: Cache[Survey[Graph]] = Cache(kept=3)


class Mentioning(NamedTuple):
    item: IndexedItem
    text: str
    mention: Mention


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
    served = _graph(shelf)
    graph = served.found
    if graph is None:
        return Page([], extra=served.fields)
    entity, match = _resolve(shelf, graph, name)
    # Where the graph is stale or leaves older items out, the index has what it lacks.
    counted = served.state == "ready" and not served.cut and entity in graph.entities
    items = [graph.items[ref] for ref in entity.mentions] if counted else _looked_up(shelf, entity)
    finder = graph.finder if entity in graph.entities else Phrase(entity)
    found = sorted(_mentions(shelf, finder, entity, items), key=lambda each: -each.mention.weight)
    if not found and served.state != "ready":  # what a stale graph knows of it may come from items that are gone
        entity, match = Entity(name), "text"

    def show(each: Mentioning) -> Json:
        snippet = finder.quote(each.text or each.item.title, entity)
        return shown(
            each.item, weight=round(each.mention.weight, 2), snippet=snippet or None, guess=each.mention.guess or None
        )

    return shelf.page(
        paging,
        found,
        lambda each: [each.item],
        show,
        entity=_described(entity),
        match=match,
    )


def still_mentioned(shelf: Shelf, graph: Graph, entities: list[Entity]) -> list[Entity]:
    """A name must not outlive the items that it came from, which may have been deleted or locked since."""
    witnesses = {entity: [graph.items[ref] for ref in list(entity.mentions)[:WITNESSES]] for entity in entities}
    sound = shelf.unchanged(item for items in witnesses.values() for item in items)
    return [entity for entity, items in witnesses.items() if any(item.ref in sound for item in items)]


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
    return {
        "name": entity.name,
        "kinds": sorted(entity.kinds),
        "ref": entity.ref,
        "aliases": sorted(aliases) or None,
        "guess": entity.guess or None,
    }


def _resolve(shelf: Shelf, graph: Graph, name: str) -> tuple[Entity, str | None]:
    """The entity that a name stands for, and how it matched if not exactly."""
    name, wanted = one_line(name), key(name)
    forms = [(entity.name, entity) for entity in graph.entities]
    forms += [(form, entity) for entity in graph.entities for form in (*entity.aliases, *entity.tags)]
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
    if next(_mentions(shelf, Phrase(as_typed), as_typed, _looked_up(shelf, as_typed)), None):
        return as_typed, "text"
    folded = fold(name)
    if found := only(lambda form: form.startswith(folded)) or only(lambda form: folded in form):
        return found, "partial"
    close = list(dict.fromkeys(each.name for each in similar(name, forms) if each.mentions))
    shelf.ctx.echo(did_you_mean=close[:MAX_CANDIDATES] or None)
    return as_typed, "none"


def _looked_up(shelf: Shelf, entity: Entity) -> list[IndexedItem]:
    """The items that may mention it."""
    forms = {fold(form) for form in entity.forms} - {""}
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
    return [item for item in candidates.values() if not is_furniture(item)]


def _mentions(shelf: Shelf, finder: Finder | Phrase, entity: Entity, items: list[IndexedItem]) -> Iterator[Mentioning]:
    """The newest first."""
    for item, text in with_texts(shelf, sorted(items, key=lambda item: -item.date.timestamp() if item.date else 0)):
        if mention := finder.in_item(item, text).get(entity):
            yield Mentioning(item, text, mention)
