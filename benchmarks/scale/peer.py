"""The peer, apple-mail-mcp 0.5.0, on the same mail. `make bench` installs it in an environment of its own."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import mcp

from pomona_mail.testing import MailBuilder

SYNC_SECONDS = 15
"""It compares its index with the store when it starts, and is given time to finish."""


@dataclass(frozen=True)
class Peer:
    program: Path
    home: Path
    folder: Path

    def index(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        accounts = [{"name": name, "id": key} for key, (name, _) in MailBuilder(self.home).accounts().items()]
        osascript = self.folder / "osascript"
        osascript.write_text(f"#!/bin/sh\necho '{json.dumps(accounts)}'\n")
        osascript.chmod(0o700)
        subprocess.run([self.program, "index"], env=self._environ, check=True, capture_output=True)

    @asynccontextmanager
    async def searching(self) -> AsyncIterator[Callable[[str], Awaitable[object]]]:
        server = mcp.StdioServerParameters(command=str(self.program), args=["serve"], env=self._environ)
        async with mcp.Client(server, mode="legacy") as client:

            async def search(query: str) -> object:
                result = await client.call_tool("search", {"query": query, "limit": 10})
                if result.is_error:
                    raise RuntimeError(result.content)
                return result

            yield search

    @property
    def _environ(self) -> dict[str, str]:
        return {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "APPLE_MAIL_INDEX_PATH": f"{self.folder}/index.db",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "FASTMCP_SHOW_SERVER_BANNER": "false",
            "FASTMCP_LOG_LEVEL": "ERROR",
        }
