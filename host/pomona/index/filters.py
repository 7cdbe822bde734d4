"""Filters, in the one form that both the catalogue and Qdrant can apply.

All that can be filtered on, but for the date, is a facet: a keyed hash of a value, so that Qdrant holds no text.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from pomona.api import Category, DateRange, Document, Selection, fold, json_list
from pomona.index.ahead import weeks_named

Kind = Literal["container", "handle", "name", "thread", "label", "quoted", "category", "week"]
UNSORTED = "unsorted"
"""The label, and the revision, of an item that a labeller failed on. The next host reads it again."""
TAGS_ONLY = "\0tags only"
"""The label that the host gives to a document that is `tags_only`."""


class Facets:
    def __init__(self, salt: bytes, at_domains: Callable[[str, Selection], Iterable[str]] = lambda *_: ()) -> None:
        """A hash does not show its domain, so `at_domains` lists a surface's handles at the excluded ones."""

        @lru_cache(maxsize=50_000)
        def number(surface: str, kind: Kind, value: str) -> int:
            source = f"{surface}\0{kind}\0{value}".encode(errors="replace")
            return int.from_bytes(hashlib.blake2b(source, digest_size=7, key=salt).digest())

        self.salt = salt
        self._at_domains = at_domains
        self._number = number

    def of(self, surface: str, kind: Kind, values: Iterable[str]) -> frozenset[int]:
        return frozenset(self._number(surface, kind, value) for value in values)

    def of_document(self, surface: str, document: Document) -> list[int]:
        number = self._number
        facets = {number(surface, "container", container) for container in document.containers}
        facets.update(number(surface, "label", label) for label in document.labels)
        facets.update(number(surface, "quoted", handle) for handle in document.quoted)
        if document.category:
            facets.add(number(surface, "category", Category(document.category)))
        facets.update(number(surface, "week", week) for week in weeks_named(document))
        if document.tags_only:
            facets.add(number(surface, "label", TAGS_ONLY))
        if document.thread:
            facets.add(number(surface, "thread", document.thread))
        for person in document.people:
            facets.add(number(surface, "handle", person.handle))
            if name := person.name and fold(person.name):
                facets.update(number(surface, "name", part) for part in (name, *name.replace(",", " ").split()))
        return sorted(facets)

    def selecting(self, surface: str, selection: Selection) -> Filter:
        required = [] if selection.include is None else [self.of(surface, "container", selection.include)]
        people = [
            *selection.exclude_people,
            *(self._at_domains(surface, selection) if selection.exclude_domains else ()),
        ]
        forbidden = self.of(surface, "container", selection.exclude)
        forbidden |= self.of(surface, "handle", people) | self.of(surface, "quoted", people)
        if selection.exclude_categories:
            forbidden |= self.of(surface, "category", selection.exclude_categories)
            forbidden |= self.of(surface, "label", [UNSORTED])
        return Filter(surface, required, forbidden)


@dataclass
class Filter:
    """The items of one surface that have a facet of each `required` group, and none that is `forbidden`."""

    surface: str
    required: list[frozenset[int]] = field(default_factory=list)
    forbidden: frozenset[int] = frozenset()
    dates: DateRange = field(default_factory=DateRange)
    items: Collection[int] | None = None
    """Catalogue ids, when only these may pass."""

    @property
    def impossible(self) -> bool:
        return not all(self.required) or (self.items is not None and not self.items)

    def requiring(self, group: frozenset[int]) -> Filter:
        return replace(self, required=[*self.required, group])

    def within(self, dates: DateRange) -> Filter:
        start = max(filter(None, (dates.start, self.dates.start)), default=None)
        end = min(filter(None, (dates.end, self.dates.end)), default=None)
        return replace(self, items=()) if start and end and start >= end else replace(self, dates=DateRange(start, end))

    def sql(self) -> tuple[str, list[object]]:
        """A condition on `items`, and its parameters."""
        # The plus keeps SQLite from walking the whole surface when a list of ids is the shorter way.
        clauses = ["+items.surface = ?" if self.items is not None else "items.surface = ?"]
        parameters: list[object] = [self.surface]
        # One seek to the lowest and a walk to the highest is quicker than a seek for each.
        having = """SELECT 1 FROM facets WHERE item = items.id AND facet BETWEEN ? AND ?
                    AND +facet IN (SELECT value FROM json_each(?))"""
        for group in self.required:
            clauses.append(f"EXISTS ({having})")
            parameters += min(group, default=0), max(group, default=0), json_list(group)
        if self.forbidden:
            clauses.append(f"NOT EXISTS ({having})")
            parameters += min(self.forbidden), max(self.forbidden), json_list(self.forbidden)
        if self.dates:
            clauses.append("items.date >= ? AND items.date < ?")
            parameters += self.dates.unix()
        if self.items is not None:
            clauses.append("items.id IN (SELECT value FROM json_each(?))")
            parameters.append(json_list(self.items))
        return " AND ".join(clauses), parameters
