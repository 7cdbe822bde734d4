"""`pomona doctor --try-writes`: what only a real Mac can show, tried on scratch items, with a report to keep."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pomona.api.files import replace_file
from pomona.cli import trial_checks as checks
from pomona.cli.output import errors, line, text
from pomona.cli.plumbing import client_environ, open_client, print_json
from pomona.relay.client import HostClient
from pomona.relay.location import find_data_dir

REPORT_VERSION = 1
REPORT_FILE = "logs/try-writes.json"
TRIAL_KEYS = ("trials", "trial_edits", "trial_reads")
MAIN_STEPS = ("make", "read back", "remove")

Outcomes = dict[str, dict[str, str]]


def try_writes(arguments: Namespace) -> int:
    with open_client(arguments) as client:
        report = client.call("apple_diagnostics", {"report": True})
    if not _agreed(report):
        errors.print("Nothing was done.")
        return 1
    data_dir = find_data_dir(os.environ)
    gates = {f"APPLE_{trial['surface'].upper()}_ALLOW_WRITES": "1" for trial in report["trials"]}
    outcomes: Outcomes = {}
    try:
        with HostClient(data_dir, client_environ(arguments) | gates) as client:
            _run(client, report, outcomes)
        outcomes["service"] = {"LaunchAgent": checks.launch_agent(data_dir)}
    finally:  # what was learnt before a crash or Ctrl-C is worth keeping too
        _save(data_dir / REPORT_FILE, report, outcomes)
    if arguments.json:
        print_json(_summary(outcomes))
    else:
        _print(outcomes)
    errors.print(text(f"The report is in {data_dir / REPORT_FILE}. An error in it may name a folder or an account."))
    return int(any(checks.failed(outcome) for steps in outcomes.values() for outcome in steps.values()))


def shareable(report: Mapping[str, Any]) -> dict[str, Any]:
    """What `pomona doctor --report` prints: without the trials' arguments, and `degraded`, which can hold names."""
    return {key: value for key, value in report.items() if key not in (*TRIAL_KEYS, "degraded")}


def _agreed(report: Mapping[str, Any]) -> bool:
    if apps := ", ".join(trial["surface"] for trial in report["trials"]):
        errors.print(f"This opens {apps}, and makes, edits and removes one scratch item in each. Nothing is sent.")
    if tools := ", ".join(trial["tool"] for trial in report["trial_reads"]):
        errors.print(f"It calls {tools}, and keeps nothing of the answer.")
    errors.print("Unless Pomona's LaunchAgent is installed, it starts one and removes it again.")
    errors.print("macOS will ask about Automation. Go ahead? [y/N] ", end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _run(client: HostClient, report: Mapping[str, Any], outcomes: Outcomes) -> None:
    outcomes["osascript"] = {"prelude": checks.prelude(report["surfaces"])}
    for trial in report["trial_reads"]:
        outcomes.setdefault(trial["surface"], {})[trial["tool"]] = checks.live_read(client, trial)
    edits = {trial["surface"]: trial for trial in report["trial_edits"]}
    for trial in report["trials"]:
        steps = outcomes.setdefault(trial["surface"], {})
        for step, outcome in checks.scratch_item(client, trial, edits.get(trial["surface"])):
            steps[step] = outcome


def _save(path: Path, report: Mapping[str, Any], outcomes: Outcomes) -> None:
    kept = {"version": REPORT_VERSION, "date": datetime.now(UTC).isoformat(timespec="seconds"), "checks": outcomes}
    replace_file(path, json.dumps(kept | shareable(report), ensure_ascii=False, indent=2).encode())


def _summary(outcomes: Outcomes) -> Outcomes:
    """Each app's main steps, and whatever else failed."""
    shown = {
        name: {step: outcome for step, outcome in steps.items() if step in MAIN_STEPS or checks.failed(outcome)}
        for name, steps in outcomes.items()
    }
    return {name: steps for name, steps in shown.items() if steps}


def _print(outcomes: Outcomes) -> None:
    for name, steps in outcomes.items():
        for step, outcome in steps.items():
            if outcome == checks.OK:
                line(text("✓ ", "green"), text(f"{name} ", "bold"), text(step))
            else:
                mark = text("✗ ", "red") if checks.failed(outcome) else text("- ", "yellow")
                line(mark, text(f"{name} ", "bold"), text(f"{step}: {outcome}"))
