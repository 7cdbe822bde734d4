"""`pomona serve`: copies an MCP client's stdio to the host's socket, and outlives the host."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from pomona.relay.link import MAX_MESSAGE_BYTES, Link, connect
from pomona.relay.location import HostError

DRAIN_SECONDS = 60
INVALID_REQUEST = -32600
INTERNAL_ERROR = -32603
HOST_GONE = (
    "Pomona's host stopped while it handled this request; the next request starts another. A read can simply be "
    "repeated. A write may or may not have happened: check before repeating it."
)
_ID = re.compile(rb'"id"\s*:\s*(-?\d{1,20}|"[\w.:-]{1,200}")')


class Relay:
    def __init__(self, data_dir: Path, environ: Mapping[str, str], stdin: BinaryIO, stdout: BinaryIO) -> None:
        self._data_dir = data_dir
        self._environ = environ
        self._stdin = stdin
        self._stdout = stdout
        self._state = threading.Condition()
        self._link: Link | None = None
        self._in_flight: set[int | str] = set()
        self._handshake: list[bytes] = []
        self._handshake_id: int | str | None = None
        self._handshake_refused = False
        """A modern client tries the old handshake when a host is slow to start. Replayed, it would lock it out."""

    def run(self) -> None:
        while line := self._stdin.readline(MAX_MESSAGE_BYTES):
            if len(line) == MAX_MESSAGE_BYTES:
                self._refuse_oversized(line)
            elif line.strip():
                self._forward(line if line.endswith(b"\n") else line + b"\n")
        with self._state:
            self._state.wait_for(lambda: not self._in_flight, DRAIN_SECONDS)

    def answer_alone(self, message: dict[str, Any]) -> dict[str, Any] | None:
        """The `result` or `error` for a message that must not go to the host."""
        return None

    def tell(self, message: Mapping[str, object]) -> None:
        self._write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def _forward(self, line: bytes) -> None:
        message = _parse(line)
        method = message.get("method")
        request = _id(message.get("id")) if method else None
        if method == "initialize":
            self._handshake_id, self._handshake_refused = request, False
        if method == "notifications/cancelled" and isinstance(message.get("params"), dict):
            self._settle(_id(message["params"].get("requestId")))
        if (answer := self.answer_alone(message)) is not None:
            if request is not None:
                self.tell({"id": request, **answer})
        # Only a request brings the host back, so that `pomona stop` holds until someone needs it.
        elif self._link or request is not None or not self._handshake:
            try:
                self._send(line, request)
            except (HostError, OSError) as error:
                self._fail(request, INTERNAL_ERROR, str(error))
        if method == "initialize":
            self._handshake = [line]
        elif method == "notifications/initialized":
            self._handshake[1:] = [line]

    def _send(self, line: bytes, request: int | str | None) -> None:
        while True:
            link = self._link or self._reconnect()
            with self._state:
                if link is not self._link:  # it died just now, before this request was in flight
                    continue
                if request is not None:
                    self._in_flight.add(request)
            with suppress(OSError):  # then the reader sees the end too, and fails what is in flight
                link.send(line)
            return

    def _reconnect(self) -> Link:
        link = connect(self._data_dir, self._environ)
        for line in () if self._handshake_refused else self._handshake:
            link.send(line)
            if "id" in _parse(line):
                link.receive()  # the client has had its answer already
        self._link = link
        threading.Thread(target=self._copy_answers, args=[link], daemon=True).start()
        return link

    def _copy_answers(self, link: Link) -> None:
        for line in link:
            self._write(line)
            if "method" not in (message := _parse(line)):
                if self._handshake_id is not None and message.get("id") == self._handshake_id:
                    self._handshake_id, self._handshake_refused = None, "error" in message
                self._settle(_id(message.get("id")))
        with self._state:
            self._link = None
            for request in list(self._in_flight):
                self._fail(request, INTERNAL_ERROR, HOST_GONE)
        link.close()

    def _refuse_oversized(self, start: bytes) -> None:
        rest = start
        while rest and not rest.endswith(b"\n"):
            rest = self._stdin.readline(MAX_MESSAGE_BYTES)
        found = _ID.search(start[:500]) or _ID.search(rest[-500:])
        message = f"The request is larger than {MAX_MESSAGE_BYTES >> 20} MB. Send less."
        self._fail(json.loads(found[1]) if found else None, INVALID_REQUEST, message)

    def _fail(self, request: int | str | None, code: int, message: str) -> None:
        if request is not None:
            self.tell({"id": request, "error": {"code": code, "message": message}})
            self._settle(request)

    def _settle(self, request: int | str | None) -> None:
        with self._state:
            self._in_flight -= {request}
            self._state.notify_all()

    def _write(self, line: bytes) -> None:
        with self._state, suppress(OSError):  # a client that has gone closes stdin too, which ends the relay
            self._stdout.write(line)
            self._stdout.flush()


def _parse(line: bytes) -> dict[str, Any]:
    """Only to follow the ids. Judging a message is the host's job."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def _id(value: object) -> int | str | None:
    return value if isinstance(value, int | str) else None
