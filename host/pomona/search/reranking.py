"""A second opinion on the best hits, from a cross-encoder that reads the query and each passage together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from pomona.api import Degraded
from pomona.config.models import DEFAULT_RERANKER
from pomona.index.embedding import CORES
from pomona.index.models import LazyModel, Scripts
from pomona.index.network import MAX_TOKENS, open_network
from pomona.search.ranking import Scored

# The time goes by the length of the text, so short messages can be judged in greater number than long mails.
MAX_PASSAGES = 50
MAX_TOTAL_CHARS = 5000
MAX_PASSAGE_CHARS = 600
RERANK_WEIGHT = 0.6
"""More helps on a tidy set of mail, but not on a noisy Mac, where the first score knows who wrote a hit and when."""


class CrossEncoder:
    def __init__(self, name: str, cache: Path) -> None:
        if network := open_network(name, DEFAULT_RERANKER, cache):
            tokenizer = network.tokenizer
            self._scores = network.run
        else:
            from fastembed.rerank.cross_encoder import TextCrossEncoder

            model: Any = TextCrossEncoder(name, str(cache), threads=1)
            tokenizer = model.model.tokenizer
            tokenizer.enable_truncation(MAX_TOKENS)
            self._scores = lambda text, second=None: model.rerank(text, [second])
        self.knows = Scripts(tokenizer).knows

    def judge(self, query: str, passage: str) -> float:
        return float(next(iter(self._scores(query, passage))))


class Reranker(LazyModel[CrossEncoder]):
    def __init__(self, name: str, cache: Path) -> None:
        def explain(error: Exception) -> Degraded:
            reason = f"The reranking model {name} could not be loaded, so the hits are in the usual order: {error}"
            return Degraded("rerank", reason, "Check the network (it is downloaded once) and POMONA_RERANK_MODEL.")

        super().__init__(name, lambda: CrossEncoder(name, cache), explain)


def reranked(
    ranked: Iterator[Scored], query: str, model: CrossEncoder, text_of: Callable[[Scored], str]
) -> Iterator[Scored]:
    """The head of the list in a new order, and then the rest as it was."""
    head: list[Scored] = []
    texts: list[str] = []
    for each in ranked:
        head.append(each)
        texts.append(text_of(each)[:MAX_PASSAGE_CHARS])
        if len(head) == MAX_PASSAGES or sum(map(len, texts)) >= MAX_TOTAL_CHARS:
            break
    with ThreadPoolExecutor(CORES) as pool:
        verdicts = list(pool.map(partial(model.judge, query), texts))
    for each, first, second in zip(head, _spread([each.score for each in head]), _spread(verdicts), strict=True):
        # On top of the best first score, so that no hit from beyond the head seems to deserve a higher place.
        each.reranked = head[0].first_score + (1 - RERANK_WEIGHT) * first + RERANK_WEIGHT * second
    for each, verdict in zip(head, verdicts, strict=True):
        each.verdict = verdict
    yield from sorted(head, key=lambda each: -each.score)
    yield from ranked


def _spread(values: Sequence[float]) -> list[float]:
    """From 0 to 1."""
    low, high = min(values, default=0), max(values, default=0)
    return [(value - low) / (high - low or 1) for value in values]
