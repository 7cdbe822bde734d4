"""The command line's MCP client. The SDK's would add most of a second to every command."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from pomona import __version__
from pomona.relay.link import MAX_MESSAGE_BYTES, connect
from pomona.relay.location import HostError

PROTOCOL_VERSION = "2025-11-25"

OnProgress = Callable[[dict[str, Any]], None]


class ToolFailedError(Exception):
    def __init__(self, payload: dict[str, Any]) -> None:
        super().__init__(" ".join(filter(None, (payload.get("error"), payload.get("hint")))))
        self.payload = payload


class HostClient:
    def __init__(self, data_dir: Path, environ: Mapping[str, str], name: str = "pomona-cli") -> None:
        self._link = connect(data_dir, environ)
        self._ids = count(1)
        self.pictures: list[dict[str, str]] = []
        """Those that came with the last result, each with `mimeType` and its `data` in base64."""
        client = {"name": name, "version": __version__}
        self._request("initialize", {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> HostClient:
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def list_tools(self) -> list[dict[str, Any]]:
        return list(self._request("tools/list", {})["tools"])

    def call(self, tool: str, arguments: Mapping[str, Any], on_progress: OnProgress | None = None) -> dict[str, Any]:
        meta = {"_meta": {"progressToken": tool}} if on_progress else {}
        result = self._request("tools/call", {"name": tool, "arguments": arguments, **meta}, on_progress)
        payload: dict[str, Any] = json.loads(result["content"][0]["text"])
        self.pictures = [each for each in result["content"] if each["type"] == "image"]
        if result.get("isError"):
            raise ToolFailedError(payload)
        return payload

    def _request(self, method: str, params: Mapping[str, Any], on_progress: OnProgress | None = None) -> Any:
        self._send({"id": next(self._ids), "method": method, "params": params})
        for message in map(json.loads, self._link):
            if "error" in message:
                raise HostError(f"The host could not take the request: {message['error']['message']}.")
            if "result" in message:
                return message["result"]
            if on_progress and message.get("method") == "notifications/progress":
                on_progress(message["params"])
        raise HostError("The host stopped before it answered. Run the command again.")

    def _send(self, message: Mapping[str, Any]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode(errors="replace")
        if len(line) >= MAX_MESSAGE_BYTES:
            raise HostError(f"The request is larger than {MAX_MESSAGE_BYTES // 2**20} MB. Send less at a time.")
        self._link.send(line + b"\n")
