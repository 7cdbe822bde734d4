"""`pomona doctor --try-writes`: the first run of the scripts on a real Mac, on scratch items."""

from __future__ import annotations

import os
import sys
import time
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from pomona.cli.output import errors, line, text
from pomona.cli.plumbing import client_environ, open_client, print_json
from pomona.relay.client import HostClient, ToolFailedError
from pomona.relay.location import find_data_dir

STORE_LAG_SECONDS = 20
POLL_SECONDS = 0.5


def try_writes(arguments: Namespace) -> int:
    with open_client(arguments) as client:
        trials = client.call("apple_diagnostics", {"report": True})["trials"]
    apps = ", ".join(trial["surface"] for trial in trials)
    errors.print(f"This makes one scratch item in each of {apps}, reads it back and removes it. Nothing is sent.")
    errors.print("It opens those apps, and macOS will ask about Automation. Go ahead? [y/N] ", end="")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        errors.print("Nothing was done.")
        return 1
    gates = {f"APPLE_{trial['surface'].upper()}_ALLOW_WRITES": "1" for trial in trials}
    with HostClient(find_data_dir(os.environ), client_environ(arguments) | gates) as client:
        outcomes = {trial["surface"]: _try(client, trial) for trial in trials}
    if arguments.json:
        print_json(outcomes)
    for surface, steps in () if arguments.json else outcomes.items():
        for step, outcome in steps.items():
            mark = text("✓ ", "green") if outcome == "ok" else text("✗ ", "red")
            line(mark, text(f"{surface} ", "bold"), text(step if outcome == "ok" else f"{step}: {outcome}"))
    return 0 if all(outcome == "ok" for steps in outcomes.values() for outcome in steps.values()) else 1


def _try(client: HostClient, trial: Mapping[str, Any]) -> dict[str, str]:
    try:
        made = client.call(trial["tool"], trial["arguments"])
    except ToolFailedError as error:
        return {"make": str(error)}
    steps = {"make": "ok", "read back": _read_back(client, made.get("ref") or made.get("items", [{}])[0].get("ref"))}
    left = "The scratch item is still there: remove it in the app."
    if "undo_id" not in made:
        return steps | {"remove": left}
    try:
        client.call("apple_undo", {"id": made["undo_id"], "confirm": True})
    except ToolFailedError as error:
        return steps | {"remove": f"{error} {left}"}
    return steps | {"remove": "ok"}


def _read_back(client: HostClient, ref: str | None) -> str:
    deadline = time.monotonic() + STORE_LAG_SECONDS
    while ref:
        try:
            result = client.call("apple_get", {"refs": [ref]})
            return "ok" if result["items"] else result["degraded"][0]["reason"]
        except ToolFailedError as error:
            if time.monotonic() > deadline:
                return str(error)
            time.sleep(POLL_SECONDS)
    return "The app gave no ref."
