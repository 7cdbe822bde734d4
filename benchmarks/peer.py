"""The peer, apple-mail-mcp 0.5.0, on the same mail. `make bench` installs it in an environment of its own."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import mcp

from benchmarks.harness import Timings, report
from pomona_mail.testing import MailBuilder

SYNC_SECONDS = 15
"""It compares its index with the store when it starts, and is given time to finish."""


async def measure_peer(program: Path, home: Path, queries: Sequence[str]) -> None:
    with TemporaryDirectory(prefix="pomona-peer-") as folder:
        accounts = [{"name": name, "id": key} for key, (name, _) in MailBuilder(home).accounts().items()]
        osascript = Path(folder, "osascript")
        osascript.write_text(f"#!/bin/sh\necho '{json.dumps(accounts)}'\n")
        osascript.chmod(0o700)
        environ = {
            "PATH": f"{folder}:{os.environ['PATH']}",
            "HOME": str(home),
            "APPLE_MAIL_INDEX_PATH": f"{folder}/index.db",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "FASTMCP_SHOW_SERVER_BANNER": "false",
            "FASTMCP_LOG_LEVEL": "ERROR",
        }
        started = time.perf_counter()
        subprocess.run([program, "index"], env=environ, check=True, capture_output=True)
        report("Peer: mail searchable by keyword", f"{time.perf_counter() - started:.1f} s")
        server = mcp.StdioServerParameters(command=str(program), args=["serve"], env=environ)
        async with mcp.Client(server, mode="legacy") as client:
            await client.call_tool("search", {"query": "warm"})
            time.sleep(SYNC_SECONDS)
            for name, form in (("keyword", "{}"), ("phrase", '"{}"')):
                milliseconds = []
                for query in queries:
                    started = time.perf_counter()
                    result = await client.call_tool("search", {"query": form.format(query), "limit": 10})
                    milliseconds.append((time.perf_counter() - started) * 1000)
                    if result.is_error:
                        raise RuntimeError(result.content)
                report(f"Peer: {name} search in mail", Timings(milliseconds))
