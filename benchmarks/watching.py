"""How soon a change is told, and what a waiting watch costs: `python -m benchmarks.watching [MAILS]`."""

from __future__ import annotations

import asyncio
import sys
import time
from datetime import UTC, datetime, timedelta

import psutil

from benchmarks.harness import Timings, bench_mac, report
from pomona.testing import osascript
from pomona.testing.osascript.screen import Screen
from pomona_mail.testing import MailBuilder

ROUNDS = 5
QUIET_SECONDS = 2
REST_SECONDS = 10
SENDER = "priya@example.com"


async def main(count: int) -> None:
    with bench_mac() as mac:
        with MailBuilder(mac.home) as mail:
            for number in range(count):
                mail.add_message(f"Report {number}", "Figures.", date=datetime.now(UTC) - timedelta(hours=number + 48))
        screen, stand_in = Screen(mac.home), str(osascript.install(mac.home))
        async with mac.agent(POMONA_MODEL="none", POMONA_SURFACES="mail", POMONA_OSASCRIPT=stand_in) as agent:
            await agent.index()
            cursor = (await agent.call("apple_changes"))["next_cursor"]
            host = psutil.Process(int((mac.data_dir / "host.lock").read_text()))
            fired, delays = [], []
            for number in range(ROUNDS):
                await agent.call("apple_watch", person=SENDER)
                await asyncio.sleep(QUIET_SECONDS)
                with mail:
                    mail.add_message(f"Reply {number}", "Signed.", sender=SENDER, date=datetime.now(UTC))
                started = time.perf_counter()
                while '"waiting"' in (mac.data_dir / "watches.json").read_text():
                    await asyncio.sleep(0.02)
                fired.append((time.perf_counter() - started) * 1000)
                while len(screen.notifications) <= number:
                    await asyncio.sleep(0.02)
                delays.append((time.perf_counter() - started) * 1000)
            report(f"From a commit until the watch fires, {count} mails", Timings(fired))
            report("... and until the stand-in for osascript has shown it", Timings(delays))
            report("apple_changes with five changes", await agent.timed("apple_changes", [{"cursor": cursor}] * 50))
            await agent.call("apple_watch", person=SENDER)
            await asyncio.sleep(QUIET_SECONDS)
            before = sum(host.cpu_times()[:2])
            await asyncio.sleep(REST_SECONDS)
            report(f"CPU in {REST_SECONDS} s with a watch waiting", f"{sum(host.cpu_times()[:2]) - before:.2f} s")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 20_000))
