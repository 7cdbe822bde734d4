"""Reading a pass's documents. A long pass reads in child processes, while the host writes the batch before."""

from __future__ import annotations

import gc
import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import structlog

from pomona.api import Document, Entry, PackedEntries, Selection, Source
from pomona.index.changes import TRY_AGAIN, revision, revision_suffix
from pomona.index.filters import UNSORTED, Facets
from pomona.index.labelling import Labelling, admits
from pomona.index.prepared import FileRules, Prepared, prepare, withheld
from pomona.index.surface import Surface
from pomona.system.child import Child, ChildFailedError
from pomona.system.faults import PluginFaultError, PluginHungError, describe
from pomona.system.memory import GC_ALLOCATIONS
from pomona.system.watch import Errand, Steps

BATCH_ITEMS = 250
LONG_BATCH_ITEMS = 2000
MIN_ITEMS_FOR_A_CHILD = 4000  # it takes about as long to start as these take to read
ITEMS_FOR_ANOTHER_CHILD = 8000
CHILDREN = 2 if (os.cpu_count() or 1) < 6 else 3
"""Mail takes three times as long to read as to write. So while all passes together have fewer, one takes another."""
CHILD_SECONDS = 60
UNREADABLE = "The plugin could not read this item."

FileTexts = Mapping[str, Mapping[str, str]]
"""For an item's id, the texts of its attachments that the catalogue already has."""

log = structlog.get_logger()
_hired: set[Child] = set()


@dataclass(frozen=True)
class Reader:
    surface: Surface
    ceiling: Selection
    facets: Facets
    rules: FileRules

    def batches(
        self, entries: PackedEntries, file_texts: Callable[[Sequence[Entry]], FileTexts]
    ) -> Iterator[list[Prepared] | Errand[Any] | None]:
        """The entries' documents, in order; and between them, what there is to wait for."""
        done = 0
        if self.surface.reopen and len(entries) >= MIN_ITEMS_FOR_A_CHILD:
            try:
                for step in self._from_children(entries, file_texts):
                    done += len(step) if isinstance(step, list) else 0
                    yield step
            except ChildFailedError as error:  # reading on here gives the real error, if it was the store's
                log.warning("reader failed", surface=self.surface.name, error=str(error))
        for start in range(done, len(entries), BATCH_ITEMS):
            part = entries.part(start, BATCH_ITEMS)
            yield (yield from self.read_in_steps(part, file_texts(part)))

    def read_in_steps(self, entries: Sequence[Entry], file_texts: FileTexts) -> Steps[list[Prepared]]:
        return self.surface.read_for_index(lambda: self.read(entries, file_texts))

    def read(self, entries: Sequence[Entry], file_texts: FileTexts) -> list[Prepared]:
        name, suffix = self.surface.name, revision_suffix(self.ceiling)
        documents = self._documents(entries)
        batch = []
        for entry in entries:
            if entry.id not in documents:  # it went while we read
                batch.append(withheld(name, self.facets, entry, TRY_AGAIN))
                continue
            try:
                if (document := documents[entry.id]) is None:
                    batch.append(self._unreadable(entry))
                    continue
                read_at = UNSORTED if UNSORTED in document.labels else revision(entry, suffix)
                if admits(self.ceiling, document):
                    prepared = prepare(name, self.facets, document, read_at, file_texts.get(entry.id, {}), self.rules)
                else:
                    prepared = withheld(name, self.facets, entry, read_at)
            except Exception as error:
                log.error("document refused", surface=name, **describe(error))
                prepared = self._unreadable(entry)
            batch.append(prepared)
        return batch

    def _from_children(
        self, entries: PackedEntries, file_texts: Callable[[Sequence[Entry]], FileTexts]
    ) -> Iterator[list[Prepared] | Errand[Any] | None]:
        with ExitStack() as stack:
            idle, done = [self._hire(stack)], 0
            while not idle[0].finished(0):
                part = entries.part(done, BATCH_ITEMS)
                if not part:
                    return
                done += len(part)
                yield (yield from self.read_in_steps(part, file_texts(part)))
            idle[0].result()
            busy: deque[Child] = deque()
            for start in range(done, len(entries), LONG_BATCH_ITEMS):
                if not idle and len(_hired) < CHILDREN and len(entries) - start >= ITEMS_FOR_ANOTHER_CHILD:
                    idle.append(self._hire(stack))
                    yield from self._result_of(idle[0])
                child, batch = (idle.pop(), None) if idle else (busy[0], (yield from self._result_of(busy.popleft())))
                part = entries.part(start, LONG_BATCH_ITEMS)
                child.start(_read_in_child, part, file_texts(part))
                busy.append(child)
                if batch:
                    yield batch
            for child in busy:
                yield (yield from self._result_of(child))

    def _hire(self, stack: ExitStack) -> Child:
        surface, child = self.surface, stack.enter_context(Child())
        _hired.add(child)
        stack.callback(_hired.discard, child)
        others = surface.source.carded, surface.labelling.targets
        child.start(_open_in_child, surface.app, surface.reopen, self.ceiling, self.facets.salt, self.rules, *others)
        return child

    def _result_of(self, child: Child) -> Steps[list[Prepared]]:
        try:
            yield from self.surface.watch.start("its child", lambda: child.finished(None), CHILD_SECONDS).awaited()
        except PluginHungError as error:
            raise ChildFailedError("a hang") from error
        batch: list[Prepared] = child.result()
        return batch

    def _documents(self, entries: Sequence[Entry]) -> Mapping[str, Document | None]:
        """None for an item that breaks its plugin, which costs only itself."""
        try:
            return self.surface.documents_unwatched([entry.id for entry in entries])
        except PluginFaultError:
            if len(entries) == 1:
                return {entries[0].id: None}
            middle = len(entries) // 2
            return {**self._documents(entries[:middle]), **self._documents(entries[middle:])}

    def _unreadable(self, entry: Entry) -> Prepared:
        document = Document(id=entry.id, containers=entry.containers, problem=UNREADABLE)
        return prepare(self.surface.name, self.facets, document, TRY_AGAIN, {}, self.rules)


_in_child: Reader


def _open_in_child(
    name: str,
    reopen: Callable[[], Source],
    ceiling: Selection,
    salt: bytes,
    rules: FileRules,
    carded: frozenset[str],
    labellers: Mapping[str, str],
) -> None:
    global _in_child
    surface = Surface(name, reopen())
    surface.source.carded, surface.labelling = carded, Labelling.reopened(name, labellers)
    _in_child = Reader(surface, ceiling, Facets(salt), rules)
    gc.freeze()
    gc.set_threshold(GC_ALLOCATIONS)


def _read_in_child(entries: Sequence[Entry], file_texts: FileTexts) -> list[Prepared]:
    _in_child.surface.scope()  # a source may count on being asked for its stamp and containers first
    return _in_child.read(entries, file_texts)
