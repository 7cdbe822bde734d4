"""Runs JXA scripts: one at a time for each app, with no shell, and for a bounded time."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pomona.api import App, AppleEventError, AppleEvents, OutcomeUnknownError, Script, ToolError
from pomona.system.watch import excused
from pomona.writing.failures import APP_BUSY, CancelledError, NoAnswerError, error_for

SCRIPTS = Path(__file__).parent / "scripts"
DEFAULT_TIMEOUT_SECONDS = 30
PREFLIGHT_SECONDS = 5
READ_RETRY_SECONDS = 1.5
SNAPSHOT_SECONDS = 30
FAILED_SNAPSHOT_SECONDS = 3
MAX_SNAPSHOTS = 64
MIN_OPEN_SECONDS = 1
CANCEL_POLL_SECONDS = 0.1
APPLES_OSASCRIPT = Path("/usr/bin/osascript")
SCREEN_SUFFIX = ".screen"
"""Another program in osascript's place shows dialogs if a file with its name and this suffix is beside it."""

IfClosed = Literal["fail", "launch", "proceed"]
_ERROR_NUMBER = re.compile(r"\((-?\d{1,6})\)\s*$")
_REPORT = re.compile(rb"^pomona-item (.*)\n", re.MULTILINE)


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes


class Lane(AppleEvents):
    def __init__(self, osascript: Path, home: Path) -> None:
        self.execute: Callable[..., Finished] = self._spawn
        """Runs a script's text on a request, as `_spawn` does. `pomona.testing` puts its stand-in here."""
        self.has_screen: Callable[[], bool] = lambda: (
            (sys.platform == "darwin" and osascript == APPLES_OSASCRIPT) or Path(f"{osascript}{SCREEN_SUFFIX}").exists()
        )
        self.patience: dict[App, float] = {}
        """The timeout for an app's snapshots. They belong to no call, so it is that of the last client to need one."""
        self._osascript = osascript
        self._home = home
        self._queues: defaultdict[App, threading.RLock] = defaultdict(threading.RLock)
        self._snapshots: dict[tuple[Script, str], tuple[float, Any]] = {}

    @excused()
    def run(
        self,
        script: Script,
        values: Mapping[str, object],
        if_closed: IfClosed,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
        cancelled: threading.Event | None = None,
        *,
        by_item: bool = False,
    ) -> Any:
        """With `by_item`, the script returns `each(...)`, and a timeout keeps the outcomes that it had reported."""
        queue = self._queues[script.app]
        if not queue.acquire(timeout=timeout):
            reason = f"{script.app.name} is still busy with earlier requests, so this one was not sent."
            raise NoAnswerError(reason, f"Look for a dialog in {script.app.name}, then try again.")

        def once() -> Any:
            if cancelled and cancelled.is_set():
                raise CancelledError
            return self._once(script, values, if_closed, timeout, by_item=by_item and script.effect != "read")

        try:
            try:
                return once()
            except AppleEventError as error:
                if error.number != APP_BUSY or script.effect != "read":
                    raise
            time.sleep(READ_RETRY_SECONDS)
            return once()
        finally:
            if script.effect != "read":
                self.forget(script.app)
            queue.release()

    @excused()
    def show(self, script: Script, values: Mapping[str, object], timeout: float, cancelled: threading.Event) -> Any:
        """Run a script that waits for the user, one at a time. Cancelling stops it; running late is `TimeoutError`."""
        queue, deadline = self._queues[script.app], time.monotonic() + timeout
        while not queue.acquire(timeout=CANCEL_POLL_SECONDS):
            if cancelled.is_set() or time.monotonic() > deadline:
                raise TimeoutError
        try:
            if cancelled.is_set():
                raise CancelledError
            request = _encode({"bundleId": script.app.bundle_id, "ifClosed": "proceed", "input": values}).encode()
            return unwrap(script, _outcome(script, self.execute(_source(script), request, timeout, cancelled)))
        except TimeoutError:
            raise
        except OSError as error:
            raise self._not_available(error) from error
        finally:
            queue.release()

    def snapshot(self, script: Script, values: Mapping[str, object] | None = None) -> Any:
        if script.effect != "read":
            raise ValueError("a snapshot is a read")
        key = (script, _encode(values or {}))
        expires, result = self._snapshots.get(key, (0.0, None))
        if time.monotonic() >= expires:
            started = time.monotonic()
            try:
                fresh = self.run(script, values or {}, "fail", self.patience.get(script.app, DEFAULT_TIMEOUT_SECONDS))
                result, life = (result if fresh == result else fresh), float(SNAPSHOT_SECONDS)
            except AppleEventError as error:
                # The longer it took to fail, the longer other searches are spared the same wait.
                result, life = error, FAILED_SNAPSHOT_SECONDS + 4 * (time.monotonic() - started)
            if len(self._snapshots) >= MAX_SNAPSHOTS:
                self._snapshots = {}
            self._snapshots[key] = (time.monotonic() + life, result)
        if isinstance(result, AppleEventError):
            raise result.with_traceback(None)
        return result

    def forget(self, app: App) -> None:
        self._snapshots = {key: kept for key, kept in list(self._snapshots.items()) if key[0].app != app}

    def permission(self, app: App) -> int:
        """0 if events to the app are allowed, or else the error that one would meet. It waits in no queue."""
        script = Script(app, SCRIPTS / "automation.js")
        return int(self._once(script, {"bundleId": app.bundle_id}, "proceed", PREFLIGHT_SECONDS))

    def _once(
        self,
        script: Script,
        values: Mapping[str, object],
        if_closed: IfClosed,
        timeout: float,
        *,
        by_item: bool = False,
    ) -> Any:
        app = script.app
        # An app that never opens must be told apart from a write that got no answer, so it has half of the time.
        opening = {"ifClosed": if_closed, "openSeconds": max(timeout / 2, MIN_OPEN_SECONDS)}
        request = _encode({"bundleId": app.bundle_id, **opening, "byItem": by_item, "input": values}).encode()
        try:
            finished = self.execute(_source(script), request, timeout)
        except TimeoutError as timed_out:
            reason = f"{app.name} did not answer within {timeout:g} s, so the script was stopped. It may be hung, "
            reason += "or a permission dialog may be waiting."
            if outcomes := _reported(timed_out, reason):
                return outcomes
            raise _no_answer(script, reason) from None
        except OSError as error:
            raise self._not_available(error) from error
        return unwrap(script, _outcome(script, finished))

    def _not_available(self, error: OSError) -> NoAnswerError:
        reason = f"Apple Events are not available: {self._osascript} cannot be run ({error.strerror})."
        return NoAnswerError(reason, "They need a Mac. If this is one, correct POMONA_OSASCRIPT.")

    def _spawn(self, source: str, request: bytes, timeout: float, stop: threading.Event | None = None) -> Finished:
        with subprocess.Popen(
            [self._osascript, "-l", "JavaScript", "-e", source],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"PATH": "/usr/bin:/bin", "HOME": str(self._home)},
            process_group=0,
        ) as child:
            if stop:
                threading.Thread(target=_kill_when, args=[stop, child], daemon=True).start()
            try:
                stdout, stderr = child.communicate(request, timeout)
            except subprocess.TimeoutExpired as expired:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                raise TimeoutError(expired.stderr or b"") from None
        return Finished(child.returncode, stdout, stderr)


def _kill_when(stop: threading.Event, child: subprocess.Popen[bytes]) -> None:
    while child.returncode is None:
        if stop.wait(CANCEL_POLL_SECONDS):
            child.kill()
            return


def unwrap(script: Script, outcome: Mapping[str, Any]) -> Any:
    """The value in a script's outcome, or in one of those that its `each` gave. Otherwise its error is raised."""
    if "value" in outcome:
        return outcome["value"]
    if refused := outcome.get("refused"):
        raise ToolError(refused["error"], refused.get("hint"))
    if failed := outcome.get("failed"):
        raise error_for(script, failed.get("number"), failed.get("message", ""))
    if reason := outcome.get("unanswered"):
        raise OutcomeUnknownError(reason, script.app)
    raise ToolError(f"Not tried, since {script.app.name} had stopped answering.", "This one is safe to repeat.")


def _reported(timed_out: TimeoutError, reason: str) -> list[Mapping[str, Any]]:
    """The outcomes of a stopped script's `each`, from its standard error: the item that it was at is unknown."""
    reports = [json.loads(line) for line in _REPORT.findall(timed_out.args[0] if timed_out.args else b"")]
    outcomes = [report["outcome"] for report in reports]
    if not reports or len(outcomes) >= reports[0]["of"]:
        return []
    return [*outcomes, {"unanswered": reason}, *[{"skipped": True}] * (reports[0]["of"] - len(outcomes) - 1)]


def _outcome(script: Script, finished: Finished) -> Mapping[str, Any]:
    said = _REPORT.sub(b"", finished.stderr).decode(errors="replace").strip()
    if finished.status and (number := _ERROR_NUMBER.search(said)):
        return {"failed": {"number": int(number[1]), "message": said}}
    with suppress(ValueError):
        outcome = json.loads(finished.stdout)
        if isinstance(outcome, dict) and outcome.keys() & {"value", "refused", "failed"}:
            return outcome
    raise _no_answer(script, f"osascript ended with status {finished.status} and no answer from {script.app.name}.")


def _no_answer(script: Script, reason: str) -> ToolError:
    if script.effect == "read":
        return NoAnswerError(reason, f"Look at {script.app.name}, then try again.")
    return OutcomeUnknownError(reason, script.app)


@cache
def _source(script: Script) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in (SCRIPTS / "prelude.js", *script.shared, script.path))


def _encode(values: Mapping[str, object]) -> str:
    return json.dumps(values, default=lambda value: value.isoformat() if isinstance(value, date) else os.fspath(value))
