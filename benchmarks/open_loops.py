"""Open loops in real work mail (aeslc): how long they take, and a sample of candidates to judge.

    python -m benchmarks.open_loops [--seed 2] > sample.tsv
    python -m benchmarks.open_loops --labels sample.tsv     once its first column holds y or n

A candidate is right if its quote asks the reader for an answer or an act, or commits the writer to one, so that
somebody would want to be reminded of it. The set has no threads or headers: this judges the wording rules alone, and
not whether a reply closes a loop or a newsletter is recognised. The rules were written on the other half of the set
and on the sample of seed 1.
"""

from __future__ import annotations

import argparse
import asyncio
import random
import sys
import zlib
from collections import Counter
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.corpora import Corpus
from benchmarks.harness import BenchMac, bench_mac, report
from pomona_mail.testing import MailBuilder

SAMPLE = 100
ME, THEM = "Me <me@work.example>", "Colleague <colleague@work.example>"


def build(mac: BenchMac) -> int:
    mails = [mail for mail in Corpus.load("mail-aeslc").documents if zlib.crc32(mail["_id"].encode()) % 2]
    now = datetime.now(UTC)
    with MailBuilder(mac.home) as store:
        for number, mail in enumerate(mails):
            sender, to, mailbox = (ME, THEM, "Sent Messages") if mail["folder"] == "sent" else (THEM, ME, "INBOX")
            date = now - timedelta(minutes=10 * number)
            store.add_message(mail["title"], mail["text"], sender=sender, to=[to], mailbox=mailbox, date=date)
    return len(mails)


async def candidates(mac: BenchMac) -> list[dict[str, Any]]:
    async with mac.agent(POMONA_MODEL="none", POMONA_SURFACES="mail") as agent:
        await agent.index()
        report("apple_open_loops", await agent.timed("apple_open_loops", [{}] * 5))
        pages = [await agent.call("apple_open_loops", limit=200)]
        while cursor := pages[-1].get("next_cursor"):
            pages.append(await agent.call("apple_open_loops", limit=200, cursor=cursor))
    report("candidates", pages[0]["counts"])
    return [item for page in pages for item in page["items"]]


def precision(labelled: Path) -> None:
    rows = [line.split("\t")[:2] for line in labelled.read_text(encoding="utf-8").splitlines()]
    if any(label not in ("y", "n") for label, _ in rows):
        raise SystemExit("Every line must begin with y or n.")
    for kind, count in Counter(kind for _, kind in rows).items():
        report(kind, f"{rows.count(['y', kind])} of {count}")
    report("precision", f"{sum(label == 'y' for label, _ in rows) / len(rows):.2f} of {len(rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--labels", type=Path)
    options = parser.parse_args()
    if options.labels:
        precision(options.labels)
        return
    with bench_mac() as mac, redirect_stdout(sys.stderr):
        report("mails", build(mac))
        found = sorted(asyncio.run(candidates(mac)), key=lambda item: (item["quote"], item["kind"]))
    for item in random.Random(options.seed).sample(found, SAMPLE):
        print("?", item["kind"], item.get("title", ""), item["quote"], sep="\t")


if __name__ == "__main__":
    main()
