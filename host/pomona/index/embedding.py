"""Giving chunks their dense vectors: first what people wrote in the last year, and then the rest, newest first."""

from __future__ import annotations

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

from pomona.index.embedder import Embedder, Model, unit
from pomona.index.gist import NEIGHBOUR_WEIGHT, Gist
from pomona.index.storage import Parts, Storage
from pomona.system.pace import Pace, lower_priority

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

CORES = max(2, os.cpu_count() or 2)
WORKERS = max(2, min(4, CORES // 2))
"""While nobody is waiting."""
BATCH_CHUNKS = 16 * WORKERS  # small, since a change in a store waits for the batch
QUEUED_CHUNKS = 2000
REMEMBERED_TEXTS = 5000
REMEMBERED_TEMPLATES = 15_000
FAVOURED_SECONDS = 365 * 86_400
MODEL_WAIT_SECONDS = 0.05


class Embedding:
    """One job's embedding. The next batch is always under way while the last is written."""

    def __init__(self, storage: Storage, embedder: Embedder, pace: Pace) -> None:
        self._storage = storage
        self._embedder = embedder
        self._pace = pace
        # A thread that has lowered its priority cannot raise it again.
        self._gentle = ThreadPoolExecutor(WORKERS, "pomona-embed", lower_priority)
        self._hurried = ThreadPoolExecutor(CORES, "pomona-embed")
        self._vector = lru_cache(REMEMBERED_TEXTS)(self._start)
        # A template comes again months later, by when thousands of chat lines would have pushed it out.
        self._template_vector = lru_cache(REMEMBERED_TEMPLATES)(self._start)
        self._running: dict[int, list[Future[Dense]]] = {}
        self._queue: list[int] = []
        self._newest_chunk = 0
        self._generation = storage.generation

    def step(self) -> bool:
        """Do a little. False when nothing more can be done."""
        with self._storage.use() as parts:
            if not embedding_is_owed(parts, self._embedder) or self._pace.paused:
                return False
            model = self._embedder.model(MODEL_WAIT_SECONDS)
            if model is None:
                return True
            if self._generation != self._storage.generation:  # a new catalogue numbers its chunks anew
                self._generation, self._running, self._queue = self._storage.generation, {}, []
            unfinished = [name for name, its in parts.catalogue.totals().items() if its.embedded < its.chunks]
            if parts.shards.had_to_open(unfinished):
                parts.push()  # one that has lost its points gets them back first
            for surface, totals in parts.catalogue.totals().items():
                if totals.model != self._embedder.space:
                    shard = parts.shards.ensure(surface)
                    parts.writer.forget_vectors(surface, dense_only=True)
                    shard.reset_dense(model.size)
                    parts.writer.set_model(surface, self._embedder.space, model.size)
            finishing, batch = self._running, self._next_batch(parts)
            self._running = {chunk: self._vectors(model, each) for chunk, each in parts.writer.to_embed(batch).items()}
            for surface, chunks in parts.writer.still_placed(finishing).items():
                parts.shards.ensure(surface).set_dense({chunk: _mixed(finishing[chunk]) for chunk in chunks})
                parts.writer.mark_embedded(surface, chunks)
            return bool(finishing or batch)

    def close(self) -> None:
        for pool in (self._gentle, self._hurried):
            pool.shutdown(cancel_futures=True)
        self._vector.cache_clear()
        self._template_vector.cache_clear()

    def _next_batch(self, parts: Parts) -> list[int]:
        """The order is worked out for many batches at once, and again when something new has come."""
        newest = parts.writer.newest_chunk()
        if not self._queue or newest != self._newest_chunk:
            self._newest_chunk = newest
            self._queue = parts.writer.unembedded(QUEUED_CHUNKS, time.time() - FAVOURED_SECONDS, besides=self._running)
        batch, self._queue = self._queue[:BATCH_CHUNKS], self._queue[BATCH_CHUNKS:]
        return batch

    def _vectors(self, model: Model, gist: Gist) -> list[Future[Dense]]:
        vector = self._template_vector if gist.is_template else self._vector
        return [vector(model, text) for text in (gist.text, *gist.neighbours)]

    def _start(self, model: Model, text: str) -> Future[Dense]:
        return (self._hurried if self._pace.hurried else self._gentle).submit(model.embed, text)


def _mixed(vectors: list[Future[Dense]]) -> Dense:
    own, *neighbours = (each.result() for each in vectors)
    return unit(own + NEIGHBOUR_WEIGHT * sum(neighbours)) if neighbours else own


def embedded_share(parts: Parts, model: str, surfaces: list[str] | None = None) -> tuple[int, int]:
    """How many chunks have a vector from `model`, and how many there are."""
    totals = [each for name, each in parts.catalogue.totals().items() if surfaces is None or name in surfaces]
    return sum(each.embedded for each in totals if each.model == model), sum(each.chunks for each in totals)


def embedding_is_owed(parts: Parts, embedder: Embedder) -> bool:
    embedded, chunks = embedded_share(parts, embedder.space)
    return embedded < chunks and not embedder.given_up
