"""The checks of `pomona doctor --try-writes`. Each gives `ok`, `skipped: ` and why, or else what went wrong."""

from __future__ import annotations

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pomona.relay.client import HostClient, ToolFailedError
from pomona.setup import SetupError, service

OK = "ok"
SKIPPED = "skipped: "
STORE_LAG_SECONDS = 20
SERVICE_START_SECONDS = 30
POLL_SECONDS = 0.5

Trial = Mapping[str, Any]
Steps = Iterator[tuple[str, str]]


def failed(outcome: str) -> bool:
    return outcome != OK and not outcome.startswith(SKIPPED)


def prelude(surfaces: Mapping[str, Any]) -> str:
    """The probe of Automation goes through `osascript` and the prelude, and needs no grant."""
    states = [
        probe.get("state") for each in surfaces.values() for probe in each["probes"] if probe["name"] == "automation"
    ]
    if not states:
        return f"{SKIPPED}none of these apps is scripted."
    if set(states) <= {"granted", "denied", "not_asked", "unknown"}:
        return OK
    return "A script gave no answer. `pomona doctor` shows the error."


def live_read(client: HostClient, trial: Trial) -> str:
    try:
        result = client.call(trial["tool"], trial["arguments"])
    except ToolFailedError as error:
        return str(error)
    if result.get("running") is False:
        return f"{SKIPPED}the app is closed. Open it, and try again."
    return _degradation(result) or OK


def scratch_item(client: HostClient, make: Trial, edit: Trial | None) -> Steps:
    try:
        made = client.call(make["tool"], make["arguments"])
    except ToolFailedError as error:
        yield "make", str(error)
        return
    yield "make", OK
    ref = made.get("ref") or made.get("items", [{}])[0].get("ref")
    read = _read_back(client, ref, _mark(make)) if ref else "The app gave no ref."
    yield "read back", read
    if edit and read == OK:
        yield from _edit(client, ref, edit)
    elif edit:
        yield "edit", f"{SKIPPED}the item was not read back."
    removed = _undo(client, made)
    yield "remove", removed if removed == OK else f"{removed} The scratch item is still there: remove it in the app."


def launch_agent(data_dir: Path) -> str:
    """An installed service is only looked at. A trial one gets an empty data folder, and is installed twice."""
    if not shutil.which("launchctl"):
        return f"{SKIPPED}this system has no launchctl."
    if service.plist_path().exists():
        return OK if service.status(data_dir)["running"] else "It is installed, but not running for this data folder."
    with tempfile.TemporaryDirectory(prefix="pomona-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)

        def running() -> str:
            return OK if service.status(scratch)["running"] else "launchctl took the job, but no host came up."

        try:
            for _ in range(2):
                service.install(scratch)
                if (outcome := _soon(running, SERVICE_START_SECONDS)) != OK:
                    return outcome
        except SetupError as error:
            return str(error)
        finally:
            service.uninstall(scratch)
    return OK


def _edit(client: HostClient, ref: str, edit: Trial) -> Steps:
    try:
        edited = client.call(edit["tool"], {"ref": ref, **edit["arguments"]})
    except ToolFailedError as error:
        yield "edit", str(error)
        return
    yield "edit", OK
    yield "read the edit back", _read_back(client, ref, _mark(edit))
    yield "undo the edit", (undone := _undo(client, edited))
    if undone == OK:
        yield "read the undo back", _read_back(client, ref, _mark(edit), present=False)


def _undo(client: HostClient, write: Mapping[str, Any]) -> str:
    if "undo_id" not in write:
        return "The write cannot be undone."
    try:
        status = client.call("apple_undo", {"id": write["undo_id"], "confirm": True})["status"]
    except ToolFailedError as error:
        return str(error)
    return OK if status == "undone" else f"The undo is {status}."


def _mark(trial: Trial) -> str:
    """The first text among the arguments, which the item must then show."""
    return next((value for value in trial["arguments"].values() if isinstance(value, str)), "")


def _read_back(client: HostClient, ref: str, mark: str, *, present: bool = True) -> str:
    """A degraded read does not count: it may have come through Apple Events, and not from the app's store."""

    def read() -> str:
        try:
            result = client.call("apple_get", {"refs": [ref]})
        except ToolFailedError as error:
            return str(error)
        if problem := _degradation(result):
            return problem
        shown = json.dumps(mark)[1:-1] in json.dumps(result["items"])
        return OK if shown == present else f"The store {'does not show' if present else 'still shows'} {mark!r}."

    return _soon(read, STORE_LAG_SECONDS)


def _degradation(result: Mapping[str, Any]) -> str:
    return " ".join(each["reason"] for each in result.get("degraded", ()))


def _soon(check: Callable[[], str], seconds: float) -> str:
    deadline = time.monotonic() + seconds
    while (outcome := check()) != OK and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return outcome
