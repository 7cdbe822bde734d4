"""`python -m benchmarks.quality [SET...]`: nDCG@10 of `apple_search`, with each set written into its own app.

`POMONA_MODEL` and `POMONA_RERANK_MODEL` choose the models, as they do for users.
"""

from __future__ import annotations

import argparse
import asyncio
import os
from dataclasses import replace
from functools import partial
from itertools import islice

from benchmarks.corpora import Corpus
from benchmarks.harness import BenchMac, bench_mac, report
from benchmarks.mail import write_corpus
from benchmarks.messages import write_locomo
from benchmarks.notes import write_notes

WRITERS = {
    "notes-qmsum": write_notes,
    "notes-cranfield": write_notes,
    "mail-aeslc": write_corpus,
    "chat-locomo": partial(write_locomo, cards=True),
    "zh-cmrc2018": write_notes,
    "zh-en-xquad": write_notes,
}


async def measure(mac: BenchMac, name: str, *, rerank: bool, every: int) -> None:
    corpus = Corpus.load(name)
    corpus = replace(corpus, queries=dict(islice(corpus.queries.items(), 0, None, every)))
    ids = WRITERS[name](mac.home, corpus)
    models = {key: os.environ[key] for key in ("POMONA_MODEL", "POMONA_RERANK_MODEL") if key in os.environ}
    async with mac.agent(**models) as agent:
        await agent.index()
        score = await agent.quality("apple_search", corpus, ids)
        report(f"nDCG@10, {name}, {len(corpus.queries)} queries", f"{score:.3f}")
        if rerank:
            for gap in (await agent.call("apple_search", query="x", rerank=True)).get("degraded", ()):
                if gap["capability"] == "rerank":
                    raise SystemExit(gap["reason"])
            report("... reranked", f"{await agent.quality('apple_search', corpus, ids, rerank=True):.3f}")
            calls = [{"query": text, "rerank": True} for text in islice(corpus.queries.values(), 50)]
            report("... in", await agent.timed("apple_search", calls))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(WRITERS)}; default: all")
    parser.add_argument("--rerank", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="use only every nth query")
    options = parser.parse_args()
    for name in options.sets or WRITERS:
        with bench_mac() as mac:
            asyncio.run(measure(mac, name, rerank=options.rerank, every=options.every))
