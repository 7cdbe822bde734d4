"""Open loops in real work mail (aeslc): how long they take, and a sample of candidates to judge.

    python -m benchmarks.open_loops [--seed 2] > sample.tsv
    python -m benchmarks.open_loops --labels sample.tsv     once its first column holds y or n
    python -m benchmarks.open_loops --requests              F1 on requests-parakweet, each sentence as a short mail

A candidate is right if its quote asks the reader for an answer or an act, or commits the writer to one, so that
somebody would want to be reminded of it. The set has no threads or headers: this judges the wording rules alone, and
not whether a reply closes a loop or a newsletter is recognised. The rules were written on the other half of the set
and on the sample of seed 1. Likewise, they were checked against one half of parakweet, and the other is measured.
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

from benchmarks.corpora import FOLDER, Corpus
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


def build_requests(mac: BenchMac) -> dict[str, bool]:
    """Whether each mail is labelled as asking for something, by ref."""
    lines = (FOLDER / "requests-parakweet/sentences.tsv").read_text(encoding="utf-8", errors="replace").splitlines()
    labelled = [(label, text) for label, _, text in (line.partition("\t") for line in lines)]
    now = datetime.now(UTC)
    with MailBuilder(mac.home) as store:
        store.add_message("Hello", "Hello.", sender=ME, to=[THEM], mailbox="Sent Messages", date=now - timedelta(90))
        return {
            store.add_message("Note", text, sender=THEM, to=[ME], date=now - timedelta(minutes=number)): label == "Yes"
            for number, (label, text) in enumerate(labelled)
            if zlib.crc32(text.encode()) % 2
        }


def report_requests(labels: dict[str, bool], found: list[dict[str, Any]]) -> None:
    asking = [item for item in found if item["kind"] == "unanswered"]
    for name, rows in (("all rows", asking), ("without minor rows", [each for each in asking if "minor" not in each])):
        refs = {each["ref"] for each in rows}
        right, wanted = sum(labels[ref] for ref in refs), sum(labels.values())
        f1 = 2 * right / (len(refs) + wanted)
        report(f"requests, {name}", f"precision {right / len(refs):.2f}, recall {right / wanted:.2f}, F1 {f1:.2f}")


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
    parser.add_argument("--requests", action="store_true")
    options = parser.parse_args()
    if options.labels:
        precision(options.labels)
        return
    if options.requests:
        with bench_mac() as mac:
            report_requests(build_requests(mac), asyncio.run(candidates(mac)))
        return
    with bench_mac() as mac, redirect_stdout(sys.stderr):
        report("mails", build(mac))
        found = sorted(asyncio.run(candidates(mac)), key=lambda item: (item["quote"], item["kind"]))
    for item in random.Random(options.seed).sample(found, SAMPLE):
        print("?", item["kind"], item.get("title", ""), item["quote"], sep="\t")


if __name__ == "__main__":
    main()
