"""Open loops, catching up and briefs on the noisy Mac: `python -m benchmarks.noisy.loops DIR [--half tune] [--show]`.

A debt is found if a row that is not `minor` has a ref of its story and the right `owed_by`. A look-alike is shown if
such a row has a ref of its story. The first ten rows are judged against the debts of both halves.
"""

from __future__ import annotations

import argparse
import asyncio
import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.harness import Agent, BenchMac, report
from benchmarks.noisy.cases import HALVES

Json = dict[str, Any]
CALLS = 7


def rows_of(case: Json, rows: list[Json]) -> list[Json]:
    refs = {each["ref"] for each in case["story"]}
    return [row for row in rows if row["ref"] in refs and "minor" not in row]


def judge_loops(manifest: Json, half: str, rows: list[Json], show: bool) -> None:
    debts, lookalikes = manifest[half]["debt"], manifest[half]["lookalike"]
    missed = [each for each in debts if each["owed_by"] not in {row["owed_by"] for row in rows_of(each, rows)}]
    twice = [each for each in debts if len(rows_of(each, rows)) > 1]
    shown = [each for each in lookalikes if rows_of(each, rows)]
    for language in ("en", "zh"):
        total, lost = (sum(each["language"] == language for each in cases) for cases in (debts, missed))
        report(f"{half}: debts found, {language}", f"{total - lost} of {total}")
    report(f"{half}: debts found", f"{1 - len(missed) / len(debts):.0%}")
    report(f"{half}: debts with more than one row", len(twice))
    report(f"{half}: look-alikes shown as debts", f"{len(shown)} of {len(lookalikes)}")
    if show and half == "tune":
        for fault, cases in (("missed", missed), ("twice", twice), ("shown", shown)):
            for case in cases:
                print(fault, case["id"], [each["text"] for each in case["story"]])


def judge_catch_up(manifest: Json, half: str, result: Json) -> None:
    people = manifest["people"]
    asking = " ".join([*(row["from"] for row in result["items"] if "asks" in row), *result.get("more_asking", ())])
    anywhere = json.dumps(result, ensure_ascii=False)
    names = [(each["person"], people[each["person"]]["phone"]) for each in manifest[half]["asker"]]
    for measure, text in (("named", anywhere), ("named as asking", asking)):
        found = sum(name in text or phone in text for name, phone in names)
        report(f"{half}: people who asked, {measure}", f"{found} of {len(names)}")


async def measure(agent: Agent, manifest: Json, halves: list[str], show: bool) -> None:
    pages = [await agent.call("apple_open_loops", limit=200)]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(await agent.call("apple_open_loops", limit=200, cursor=cursor))
    rows = [row for page in pages for row in page["items"]]
    real = [debt for half in HALVES for debt in manifest[half]["debt"] if rows_of(debt, rows[:10])]
    report("rows; minor ones", f"{len(rows)}; {pages[0].get('minor', 0)}")
    report("real debts among the first ten rows", len(real))

    week = (datetime.fromisoformat(manifest["now"]) - timedelta(days=7)).isoformat()
    caught = await agent.call("apple_catch_up", after=week)
    report("a week's totals", caught["totals"])
    report("a week's characters", len(json.dumps(caught, ensure_ascii=False, separators=(",", ":"))))
    for half in halves:
        judge_loops(manifest, half, rows, show)
        judge_catch_up(manifest, half, caught)

    someone = manifest["tune"]["asker"][0]["person"]
    calls: dict[str, Json] = {
        "apple_open_loops": {},
        "apple_catch_up": {"after": week},
        "apple_brief": {"date": "tomorrow"},
        "apple_person": {"person": someone},
    }
    for tool, arguments in calls.items():
        report(tool, await agent.timed(tool, [arguments] * CALLS))


async def run(mac: BenchMac, manifest: Json, options: argparse.Namespace) -> None:
    async with mac.agent(**({"POMONA_MODEL": "none"} if options.keywords else {})) as agent:
        await agent.index()
        await measure(agent, manifest, [options.half] if options.half else list(HALVES), options.show)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="made by `benchmarks.noisy build`")
    parser.add_argument("--half", choices=HALVES, help="default: both")
    parser.add_argument("--show", action="store_true", help="print the faults of the tune half")
    parser.add_argument("--keywords", action="store_true", help="without the model, which only briefs use")
    options = parser.parse_args()
    mac = BenchMac(options.folder / "home", options.folder / "data")
    try:
        asyncio.run(run(mac, json.loads((options.folder / "manifest.json").read_bytes()), options))
    finally:
        mac.stop()


if __name__ == "__main__":
    main()
