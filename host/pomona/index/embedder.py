"""The embedding model: loaded in the background on first use, and dropped when idle."""

from __future__ import annotations

import json
import os
import threading
import time
import unicodedata
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import structlog

from pomona.api import Degraded
from pomona.memory import release_memory

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_MODEL = "none"
MAX_TOKENS = 256  # what the default model was trained on; longer input only costs time
IDLE_SECONDS = 600
RETRY_SECONDS = 300
# English BERT has a few hundred pieces of Chinese and fewer of any other script. A model that knows one has thousands.
MIN_PIECES_OF_A_KNOWN_SCRIPT = 1000

log = structlog.get_logger()
_registry_lock = threading.Lock()


class Model:
    def __init__(self, name: str, cache: Path) -> None:
        for switch in ("HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"):
            os.environ[switch] = "1"
        from fastembed import TextEmbedding

        self.name = name
        folder = Path(name).expanduser()
        local = name.startswith(("/", "~", ".")) or folder.is_dir()
        if local:
            _register(name, *_describe_folder(folder))
        elif name == DEFAULT_MODEL:
            _register(name, "onnx/model_quantized.onnx", 384)
        # One thread a call and several calls at once is faster than the reverse, and needs no padding.
        self._model = TextEmbedding(name, str(cache), threads=1, specific_model_path=str(folder) if local else None)
        inner: Any = self._model.model
        self._tokenizer = inner.tokenizer
        self._tokenizer.enable_truncation(min(MAX_TOKENS, self._tokenizer.truncation["max_length"]))
        self.size = len(self.embed("ready"))

    def embed(self, text: str) -> Dense:
        return _unit(next(iter(self._model.passage_embed([text]))))

    def embed_query(self, text: str) -> Dense:
        return _unit(next(iter(self._model.query_embed(text))))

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


class Embedder:
    def __init__(self, name: str, cache: Path) -> None:
        self.name = name
        self.enabled = name != NO_MODEL
        self.failure: Degraded | None = None
        self._cache = cache
        self._model: Model | None = None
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

    def model(self, wait: float = 0) -> Model | None:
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
        try:
            self._model = Model(self.name, self._cache)
            self.failure = None
        except Exception as error:  # the hub, the network, the disk and ONNX each raise their own kinds
            log.warning("model unavailable", model=self.name, error=str(error))
            self._failed_at = time.monotonic()
            self.failure = Degraded(
                "semantic-search",
                f"The embedding model {self.name} could not be loaded, so search is by keyword only: {error}",
                "Check the network (the model is downloaded once) and POMONA_MODEL, then run `pomona index`.",
            )
        finally:
            with self._lock:
                self._loading = None


def _register(name: str, model_file: str, size: int) -> None:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    with _registry_lock:
        if all(known["model"] != name for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), size, model_file)


def _describe_folder(folder: Path) -> tuple[str, int]:
    """A model folder's ONNX file (the smallest, if it has several) and the size of its vectors."""
    files = sorted(folder.rglob("*.onnx"), key=lambda file: file.stat().st_size)
    if not files:
        raise ValueError(f"{folder} holds no .onnx file")
    return str(files[0].relative_to(folder)), json.loads((folder / "config.json").read_bytes())["hidden_size"]


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _unit(vector: Any) -> Dense:
    unit: Dense = (vector / (float(vector @ vector) ** 0.5 or 1.0)).astype("float32")
    return unit
