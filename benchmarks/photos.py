"""`python -m benchmarks.photos [photos]`: a library of 100,000 photos, or as many as given, by keyword only."""

from __future__ import annotations

import asyncio
import random
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

import psutil

from benchmarks.harness import Agent, Timings, bench_mac, report
from pomona_photos.settings import PhotosSettings
from pomona_photos.source import PhotosSource
from pomona_photos.testing import PhotosBuilder, encode_place

LABELS, WORDS = 1500, 20_000
PHOTOS_AT_A_PLACE = 10
CALLS = 30


def write_library(library: PhotosBuilder, photos: int, chance: random.Random) -> list[str]:
    """All have "Outdoor, Sky" and five more labels. A tenth are screenshots with 30 words. Returns queries."""
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(4, 9))) for _ in range(WORDS)]
    weights = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))
    start, step = datetime.now(UTC) - timedelta(days=3650), timedelta(days=3650) / photos
    with library.batch():
        for number in range(photos):
            if number % PHOTOS_AT_A_PLACE == 0:
                place = encode_place([*chance.sample(words, 2), *chance.sample(words[:200], 4)])
            screenshot = number % 10 == 0
            library.photo(
                taken=start + step * number,
                caption=" ".join(chance.choices(words, cum_weights=weights, k=8)) if number % 50 == 1 else None,
                albums=[f"Album {number // 1000}"] if number % 10 == 1 else (),
                people=[f"Person {chance.randrange(40)}"] if number % 4 == 1 else (),
                place=b"" if screenshot else place,
                labels=["Outdoor", "Sky", *chance.choices(words[:LABELS], cum_weights=weights[:LABELS], k=5)],
                text=" ".join(chance.choices(words, cum_weights=weights, k=30)) if screenshot else "",
                ZKINDSUBTYPE=10 if screenshot else 0,
            )
    return [" ".join(chance.sample(words[:LABELS], 2)) for _ in range(CALLS)]


def time_the_stamp(home: Path) -> Timings:
    source, milliseconds = PhotosSource(home, PhotosSettings()), []
    for _ in range(500):
        started = time.perf_counter()
        source.stamp()
        milliseconds.append((time.perf_counter() - started) * 1000)
    return Timings(milliseconds)


def cpu_seconds() -> float:
    """Of the relay, the host and its children, those that have ended too."""
    return sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))


async def is_reading(agent: Agent, search: str) -> bool:
    """A search is whole before the index job ends, since the job then compacts the index."""
    job = await agent.call("apple_index", wait_seconds=1)
    if job["state"] == "running" and job["phase"] == "Reading":
        return True
    return job["state"] == "running" and "degraded" in await agent.call(search, query="sky")


async def speed(photos: int) -> None:
    with bench_mac() as mac:
        library = PhotosBuilder(mac.home)
        queries = write_library(library, photos, random.Random(0))
        stamp = time_the_stamp(mac.home)
        report(
            "What Photos adds to the change check",
            f"p50 {stamp.percentile(50):.2f} ms, p95 {stamp.percentile(95):.2f} ms",
        )
        async with mac.agent(POMONA_SURFACES="photos", APPLE_PHOTOS_ENABLED="1", POMONA_MODEL="none") as agent:
            started = time.perf_counter()
            search = "apple_photos_search_photos"
            while await is_reading(agent, search):
                pass
            report(f"{photos:,} photos searchable by keyword", f"{time.perf_counter() - started:.1f} s")
            report("... in processor time", f"{cpu_seconds():.1f} s")
            indexed = (await agent.index())["surfaces"]["photos"]["items"]
            report(f"{indexed:,} in a compacted index", f"{time.perf_counter() - started:.1f} s")
            report("... in processor time", f"{cpu_seconds():.1f} s")
            report("Load, over the last minute", f"{psutil.getloadavg()[0]:.1f}")
            report("Search", await agent.timed(search, ({"query": query} for query in queries)))
            report("... for a label that all have", await agent.timed(search, [{"query": "sky"}] * CALLS))
            report("List", await agent.timed("apple_photos_list_photos", [{}] * CALLS))
            started, cpu = time.perf_counter(), cpu_seconds()
            library.photo("Heron")
            await agent.index()
            report("A new photo is searchable", f"{time.perf_counter() - started:.1f} s")
            report("... in processor time", f"{cpu_seconds() - cpu:.1f} s")


if __name__ == "__main__":
    asyncio.run(speed(int(sys.argv[1]) if sys.argv[1:] else 100_000))
