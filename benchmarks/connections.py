"""`python -m benchmarks.connections [qmsum] [scale] [entities] [topics]`: the tools for connections."""

from __future__ import annotations

import asyncio
import random
import statistics
import sys
import time
import tomllib
import tracemalloc
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.corpora import Corpus
from benchmarks.harness import Agent, bench_mac, report
from benchmarks.notes import write_notes
from pomona.testing import SampleMac
from pomona_notes.testing import NotesBuilder

CHAINS = tomllib.loads(Path(__file__).with_name("chains.toml").read_text(encoding="utf-8"))["chain"]
LARGE_LIBRARY = 18_000
RELATED_SAMPLE = 300
TOP = 5
NOTES_OF_A_SUBJECT = 100
MEETING_SERIES = {
    "Bed": "language understanding",
    "Bmr": "recording meetings",
    "Bro": "speech recognition",
    "covid": "the pandemic",
    "education": "schools",
    **dict.fromkeys(("ES", "IS", "TS"), "a remote control"),
}


async def qmsum() -> None:
    """All notes are in one folder and have no thread, so nothing but their text tells the meetings apart."""
    corpus = Corpus.load("notes-qmsum")
    with bench_mac() as mac:
        meeting_of = {each["_id"]: each["thread"] for each in corpus.documents}
        meetings = {ref: meeting_of[document] for ref, document in write_notes(mac.home, corpus).items()}
        async with mac.agent() as agent:
            await agent.index()
        for tool in ("apple_bridges", "apple_topics", "apple_list_entities", "apple_feed"):
            mac.stop()
            async with mac.agent() as agent:
                cold, warm = (await agent.timed(tool, [{}, {}])).milliseconds
                report(f"{tool}, {len(meetings):,} notes, first call of a host", f"{cold:.0f} ms, then {warm:.0f} ms")
        async with mac.agent() as agent:
            await related(agent, meetings)
            await planted(agent, plant(mac.home))


async def related(agent: Agent, meetings: Mapping[str, str]) -> None:
    refs = random.Random(0).sample(list(meetings), RELATED_SAMPLE)
    found = {}
    for ref in refs:
        found[ref] = [item["ref"] for item in (await agent.call("apple_related", ref=ref, limit=TOP))["items"]]
    # The map's neighbours are by vectors alone.
    nearest, page = {}, {"next_cursor": None}
    while "next_cursor" in page:
        page = await agent.call("apple_topics", map=True, limit=200, cursor=page["next_cursor"])
        nearest |= {item["ref"]: item["neighbours"][:TOP] for item in page["items"]}
    for name, top in (("apple_related", found), ("vectors alone", nearest)):
        share = statistics.mean(sum(meetings[other] == meetings[ref] for other in top[ref]) / TOP for ref in refs)
        report(f"Top {TOP} from the same meeting, {name}", f"{share:.3f} ({len(refs)} notes)")
    report("apple_related", await agent.timed("apple_related", ({"ref": ref} for ref in refs[:50])))


def plant(home: Path) -> list[dict[str, str]]:
    with NotesBuilder(home) as notes:
        return [{part: notes.add_note(*chain[part], plain=True) for part in "abc"} for chain in CHAINS]


async def planted(agent: Agent, chains: list[dict[str, str]]) -> None:
    await agent.index()
    while (result := await agent.call("apple_bridges", limit=200))["state"] != "ready":
        pass
    ranks = {
        (each["b"]["ref"], *sorted(each[end]["ref"] for end in "ac")): at for at, each in enumerate(result["items"], 1)
    }
    found = [ranks.get((chain["b"], *sorted(chain[end] for end in "ac"))) for chain in chains]
    report("Ranks of the planted chains", found)
    first = 0
    for chain in chains:
        links = (await agent.call("apple_bridges", between=[chain["a"], chain["c"]]))["items"]
        first += [link["b"]["ref"] for link in links[:1]] == [chain["b"]]
    report("Given both ends, the planted middle comes first", f"{first} of {len(chains)}")


class SyntheticModel:
    """Each text is a random blend of two of 400 subjects: embedding 18,000 notes is not what is measured."""

    name, size = "synthetic", 384
    subjects = np.random.default_rng(0).standard_normal((400, size), np.float32)

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def embed(self, text: str) -> Any:
        draw = np.random.default_rng(zlib.crc32(text.encode()))
        vector = draw.uniform(0.3, 1, 2) @ draw.choice(self.subjects, 2) + 0.4 * draw.standard_normal(self.size)
        return (vector / np.linalg.norm(vector)).astype(np.float32)

    embed_query = embed

    def knows(self, text: str) -> bool:
        return True


async def scale() -> None:
    documents = Corpus.load("notes-qmsum").documents
    with (
        TemporaryDirectory(prefix="pomona-bench-") as root,
        patch("pomona.index.embedder.Model", SyntheticModel),
        SampleMac(Path(root), ["notes", "discover"], POMONA_MODEL=SyntheticModel.name) as mac,
    ):
        with NotesBuilder(mac.home) as notes:
            for number in range(LARGE_LIBRARY):
                last = notes.add_note(f"Note {number}", documents[number % len(documents)]["text"], plain=True)
        client = mac.client()
        client.index()

        def timed(label: str, tool: str, **arguments: object) -> None:
            started = time.perf_counter()
            while (state := client.call(tool, **arguments).get("state", "")) == "running":
                pass
            report(f"{tool}, {LARGE_LIBRARY:,} notes, {label}", f"{time.perf_counter() - started:.2f} s {state}")

        for tool in ("apple_bridges", "apple_topics", "apple_list_entities", "apple_feed"):
            timed("cold", tool)
        timed("cold", "apple_related", ref=last)
        with NotesBuilder(mac.home) as notes:
            notes.add_note("One more", documents[0]["text"], plain=True)
        client.index()
        timed("after an edit", "apple_bridges")
        tracemalloc.start()
        while client.call("apple_bridges")["state"] != "ready":
            time.sleep(3)
        report(
            "Peak memory of that refresh (an n-by-n matrix: 1,296 MB)",
            f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB",
        )
        tracemalloc.stop()


async def entities() -> None:
    """Prints the names for someone to judge."""
    with bench_mac() as mac:
        write_notes(mac.home, Corpus.load("mail-aeslc"))
        async with mac.agent(POMONA_MODEL="none") as agent:
            await agent.index()
            started = time.perf_counter()
            found = (await agent.call("apple_list_entities", limit=50))["items"]
            report("apple_list_entities, aeslc as notes, cold", f"{time.perf_counter() - started:.2f} s")
            report("The top 50", "; ".join(entity["name"] for entity in found))


async def topics() -> None:
    """Purity: the share of notes that are of their topic's commonest subject."""
    subject_of = {}
    with bench_mac() as mac:
        for name in ("notes-qmsum", "notes-cranfield"):
            corpus = Corpus.load(name)
            by_subject = defaultdict(list)
            for document in corpus.documents:
                series = (subject for start, subject in MEETING_SERIES.items() if document["_id"].startswith(start))
                by_subject["aeronautics" if name == "notes-cranfield" else next(series, None)].append(document)
            by_subject.pop(None, None)
            for subject, documents in by_subject.items():
                chosen = random.Random(0).sample(documents, min(NOTES_OF_A_SUBJECT, len(documents)))
                subject_of |= dict.fromkeys(write_notes(mac.home, replace(corpus, documents=chosen)), subject)
        async with mac.agent() as agent:
            await agent.index()
            members: defaultdict[int, Counter[str]] = defaultdict(Counter)
            page: dict[str, Any] = {"next_cursor": None}
            while "next_cursor" in page:
                page = await agent.call("apple_topics", map=True, limit=200, cursor=page["next_cursor"])
                for item in page["items"]:
                    members[item["topic"]][subject_of[item["ref"]]] += 1
    purity = sum(max(each.values()) for each in members.values()) / len(subject_of)
    report(f"Topics of {len(subject_of)} notes on seven subjects", f"{len(members)}, purity {purity:.3f}")


if __name__ == "__main__":
    parts = {"qmsum": qmsum, "scale": scale, "entities": entities, "topics": topics}
    for part in sys.argv[1:] or parts:
        asyncio.run(parts[part]())
