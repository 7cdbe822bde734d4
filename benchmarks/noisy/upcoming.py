"""`python -m benchmarks.noisy.upcoming DIR`: the planted bookings that `apple_upcoming` finds, and its speed."""

from __future__ import annotations

import argparse
import asyncio
import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.harness import BenchMac, report
from benchmarks.noisy.__main__ import MANIFEST, MODELS
from benchmarks.noisy.cases import HALVES
from benchmarks.noisy.search import share

TOOL = "apple_upcoming"
PERIOD = timedelta(days=180)
CALLS = 10
GONE = ("cancelled", "past")

Row = dict[str, Any]


def rows_of(case: Row, rows: list[Row]) -> list[Row]:
    refs = {each["ref"] for each in case["story"]}
    return [row for row in rows if row["ref"] in refs]


def is_right(case: Row, rows: list[Row]) -> bool:
    """One row, at the true time. Where the truth is only a day, on that day."""
    if len(rows) != 1:
        return False
    start, truth = rows[0]["start"], case["when"]
    return datetime.fromisoformat(start) == datetime.fromisoformat(truth) if "T" in truth else start[:10] == truth


def score(cases: list[Row], rows: list[Row]) -> None:
    coming = [(case, rows_of(case, rows)) for case in cases if case["state"] not in GONE]
    right = [(case, found[0]) for case, found in coming if is_right(case, found)]
    report("Coming bookings, once and at the right time (>= 90%)", share(is_right(*each) for each in coming))
    report("Past or cancelled ones shown (none)", share(bool(rows_of(c, rows)) for c in cases if c["state"] in GONE))
    report("Of the right ones: the right kind", share(row["kind"] == case["type"] for case, row in right))
    report("The right code", share(row.get("code") == case["code"] for case, row in right if case["code"]))
    report("Changes that say so", share("changed_from" in row for case, row in right if case["state"] == "changed"))


async def measure(mac: BenchMac, manifest: Row, halves: list[str], show: bool) -> None:
    now = datetime.fromisoformat(manifest["now"])
    period = {"after": now.isoformat(), "before": (now + PERIOD).isoformat()}
    async with mac.agent(**MODELS) as agent:
        await agent.index()
        report("The first call", f"{(await agent.timed(TOOL, [{'after': period['after']}])).milliseconds[0]:.0f} ms")
        report("30 days (p50 <= 300 ms)", await agent.timed(TOOL, [{"after": period["after"]}] * CALLS))
        result = await agent.call(TOOL, **period, limit=200)
    if result.get("truncated") or result.get("degraded"):
        raise SystemExit(f"The result is not whole: {result.get('degraded') or 'it has more than 200 rows'}")
    rows = result["items"]
    for half in halves:
        print(f"# {half}")
        score(manifest[half]["booking"], rows)
    cases = [case for half in HALVES for kind in manifest[half].values() for case in kind if "story" in case]
    bookings = {each["ref"] for case in cases if "state" in case for each in case["story"]}
    held_out = {
        each["ref"] for kind in manifest["held_out"].values() for case in kind for each in case.get("story", ())
    }
    others = [row for row in rows if "quote" in row and row["ref"] not in bookings]
    report("Bookings that were not planted as such", len(others))
    if show:
        for case in manifest["tune"]["booking"]:
            print(case["id"], case["state"], case["when"], json.dumps(rows_of(case, rows), ensure_ascii=False))
        print(*(json.dumps(row, ensure_ascii=False) for row in others if row["ref"] not in held_out), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--half", choices=HALVES, help="default: both, one after the other")
    parser.add_argument("--show", action="store_true", help="print the rows, but for those of the held-out half")
    options = parser.parse_args()
    manifest = json.loads((options.folder / MANIFEST).read_bytes())
    mac = BenchMac(options.folder / "home", options.folder / "data")
    try:
        asyncio.run(measure(mac, manifest, [options.half] if options.half else list(HALVES), options.show))
    finally:
        mac.stop()


if __name__ == "__main__":
    main()
