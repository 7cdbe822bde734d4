"""Bringing one surface's part of the catalogue in line with its store."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection, Sequence
from typing import Any

from pomona.api import Entry, PackedEntries, Scope, Selection
from pomona.api.excluded import ExcludedPeople
from pomona.api.scope import Limits
from pomona.attachments.formats import Formats
from pomona.index.changes import TRY_AGAIN, Changes, Listing, compare
from pomona.index.filters import UNSORTED, Filter
from pomona.index.news import Coverage
from pomona.index.prepared import FileRules
from pomona.index.reader import BATCH_ITEMS, UNREADABLE, FileTexts, Reader
from pomona.index.storage import Storage
from pomona.index.surface import Surface
from pomona.system.watch import Errand, Steps

# A store that an app is rebuilding looks empty for a while. Hours of embedding must not go with it.
EMPTY_STORE_GRACE_SECONDS = 600
MIN_ITEMS_WORTH_KEEPING = 25
SLOW_LISTING_SECONDS = 0.4
LARGE_STORE_ITEMS = 100_000
"""So many take seconds to list, which a new host need not find out while its first search waits."""
NEWEST_ITEMS = 100
RETRY_SECONDS = 5
REST_PER_SECOND_OF_WORK = 20


def indexed_at_key(surface: str) -> str:
    """Where the catalogue's `meta` has the time at which the surface's last whole pass ended."""
    return f"time of {surface}"


class Sync:
    """One pass over a surface, in steps, so that a large store does not hold up the others."""

    def __init__(
        self, storage: Storage, surface: Surface, ceiling: Limits, wanted: Collection[Limits], formats: Formats
    ) -> None:
        self.rules = FileRules(formats, ExcludedPeople(ceiling.exclude_people))
        self.surface = surface
        self.ceiling = ceiling
        self.wanted = frozenset(wanted)
        self.stamp: object = None
        self.generation = storage.generation
        self.done = self.total = 0
        self.empty_since: float | None = None
        """Set when the store is suddenly empty and its index is being kept."""
        self.superseded = False
        """A later pass has begun to change the catalogue."""
        self.worth_waiting_for = True
        """False once all that a search can hope for within its patience is done."""
        self.waiting_for: Errand[Any] | None = None
        """The call to the plugin without which the next step cannot be taken."""
        self.unreadable: set[tuple[str, ...]] = set()
        """The containers of the items that broke the plugin."""
        self.retry_at = 0.0
        """When those are worth another pass, though the store has not changed."""
        self.unsorted = False
        """Whether a labeller has failed on some items."""
        self._slow = False
        self._listing: Listing | None = None
        self._storage = storage
        self.steps = self._run()

    def take_over_from(self, earlier: Sync) -> None:
        self._listing, earlier._listing = earlier._listing, None
        self._slow, self.unsorted = earlier._slow, earlier.unsorted
        earlier.superseded = True

    @property
    def stalled(self) -> bool:
        errand = self.waiting_for
        return errand is not None and errand.stalled

    def _run(self) -> Steps[None]:
        name, begun = self.surface.name, time.monotonic()
        limits = [(self.ceiling,), (), *((self.ceiling, each) for each in self.wanted)]
        (self.stamp, ceiling), (_, whole), *narrowed = yield from self.surface.scopes_for_index(limits)
        wanted = frozenset(scope.visible for _, scope in narrowed)
        with self._storage.use() as parts:
            if had_items := name in parts.catalogue.totals():
                parts.shards.ensure(name)
            reader = Reader(self.surface, ceiling.visible, parts.catalogue.facets, self.rules)
            parts.writer.adopt_formats(name, self.rules.formats.fingerprint)
            coverage = Coverage(parts.catalogue, name)
            if self._listing is None:
                self._slow |= parts.catalogue.holds_more_than(name, LARGE_STORE_ITEMS)
        if self._slow:
            yield from self._read_newest(reader, wanted, coverage)
            yield None
            self.worth_waiting_for = False
            yield None
        started = time.monotonic()
        changes = self._find_changes((yield from self.surface.entries_for_index()), ceiling.visible, wanted)
        self._slow = time.monotonic() - started > SLOW_LISTING_SECONDS
        if changes.removed and (out_of_reach := self._out_of_reach(whole, ceiling)):
            changes.removed = [key for key in changes.removed if key not in out_of_reach]
        with self._storage.use() as parts:
            parts.writer.set_meta(coverage.key, coverage.begin(changes))
        to_read, removed = PackedEntries(changes.changed + changes.added + changes.outdated), changes.removed
        reads_again = bool(changes.changed or changes.outdated)
        del changes  # its entries are packed now
        self.total = len(to_read) + len(removed)
        for start in range(0, len(removed), BATCH_ITEMS):
            keys = removed[start : start + BATCH_ITEMS]
            with self._storage.use() as parts:
                parts.writer.remove(name, keys)
            self.done += len(keys)
            yield None
        for batch in reader.batches(to_read, self._file_texts if reads_again else lambda _: {}):
            if not isinstance(batch, list):
                yield batch
                continue
            entries = to_read.part(self.done - len(removed), len(batch))
            arrivals = coverage.arrivals(entries, batch)
            for entry, each in zip(entries, batch, strict=True):
                self.unsorted |= each.revision == UNSORTED
                if each.problem == UNREADABLE:
                    self.unreadable.add(entry.containers)
            with self._storage.use() as parts:
                parts.writer.put(name, batch, self.surface.reading, arrivals)
            if self._listing:
                self._listing.try_again.update(each.key for each in batch if each.revision == TRY_AGAIN)
            self.done += len(batch)
            yield None
        self.retry_at = time.monotonic() + max(RETRY_SECONDS, REST_PER_SECOND_OF_WORK * (time.monotonic() - begun))
        if self.empty_since is None:
            with self._storage.use() as parts:
                parts.writer.set_meta(indexed_at_key(name), time.time())
                parts.writer.set_meta(coverage.key, coverage.finish())
        if self._settle_exclusions(had_items) or removed or reads_again or self.total > BATCH_ITEMS:
            with self._storage.use() as parts:
                parts.writer.erase_traces()

    def _settle_exclusions(self, had_items: bool) -> bool:
        """Once for each change of the config file's limits, erase the last fragments of what they took out."""
        ceiling = self.ceiling
        lists = ceiling.accounts, ceiling.folders, ceiling.exclude_accounts, ceiling.exclude_folders
        key = f"limits of {self.surface.name}"
        limits = ascii([sorted(each) for each in (*lists, ceiling.exclude_people)])
        limits += ",".join(sorted(ceiling.exclude_categories))
        with self._storage.use() as parts:
            digest = hashlib.blake2b(limits.encode(), digest_size=8, key=parts.catalogue.facets.salt).digest()
            if parts.catalogue.meta(key) == digest:
                return False
            if erasing := had_items and self.ceiling != Limits():
                parts.writer.erase_fragments()
            parts.writer.set_meta(key, digest)
        return erasing

    def _read_newest(self, reader: Reader, wanted: Collection[Selection], coverage: Coverage) -> Steps[None]:
        name = self.surface.name
        entries = yield from self.surface.newest_for_index(NEWEST_ITEMS)
        with self._storage.use() as parts:
            where = Filter(name, items=parts.catalogue.item_ids(name, (entry.id for entry in entries)))
            added = compare(entries, parts.catalogue.revisions(where), reader.ceiling, wanted).added
        read = yield from reader.read_in_steps(added, {})
        batch = [each._replace(revision=TRY_AGAIN) for each in read]
        if self._listing:
            self._listing.try_again.update(each.key for each in batch)
        with self._storage.use() as parts:
            parts.writer.put(name, batch, self.surface.reading, coverage.arrivals(added, batch))

    def _find_changes(self, entries: list[Entry], ceiling: Selection, wanted: frozenset[Selection]) -> Changes:
        name = self.surface.name
        earlier, listing = self._listing, Listing(entries, (self.generation, ceiling, wanted, self.surface.reading))
        self._listing = None
        with self._storage.use() as parts:
            catalogue = parts.catalogue
            if entries and earlier and earlier.basis == listing.basis:
                positions, gone = listing.since(earlier)
                entries = [entries[position] for position in positions]
                keys = [key for key in catalogue.keys(name) if hash(key) in gone] if gone else []
                where = Filter(name, items=catalogue.item_ids(name, keys + [entry.id for entry in entries]))
                indexed = catalogue.revisions(where)
                self.empty_since = None
            else:
                where = Filter(name)
                indexed = catalogue.revisions(where)
                if self._keeps_index_of_empty_store(entries, indexed):
                    return Changes()
            outdated = catalogue.outdated(where, self.surface.reading)
        self._listing = listing
        return compare(entries, indexed, ceiling, wanted, outdated)

    def _out_of_reach(self, whole: Scope, configured: Scope) -> Collection[str]:
        """The items of stores that cannot be read now. They keep their place, and no scope shows them meanwhile."""
        name, ceiling = self.surface.name, self.ceiling
        readable = whole.containers
        if not self.surface.gaps or not readable:
            return ()
        if ceiling.accounts or ceiling.folders or configured.unmatched:
            return ()  # the config file may exclude them
        elsewhere = Selection(exclude=frozenset(readable), exclude_people=ceiling.exclude_people)
        with self._storage.use() as parts:
            return parts.catalogue.revisions(parts.catalogue.facets.selecting(name, elsewhere))

    def _keeps_index_of_empty_store(self, entries: Sequence[Entry], indexed: Collection[str]) -> bool:
        if entries or len(indexed) < MIN_ITEMS_WORTH_KEEPING:
            self.empty_since = None
        elif self.empty_since is None:
            self.empty_since = time.time()
        elif time.time() - self.empty_since > EMPTY_STORE_GRACE_SECONDS:
            self.empty_since = None
        return self.empty_since is not None

    def _file_texts(self, entries: Sequence[Entry]) -> FileTexts:
        with self._storage.use() as parts:
            catalogue, name = parts.catalogue, self.surface.name
            items = catalogue.scan(Filter(name, items=catalogue.item_ids(name, (entry.id for entry in entries))))
            return {item.key: item.file_texts(catalogue.text(item.id)) for item in list(items) if item.files}
