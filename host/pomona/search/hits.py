"""An indexed item as a result shows it: with its ref, its date, and the names of its author and its place."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from pomona.api import Container, Hit, excerpt, fold, from_unix_time, make_ref, one_line
from pomona.index.chunking import CHUNK_BYTES
from pomona.index.items import Item
from pomona.index.storage import Parts
from pomona.search.caller import Caller
from pomona.search.moments import moment_in
from pomona.search.snippets import heart, snippet
from pomona.search.targets import Target


class Hits:
    def __init__(self, call: Caller, targets: Mapping[str, Target], literal: str) -> None:
        self._call = call
        self._targets = targets
        self._literal = literal

    def dated(self, parts: Parts, item: Item) -> Hit:
        text = item.body(parts.catalogue.text(item.id))
        passage = excerpt(text, self._literal, CHUNK_BYTES)
        spoken = item.moments and self._literal and self._literal in fold(text)
        notes = moment_in(item, "", text, heart(one_line(text), {}, (), self._literal)) if spoken else {}
        return self.make(item, passage, snippet(passage, {}, (), self._literal), 0.0, notes)

    def make(
        self, item: Item, passage: str, shown_text: str, score: float, notes: dict[str, object], **fields: Any
    ) -> Hit:
        target: Target = self._targets[item.surface]
        occurrence = target.occurrence(item)
        date = occurrence.date if occurrence else from_unix_time(item.date)
        place = target.view.scope.place(item.containers)
        author, container = self.author(item), place_name(self._call, place) if place else None
        details = {**item.fields.get("details", {}), **(occurrence.details or {} if occurrence else {})}
        shown = {
            "ref": make_ref(target.view.surface.app, item.key),
            "surface": target.view.surface.app,
            "title": item.title or None,
            "date": date,
            "from": author,
            "category": item.category,
            "snippet": shown_text or None,
            "account": place.account.name if place and place.account else None,
            target.view.surface.source.container_noun: container,
            "url": item.fields.get("url"),
            "problem": item.problem,
            **details,
            **notes,
        }
        return Hit(
            surface=target.view.surface.app,
            id=item.key,
            ref=shown["ref"],
            title=item.title,
            date=date,
            passage=passage,
            score=score,
            containers=item.containers,
            people=item.people,
            thread=item.fields.get("thread"),
            shown=shown,
            snippet=shown_text,
            author=author,
            url=item.fields.get("url"),
            container=container,
            container_noun=target.view.surface.source.container_noun,
            problem=item.problem,
            details=details,
            category=item.category,
            **fields,
        )

    def learn_names(self, items: Collection[Item]) -> None:
        """One question to the directory for a whole page. The call remembers the answers."""
        places = (self._targets[item.surface].view.scope.place(item.containers) for item in items)
        handles = {handle for place in places if place for handle in place.people}
        if handles := handles | {author.handle for item in items if (author := item.author)}:
            self._call.names(handles)

    def author(self, item: Item) -> str | None:
        author = item.author
        return author and (self._call.names([author.handle]).get(author.handle) or author.name or author.handle)


def place_name(call: Caller, place: Container) -> str:
    return place.shown_as(call.names(place.people) if place.people else {})
