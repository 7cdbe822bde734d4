"""A throw-away Mac, and the SDK's client talking to `pomona serve` on it."""

from __future__ import annotations

import json
import os
import statistics
import sys
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mcp

from benchmarks.corpora import Corpus, ndcg
from pomona.relay import link
from pomona.relay.location import default_model_cache


class Agent:
    def __init__(self, client: mcp.Client) -> None:
        self.client = client

    async def call(self, tool: str, /, **arguments: object) -> dict[str, Any]:
        result: Any = await self.client.call_tool(tool, arguments)
        if result.is_error:
            raise RuntimeError(f"{tool}: {result.content[0].text}")
        return json.loads(result.content[0].text)

    async def index(self) -> dict[str, Any]:
        """Wait until everything is read and embedded."""
        while (report := await self.call("apple_index"))["state"] == "running":
            pass
        if report["state"] != "done":
            raise RuntimeError(f"indexing ended as {report}")
        return report

    async def timed(self, tool: str, calls: Iterable[Mapping[str, object]]) -> Timings:
        milliseconds = []
        for arguments in calls:
            started = time.perf_counter()
            await self.call(tool, **arguments)
            milliseconds.append((time.perf_counter() - started) * 1000)
        return Timings(milliseconds)

    async def quality(self, tool: str, corpus: Corpus, ids: Mapping[str, str], **arguments: object) -> float:
        """Mean nDCG@10 over all of a corpus's queries. `ids` maps refs to its document ids."""
        scores = []
        for query, text in corpus.queries.items():
            hits = (await self.call(tool, query=text, limit=10, **arguments))["items"]
            scores.append(ndcg([ids.get(hit["ref"]) for hit in hits], corpus.relevant[query]))
        return statistics.mean(scores)


@dataclass(frozen=True)
class Timings:
    milliseconds: list[float]

    def percentile(self, percent: int) -> float:
        return statistics.quantiles(self.milliseconds, n=100, method="inclusive")[percent - 1]

    def __str__(self) -> str:
        return f"p50 {self.percentile(50):.1f} ms, p95 {self.percentile(95):.1f} ms ({len(self.milliseconds)} calls)"


@dataclass(frozen=True)
class BenchMac:
    home: Path
    data_dir: Path
    python: Path = Path(sys.executable)

    @asynccontextmanager
    async def agent(self, **settings: str) -> AsyncIterator[Agent]:
        environ = {
            **{key: value for key, value in os.environ.items() if not key.startswith(link.SETTING_PREFIXES)},
            "POMONA_MODEL_CACHE": str(model_cache()),
            "POMONA_DATA_DIR": str(self.data_dir),
            "HOME": str(self.home),
            **settings,
        }
        server = mcp.StdioServerParameters(command=str(self.python), args=["-P", "-m", "pomona", "serve"], env=environ)
        async with mcp.Client(server) as client:
            yield Agent(client)

    def stop(self) -> None:
        link.stop(self.data_dir)


@contextmanager
def bench_mac() -> Iterator[BenchMac]:
    with TemporaryDirectory(prefix="pomona-bench-") as root:
        mac = BenchMac(Path(root, "home"), Path(root, "data"))
        mac.home.mkdir()
        try:
            yield mac
        finally:
            mac.stop()


def model_cache() -> Path:
    return Path(os.environ.get("POMONA_MODEL_CACHE") or default_model_cache())


def report(measure: str, value: object) -> None:
    print(f"{measure:<58} {value}", flush=True)


def report_ratio(measure: str, ours: float, theirs: float, unit: str) -> None:
    report(measure, f"{ours / theirs:.2f}x: {ours:.4g} and {theirs:.4g} {unit}")
