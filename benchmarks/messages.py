"""`python -m benchmarks.messages quality`, or `speed [MESSAGES]`: ranking on locomo; latency on a large store."""

from __future__ import annotations

import argparse
import asyncio
import random
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from benchmarks.corpora import Corpus
from benchmarks.harness import Agent, bench_mac, report
from pomona_contacts.testing import ContactsBuilder
from pomona_messages.testing import MessagesBuilder

SEARCH = "apple_messages_search_messages"
LIST = "apple_messages_list_messages"
COUNT = "apple_messages_count_messages"
MESSAGES_A_CHAT = 100
SPREAD = timedelta(days=8 * 365)
CALLS = 100


def number(index: int) -> str:
    return f"+1415{2_000_000 + index}"


def write_locomo(home: Path, corpus: Corpus, *, cards: bool) -> dict[str, str]:
    """Each conversation is a chat of its two speakers, known by their numbers. Only Contacts has their names."""
    speakers = list(dict.fromkeys((each["thread"], each["sender"]) for each in corpus.documents))
    handles = {speaker: number(index) for index, speaker in enumerate(speakers)}
    if cards:
        with ContactsBuilder(home) as contacts:
            for (_, name), handle in handles.items():
                contacts.add_contact(name, phones=[handle])
    with closing(MessagesBuilder(home)) as messages, messages:
        chats = {
            thread: messages.add_chat(*(handle for speaker, handle in handles.items() if speaker[0] == thread))
            for thread in dict(speakers)
        }
        return {
            messages.add_message(
                chats[each["thread"]],
                each["text"],
                sender=handles[each["thread"], each["sender"]],
                at=datetime.fromisoformat(each["date"]).replace(tzinfo=UTC),
            ): each["_id"]
            for each in corpus.documents
        }


def write_many(home: Path, texts: list[str], count: int) -> tuple[list[str], list[str]]:
    """The refs of the chats, busiest first, and of the messages. A few chats have most messages, as in real stores."""
    chance = random.Random(0)
    start = datetime.now(UTC) - SPREAD
    with closing(MessagesBuilder(home)) as messages, messages:
        members = [
            [number(index + more) for more in range(1 if index % 5 < 4 else 4)]
            for index in range(count // MESSAGES_A_CHAT + 1)
        ]
        chats = [messages.add_chat(*each) for each in members]
        weights = list(accumulate(1 / rank for rank in range(1, len(chats) + 1)))
        refs = []
        for position in range(count):
            (chat,) = chance.choices(range(len(chats)), cum_weights=weights)
            sender = chance.choice(members[chat]) if chance.random() < 0.55 else None
            at = start + SPREAD * position / count
            unread = sender is not None and chance.random() < 0.005
            refs.append(messages.add_message(chats[chat], chance.choice(texts), sender=sender, at=at, unread=unread))
            if chance.random() < 0.03:
                messages.react(refs[-1], sender=members[chat][0], at=at)
    return chats, refs


async def quality(*, cards: bool, rerank: bool) -> None:
    corpus = Corpus.load("chat-locomo")
    with bench_mac() as mac:
        ids = write_locomo(mac.home, corpus, cards=cards)
        async with mac.agent() as agent:
            await agent.index()
            report("nDCG@10, chat-locomo as messages", f"{await agent.quality(SEARCH, corpus, ids):.3f}")
            if rerank:
                report("... reranked", f"{await agent.quality(SEARCH, corpus, ids, rerank=True):.3f}")


async def seconds_until_found(agent: Agent, home: Path, chat: str) -> float:
    word = f"zebra{time.time_ns()}"
    with closing(MessagesBuilder(home)) as messages:
        messages.add_message(chat, f"The {word} has arrived")
    started = time.perf_counter()
    while not (await agent.call(SEARCH, contains=word))["items"]:
        pass
    return time.perf_counter() - started


async def speed(count: int, *, model: bool) -> None:
    corpus = Corpus.load("chat-locomo")
    chance = random.Random(1)
    texts = [each["text"] for each in corpus.documents]
    with bench_mac() as mac:
        chats, refs = write_many(mac.home, texts, count)
        async with mac.agent(**({} if model else {"POMONA_MODEL": "none"})) as agent:
            started = time.perf_counter()
            await agent.index()
            report(f"Index {count:,} messages", f"{time.perf_counter() - started:.0f} s")
            phrases = [" ".join(text.split()[-3:]) for text in chance.sample(texts, CALLS)]
            measures: dict[str, tuple[str, list[dict[str, object]]]] = {
                "List 50": (LIST, [{"limit": 50}] * CALLS),
                "List 50 of the busiest chat": (LIST, [{"limit": 50, "chat": chats[0]}] * CALLS),
                "List 50 of any chat": (LIST, [{"limit": 50, "chat": each} for each in chance.choices(chats, k=CALLS)]),
                "List chats": ("apple_messages_list_chats", [{}] * CALLS),
                "Get one": ("apple_messages_get_message", [{"ref": ref} for ref in chance.choices(refs, k=CALLS)]),
                "Unread count": (COUNT, [{"unread": True}] * CALLS),
                "Count by month": (COUNT, [{"group_by": "month"}] * 5),
                "Literal search": (SEARCH, [{"contains": phrase} for phrase in phrases]),
                "Hybrid search" if model else "Keyword search": (
                    SEARCH,
                    [{"query": text} for text in chance.sample(list(corpus.queries.values()), CALLS)],
                ),
            }
            for name, (tool, calls) in measures.items():
                report(name, await agent.timed(tool, calls))
            waits = [await seconds_until_found(agent, mac.home, chats[0]) for _ in range(3)]
            report("A new message is found after (worst of 3)", f"{max(waits):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["quality", "speed"])
    parser.add_argument("messages", type=int, nargs="?", default=100_000)
    parser.add_argument("--no-model", action="store_true", help="speed: keywords only, which indexes far sooner")
    parser.add_argument("--no-cards", action="store_true", help="quality: Contacts does not know the speakers")
    parser.add_argument("--rerank", action="store_true", help="quality: also with the cross-encoder")
    options = parser.parse_args()
    if options.part == "quality":
        asyncio.run(quality(cards=not options.no_cards, rerank=options.rerank))
    else:
        asyncio.run(speed(options.messages, model=not options.no_model))
