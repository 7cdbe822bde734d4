"""`python -m benchmarks.scale FOLDER TIMES PART...`: a generated Mac at TIMES the usual size, through MCP.

The Mac and its index are kept in FOLDER, so that `serving` can be measured again without embedding again.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import random
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil

from benchmarks.corpora import Corpus
from benchmarks.harness import Agent, BenchMac, report
from benchmarks.lifetime import Lifetime
from benchmarks.peer import measure_peer
from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder

CALLS = 200
MAIL_SEARCH = "apple_mail_search_messages"
REST_SECONDS = 10
POLL_SECONDS = 0.5
SAMPLE_SECONDS = 60


def questions() -> list[str]:
    names = ("notes-qmsum", "mail-aeslc", "chat-locomo")
    return random.Random(0).sample([text for name in names for text in Corpus.load(name).queries.values()], CALLS)


def phrases() -> list[str]:
    """Two words from the middle of a real mail, as someone would remember them."""
    chance = random.Random(0)
    found = (re.findall(r"\b[A-Za-z]{4,} [A-Za-z]{4,}\b", each["text"]) for each in Corpus.load("mail-aeslc").documents)
    return chance.sample([chance.choice(pairs) for pairs in found if pairs], CALLS)


def host_process(mac: BenchMac) -> psutil.Process:
    return psutil.Process(int((mac.data_dir / "host.lock").read_text()))


def private_megabytes(process: psutil.Process) -> float:
    """Only Linux tells mapped files apart; elsewhere they are counted too."""
    with suppress(psutil.NoSuchProcess):
        memory = process.memory_info()
        return (memory.rss - getattr(memory, "shared", 0)) / 1e6
    return 0


@contextmanager
def watching_memory(host: psutil.Process) -> Iterator[None]:
    done, alone, in_all = Event(), [], []

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            alone.append(private_megabytes(host))
            in_all.append(alone[-1] + sum(map(private_megabytes, host.children())))

    Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
    report("Peak memory while indexing", f"{max(alone):.0f} MB; {max(in_all):.0f} MB with child processes")


async def until_keywords(agent: Agent) -> None:
    while any(
        gap["capability"] == "index"
        for gap in (await agent.call("apple_search", query="budget", limit=1)).get("degraded", ())
    ):
        await asyncio.sleep(POLL_SECONDS)


async def mail(mac: BenchMac) -> None:
    """Keywords alone, as the peer has them."""
    scratch = BenchMac(mac.home, mac.data_dir.with_name("mail-data"))
    shutil.rmtree(scratch.data_dir, ignore_errors=True)
    started = time.perf_counter()
    try:
        async with scratch.agent(POMONA_SURFACES="mail", POMONA_MODEL="none") as agent:
            await until_keywords(agent)
            report("Mail searchable by keyword", f"{time.perf_counter() - started:.1f} s")
            await agent.index()
            for name, argument in (("Keyword", "query"), ("Literal", "body")):
                calls = [{argument: phrase, "limit": 10} for phrase in phrases()]
                report(f"{name} search in mail", await agent.timed(MAIL_SEARCH, calls))
    finally:
        scratch.stop()
    shutil.rmtree(scratch.data_dir)


async def peer(mac: BenchMac) -> None:
    await measure_peer(Path(os.environ["PEER"]).absolute(), mac.home, phrases())


async def indexing(mac: BenchMac, *, to_the_end: bool = True) -> None:
    shutil.rmtree(mac.data_dir, ignore_errors=True)
    async with mac.agent() as agent:
        with watching_memory(host_process(mac)):
            started = time.perf_counter()
            await until_keywords(agent)
            report("Everything searchable by keyword", f"{time.perf_counter() - started:.0f} s")
            while not embedded_chunks(mac):
                await asyncio.sleep(POLL_SECONDS)
            await agent.call("apple_search", query="budget")
            searches = [{"query": text} for text in questions()]
            report("Hybrid search while embedding", await agent.timed("apple_search", searches))
            started, before = time.perf_counter(), embedded_chunks(mac)
            await (agent.index() if to_the_end else asyncio.sleep(SAMPLE_SECONDS))
            chunks, seconds = embedded_chunks(mac) - before, time.perf_counter() - started
        report(f"Embedding {chunks:,} chunks", f"{seconds:.0f} s, {chunks / seconds:.0f} chunks/s")


async def indexing_with_stand_ins(mac: BenchMac) -> None:
    """In place of `indexing`, to save an hour. After a minute of embedding, mixtures of real vectors fill the rest."""
    from benchmarks.embedding import fill_with_stand_ins

    await indexing(mac, to_the_end=False)
    mac.stop()
    with watching_memory(psutil.Process()):
        fill_with_stand_ins(mac)


def embedded_chunks(mac: BenchMac) -> int:
    with closing(sqlite3.connect(f"file:{mac.data_dir}/index/catalogue.sqlite?mode=ro", uri=True)) as catalogue:
        return catalogue.execute("SELECT SUM(embedded) FROM totals").fetchone()[0]


async def seconds_until_found(agent: Agent, word: str) -> float:
    started = time.perf_counter()
    while not (await agent.call("apple_search", query=f'"{word}"'))["items"]:
        pass
    waited = time.perf_counter() - started
    await agent.index()
    return waited


async def serving(mac: BenchMac) -> None:
    async with mac.agent() as agent:
        await agent.index()
        searches = [{"query": text} for text in questions()]
        await agent.timed("apple_search", ({"query": phrase} for phrase in phrases()[:20]))  # loads the model
        report("Hybrid search over all apps", await agent.timed("apple_search", searches))
        report(
            "... of the last year", await agent.timed("apple_search", (each | {"after": "-1y"} for each in searches))
        )
        report("Change check", await agent.timed("apple_check_changes", [{}] * CALLS))
        host = host_process(mac)
        report("Memory while serving", f"{private_megabytes(host):.0f} MB")
        health = await agent.call("apple_index_health")
        chunks = sum(each["chunks"] for each in health["surfaces"].values())
        report(f"Index on disk, {chunks:,} chunks", f"{health['bytes_on_disk'] / chunks:.0f} bytes a chunk")
        before = sum(host.cpu_times()[:2])
        await asyncio.sleep(REST_SECONDS)
        report(f"CPU in {REST_SECONDS} s at rest", f"{sum(host.cpu_times()[:2]) - before:.2f} s")
        word = f"zebra{time.time_ns()}"
        MailBuilder(mac.home).add_message("News", f"The {word} has arrived")
        report("A new mail is found after", f"{await seconds_until_found(agent, word):.2f} s")
        messages = MessagesBuilder(mac.home)
        messages.add_message(messages.add_chat("+14152000000"), f"So has {word}x")
        report("A new message is found after", f"{await seconds_until_found(agent, word + 'x'):.2f} s")


async def references(mac: BenchMac) -> None:
    from benchmarks import embedding

    texts = embedding.chunk_texts(mac.data_dir, 10_000)
    embedding.recall(embedding.bare_model(texts), questions())
    embedding.baseline(texts[:2000], questions())


PARTS = {part.__name__: part for part in (mail, peer, indexing, indexing_with_stand_ins, serving, references)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("times", type=float)
    parser.add_argument("parts", nargs="+", help=f"any of {', '.join(PARTS)}")
    options = parser.parse_args()
    root = options.folder.absolute() / f"{options.times:g}x"
    mac = BenchMac(root / "home", root / "data")
    if not mac.home.exists():
        shutil.rmtree(root / "draft", ignore_errors=True)
        Lifetime(root / "draft", options.times).write()
        (root / "draft").rename(mac.home)
    for name in options.parts:
        try:
            asyncio.run(PARTS[name](mac))
        finally:
            mac.stop()
