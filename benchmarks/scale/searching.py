"""How long searches take. Those that are compared take turns, since the machine's speed drifts."""

from __future__ import annotations

import asyncio
import os
import statistics
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from benchmarks.harness import Agent, Timings, report, report_ratio
from benchmarks.scale.peer import SYNC_SECONDS
from benchmarks.scale.processes import host_process, private_megabytes, processor_seconds
from benchmarks.scale.stage import CALLS, MAIL_KEYWORDS, Stage, phrases, questions
from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder

MAIL_SEARCH = "apple_mail_search_messages"
CALLS_A_TURN = 20
RERANKED_CALLS = 60
STARTS = 7
REST_SECONDS = 10
WARMING = ("lunch plans", "quarterly budget review", "what did we agree on", "travel")

Asking = Callable[[str], Awaitable[object]]


async def mail_search(stage: Stage) -> None:
    async with (
        stage.ours_for_mail.agent(**MAIL_KEYWORDS) as keywords,
        stage.ours.agent() as ours,
        stage.peer.searching() as peer,
    ):
        await asyncio.gather(keywords.index(), ours.index(), asyncio.sleep(SYNC_SECONDS * stage.times**0.5))
        taken = await _in_turns(
            phrases(),
            {
                "keyword": _asking(keywords, MAIL_SEARCH, limit=10),
                "peer": peer,
                "hybrid": _asking(ours, MAIL_SEARCH, limit=10),
                "literal": lambda text: keywords.call(MAIL_SEARCH, body=text, limit=10),
                "phrase": lambda text: peer(f'"{text}"'),
            },
        )
    _compare("Keyword search of mail, against the peer", taken["keyword"], taken["peer"])
    _compare("Literal search of mail, against the peer's phrases", taken["literal"], taken["phrase"])
    _compare("Hybrid search of mail, against the peer's keywords", taken["hybrid"], taken["peer"])


async def hybrid(stage: Stage) -> None:
    ours, release = await _against_the_release(stage, questions())
    _compare("Hybrid search of all apps, against the release", ours, release)
    report("... ours", ours)


async def rerank(stage: Stage) -> None:
    """Each downloads its own model, unless `EXPORTED_MODELS` names the folder that `make bench-models` wrote."""
    models = []
    if exported := os.environ.get("EXPORTED_MODELS"):
        folders = (Path(exported, each).resolve() for each in ("rerank", "rerank-float32"))
        models = [{"POMONA_RERANK_MODEL": str(folder)} for folder in folders]
    taken = await _against_the_release(stage, questions()[:RERANKED_CALLS], models, rerank=True)
    _compare("Reranked search, against the release", *taken)


async def filters(stage: Stage) -> None:
    async with stage.ours.agent() as agent:
        await agent.index()
        closest = await agent.call("apple_mail_query", group_by="sender", category=["person"], limit=3)
        someone = next(name for each in closest["items"] if not (name := each["key"]).startswith("me@"))
        everywhere = {
            "last year": {"after": "-1y"},
            "person": {"person": someone},
            "category": {"category": ["person"]},
        }
        in_mail = {"unread": {"unread_only": True}, "subject": {"subject": "meeting"}, **everywhere}
        for tool, what, texts, choices in (
            (MAIL_SEARCH, "mail", phrases(), in_mail),
            ("apple_search", "all apps", questions(), everywhere),
        ):
            askers = {name: _asking(agent, tool, limit=10, **each) for name, each in ({"none": {}} | choices).items()}
            taken = await _in_turns(texts, askers)
            for name in choices:
                _compare(f"Hybrid search of {what} by {name}, against no filter", taken[name], taken["none"])


async def start(stage: Stage) -> None:
    """From nothing running to the first answer, which for Pomona includes loading the model."""
    ours, peers = [], []
    for text in phrases()[:STARTS]:
        started = time.perf_counter()
        async with stage.ours.agent() as agent:
            await agent.client.list_tools()
            await agent.call(MAIL_SEARCH, query=text, limit=10)
            ours.append(time.perf_counter() - started)
        stage.ours.stop()
        started = time.perf_counter()
        async with stage.peer.searching() as peer:
            await peer(text)
            peers.append(time.perf_counter() - started)
    report_ratio("From no host to the first answer, against the peer", *map(statistics.median, (ours, peers)), "s")


async def serving(stage: Stage) -> None:
    async with stage.ours.agent() as agent:
        await agent.index()
        await _in_turns(questions(), {"ours": _asking(agent, "apple_search")})
        report("Change check", await agent.timed("apple_check_changes", [{}] * CALLS))
        host = host_process(stage.ours)
        report("Memory while serving", f"{private_megabytes(host):.0f} MB")
        health = await agent.call("apple_index_health")
        chunks = sum(each["chunks"] for each in health["surfaces"].values())
        report(f"Index on disk, {chunks:,} chunks", f"{health['bytes_on_disk'] / chunks:.0f} bytes a chunk")
        before = processor_seconds(host)
        await asyncio.sleep(REST_SECONDS)
        report(f"CPU in {REST_SECONDS} s at rest", f"{processor_seconds(host) - before:.2f} s")
        word = f"zebra{time.time_ns()}"
        MailBuilder(stage.home).add_message("News", f"The {word} has arrived")
        report("A new mail is found after", f"{await _seconds_until_found(agent, word):.2f} s")
        messages = MessagesBuilder(stage.home)
        messages.add_message(messages.add_chat("+14152000000"), f"So has {word}x")
        report("A new message is found after", f"{await _seconds_until_found(agent, word + 'x'):.2f} s")


async def _against_the_release(
    stage: Stage, texts: Sequence[str], settings: Sequence[Mapping[str, str]] = (), **arguments: object
) -> tuple[Timings, Timings]:
    our_settings, its_settings = settings or ({}, {})
    async with stage.ours.agent(**our_settings) as ours, stage.release.agent(**its_settings) as release:
        agents = {"ours": ours, "release": release}
        for agent in agents.values():
            await agent.index()
            for gap in (await agent.call("apple_search", query="budget", **arguments)).get("degraded", ()):
                if gap["capability"] == "rerank":
                    raise SystemExit(gap["reason"])
        taken = await _in_turns(
            texts, {name: _asking(each, "apple_search", **arguments) for name, each in agents.items()}
        )
    return taken["ours"], taken["release"]


def _asking(agent: Agent, tool: str, **arguments: object) -> Asking:
    return lambda text: agent.call(tool, query=text, **arguments)


async def _in_turns(texts: Sequence[str], askers: Mapping[str, Asking]) -> dict[str, Timings]:
    """Each begins at another place in the texts, so that none finds a text warm from the one before it."""
    taken = {name: Timings([]) for name in askers}
    for ask in askers.values():
        for text in WARMING:
            await ask(text)
    for first in range(0, len(texts), CALLS_A_TURN):
        for number, (name, ask) in enumerate(askers.items()):
            at = (first + number * CALLS_A_TURN) % len(texts)
            for text in texts[at : at + CALLS_A_TURN]:
                started = time.perf_counter()
                await ask(text)
                taken[name].milliseconds.append((time.perf_counter() - started) * 1000)
    return taken


def _compare(measure: str, ours: Timings, theirs: Timings) -> None:
    report_ratio(measure, ours.percentile(50), theirs.percentile(50), "ms")


async def _seconds_until_found(agent: Agent, word: str) -> float:
    started = time.perf_counter()
    while not (await agent.call("apple_search", query=f'"{word}"'))["items"]:
        pass
    waited = time.perf_counter() - started
    await agent.index()
    return waited
