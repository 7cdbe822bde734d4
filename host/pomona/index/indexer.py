"""The one index job: keywords first, for every surface in turn, and then meaning and attachments."""

from __future__ import annotations

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

import structlog

from pomona.api import Degraded, UnavailableError
from pomona.api.scope import Limits
from pomona.index.embedder import Embedder
from pomona.index.embedding import Embedding, embedding_is_owed
from pomona.index.files import FileReading
from pomona.index.reader import BATCH_ITEMS
from pomona.index.storage import Storage
from pomona.index.surface import View
from pomona.index.sync import Sync
from pomona.system.faults import describe
from pomona.system.memory import release_memory

RETRY_SECONDS = 5
LONG_JOB_SECONDS = 2
SMALL_PASS_ITEMS = 2000
FILE_WAIT_SECONDS = 0.02
# A point costs about 2 KB of memory until its shard is compacted, which takes seconds.
MAX_LOOSE_POINTS_AT_REST = 20_000
MAX_LOOSE_POINTS_AT_WORK = 200_000

log = structlog.get_logger()


@dataclass
class Job:
    id: int
    state: Literal["running", "done", "cancelled", "failed"] = "running"
    started: float = field(default_factory=time.monotonic)
    ended: float | None = None
    failure: Degraded | None = None
    cancelling: bool = False


class Indexer:
    """All writes to the index happen on the job's thread. Any thread may ask for work, or wait for it."""

    def __init__(self, storage: Storage, embedder: Embedder) -> None:
        self.storage = storage
        self.embedder = embedder
        self.job: Job | None = None
        """The running job, or the last."""
        self.failures: dict[str, Degraded] = {}
        """Why a surface's last pass failed."""
        self._condition = threading.Condition()
        self._to_drop: set[str] = set()
        self._queued: dict[str, Sync] = {}
        self._active: dict[str, Sync] = {}
        self._finished: dict[str, Sync] = {}

    @property
    def running(self) -> bool:
        return self.job is not None and self.job.state == "running"

    def is_current(self, view: View) -> bool:
        """Whether the index holds all that the view shows, by keyword at least."""
        last = self._finished.get(view.name)
        return last is not None and last.empty_since is None and not last.superseded and self._covers(last, view)

    def progress(self, surface: str) -> tuple[int, int]:
        """The items that the surface's pass has dealt with, and has to."""
        sync = self._active.get(surface)
        return (sync.done, sync.total) if sync else (0, 0)

    def in_small_first_pass(self, view: View) -> bool:
        done, total = self.progress(view.name)
        return view.name not in self._finished and total - done <= SMALL_PASS_ITEMS

    def gap(self, surface: str) -> Degraded:
        """Why the index is not current for a surface."""
        if failure := self.failures.get(surface) or (self.job and self.job.failure):
            return failure
        finished = self._finished.get(surface)
        if finished and finished.empty_since is not None:
            reason = f"The {surface} store is suddenly empty. Its index is kept for ten minutes, but not served."
            return Degraded("index", reason, "The app may be rebuilding its store. Search again later.")
        done, total = self.progress(surface)
        share = f" ({100 * done // total}% read)" if total else ""
        reason = f"The index of {surface} is being brought up to date{share}, so results may be missing."
        return Degraded("index", reason, "Search again in a moment, or call apple_index to wait for it.")

    def request(self, views: Collection[View], *, insist: bool = False) -> list[View]:
        """Make sure that the job will bring these views up to date. Returns those for which that is new work."""
        self.storage.notice_deletion()
        with self.storage.use() as parts:
            owes_files = parts.catalogue.owing_files((view.name for view in views), 1)
            unfinished = bool(owes_files) or embedding_is_owed(parts, self.embedder)
        with self._condition:
            job = self.job
            if job and job.failure and not insist and time.monotonic() - (job.ended or 0) < RETRY_SECONDS:
                return []
            new = [view for view in views if not self.is_current(view) and self._enqueue(view)]
            if new or unfinished:
                self._start()
            return new

    def drop(self, surfaces: Collection[str]) -> None:
        """Take whole surfaces out of the index."""
        with self._condition:
            self._to_drop.update(surfaces)
            for name in surfaces:
                for passes in (self._queued, self._active, self._finished):
                    passes.pop(name, None)
            self._start()

    def purge(self) -> None:
        """Stop the job, and delete the whole index."""
        with self._condition:
            while self.running:
                self.cancel()
            self.job = None
            self.failures.clear()
            self.storage.purge()

    def wait_for_keywords(self, views: Collection[View], timeout: float) -> None:
        def settled(name: str) -> bool:
            sync = self._active.get(name)
            return name not in self._queued and not (sync and sync.worth_waiting_for)

        with self._condition:
            self._condition.wait_for(lambda: all(settled(view.name) for view in views), timeout)

    def wait(self, timeout: float | None) -> bool:
        """Wait for the job to end. False if it is still running."""
        with self._condition:
            return self._condition.wait_for(lambda: not self.running, timeout)

    def cancel(self, timeout: float | None = None) -> None:
        """Stop after the current batch. What is done stays done."""
        with self._condition:
            if (job := self.job) and self.running:
                job.cancelling = True
                self._condition.wait_for(lambda: job.state != "running", timeout)

    def _covers(self, sync: Sync, view: View) -> bool:
        return (
            sync.generation == self.storage.generation
            and sync.stamp == view.stamp
            and sync.ceiling == view.ceiling
            and not sync.wanted.isdisjoint((view.narrowing, Limits()))
        )

    def _enqueue(self, view: View) -> bool:
        active, queued = self._active.get(view.name), self._queued.get(view.name)
        if active and self._covers(active, view):
            return False
        wanted = {view.narrowing, *(queued.wanted if queued else ())}
        sync = self._queued[view.name] = Sync(self.storage, view.surface, view.ceiling, wanted)
        sync.stamp = view.stamp
        if finished := self._finished.get(view.name):
            sync.empty_since = finished.empty_since
            if finished.ceiling == view.ceiling:
                sync.wanted |= finished.wanted  # or two clients with different scopes would undo each other's record
        return not (active and (active.total - active.done > BATCH_ITEMS or not active.worth_waiting_for))

    def _start(self) -> None:
        if not self.running:
            self.job = Job(self.job.id + 1 if self.job else 1)
            log.info("index job started", job=self.job.id)
            threading.Thread(target=self._run, args=[self.job], name="pomona-index", daemon=True).start()

    def _run(self, job: Job) -> None:
        embedding, files = Embedding(self.storage, self.embedder), FileReading(self.storage)
        try:
            while True:
                self.storage.require_space()
                busy = not job.cancelling and (self._keyword_step() or self._later_step(embedding, files))
                busy = not job.cancelling and (self._compaction_step(job, at_work=busy) or busy)
                with self._condition:
                    if job.cancelling or not (busy or self._queued or self._to_drop):
                        self._end(job, "cancelled" if job.cancelling else "done")
                        return
        except Exception as error:
            log.error("index job failed", job=job.id, **describe(error))
            if isinstance(error, UnavailableError):
                job.failure = error.degraded("index")
            else:
                reason = f"Indexing stopped with {type(error).__name__}."
                job.failure = Degraded("index", reason, "Run `pomona index --rebuild`. The log has the details.")
            with self._condition:
                self._end(job, "failed")
        finally:
            embedding.close()
            files.close()
            if time.monotonic() - job.started > LONG_JOB_SECONDS:
                release_memory()

    def _later_step(self, embedding: Embedding, files: FileReading) -> bool:
        embedded = embedding.step()
        with self._condition:
            surfaces = {name: sync.surface for name, sync in self._finished.items() if not sync.superseded}
        return files.step(surfaces, 0 if embedded else FILE_WAIT_SECONDS) or embedded

    def _compaction_step(self, job: Job, *, at_work: bool) -> bool:
        with self.storage.use() as parts:
            loose = {name: each.loose for name, each in parts.catalogue.totals().items()}
            if sum(loose.values()) <= (MAX_LOOSE_POINTS_AT_WORK if at_work else MAX_LOOSE_POINTS_AT_REST):
                return False
            parts.shards.compact(max(loose, key=loose.__getitem__), lambda: job.cancelling)
        release_memory()
        return True

    def _end(self, job: Job, state: Literal["done", "cancelled", "failed"]) -> None:
        job.state, job.ended = state, time.monotonic()
        for sync in self._active.values():
            sync.steps.close()
        self._queued.clear()
        self._active.clear()
        log.info("index job ended", job=job.id, state=state, seconds=round(job.ended - job.started, 2))
        self._condition.notify_all()

    def _keyword_step(self) -> bool:
        with self._condition:
            dropping = self._to_drop.pop() if self._to_drop else None
            for name in [name for name in self._queued if name not in self._active and name not in self._to_drop]:
                self._active[name] = self._queued.pop(name)
                if name in self._finished:
                    self._active[name].take_over_from(self._finished[name])
            syncs = list(self._active.values())
        if dropping:
            self._drop(dropping)
        for sync in syncs:
            self._advance(sync)
        return bool(dropping or syncs)

    def _advance(self, sync: Sync) -> None:
        name = sync.surface.name
        try:
            more = next(sync.steps, StopIteration) is None
        except UnavailableError as error:
            if sync.generation != self.storage.generation:  # the index failed, not the store
                raise
            self.failures[name] = error.degraded(name)
            self._retire(sync, succeeded=False)
            return
        with self.storage.use() as parts:
            parts.push()
        if not more:
            self.failures.pop(name, None)
            self._retire(sync, succeeded=True)
        elif not sync.worth_waiting_for:
            with self._condition:
                self._condition.notify_all()

    def _retire(self, sync: Sync, *, succeeded: bool) -> None:
        name = sync.surface.name
        with self._condition:
            if self._active.get(name) is sync:
                del self._active[name]
                if succeeded:
                    self._finished[name] = sync
                    queued = self._queued.get(name)
                    if queued and (queued.stamp, queued.ceiling) == (sync.stamp, sync.ceiling):
                        if queued.wanted <= sync.wanted:
                            del self._queued[name]
                        else:
                            queued.wanted |= sync.wanted
            self._condition.notify_all()

    def _drop(self, surface: str) -> None:
        with self.storage.use() as parts:
            keys = parts.catalogue.keys(surface)
            for start in range(0, len(keys), BATCH_ITEMS):
                parts.writer.remove(surface, keys[start : start + BATCH_ITEMS])
            if keys:
                parts.shards.clear(surface)
                parts.writer.erase_trigrams()
            parts.writer.erase_traces()
