"""The start of the Claude Code plugin and the Claude Desktop bundle, which bring the source but no environment.

Installing can outlast a client's 30 s. Then this answers for the host, says what it is waiting for, and hands the
connection over once the environment is ready.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from pomona import __version__
from pomona.relay import link
from pomona.relay.location import find_data_dir, make_private
from pomona.relay.stdio import Relay

PATIENCE_SECONDS = 20
METHOD_NOT_FOUND = -32601
STATUS_TOOL = "apple_diagnostics"
# Every dependency has a wheel for these on both kinds of Mac. uv downloads one if there is none.
PYTHONS = ">=3.11,<3.14"


class Environment:
    """A virtual environment with this copy of Pomona and the user's extra packages."""

    def __init__(self, source: Path, folder: Path, extras: list[str]) -> None:
        self.python = folder / "venv/bin/python"
        self.log = folder / "install.log"
        self._source = source
        self._folder = folder
        self._extras = extras
        self._record = folder / "installed.json"
        pins = hashlib.sha256((source / "constraints.txt").read_bytes()).hexdigest()
        self._wanted = {"pomona": __version__, "pins": pins, "extras": extras}

    @property
    def ready(self) -> bool:
        return self.python.exists() and self._installed() == self._wanted

    def install(self) -> None:
        """Of several clients, one installs and the others wait for it."""
        with (self._folder / "install.lock").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if self.ready:
                return
            uv = os.environ.get("UV") or shutil.which("uv") or "uv"
            venv = str(self.python.parents[1])
            keep = self.python.exists() and set(self._installed().get("extras", ())) <= set(self._extras)
            pip = [uv, "pip", "install", "--python", str(self.python), "--compile-bytecode"]
            python = sys.executable if sys.version_info < (3, 14) else PYTHONS
            steps = [
                [uv, "venv", "--allow-existing" if keep else "--clear", "--python", python, venv],
                # By a relative name: uv splits this option's value at spaces.
                [
                    *pip,
                    "--constraints",
                    "constraints.txt",
                    "--reinstall-package",
                    "pomona-mcp",
                    "--",
                    ".",
                    *self._extras,
                ],
            ]
            with self.log.open("wb") as log:
                for step in steps:
                    if subprocess.run(
                        step, cwd=self._source, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                    ).returncode:
                        return
            self._record.write_text(json.dumps(self._wanted), encoding="utf-8")
            link.stop(find_data_dir(os.environ))  # a running host has the plugins and the code of before

    def _installed(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._record.read_bytes()))
        except (OSError, ValueError):
            return {}


class WaitingRelay(Relay):
    def __init__(self, environment: Environment, installer: subprocess.Popen[bytes]) -> None:
        super().__init__(find_data_dir(os.environ), os.environ, sys.stdin.buffer, sys.stdout.buffer)
        self._environment = environment
        self._installer = installer
        self._stood_in = False
        self.installed = threading.Event()
        """Set when the installer has ended, for better or worse."""
        threading.Thread(target=self._announce, daemon=True).start()

    def answer_alone(self, message: dict[str, Any]) -> dict[str, Any] | None:
        if self.installed.is_set() and self._environment.ready:
            return None
        self._stood_in = True
        log = self._environment.log
        status = (
            "Pomona is still installing its dependencies, which it does once. Its tools follow; in Claude Desktop, "
            f"tell the user to restart it in a few minutes to see them. Progress: {log}"
        )
        if self.installed.is_set():
            status = f"Pomona could not install its dependencies. See {log}, then restart this client."
        results = {
            "initialize": {
                "protocolVersion": message.get("params", {}).get("protocolVersion"),
                "capabilities": {"tools": {"listChanged": True}},
                "serverInfo": {"name": "pomona", "version": __version__},
                "instructions": f"{status} Once they are there, start with apple_skill.",
            },
            "ping": {},
            "tools/list": {"tools": [{"name": STATUS_TOOL, "description": status, "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": json.dumps({"error": status})}], "isError": True},
        }
        if message.get("method") in results:
            return {"result": results[message["method"]]}
        return {"error": {"code": METHOD_NOT_FOUND, "message": status}}

    def _announce(self) -> None:
        self._installer.wait()
        self.installed.set()
        if self._stood_in:
            self.tell({"method": "notifications/tools/list_changed"})


def main(source: Path) -> None:
    for name, value in list(os.environ.items()):
        if name.startswith("POMONA_") and value.startswith("${"):  # an option that the client left unfilled
            del os.environ[name]
    for option, switch in (("POMONA_WRITES", "ALLOW_WRITES"), ("POMONA_ENABLE", "ENABLED")):
        for app in os.environ.pop(option, "").replace(",", " ").split():
            os.environ[f"APPLE_{app.upper()}_{switch}"] = "1"
    folder = make_private(Path(os.environ.get("POMONA_RUNTIME_DIR") or find_data_dir(os.environ) / "runtime"))
    packages = [each.strip() for each in os.environ.get("POMONA_PACKAGES", "").split(",") if each.strip()]
    environment = Environment(
        source, folder, [str(Path(each).expanduser()) if each[0] == "~" else each for each in packages]
    )
    if sys.argv[1:] == ["--install"]:
        environment.install()
        sys.exit(0 if environment.ready else f"The installation failed. See {shlex.quote(str(environment.log))}.")
    os.environ[link.PYTHON_VARIABLE] = str(environment.python)
    if environment.ready:
        Relay(find_data_dir(os.environ), os.environ, sys.stdin.buffer, sys.stdout.buffer).run()
        return
    # In a session of its own, so that it finishes even if the client gives up.
    command = [sys.executable, sys.argv[0], "--install"]
    quiet = subprocess.DEVNULL
    installer = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    relay = WaitingRelay(environment, installer)
    relay.installed.wait(PATIENCE_SECONDS)
    relay.run()
