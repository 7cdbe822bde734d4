"""`python -m benchmarks.calendar`: a month out of 20,000 events with 500 series, by rule and from Calendar's cache."""

from __future__ import annotations

import asyncio
import random
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from benchmarks.harness import bench_mac, report
from pomona_calendar.testing import CalendarBuilder, Every, Guest

EVENTS, SERIES, CALLS = 20_000, 500, 100
ZONE = ZoneInfo("America/Los_Angeles")
TODAY = datetime.now(ZONE).replace(hour=0, minute=0, second=0, microsecond=0)
CACHE_REACH = timedelta(days=730)
STEPS_IN_DAYS = (1, 7, 7, 7, 7, 7, 7, 14, 14, 28)
PEOPLE = [Guest(f"person{number}@example.com", f"Person {number}") for number in range(300)]
LIST = "apple_calendar_list_events"


def write_events(home: Path, *, cached: bool) -> None:
    """Five years of events. No series ever ends, so a month has about 2,500 occurrences."""
    dice = random.Random(0)
    with CalendarBuilder(home) as store:
        calendars = [store.calendar(f"Calendar {number}") for number in range(8)]
        if cached:
            store.cache_window(TODAY - CACHE_REACH, TODAY + CACHE_REACH)
        for number in range(EVENTS):
            start = TODAY + timedelta(days=dice.randint(-1460, 365), hours=dice.randint(7, 19))
            step = dice.choice(STEPS_IN_DAYS) if number < SERIES else 0
            ref = store.add_event(
                f"Meeting {number}",
                start,
                calendar=dice.choice(calendars),
                description="The agenda, and what to read before. " * dice.randrange(10),
                guests=dice.sample(PEOPLE, dice.randrange(5)),
                repeat=(Every("weekly", step // 7) if step > 1 else Every("daily")) if step else None,
            )
            if cached and step:
                starts = (start + timedelta(days) for days in range(0, (TODAY + CACHE_REACH - start).days + 1, step))
                store.cache(ref, (each for each in starts if each >= TODAY - CACHE_REACH))


async def measure(*, cached: bool) -> None:
    dice = random.Random(1)
    months = [f"{TODAY + timedelta(days=dice.randint(-365, 365)):%Y-%m}" for _ in range(CALLS)]
    ranges = [{"after": month, "before": month} for month in months]
    way = "from the cache" if cached else "by rule"
    with bench_mac() as mac:
        write_events(mac.home, cached=cached)
        async with mac.agent(TZ=ZONE.key, POMONA_MODEL="none", POMONA_SURFACES="calendar") as agent:
            await agent.index()
            report(f"The first month, {way}", f"{(await agent.timed(LIST, ranges[:1])).milliseconds[0]:.0f} ms")
            report(f"A month, {way}", await agent.timed(LIST, ranges))
            free = ({**each, "duration_minutes": 30} for each in ranges)
            report(f"A month's free time, {way}", await agent.timed("apple_calendar_find_availability", free))
            searches = ({**each, "query": "agenda"} for each in ranges)
            report(f"Keyword search in a month, {way}", await agent.timed("apple_calendar_search_events", searches))


if __name__ == "__main__":
    for from_cache in (False, True):
        asyncio.run(measure(cached=from_cache))
