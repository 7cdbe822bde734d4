"""Reaching the host, and starting one if there is none.

A connection opens with one line each way. The client says `{"version", "request", "environ"}`; the host answers
`{"status": "ready" | "leaving", "version", "pid"}`. After `ready` to the request `mcp`, the socket carries MCP;
to `ui`, it carries `{"port"}` and the web app's address, and holds the web app open.

A host has the grants of the client that started it. Any other client adds `"guest": true`, and is told the paths that
the host is `refused`. If it can open one itself, it asks the host to `yield`, and starts the next.
"""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pomona import __version__
from pomona.relay.location import HostError, make_private, service_record, socket_path, take_lock

START_SECONDS = 60
SERVICE_SECONDS = 6
PYTHON_VARIABLE = "POMONA_PYTHON"
"""The interpreter for a new host, when the relay runs outside Pomona's environment."""
POLL_SECONDS = 0.02
MAX_MESSAGE_BYTES = 32 * 1024 * 1024
SETTING_PREFIXES = ("POMONA_", "APPLE_", "SYNTH_")
FOR_THE_USER = {"POMONA_READER": "user"}
"""In the environment of `pomona doctor` and the web app, whose diagnostics may name what is excluded."""
SETTING_NAMES = ("HOME", "TZ", "OPENAI_API_KEY")


class Link:
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._reader = connection.makefile("rb")
        self.greeting: dict[str, Any] = {}

    def send(self, line: bytes) -> None:
        self._socket.sendall(line)

    def receive(self) -> bytes:
        """One line; empty once the host has gone."""
        try:
            line = self._reader.readline()
        except (OSError, ValueError):
            return b""
        return line if line.endswith(b"\n") else b""

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.receive, b"")

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.close()
        self._socket.close()


def _may_be_a_setting(variable: str) -> bool:
    """Misspelt ones too, so that the host can refuse an exclusion that would otherwise be lost."""
    name = variable.upper()
    is_scope = "EXCLU" in name or name.endswith(("_ACCOUNTS", "_FOLDERS", "_SURFACES"))
    return is_scope or name.startswith(SETTING_PREFIXES) or variable in SETTING_NAMES


def greet(data_dir: Path, request: str, environ: Mapping[str, str], *, guest: bool = False) -> Link | None:
    """Say hello to the running host. None if there is none."""
    settings = {key: value for key, value in environ.items() if _may_be_a_setting(key)}
    connection = socket.socket(socket.AF_UNIX)
    link = Link(connection)
    try:
        connection.settimeout(START_SECONDS)
        connection.connect(str(socket_path(data_dir)))
        hello = {"version": __version__, "request": request, "environ": settings, "guest": guest}
        link.send(json.dumps(hello).encode() + b"\n")
        link.greeting = json.loads(link.receive())
    except (OSError, ValueError):
        link.close()
        return None
    connection.settimeout(None)
    return link


def connect(data_dir: Path, environ: Mapping[str, str], request: str = "mcp") -> Link:
    make_private(data_dir)
    deadline = time.monotonic() + START_SECONDS
    # A host started from here would lack the service's grant, so launchd gets a moment to bring that one back.
    own_turn = time.monotonic() + (SERVICE_SECONDS if service_record(data_dir).exists() else 0)
    started: subprocess.Popen[bytes] | None = None
    while time.monotonic() < deadline:
        if link := greet(data_dir, request, environ, guest=started is None or started.returncode is not None):
            better_placed = any(map(_can_open, link.greeting.get("refused", ())))
            if link.greeting["status"] == "ready" and not better_placed:
                return link
            link.close()
            if better_placed and (asked := greet(data_dir, "yield", {})):
                asked.close()
        elif started and started.returncode:
            said = _output_path(data_dir).read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            raise HostError(f"The host could not start: {said}. See {_output_path(data_dir)}.")
        elif time.monotonic() >= own_turn and (lock := take_lock(data_dir)) is not None:
            started = _start_host(data_dir, environ, lock)
        time.sleep(POLL_SECONDS)
    raise HostError(f"The host did not answer within {START_SECONDS} s. See the logs in {data_dir / 'logs'}.")


def stop(data_dir: Path) -> bool:
    """Ask the host to leave, and wait until it has. False if none was running."""
    deadline = time.monotonic() + START_SECONDS
    asked = False
    while data_dir.is_dir() and time.monotonic() < deadline:
        if not asked and (link := greet(data_dir, "stop", {})):
            link.close()
            asked = True
        elif (lock := take_lock(data_dir)) is not None:
            os.close(lock)
            return asked
        time.sleep(POLL_SECONDS)
    if data_dir.is_dir():
        raise HostError(f"The host did not stop within {START_SECONDS} s. Its process id is in {data_dir}/host.lock.")
    return False


def _can_open(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _output_path(data_dir: Path) -> Path:
    return data_dir / "logs" / "host.stderr"


def _start_host(data_dir: Path, environ: Mapping[str, str], lock: int) -> subprocess.Popen[bytes]:
    """The child inherits the lock, so of clients that start at the same instant only one starts a host."""
    try:
        make_private(data_dir / "logs")
        with _output_path(data_dir).open("wb") as output:
            child = subprocess.Popen(
                [environ.get(PYTHON_VARIABLE) or sys.executable, "-P", "-m", "pomona.server", str(lock)],
                env={**environ, "POMONA_DATA_DIR": str(data_dir)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[lock],
                start_new_session=True,  # it outlives this client
            )
    finally:
        os.close(lock)
    threading.Thread(target=child.wait, daemon=True).start()
    return child
