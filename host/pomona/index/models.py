"""What the embedding model and the reranker share: loading in the background, leaving when idle, knowing a script."""

from __future__ import annotations

import os
import threading
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

import structlog

from pomona.api import Degraded
from pomona.system.memory import release_memory

NO_MODEL = "none"
IDLE_SECONDS = 600
RETRY_SECONDS = 300
# English BERT has a few hundred pieces of Chinese and fewer of any other script. A model that knows one has thousands.
MIN_PIECES_OF_A_KNOWN_SCRIPT = 1000

M = TypeVar("M")

log = structlog.get_logger()


class LazyModel(Generic[M]):
    def __init__(self, name: str, load: Callable[[], M], explain: Callable[[Exception], Degraded]) -> None:
        self.name = name
        self.enabled = name != NO_MODEL
        self.failure: Degraded | None = None
        self._make = load
        self._explain = explain
        self._model: M | None = None
        self._loading: threading.Thread | None = None
        self._last_used = self._failed_at = 0.0
        self._lock = threading.Lock()

    @property
    def state(self) -> str:
        if not self.enabled:
            return "off"
        if self._model:
            return "loaded"
        return "loading" if self._loading else "unavailable" if self.failure else "not loaded"

    @property
    def given_up(self) -> bool:
        """Whether there is no point in waiting for the model, for now."""
        return not self.enabled or (self.failure is not None and time.monotonic() - self._failed_at < RETRY_SECONDS)

    def model(self, wait: float = 0) -> M | None:
        """The model, if it is ready within `wait` seconds. Starts loading it if need be."""
        with self._lock:
            self._last_used = time.monotonic()
            if self._model is None and self._loading is None and not self.given_up:
                self._loading = threading.Thread(target=self._load, name="pomona-model", daemon=True)
                self._loading.start()
            loading = self._loading
        if loading and wait:
            loading.join(wait)
        return self._model

    def retry(self) -> None:
        self.failure = None

    def unload_if_idle(self) -> None:
        with self._lock:
            if self._model and time.monotonic() - self._last_used > IDLE_SECONDS:
                self._model = None
                release_memory()

    def _load(self) -> None:
        for switch in ("HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"):
            os.environ[switch] = "1"
        try:
            self._model = self._make()
            self.failure = None
        except Exception as error:  # the hub, the network, the disk and ONNX each raise their own kinds
            log.warning("model unavailable", model=self.name, error=str(error))
            self._failed_at = time.monotonic()
            self.failure = self._explain(error)
        finally:
            with self._lock:
                self._loading = None


class Scripts:
    """The scripts that a model was trained on, judged by its tokenizer."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def knows(self, text: str) -> bool:
        """Whether most of the text is in a script that the model was trained on."""
        if text.isascii():
            return True
        known = unknown = 0
        for letter in filter(str.isalpha, text):
            if self._pieces_by_script[_script(letter)] >= MIN_PIECES_OF_A_KNOWN_SCRIPT:
                known += 1
            else:
                unknown += len(letter.encode())  # a Chinese character says as much as several Latin letters
        return known >= unknown

    @cached_property
    def _pieces_by_script(self) -> Counter[str]:
        endings = Counter(piece[-1] for piece in self._tokenizer.get_vocab() if piece)
        scripts: Counter[str] = Counter()
        for letter, count in endings.items():
            scripts[_script(letter)] += count
        return scripts


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
