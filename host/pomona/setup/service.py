"""The host as a LaunchAgent, which holds Full Disk Access once for every client."""

from __future__ import annotations

import hashlib
import json
import os
import plistlib
import shutil
import subprocess
import sys
import time
from pathlib import Path

from pomona.api.files import replace_file
from pomona.relay.link import greet
from pomona.relay.location import make_private, service_record
from pomona.setup import SetupError

LABEL = "dev.pomona.host"
FORMAT_VERSION = 1
RESTART_SECONDS = 2
STILL_LOADED = 5
UNLOAD_SECONDS = 30  # launchd gives a job 20 s to end
RETRY_SECONDS = 0.25


def plist_path() -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"


def install(data_dir: Path) -> None:
    earlier = plist_path().read_bytes() if plist_path().exists() else None
    _launchctl("bootout", f"{_domain()}/{LABEL}")  # fails unless it was installed before
    job = {
        "Label": LABEL,
        "ProgramArguments": [sys.executable, "-P", "-m", "pomona.server"],
        "EnvironmentVariables": {"POMONA_DATA_DIR": str(data_dir)},
        "StandardErrorPath": str(make_private(make_private(data_dir) / "logs") / "service.stderr"),
        "KeepAlive": True,
        "ThrottleInterval": RESTART_SECONDS,
    }
    replace_file(plist_path(), plistlib.dumps(job))
    if problem := _bootstrap():
        hint = "Run this in a desktop session."
        if earlier is None:
            plist_path().unlink()
            service_record(data_dir).unlink(missing_ok=True)
        else:
            replace_file(plist_path(), earlier)
            hint += " The earlier installation is kept, and starts at your next login."
        raise SetupError(f"launchctl would not start the service: {problem}. {hint}")
    record = {"version": FORMAT_VERSION, "python": sys.executable, **_identity(Path(sys.executable))}
    replace_file(service_record(data_dir), json.dumps(record).encode())


def uninstall(data_dir: Path) -> None:
    _launchctl("bootout", f"{_domain()}/{LABEL}")
    plist_path().unlink(missing_ok=True)
    service_record(data_dir).unlink(missing_ok=True)


def status(data_dir: Path) -> dict[str, object]:
    link = greet(data_dir, "status", {})
    if link:
        link.close()
    warning = lost_grant(data_dir)
    return {
        "installed": plist_path().exists(),
        "running": bool(link and link.greeting.get("service")),
        "program_to_grant": str(Path(sys.executable).resolve()),
        **({"warning": warning} if warning else {}),
    }


def lost_grant(data_dir: Path) -> str | None:
    """macOS ties a grant to a binary's path and content, and still shows it as on after an upgrade has voided it."""
    try:
        record = json.loads(service_record(data_dir).read_bytes())
        python = Path(record["python"])
    except (OSError, ValueError, KeyError):
        return None
    if python.exists() and _identity(python).items() <= record.items():
        return None
    return (
        f"The service's Python has changed since it was installed (it was {record.get('program')}), which loses Full "
        "Disk Access. Run `pomona service install`, remove the old entry in System Settings and add the program named."
    )


def _identity(python: Path) -> dict[str, str]:
    return {"program": str(python.resolve()), "sha256": hashlib.sha256(python.read_bytes()).hexdigest()}


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _bootstrap() -> str | None:
    """What went wrong, if anything. `bootout` returns before the old job is gone, and until then this fails."""
    deadline = time.monotonic() + UNLOAD_SECONDS
    while True:
        finished = _launchctl("bootstrap", _domain(), str(plist_path()))
        if finished.returncode != STILL_LOADED or time.monotonic() > deadline:
            return (finished.stderr.strip() or f"status {finished.returncode}") if finished.returncode else None
        time.sleep(RETRY_SECONDS)


def _launchctl(*arguments: str) -> subprocess.CompletedProcess[str]:
    program = shutil.which("launchctl")
    if program is None:
        raise SetupError("launchctl was not found: the service needs macOS. Elsewhere, clients start the host.")
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
