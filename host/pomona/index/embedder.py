"""The embedding model."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pomona.api import Degraded
from pomona.config.models import DEFAULT_MODEL
from pomona.index.models import LazyModel, Scripts
from pomona.index.network import MAX_TOKENS, open_network
from pomona.index.prefixes import prefixes_of

if TYPE_CHECKING:
    from pomona.index.vectors import Dense

_UNRELATED = ("boil the potatoes", "quarterly tax return", "glaciers of Patagonia")


class Model:
    def __init__(self, name: str, cache: Path) -> None:
        self.name = name
        self._prefixes = prefixes_of(name)
        self._passage: Callable[[str], Dense]
        self._query: Callable[[str], Dense]
        if network := open_network(name, DEFAULT_MODEL, cache):
            tokenizer = network.tokenizer
            self._passage = self._query = lambda text: network.run(text).mean(axis=0)
        else:
            from fastembed import TextEmbedding

            model: Any = TextEmbedding(name, str(cache), threads=1)
            tokenizer = model.model.tokenizer
            tokenizer.enable_truncation(min(MAX_TOKENS, tokenizer.truncation["max_length"]))
            self._passage = lambda text: next(iter(model.passage_embed([text])))
            self._query = lambda text: next(iter(model.query_embed(text)))
        self.knows = Scripts(tokenizer).knows
        self.size = len(self.embed("ready"))

    def embed(self, text: str) -> Dense:
        return unit(self._passage(self._prefixes.passage + text))

    def embed_query(self, text: str) -> Dense:
        return unit(self._query(self._prefixes.query + text))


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


def unit(vector: Any) -> Dense:
    scaled: Dense = (vector / (float(vector @ vector) ** 0.5 or 1.0)).astype("float32")
    return scaled
