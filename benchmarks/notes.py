"""`python -m benchmarks.notes [speed] [quality]`: start-up, indexing, search and ranking on notes."""

from __future__ import annotations

import asyncio
import random
import statistics
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.corpora import Corpus
from benchmarks.harness import BenchMac, bench_mac, report
from pomona_notes.testing import NotesBuilder

CORPORA = ("notes-qmsum", "notes-cranfield", "mail-aeslc", "zh-cmrc2018")
SEARCH = "apple_notes_search_notes"
SPREAD_DAYS = 3 * 365


def write_notes(home: Path, corpus: Corpus) -> dict[str, str]:
    """One note for each document, at a random date: recency is then noise that the ranking has to bear."""
    dates = random.Random(0)
    now = datetime.now(UTC)
    with NotesBuilder(home) as notes:
        return {
            notes.add_note(
                each["title"], each["text"], plain=True, modified=now - timedelta(days=dates.uniform(0, SPREAD_DAYS))
            ): each["_id"]
            for each in corpus.documents
        }


async def seconds_to_tool_list(mac: BenchMac) -> float:
    started = time.perf_counter()
    async with mac.agent() as agent:
        await agent.client.list_tools()
        return time.perf_counter() - started


async def speed() -> None:
    corpus = Corpus.load("notes-qmsum")
    with bench_mac() as mac:
        write_notes(mac.home, corpus)
        cold = []
        for _ in range(3):
            mac.stop()
            cold.append(await seconds_to_tool_list(mac))
        report("Tool list, no host running", f"{statistics.median(cold):.2f} s")
        warm = [await seconds_to_tool_list(mac) for _ in range(9)]
        report("Tool list, host running", f"{statistics.median(warm):.3f} s")
        async with mac.agent() as agent:
            started = time.perf_counter()
            while "index" in [
                gap["capability"] for gap in (await agent.call(SEARCH, query="budget")).get("degraded", ())
            ]:
                await asyncio.sleep(0.05)
            report(f"{len(corpus.documents):,} notes searchable by keyword", f"{time.perf_counter() - started:.1f} s")
            await agent.index()
            report("... and embedded, from the same start", f"{time.perf_counter() - started:.1f} s")
            report("Hybrid search", await agent.timed(SEARCH, ({"query": text} for text in corpus.queries.values())))
            report("Change check", await agent.timed("apple_check_changes", [{"surfaces": ["notes"]}] * 200))


async def quality() -> None:
    scores = []
    for name in CORPORA:
        corpus = Corpus.load(name)
        with bench_mac() as mac:
            ids = write_notes(mac.home, corpus)
            async with mac.agent() as agent:
                await agent.index()
                scores.append(await agent.quality(SEARCH, corpus, ids))
        report(f"nDCG@10, {name} as notes", f"{scores[-1]:.3f}")
    report("nDCG@10, mean", f"{statistics.mean(scores):.3f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "quality"):
        asyncio.run({"speed": speed, "quality": quality}[part]())
