"""`python -m benchmarks.mail quality`, or `speed [MESSAGES] [--keywords]`: ranking and latency of the mail tools."""

from __future__ import annotations

import argparse
import asyncio
import random
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.corpora import Corpus
from benchmarks.harness import Agent, bench_mac, report
from pomona_mail.testing import MailBuilder

SEARCH = "apple_mail_search_messages"
SPREAD_DAYS = 3 * 365
CORRESPONDENTS = 2000
CALLS = 100


def write_corpus(home: Path, corpus: Corpus) -> dict[str, str]:
    """One message for each document, at a random date: recency is then noise that the ranking has to bear."""
    dates = random.Random(0)
    now = datetime.now(UTC)
    with MailBuilder(home) as mail:
        return {
            mail.add_message(each["title"], each["text"], date=now - timedelta(dates.uniform(0, SPREAD_DAYS))): each[
                "_id"
            ]
            for each in corpus.documents
        }


def write_store(home: Path, corpus: Corpus, size: int) -> list[str]:
    """`size` plain messages in an IMAP and a Gmail account, each joined from halves of two real ones."""
    chance = random.Random(0)
    texts, subjects = [each["text"] for each in corpus.documents], list(corpus.queries.values())
    start = datetime.now(UTC) - timedelta(SPREAD_DAYS)
    refs: list[str] = []
    with MailBuilder(home) as mail:
        mail.add_account("Home", gmail=True)
        for number in range(size):
            first, second = chance.choice(texts), chance.choice(texts)
            who = chance.randrange(CORRESPONDENTS)
            refs.append(
                mail.add_message(
                    f"{chance.choice(subjects)} {number // 3}",
                    f"{first[: len(first) // 2]}\n\n{second[len(second) // 2 :]}",
                    sender=f"Person {who} <person{who}@example.com>",
                    account=chance.choice(["Work", "Home"]),
                    mailbox=chance.choices(["INBOX", "Archive", "Sent"], [6, 3, 1])[0],
                    date=start + timedelta(SPREAD_DAYS * number / size),
                    read=chance.random() > 0.1,
                )
            )
    return refs


async def seconds_until_found(agent: Agent, **arguments: object) -> float:
    """Until a search has a hit, and the keyword index has caught up."""
    started = time.perf_counter()
    while True:
        result = await agent.call(SEARCH, **arguments)
        if result["items"] and "index" not in [gap["capability"] for gap in result.get("degraded", ())]:
            return time.perf_counter() - started
        await asyncio.sleep(0.05)


async def speed(size: int, keywords_only: bool) -> None:
    corpus = Corpus.load("mail-aeslc")
    chance = random.Random(1)
    queries = chance.sample(list(corpus.queries.values()), CALLS)
    phrases = [" ".join(each["text"].split()[3:6]) for each in chance.sample(corpus.documents, CALLS)]
    with bench_mac() as mac:
        refs = write_store(mac.home, corpus, size)
        async with mac.agent(**{"POMONA_MODEL": "none"} if keywords_only else {}) as agent:
            report(f"{size:,} mails searchable by keyword", f"{await seconds_until_found(agent, body='the'):.1f} s")
            await agent.index()
            for measure, tool, calls in [
                ("List 50", "list_messages", [{"limit": 50}] * CALLS),
                ("List 50 of an inbox", "list_messages", [{"limit": 50, "mailbox": "inbox"}] * CALLS),
                ("Get one", "get_message", [{"ref": ref} for ref in chance.choices(refs, k=CALLS)]),
                ("Unread count", "count_messages", [{}] * CALLS),
                ("Unread count of an inbox", "count_messages", [{"mailbox": "inbox"}] * CALLS),
                ("Mailboxes with counts", "list_mailboxes", [{}] * 10),
                ("Subject search", "search_messages", [{"subject": text} for text in queries]),
                ("Literal body search", "search_messages", [{"body": text} for text in phrases if text]),
                (
                    "Keyword search" if keywords_only else "Hybrid search",
                    "search_messages",
                    [{"query": text} for text in queries],
                ),
                ("... of unread mail", "search_messages", [{"query": text, "unread_only": True} for text in queries]),
            ]:
                report(measure, await agent.timed(f"apple_mail_{tool}", calls))
            MailBuilder(mac.home).add_message("New", "A quokka has arrived.")
            report("A new mail is found after", f"{await seconds_until_found(agent, body='quokka has'):.2f} s")


async def quality() -> None:
    corpus = Corpus.load("mail-aeslc")
    with bench_mac() as mac:
        ids = write_corpus(mac.home, corpus)
        async with mac.agent() as agent:
            await agent.index()
            report("nDCG@10, mail-aeslc as mail", f"{await agent.quality(SEARCH, corpus, ids):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "quality"])
    parser.add_argument("messages", type=int, nargs="?", default=50_000)
    parser.add_argument("--keywords", action="store_true", help="embed nothing, which saves most of the time")
    options = parser.parse_args()
    asyncio.run(quality() if options.part == "quality" else speed(options.messages, options.keywords))
