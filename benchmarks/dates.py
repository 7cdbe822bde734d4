"""`python -m benchmarks.dates`: the processor time that `find_dates` takes on queries, texts and mail."""

from __future__ import annotations

import time
from datetime import UTC, datetime

from benchmarks.corpora import Corpus
from benchmarks.harness import report
from pomona.api import find_dates

ITEMS, OPENING = 3000, 500


def measure(label: str, texts: list[str]) -> None:
    now, started = datetime.now(UTC), time.process_time()
    found = sum(len(find_dates(text, now)) for text in texts)
    report(label, f"{(time.process_time() - started) * 1000:.0f} ms for {len(texts):,}, with {found:,} dates")


def main() -> None:
    measure("First use, which compiles the patterns", ["Fri 8 Jan, 7pm, in 2027, or eod"])
    chat, mail = Corpus.load("chat-locomo"), Corpus.load("mail-aeslc")
    measure("Queries", list(mail.queries.values()))
    for label, corpus in (("Texts", chat), ("Mails", mail)):
        measure(label, [each["text"][:OPENING] for each in corpus.documents[:ITEMS]])


if __name__ == "__main__":
    main()
