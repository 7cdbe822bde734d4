"""One host for a data folder: it accepts clients, makes way when it should, and leaves when idle."""

from __future__ import annotations

import asyncio
import gc
import json
import os
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import structlog

from pomona import __version__
from pomona.core.host import Host
from pomona.core.session import Session, keep_watches
from pomona.relay.link import MAX_MESSAGE_BYTES, POLL_SECONDS, greet
from pomona.relay.location import lock_path, make_private, socket_path, take_lock
from pomona.server.access import Access
from pomona.server.logs import configure_logging, set_log_level
from pomona.server.protocol import build_server, serve_mcp
from pomona.system.faults import describe
from pomona.system.memory import GC_ALLOCATIONS

HOUSEKEEPING_SECONDS = 30
YIELD_SECONDS = 20
GIL_TURN_SECONDS = 0.0002  # a search gives up the GIL for every row, and must get it back from the index job

log = structlog.get_logger()


def run(data_dir: Path, lock: int | None) -> NoReturn:
    """Without a lock this is the service, which takes over from any host that is not newer."""
    os.umask(0o077)
    os.environ.pop("TZ", None)  # it is that of whichever client came first
    time.tzset()
    is_service = lock is None
    while lock is None:
        if (running := greet(make_private(data_dir), "service", {})) is not None:
            running.close()
        lock = take_lock(data_dir, wait=running is not None)
        time.sleep(POLL_SECONDS)
    os.set_inheritable(lock, False)
    with suppress(OSError):  # the id is only for people to read, and a full disk must not stop live reads
        os.ftruncate(lock, 0)
        os.write(lock, f"{os.getpid()}\n".encode())
    configure_logging(data_dir / "logs")
    host = Host(data_dir, os.environ, is_service=is_service)
    set_log_level(host.settings.log_level)
    log.info("host started", version=__version__, plugins=list(host.plugins))
    sys.setswitchinterval(GIL_TURN_SECONDS)
    gc.freeze()
    gc.set_threshold(GC_ALLOCATIONS)
    gc.enable()
    keep_watches(host)
    asyncio.run(HostProcess(host, lock).serve())


class HostProcess:
    def __init__(self, host: Host, lock: int) -> None:
        self._host = host
        self._lock = lock
        self._access = Access(host)
        self._leaving = asyncio.Event()
        self._last_busy = time.monotonic()

    async def serve(self) -> NoReturn:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._leave, "signal")
        path = socket_path(self._host.data_dir)
        path.unlink(missing_ok=True)  # left by a host that was killed
        server = await asyncio.start_unix_server(self._accept, path, limit=MAX_MESSAGE_BYTES + 1)
        while not self._leaving.is_set():
            with suppress(TimeoutError):
                pause = min(HOUSEKEEPING_SECONDS, self._host.settings.idle_seconds / 2)
                await asyncio.wait_for(self._leaving.wait(), pause)
            self._housekeep()
        server.close()
        if self._owns_data_dir():
            path.unlink(missing_ok=True)
        try:
            self._host.close()
        finally:
            os._exit(0)  # a thread may be stuck in a download or a plugin, and would hold the lock for ever

    def _housekeep(self) -> None:
        self._host.indexer.embedder.unload_if_idle()
        self._host.reranker.unload_if_idle()
        self._host.indexer.resume()
        if not self._owns_data_dir():
            self._leave("data folder removed")
        elif self._is_needed():
            self._last_busy = time.monotonic()
        elif time.monotonic() - self._last_busy >= self._host.settings.idle_seconds:
            self._leave("idle")

    def _is_needed(self) -> bool:
        host = self._host
        watching = any(each.until.timestamp() > time.time() for each in host.keeper.watches.waiting())
        return bool(host.is_service or host.sessions or host.indexer.running or watching)

    def _owns_data_dir(self) -> bool:
        try:
            return os.path.samestat(os.fstat(self._lock), lock_path(self._host.data_dir).stat())
        except OSError:
            return False

    def _leave(self, reason: str) -> None:
        if not self._leaving.is_set():
            log.info("host leaving", reason=reason)
            self._leaving.set()

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            hello = json.loads(await reader.readline())
            if hello["request"] == "yield":
                await self._finish_calls()
            if reason := self._reason_to_make_way(hello):
                self._leave(reason)
            refused = await self._refused_paths(hello)
            leaving = self._leaving.is_set()
            writer.write(json.dumps(self._greeting(leaving) | refused).encode() + b"\n")
            if hello["request"] in _CONVERSATIONS and not leaving:
                await self._converse(hello, reader, writer)
        except Exception as error:  # one client's broken connection is no other's concern
            log.info("connection ended", **describe(error))
        finally:
            writer.close()

    async def _refused_paths(self, hello: dict[str, Any]) -> dict[str, list[str]]:
        """The service yields to no client: launchd would bring it back, and its gates are stricter."""
        if not hello.get("guest") or self._host.is_service or self._leaving.is_set():
            return {}
        return {"refused": await self._access.refused_paths(Session(self._host, hello["environ"]))}

    async def _finish_calls(self) -> None:
        """The other clients come back with their next request, but one that is under way would fail.

        One that only waits for a change loses nothing by that: its cursor holds for the next host.
        """
        host, deadline = self._host, time.monotonic() + YIELD_SECONDS
        while sum(each.calls_under_way for each in host.sessions) > len(host.waiters) and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)

    async def _converse(
        self, hello: dict[str, Any], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        session = Session(self._host, hello["environ"])
        self._host.sessions.add(session)
        try:
            await _CONVERSATIONS[hello["request"]](session, reader, writer)
        finally:
            self._host.sessions.discard(session)
            self._host.has_served = True
            self._last_busy = time.monotonic()

    def _reason_to_make_way(self, hello: dict[str, Any]) -> str | None:
        if hello["request"] == "stop":
            return "asked to stop"
        if hello["request"] == "yield" and not self._host.is_service:
            return "a client has access that this host lacks"
        if hello["request"] == "service" and _release(hello["version"]) >= _release(__version__):
            return "the service takes over"
        if hello["request"] not in _CONVERSATIONS:
            return None
        if _release(hello["version"]) > _release(__version__):
            return "a newer client arrived"
        if not self._owns_data_dir():
            return "data folder removed"
        if self._host.needs_fresh_start and not self._host.sessions:
            return "a new process may have the access or the settings that this one lacks"
        return None

    def _greeting(self, leaving: bool) -> dict[str, object]:
        return {
            "status": "leaving" if leaving else "ready",
            "version": __version__,
            "service": self._host.is_service,
            "pid": os.getpid(),
            "clients": len(self._host.sessions),
            "uptime_seconds": round(time.time() - self._host.started),
        }


async def _serve_web(session: Session, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    from pomona.web.serving import serving

    session.client_name = "web app"
    port = json.loads(await reader.readline())["port"]
    try:
        async with serving(session.host, session.environ, port, build_server) as address:
            writer.write(json.dumps(address).encode() + b"\n")
            await reader.read()
    except (OSError, OverflowError) as error:
        problem = f"Port {port} cannot be used: {error}. Close the other `pomona ui`, or choose another with --port."
        writer.write(json.dumps({"error": problem}).encode() + b"\n")


_CONVERSATIONS = {"mcp": serve_mcp, "ui": _serve_web}


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
