"""`python -m benchmarks.safari [visits]`: history search over 200,000 visits, or as many as given."""

from __future__ import annotations

import asyncio
import random
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate

from benchmarks.harness import Timings, bench_mac, report
from pomona_safari.testing import HistoryBuilder

SEARCH = "apple_safari_search_history"
PAGES_PER_VISIT = 0.4
"""As on a real Mac, which had 7,814 pages for 19,384 visits."""
VOCABULARY = 20_000
CALLS = 60


def write_history(history: HistoryBuilder, visits: int, chance: random.Random) -> list[str]:
    """A year of browsing, with words as unevenly common as real ones. Returns queries."""
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    start, step = datetime.now(UTC) - timedelta(days=365), timedelta(days=365) / visits
    pages: list[tuple[str, str]] = []
    with history:
        for number in range(visits):
            if not pages or chance.random() < PAGES_PER_VISIT:
                site, *title = chance.choices(words, cum_weights=weights, k=8)
                tracking = f"?utm_source={site}&id={number}" if number % 3 == 0 else ""
                pages.append((f"https://www.{site}.example/{'-'.join(title[:4])}{tracking}", " ".join(title).title()))
                page = pages[-1]
            else:
                page = chance.choice(pages)
            history.visit(*page, start + step * number)
    return [" ".join(chance.sample(title.split(), chance.randint(1, 2))) for _, title in chance.choices(pages, k=CALLS)]


async def speed(visits: int) -> None:
    with bench_mac() as mac:
        history = HistoryBuilder(mac.home)
        queries = write_history(history, visits, random.Random(0))
        async with mac.agent(POMONA_SURFACES="safari", POMONA_MODEL="none") as agent:
            await agent.client.list_tools()
            started = time.perf_counter()
            await agent.call(SEARCH, query=queries[0])
            report(f"First search of {visits:,} visits", f"{time.perf_counter() - started:.2f} s")
            report("... and the next ones", await agent.timed(SEARCH, ({"query": query} for query in queries[1:11])))
            listed = time.perf_counter()
            total = (await agent.call(SEARCH))["total"]
            report(f"First list of all {total:,} pages", f"{time.perf_counter() - listed:.2f} s")
            await agent.index()
            report("... and indexed by keyword, from the same start", f"{time.perf_counter() - started:.1f} s")
            month = {"after": "-120d", "before": "-90d"}
            report("History search from then on", await agent.timed(SEARCH, ({"query": query} for query in queries)))
            report("... within a month", await agent.timed(SEARCH, ({"query": query, **month} for query in queries)))
            report("A month's pages", await agent.timed(SEARCH, [month] * CALLS))
            after_a_visit = []
            for query in queries[:10]:
                history.visit(f"https://new.example/{query}", query)
                after_a_visit += (await agent.timed(SEARCH, [{"query": query}])).milliseconds
                await agent.index()
            report("History search right after a visit", Timings(after_a_visit))


if __name__ == "__main__":
    asyncio.run(speed(int(sys.argv[1]) if sys.argv[1:] else 200_000))
