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
from pomona.attachments.formats import FormatRegistry
from pomona.index.embedder import Embedder
from pomona.index.embedding import Embedding, embedding_is_owed
from pomona.index.files import FileReading
from pomona.index.prepared import Owed
from pomona.index.reader import BATCH_ITEMS
from pomona.index.storage import Storage
from pomona.index.surface import View, app_of
from pomona.index.sync import Sync, indexed_at_key
from pomona.system.faults import REPORT_IT, PluginFaultError, describe
from pomona.system.memory import release_memory
from pomona.system.pace import Pace

PAUSED = "It is paused while the Mac is in Low Power Mode. apple_index, or `pomona index`, does it all the same."
RETRY_SECONDS = 5
LONG_JOB_SECONDS = 2
SMALL_PASS_ITEMS = 2000
FILE_WAIT_SECONDS = 0.02
TURN_SECONDS = 0.1
"""How long the job waits for a plugin before it gives the others their turn."""
POLL_SECONDS = 0.02
# A point costs about 2 KB of memory until its shard is compacted, which takes seconds.
MAX_LOOSE_POINTS_AT_REST = 20_000
MAX_LOOSE_POINTS_AT_WORK = 110_000

log = structlog.get_logger()


@dataclass
class Job:
    id: int
    state: Literal["running", "done", "cancelled", "failed"] = "running"
    started: float = field(default_factory=time.monotonic)
    ended: float | None = None
    failure: Degraded | None = None
    cancelling: bool = False
    left_waiting_for: frozenset[str] | None = None
    """Set while all is done but these surfaces, whose plugins are slow to answer."""


class Indexer:
    """All writes to the index happen on the job's thread. Any thread may ask for work, or wait for it."""

    def __init__(self, storage: Storage, embedder: Embedder, formats: FormatRegistry) -> None:
        self._formats = formats
        self.storage = storage
        self.embedder = embedder
        self.pace = Pace()
        self.job: Job | None = None
        """The running job, or the last."""
        self.failures: dict[str, Degraded] = {}
        """Why a surface's last pass failed."""
        self._file_failures: dict[str, Degraded] = {}
        self._condition = threading.Condition()
        self._requests = 0
        self._left_for_later = False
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

    def delay(self, surface: str) -> Degraded | None:
        """Why the surface's pass stands still, if it does."""
        sync, app = self._active.get(surface), app_of(surface)
        if not (sync and sync.stalled):
            return None
        reason = f"The {app} plugin is still reading its store, so results from it may be missing."
        return self.failures.get(surface) or Degraded(app, reason, "The other apps are not held up. Try again later.")

    def omissions(self, view: View) -> list[Degraded]:
        """What the index lacks of a view, though its pass is done, because the plugin failed to give it."""
        found = []
        last = self._finished.get(view.name)
        if last and any(map(view.scope.allows, last.unreadable)):
            reason = f"The {view.app} plugin failed to read some items, so they are not searched."
            found.append(Degraded(view.app, reason, REPORT_IT))
        if last and last.unsorted:
            found.append(view.surface.labelling.failure)
        if failure := self._file_failures.get(view.name):
            found.append(failure)
        return found

    def gap(self, surface: str) -> Degraded:
        """Why the index is not current for a surface."""
        if failure := self.failures.get(surface) or (self.job and self.job.failure) or self.delay(surface):
            return failure
        finished, app = self._finished.get(surface), app_of(surface)
        if finished and finished.empty_since is not None:
            reason = f"The {app} store is suddenly empty. Its index is kept for ten minutes, but not served."
            return Degraded("index", reason, "The app may be rebuilding its store. Search again later.")
        done, total = self.progress(surface)
        share = f" ({100 * done // total}% read)" if total else ""
        reason = f"The index of {app} is being brought up to date{share}, so results may be missing."
        return Degraded("index", reason, "Search again in a moment, or call apple_index to wait for it.")

    def request(self, views: Collection[View], *, insist: bool = False) -> list[View]:
        """Make sure that the job will bring these views up to date. Returns those for which that is new work."""
        self.storage.notice_deletion()
        with self.storage.use() as parts:
            for view in views:  # opened here, a damaged one fails this request and not the job
                parts.shards.get(view.name)
            owes_files = parts.catalogue.owing_files((view.name for view in views), 1)
            for name in [name for name in list(self._file_failures) if not parts.catalogue.owing_files([name], 1)]:
                self._file_failures.pop(name, None)
            unfinished = bool(owes_files) or embedding_is_owed(parts, self.embedder)
            if unfinished and self.pace.paused:
                self._left_for_later = True
                unfinished = bool(parts.catalogue.owing_files((view.name for view in views), 1, Owed.READING))
        with self._condition:
            job = self.job
            if job and job.failure and not insist and time.monotonic() - (job.ended or 0) < RETRY_SECONDS:
                return []
            new = [view for view in views if self._needs_pass(view, insist) and self._enqueue(view)]
            if new or unfinished or self._queued:
                self._start()
            return new

    def resume(self) -> None:
        """Go on with what was paused, if the Mac has left Low Power Mode."""
        if self._left_for_later and not self.pace.paused:
            with self._condition:
                self._left_for_later = False
                if self.storage.exists:
                    self._start()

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
            return (name not in self._queued and not (sync and sync.worth_waiting_for)) or bool(sync and sync.stalled)

        with self._condition:
            self._condition.wait_for(lambda: all(settled(view.name) for view in views), timeout)

    def wait(self, timeout: float | None, views: Collection[View] | None = None) -> bool:
        """Wait for the job to end, or to be done with these views. False if it is not."""
        with self._condition:
            return self._condition.wait_for(lambda: not self.is_working_on(views), timeout)

    def is_working_on(self, views: Collection[View] | None) -> bool:
        left = self.job.left_waiting_for if self.job else None
        return self.running and (views is None or left is None or any(view.name in left for view in views))

    def cancel(self, timeout: float | None = None) -> None:
        """Stop after the current batch. What is done stays done."""
        with self._condition:
            if (job := self.job) and self.running:
                job.cancelling = True
                self._condition.wait_for(lambda: job.state != "running", timeout)

    def _needs_pass(self, view: View, insist: bool) -> bool:
        last = self._finished.get(view.name)
        return not self.is_current(view) or bool(
            last and last.unreadable and (insist or time.monotonic() > last.retry_at)
        )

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
        sync = self._queued[view.name] = Sync(self.storage, view.surface, view.ceiling, wanted, self._formats.current())
        sync.stamp = view.stamp
        if finished := self._finished.get(view.name):
            sync.empty_since = finished.empty_since
            if finished.ceiling == view.ceiling:
                sync.wanted |= finished.wanted  # or two clients with different scopes would undo each other's record
        return not (
            active and (active.total - active.done > BATCH_ITEMS or not active.worth_waiting_for or active.stalled)
        )

    def _start(self) -> None:
        self._requests += 1
        if self.job:
            self.job.left_waiting_for = None
        if not self.running:
            self.job = Job(self.job.id + 1 if self.job else 1)
            log.info("index job started", job=self.job.id)
            threading.Thread(target=self._run, args=[self.job], name="pomona-index", daemon=True).start()

    def _run(self, job: Job) -> None:
        embedding = Embedding(self.storage, self.embedder, self.pace)
        files = FileReading(self.storage, self._file_failures)
        try:
            while True:
                self.storage.require_space()
                requests = self._requests
                busy = not job.cancelling and (self._keyword_step() or self._later_step(embedding, files))
                busy = not job.cancelling and (self._compaction_step(job, at_work=busy) or busy)
                if job.cancelling:
                    self._store_last_batches()
                with self._condition:
                    if job.cancelling or not (busy or self._active or self._queued or self._to_drop):
                        self._end(job, "cancelled" if job.cancelling else "done")
                        return
                    job.left_waiting_for = None
                    if not busy and requests == self._requests:
                        job.left_waiting_for = frozenset(self._active)
                        self._condition.notify_all()
                        self._condition.wait(TURN_SECONDS)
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
            surfaces = {
                name: (sync.surface, sync.rules) for name, sync in self._finished.items() if not sync.superseded
            }
        self._left_for_later = self.pace.paused
        at_leisure = not embedded and not self._left_for_later
        return files.step(surfaces, 0 if embedded else FILE_WAIT_SECONDS, at_leisure=at_leisure) or embedded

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

    def _store_last_batches(self) -> None:
        """What the plugins are reading as the job is cancelled is kept, unless they are slow about it."""
        for sync in list(self._active.values()):
            while (errand := sync.waiting_for) and not errand.stalled:
                if errand.wait(POLL_SECONDS):
                    self._advance(sync)
                    break

    def _keyword_step(self) -> bool:
        """False if there is nothing to do but wait for plugins that are slow to answer."""
        with self._condition:
            dropping = self._to_drop.pop() if self._to_drop else None
            for name in [name for name in self._queued if name not in self._active and name not in self._to_drop]:
                self._active[name] = self._queued.pop(name)
                if name in self._finished:
                    self._active[name].take_over_from(self._finished[name])
            syncs = list(self._active.values())
        if dropping:
            self._drop(dropping)
        ready = [sync for sync in syncs if sync.waiting_for is None or sync.waiting_for.ready]
        for sync in ready:
            self._advance(sync)
            if sync.waiting_for and not sync.stalled:
                sync.waiting_for.wait(TURN_SECONDS)
        if dropping or ready:
            return True
        due = [errand for sync in syncs if (errand := sync.waiting_for) and not errand.stalled]
        if due:
            due[0].wait(POLL_SECONDS)
        return bool(due)

    def _advance(self, sync: Sync) -> None:
        name, more = sync.surface.name, True
        try:
            sync.waiting_for = next(sync.steps)
        except StopIteration:
            sync.waiting_for, more = None, False
        except (UnavailableError, AttributeError, TypeError, ValueError) as error:
            if sync.generation != self.storage.generation:  # the index failed, not the store
                raise
            if not isinstance(error, UnavailableError):  # what the source listed were no proper entries
                log.error("pass failed", surface=name, **describe(error))
            known = error if isinstance(error, UnavailableError) else PluginFaultError(sync.surface.app, error)
            self.failures[name], sync.waiting_for = known.degraded(sync.surface.app), None
            self._retire(sync, succeeded=False)
            return
        if sync.waiting_for:
            if sync.stalled:
                with self._condition:
                    self._condition.notify_all()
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
            parts.writer.forget_news(surface)
            keys = parts.catalogue.keys(surface)
            for start in range(0, len(keys), BATCH_ITEMS):
                parts.writer.remove(surface, keys[start : start + BATCH_ITEMS])
            if keys:
                parts.shards.clear(surface)
                parts.writer.erase_fragments()
            parts.writer.set_meta(indexed_at_key(surface), None)
            parts.writer.erase_traces()
