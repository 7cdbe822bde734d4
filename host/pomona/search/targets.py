"""A query's filters and the caller's scope, as one index filter for each surface."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_

from pomona.api import (
    Category,
    Container,
    DateRange,
    Degraded,
    Occurrence,
    Person,
    Query,
    Scope,
    Selection,
    UnavailableError,
    UnknownNameError,
    fold,
    handle_forms,
    name_handle,
)
from pomona.index.ahead import weeks_in
from pomona.index.catalogue import Catalogue
from pomona.index.filters import Filter
from pomona.index.items import Item
from pomona.index.surface import View


@dataclass(frozen=True)
class Target:
    view: View
    selection: Selection
    occurrences: Mapping[str, Occurrence] | None
    """When the source itself answered the date filter."""

    def filter(self, catalogue: Catalogue, query: Query, person: Person | None, sender: Person | None = None) -> Filter:
        surface, facets = self.view.name, catalogue.facets
        where = facets.selecting(surface, self.selection)
        where.required += [facets.of(surface, "label", [label]) for label in query.labels]
        if query.categories:
            where.required.append(facets.of(surface, "category", query.categories))
        if query.without_categories:
            where.forbidden = where.forbidden | facets.of(surface, "category", query.without_categories)
        if query.handles:
            where.required.append(facets.of(surface, "handle", query.handles))
        if query.looks_ahead_to is not None:
            where.required.append(facets.of(surface, "week", weeks_in(query.looks_ahead_to)))
        if self.selection.exclude_categories and self.view.surface.source.categorises:
            where.required.append(facets.of(surface, "category", Category))  # an older index's items have none yet
        if query.thread:
            where.required.append(facets.of(surface, "thread", [query.thread]))
        for each in filter(None, (person, sender)):
            by_handle = facets.of(surface, "handle", handle_forms(each.handles))
            if by_handle:  # Photos knows people only by name
                by_handle |= facets.of(surface, "handle", [name_handle(each.name)])
            where.required.append(by_handle or facets.of(surface, "name", _spellings(each.name)))
        where.dates = query.dates if self.occurrences is None else DateRange()
        if keys := [frozenset(keys) for keys in (query.ids, self.occurrences) if keys is not None]:
            where.items = catalogue.item_ids(surface, reduce(and_, keys))
        if query.has_attachment and not where.impossible:
            where.items = catalogue.with_attachments(where)
        if sender and not where.impossible:
            authors = ((item.id, item.author) for item in catalogue.scan(where))
            where.items = {key for key, author in authors if author and sender.matches(author.handle, author.name)}
        return where

    def allows(self, item: Item) -> bool:
        return self.selection.allows(item.containers, item.handles, item.category)

    def occurrence(self, item: Item) -> Occurrence | None:
        return self.occurrences.get(item.key) if self.occurrences else None


def targets(
    views: Sequence[View],
    query: Query,
    label: Callable[[Container], str],
    degrade: Callable[[Degraded], None],
    *,
    all_readable: bool,
) -> list[Target]:
    """An account or folder need only exist in one of the surfaces. The others then have nothing to give."""
    found = []
    unknown: list[UnknownNameError] = []
    for view in views:
        try:
            selection = _select(view.scope, query, label)
            found.append(Target(view, selection, view.surface.occurrences(query.dates) if query.dates else None))
        except UnknownNameError as error:
            unknown.append(error)
        except UnavailableError as error:
            degrade(error.degraded(view.app))
            all_readable = False
    if unknown and not found and all_readable:
        if len(unknown) == 1:
            raise unknown[0]
        of_folders = [error for error in unknown if error.kind != "account"]
        valid = [name for error in of_folders or unknown for name in error.valid]
        kind, name = ("folder", query.folder) if of_folders else ("account", query.account)
        raise UnknownNameError(kind, name or "", valid)
    return found


def _select(scope: Scope, query: Query, label: Callable[[Container], str]) -> Selection:
    """`folder` may also be what a hit showed for one: a chat goes by its members' names."""
    try:
        return scope.select(query.account, query.folder, include_hidden=query.include_hidden)
    except UnknownNameError as error:
        if error.kind == "account":
            raise
        within, wanted = scope.select(query.account, include_hidden=True), fold(query.folder or "")
        with_people = (each for each in scope.containers.values() if each.people and within.allows([each.id]))
        named = frozenset(each.id for each in with_people if fold(label(each)) == wanted)
        if not named:
            raise
        return replace(within, include=named)


def _spellings(name: str) -> list[str]:
    """Company directories write "Lee, Ann"."""
    first, _, last = fold(name).rpartition(" ")
    return [fold(name), f"{last}, {first}", f"{last} {first}"]
