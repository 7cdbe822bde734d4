"""The embedding model."""

from __future__ import annotations

import json
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pomona.api import Degraded
from pomona.config.models import DEFAULT_MODEL
from pomona.index.models import LazyModel, Scripts, local_folder, onnx_file, registry_lock
from pomona.index.prefixes import prefixes_of

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

MAX_TOKENS = 256  # what the default model was trained on; longer input only costs time
_UNRELATED = ("boil the potatoes", "quarterly tax return", "glaciers of Patagonia")


class Model:
    def __init__(self, name: str, cache: Path) -> None:
        from fastembed import TextEmbedding

        self.name = name
        self._prefixes = prefixes_of(name)
        if folder := local_folder(name):
            _register(name, onnx_file(folder), json.loads((folder / "config.json").read_bytes())["hidden_size"])
        elif name == DEFAULT_MODEL:
            _register(name, "onnx/model_quantized.onnx", 384)
        # One thread a call and several calls at once is faster than the reverse, and needs no padding.
        self._model = TextEmbedding(name, str(cache), threads=1, specific_model_path=folder and str(folder))
        inner: Any = self._model.model
        inner.tokenizer.enable_truncation(min(MAX_TOKENS, inner.tokenizer.truncation["max_length"]))
        self.knows = Scripts(inner.tokenizer).knows
        self.size = len(self.embed("ready"))

    def embed(self, text: str) -> Dense:
        return unit(next(iter(self._model.passage_embed([self._prefixes.passage + text]))))

    def embed_query(self, text: str) -> Dense:
        return unit(next(iter(self._model.query_embed(self._prefixes.query + text))))


class Embedder(LazyModel[Model]):
    def __init__(self, name: str, cache: Path) -> None:
        def explain(error: Exception) -> Degraded:
            return Degraded(
                "semantic-search",
                f"The embedding model {name} could not be loaded, so search is by keyword only: {error}",
                "Check the network (the model is downloaded once) and POMONA_MODEL, then run `pomona index`.",
            )

        def load() -> Model:
            model = Model(name, cache)
            pairs = combinations(map(model.embed_query, _UNRELATED), 2)
            self.unrelated = max(min(float(one @ other) for one, other in pairs), 0.0)
            return model

        super().__init__(name, load, explain)
        self.unrelated = 0.0
        """The cosine of texts with nothing in common: about 0 for the default model, but far above for E5."""
        prefix = prefixes_of(name).passage
        self.space = f"{name} with {prefix!r}" if prefix else name
        """What the index records of its vectors. Those made with another model or prefix are made again."""


def _register(name: str, model_file: str, size: int) -> None:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    with registry_lock:
        if all(known["model"] != name for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), size, model_file)


def unit(vector: Any) -> Dense:
    scaled: Dense = (vector / (float(vector @ vector) ** 0.5 or 1.0)).astype("float32")
    return scaled
