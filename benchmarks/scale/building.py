"""How long an index takes to build."""

from __future__ import annotations

import asyncio
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from typing import Any

import psutil

from benchmarks.harness import Agent, BenchMac, report, report_ratio
from benchmarks.scale.processes import host_process, processor_seconds, watching_memory
from benchmarks.scale.stage import MAIL_KEYWORDS, Stage, questions

POLL_SECONDS = 0.5
SAMPLE_SECONDS = 60
YEAR_SECONDS = 365 * 86_400
_FILL = """import pathlib, sys
from benchmarks import embedding, harness
embedding.fill_with_stand_ins(harness.BenchMac(*map(pathlib.Path, sys.argv[1:])))"""


async def mail(stage: Stage) -> None:
    """Keywords alone, as the peer has them."""
    mac = stage.ours_for_mail
    shutil.rmtree(mac.data_dir, ignore_errors=True)
    started = time.perf_counter()
    async with mac.agent(**MAIL_KEYWORDS) as agent:
        await _until_keywords(agent)
        ours = time.perf_counter() - started
        await agent.index()
        ours_worked = processor_seconds(host_process(mac))
    mac.stop()
    started, before = time.perf_counter(), _childrens_seconds()
    stage.peer.index()
    report_ratio("Mail searchable by keyword, against the peer", ours, time.perf_counter() - started, "s")
    report_ratio("... processor time, compaction included", ours_worked, _childrens_seconds() - before, "s")


async def indexing(stage: Stage, *, to_the_end: bool = True) -> None:
    mac = stage.ours
    shutil.rmtree(mac.data_dir, ignore_errors=True)
    async with mac.agent() as agent:
        host, started = host_process(mac), time.perf_counter()

        def reached(what: str) -> dict[str, float]:
            spent = {"seconds": time.perf_counter() - started, "worked": processor_seconds(host)}
            report(what, f"{spent['seconds']:.0f} s; processor time {spent['worked']:.0f} s")
            return spent

        with watching_memory(host):
            await _until_keywords(agent)
            reached("Everything searchable by keyword")
            if not to_the_end:
                await agent.call("apple_index", wait_seconds=SAMPLE_SECONDS)
                return
            while _peoples_last_year_is_owed(mac):
                await agent.call("apple_index", wait_seconds=POLL_SECONDS * stage.times)
            reached("What people wrote in the last year is embedded")
            searches = [{"query": text} for text in questions()]
            report("Hybrid search while embedding", await agent.timed("apple_search", searches))
            await agent.index()
        stage.remember(**reached(f"All {_chunks(mac)[1]:,} chunks are embedded"))


async def indexing_with_stand_ins(stage: Stage) -> None:
    """In place of `indexing`, to save hours: mixtures of real vectors stand in for nearly all."""
    from benchmarks.scale.embedding import fill_with_stand_ins

    await indexing(stage, to_the_end=False)
    stage.stop()
    with watching_memory(psutil.Process()):
        fill_with_stand_ins(stage.ours)


async def release_indexing(stage: Stage) -> None:
    """Its first minute of embedding gives the rate, to save hours. Mixtures of real vectors then fill the rest: they
    take the same room and the same time to scan, but mean nothing."""
    mac = stage.release
    shutil.rmtree(mac.data_dir.parent, ignore_errors=True)
    mac.data_dir.parent.mkdir()
    (link := mac.data_dir.with_name("home")).symlink_to(mac.home)
    async with mac.agent() as agent:
        host, started = host_process(mac), time.perf_counter()

        def progress() -> tuple[float, float, int]:
            return time.perf_counter() - started, processor_seconds(host), _chunks(mac)[0]

        await _until_keywords(agent)
        while not _chunks(mac)[0]:
            await asyncio.sleep(POLL_SECONDS)
        first = progress()
        report("The release: everything searchable by keyword", f"{first[0]:.0f} s; processor time {first[1]:.0f} s")
        await asyncio.sleep(SAMPLE_SECONDS)
        last = progress()
    mac.stop()
    left = (_chunks(mac)[1] - last[2]) / (last[2] - first[2])
    for at, (name, measure) in enumerate({"seconds": "time", "worked": "processor time"}.items()):
        whole = last[at] + left * (last[at] - first[at])
        if name in stage.figures:
            report_ratio(f"Everything embedded, against the release: {measure}", stage.figures[name], whole, "s")
    if left:
        subprocess.run([mac.python, "-c", _FILL, link, mac.data_dir], cwd=mac.python.parents[2], check=True)


async def references(stage: Stage) -> None:
    from benchmarks.scale import embedding

    texts = embedding.chunk_texts(stage.ours.data_dir, 10_000)
    embedding.recall(embedding.bare_model(texts), questions())
    embedding.baseline(texts[:2000], questions())


async def _until_keywords(agent: Agent) -> None:
    while any(
        gap["capability"] == "index" or "still reading" in gap["reason"]
        for gap in (await agent.call("apple_search", query="budget", limit=1)).get("degraded", ())
    ):
        await asyncio.sleep(POLL_SECONDS)


def _childrens_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _chunks(mac: BenchMac) -> tuple[int, int]:
    """Those that are embedded, and all."""
    return _ask(mac, "SELECT SUM(embedded), SUM(chunks) FROM totals")


def _peoples_last_year_is_owed(mac: BenchMac) -> bool:
    sql = """SELECT 1 FROM chunks JOIN items ON items.id = item WHERE NOT embedded AND chunks.date > ?
             AND (items.surface = 'notes' OR json_extract(fields, '$.category') IN ('person', 'stranger', 'list'))"""
    return _ask(mac, sql, time.time() - YEAR_SECONDS) is not None


def _ask(mac: BenchMac, sql: str, *parameters: object) -> Any:
    with closing(sqlite3.connect(f"file:{mac.data_dir}/index/catalogue.sqlite?mode=ro", uri=True)) as catalogue:
        return catalogue.execute(sql, parameters).fetchone()
