"""Giving chunks their dense vectors, newest first, without getting in the user's way."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from pomona.index.embedder import Embedder
from pomona.index.storage import Parts, Storage

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

WORKERS = max(2, min(4, (os.cpu_count() or 2) // 2))
BATCH_CHUNKS = 8 * WORKERS  # small, since a change in a store waits for the batch
MODEL_WAIT_SECONDS = 0.05
NICENESS = 10
MACOS_QOS_UTILITY = 0x11


def lower_priority() -> None:
    """Of the calling thread alone: searches keep theirs."""
    if sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(MACOS_QOS_UTILITY, 0)
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), NICENESS)


class Embedding:
    """One job's embedding. The next batch is always under way while the last is written."""

    def __init__(self, storage: Storage, embedder: Embedder) -> None:
        self._storage = storage
        self._embedder = embedder
        self._pool = ThreadPoolExecutor(WORKERS, "pomona-embed", lower_priority)
        self._running: dict[int, Future[Dense]] = {}
        self._generation = storage.generation

    def step(self) -> bool:
        """Do a little. False when nothing more can be done."""
        with self._storage.use() as parts:
            if not embedding_is_owed(parts, self._embedder):
                return False
            model = self._embedder.model(MODEL_WAIT_SECONDS)
            if model is None:
                return True
            if self._generation != self._storage.generation:  # a new catalogue numbers its chunks anew
                self._generation, self._running = self._storage.generation, {}
            for surface, totals in parts.catalogue.totals().items():
                if totals.model != self._embedder.space:
                    shard = parts.shards.ensure(surface)
                    parts.writer.forget_vectors(surface, dense_only=True)
                    shard.reset_dense(model.size)
                    parts.writer.set_model(surface, self._embedder.space, model.size)
            finishing = self._running
            texts = parts.writer.to_embed(BATCH_CHUNKS, besides=finishing)
            self._running = {chunk: self._pool.submit(model.embed, text) for chunk, text in texts.items()}
            for surface, chunks in parts.writer.still_placed(finishing).items():
                parts.shards.ensure(surface).set_dense({chunk: finishing[chunk].result() for chunk in chunks})
                parts.writer.mark_embedded(surface, chunks)
            return bool(finishing or texts)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def embedded_share(parts: Parts, model: str, surfaces: list[str] | None = None) -> tuple[int, int]:
    """How many chunks have a vector from `model`, and how many there are."""
    totals = [each for name, each in parts.catalogue.totals().items() if surfaces is None or name in surfaces]
    return sum(each.embedded for each in totals if each.model == model), sum(each.chunks for each in totals)


def embedding_is_owed(parts: Parts, embedder: Embedder) -> bool:
    embedded, chunks = embedded_share(parts, embedder.space)
    return embedded < chunks and not embedder.given_up
