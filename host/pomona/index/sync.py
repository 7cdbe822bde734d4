"""Bringing one surface's part of the catalogue in line with its store."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import structlog

from pomona.api import Document, Entry, Scope
from pomona.api.scope import Limits
from pomona.faults import describe
from pomona.index.filters import Filter
from pomona.index.storage import Storage
from pomona.surface import SourceFaultError, Surface

if TYPE_CHECKING:
    from pomona.index.writer import Prepared

BATCH_ITEMS = 250
# A store that an app is rebuilding looks empty for a while. Hours of embedding must not go with it.
EMPTY_STORE_GRACE_SECONDS = 600
MIN_ITEMS_WORTH_KEEPING = 25

log = structlog.get_logger()


@dataclass
class Changes:
    added: list[Entry] = field(default_factory=list)
    changed: list[Entry] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def compare(entries: Sequence[Entry], indexed: dict[str, str], ceiling: Scope, wanted: Collection[Scope]) -> Changes:
    """What to do. An item enters the index once some client may see it, and stays current from then on."""
    changes = Changes()
    left = dict(indexed)
    seen = set()
    suffix = _revision_suffix(ceiling)
    for entry in entries:
        if entry.id in seen or not ceiling.allows(entry.containers):
            continue
        seen.add(entry.id)
        revision = left.pop(entry.id, None)
        if revision is None:
            if any(scope.allows(entry.containers) for scope in wanted):
                changes.added.append(entry)
        elif revision != _revision(entry, suffix):
            changes.changed.append(entry)
    changes.removed = list(left)
    return changes


class Sync:
    """One pass over a surface, in steps, so that a large store does not hold up the others."""

    def __init__(self, storage: Storage, surface: Surface, ceiling: Limits, wanted: Collection[Limits]) -> None:
        self.surface = surface
        self.ceiling = ceiling
        self.wanted = frozenset(wanted)
        self.stamp: object = None
        self.generation = storage.generation
        self.done = self.total = 0
        self.empty_since: float | None = None
        """Set when the store is suddenly empty and its index is being kept."""
        self._storage = storage
        self.steps = self._run()

    def _run(self) -> Iterator[None]:
        name = self.surface.name
        self.stamp, ceiling = self.surface.scope(self.ceiling)
        entries = self.surface.entries()
        with self._storage.use() as parts:
            indexed = parts.catalogue.revisions(Filter(name))
        if self._keeps_index_of_empty_store(entries, indexed):
            return
        scopes = [self.surface.scope(self.ceiling, limits)[1] for limits in self.wanted]
        changes = compare(entries, indexed, ceiling, scopes)
        del entries, indexed
        to_read = changes.changed + changes.added
        self.total = len(to_read) + len(changes.removed)
        for start in range(0, len(changes.removed), BATCH_ITEMS):
            keys = changes.removed[start : start + BATCH_ITEMS]
            with self._storage.use() as parts:
                parts.writer.remove(name, keys)
            self.done += len(keys)
            yield
        for start in range(0, len(to_read), BATCH_ITEMS):
            batch = self._prepare(to_read[start : start + BATCH_ITEMS], ceiling)
            with self._storage.use() as parts:
                parts.writer.put(name, batch)
            self.done += len(batch)
            yield
        if changes.removed or changes.changed:
            with self._storage.use() as parts:
                parts.writer.erase_traces()

    def _keeps_index_of_empty_store(self, entries: Sequence[Entry], indexed: Collection[str]) -> bool:
        if entries or len(indexed) < MIN_ITEMS_WORTH_KEEPING:
            self.empty_since = None
        elif self.empty_since is None:
            self.empty_since = time.time()
        elif time.time() - self.empty_since > EMPTY_STORE_GRACE_SECONDS:
            self.empty_since = None
        return self.empty_since is not None

    def _prepare(self, entries: Sequence[Entry], ceiling: Scope) -> list[Prepared]:
        from pomona.index.writer import Prepared

        suffix = _revision_suffix(ceiling)
        documents = self._read(entries)
        batch = []
        for entry in entries:
            revision = _revision(entry, suffix)
            document = documents.get(entry.id)
            if document is None:  # it went while we read; no revision, so that it is read again if it returns
                batch.append(Prepared.withheld(entry, ""))
            elif not ceiling.allows(document.containers, (person.handle for person in document.people)):
                batch.append(Prepared.withheld(entry, revision))
            else:
                try:
                    batch.append(Prepared.of(document, revision))
                except Exception as error:
                    log.error("document refused", surface=self.surface.name, **describe(error))
                    batch.append(Prepared.of(_unreadable(entry), revision))
        return batch

    def _read(self, entries: Sequence[Entry]) -> dict[str, Document]:
        """One item that breaks its plugin costs only itself."""
        try:
            return self.surface.documents([entry.id for entry in entries])
        except SourceFaultError:
            if len(entries) == 1:
                return {entries[0].id: _unreadable(entries[0])}
            middle = len(entries) // 2
            return self._read(entries[:middle]) | self._read(entries[middle:])


def _unreadable(entry: Entry) -> Document:
    return Document(id=entry.id, containers=entry.containers, problem="The plugin could not read this item.")


def _revision(entry: Entry, suffix: str) -> str:
    return f"{entry.revision}|{'|'.join(entry.containers)}{suffix}"


def _revision_suffix(ceiling: Scope) -> str:
    """Only its document says whom an item involves, so a change of the excluded people means reading all again."""
    people = ceiling.visible.exclude_people
    return hashlib.sha256(repr(sorted(people)).encode()).hexdigest()[:8] if people else ""
