"""`python -m benchmarks.noisy build DIR` writes and indexes the noisy Mac, and `search DIR` reports on it."""

from __future__ import annotations

import argparse
import asyncio
import json
import os
from datetime import datetime
from pathlib import Path

from benchmarks.harness import BenchMac, report
from benchmarks.noisy.background import write_background
from benchmarks.noisy.cases import HALVES
from benchmarks.noisy.life import write_life
from benchmarks.noisy.search import MEASURES, Trial

MANIFEST = "manifest.json"
MANIFEST_VERSION = 1
MODELS = {key: os.environ[key] for key in ("POMONA_MODEL", "POMONA_RERANK_MODEL") if key in os.environ}


async def build(mac: BenchMac, options: argparse.Namespace) -> None:
    """A Mac that is already written is only indexed, so a build that was stopped goes on."""
    path = options.folder / MANIFEST
    if not path.exists():
        if mac.home.exists():
            raise SystemExit(f"{mac.home} exists without a manifest. Remove it, or choose another folder.")
        mac.home.mkdir(parents=True)
        now = options.now.astimezone().replace(microsecond=0)
        manifest = {"version": MANIFEST_VERSION, "now": now.isoformat(), "seed": options.seed}
        manifest |= write_background(mac.home, now, options.seed) | write_life(mac.home, now, options.seed)
        path.write_text(json.dumps(manifest, ensure_ascii=False), encoding="utf-8")
    async with mac.agent(**MODELS) as agent:
        report("Indexed", await agent.index())


async def search(mac: BenchMac, options: argparse.Namespace) -> None:
    path = options.folder / MANIFEST
    if not path.exists():
        raise SystemExit(f"{path} is missing. Run `python -m benchmarks.noisy build {options.folder}` first.")
    manifest = json.loads(path.read_bytes())
    async with mac.agent(**MODELS) as agent:
        await agent.index()
        for half in [options.half] if options.half else HALVES:
            print(f"# {half}")
            trial = Trial(agent, manifest, half, options.every, options.rerank, options.show)
            for measure in options.only or MEASURES:
                await getattr(trial, measure)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    building, searching = commands.add_parser("build"), commands.add_parser("search")
    for command, run in ((building, build), (searching, search)):
        command.add_argument("folder", type=lambda text: Path(text).resolve())
        command.set_defaults(run=run)
    building.add_argument("--seed", type=int, default=0)
    building.add_argument("--now", type=datetime.fromisoformat, default=datetime.now().astimezone())
    searching.add_argument("--half", choices=HALVES, help="default: both, one after the other")
    searching.add_argument("--every", type=int, default=1, help="use only every nth public query and labelled item")
    searching.add_argument("--rerank", action="store_true")
    searching.add_argument("--only", choices=MEASURES, action="append", help="may be repeated")
    searching.add_argument("--show", action="store_true", help="print the misses of the tune half")
    options = parser.parse_args()
    mac = BenchMac(options.folder / "home", options.folder / "data")
    try:
        asyncio.run(options.run(mac, options))
    finally:
        mac.stop()


if __name__ == "__main__":
    main()
