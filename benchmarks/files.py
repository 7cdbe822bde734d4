"""`python -m benchmarks.files [files]`: the change check and a saved file, among 50,000 small files by default.

It uses keywords only, and saves its files while the host is still reading the text of the others.
"""

from __future__ import annotations

import asyncio
import random
import sys
import time
from datetime import UTC, datetime, timedelta

from benchmarks.harness import Agent, Timings, bench_mac, report
from pomona_files.source import FilesSource
from pomona_files.testing import FilesBuilder

FILES_PER_FOLDER = 20
VOCABULARY = 20_000
CALLS = 60
SAVES = 5
POLL_SECONDS = 0.1
PATIENCE_SECONDS = 30


def write_files(files: FilesBuilder, count: int, chance: random.Random) -> list[str]:
    """Returns queries."""
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(4, 9))) for _ in range(VOCABULARY)]
    now = datetime.now(UTC)
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        root = ("Documents", "Desktop", "iCloud Drive")[folder % 3]
        path = f"{root}/{words[folder // 50]}/{words[folder % VOCABULARY]}/{chance.choice(words)} {number}.txt"
        files.add(path, " ".join(chance.choices(words, k=8)), now - timedelta(hours=1 + number / 10))
    return chance.choices(words, k=CALLS)


def change_check(files: FilesBuilder) -> None:
    source = FilesSource(files.home, ())
    started = time.perf_counter()
    source.stamp()
    report("The first look at the folders", f"{time.perf_counter() - started:.2f} s")
    report(f"... and at {len(source.entries()):,} files", f"{time.perf_counter() - started:.2f} s")
    milliseconds = []
    for _ in range(1000):
        started = time.perf_counter()
        source.stamp()
        milliseconds.append((time.perf_counter() - started) * 1000)
    report("The change check", f"p50 {Timings(milliseconds).percentile(50):.3f} ms")
    source.close()


async def seconds_until_found(agent: Agent, word: str) -> float:
    started = time.perf_counter()
    while time.perf_counter() - started < PATIENCE_SECONDS:
        if any(word in hit.get("snippet", "") for hit in (await agent.call("apple_search", query=word))["items"]):
            return time.perf_counter() - started
        await asyncio.sleep(POLL_SECONDS)
    return float("inf")


async def speed(count: int) -> None:
    with bench_mac() as mac:
        files = FilesBuilder(mac.home)
        queries = write_files(files, count, random.Random(0))
        change_check(files)
        async with mac.agent(POMONA_SURFACES="files", POMONA_MODEL="none", APPLE_FILES_ENABLED="1") as agent:
            started = time.perf_counter()
            await agent.call("apple_index", wait_seconds=0)
            while not (await agent.call("apple_index_health"))["surfaces"].get("files", {}).get("up_to_date"):
                await asyncio.sleep(1)
            report("Every name is searchable", f"{time.perf_counter() - started:.1f} s")
            waits = []
            for number in range(SAVES):
                files.add(f"Documents/Saved {number}.txt", f"It mentions {(word := f'pangolin{number}x')}.")
                waits.append(await seconds_until_found(agent, word))
            report("A saved file is found by its text", ", ".join(f"{each:.2f} s" for each in waits))
            report("Search", await agent.timed("apple_files_search_files", ({"query": each} for each in queries)))
            report("The newest 20", await agent.timed("apple_files_list_files", [{}] * 10))


if __name__ == "__main__":
    asyncio.run(speed(int(sys.argv[1]) if sys.argv[1:] else 50_000))
