"""Adding Pomona to an MCP client's configuration, at user scope, and taking it out again."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import sys
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from pomona.api.files import replace_file
from pomona.relay.location import find_data_dir, service_record
from pomona.setup import PROGRAM, SetupError

NAME = "pomona"
ROOT_KEY = "mcpServers"

EDITED = {
    "claude-desktop": "Library/Application Support/Claude/claude_desktop_config.json",
    "cursor": ".cursor/mcp.json",
    "lm-studio": ".lmstudio/mcp.json",
    "windsurf": ".codeium/windsurf/mcp_config.json",
}
# Their files hold credentials or comments, and are rewritten while they run: their own commands are safer.
PASTED = ("claude-code", "vscode", "codex")
# They cap the tools of all their servers together, and Pomona's alone would use up most of that.
TOOL_LIMITED = ("cursor", "windsurf", "vscode")
TOOLS_VARIABLE = "POMONA_TOOLS"

RESPONSIBLE = {
    "cursor": "Cursor",
    "lm-studio": "LM Studio",
    "windsurf": "Windsurf",
    "vscode": "Visual Studio Code",
    "claude-code": "the terminal or editor in which you run Claude Code",
    "codex": "the terminal or editor in which you run Codex, or the ChatGPT app if you use it there",
}


def client_name(typed: str) -> str:
    names = {name.replace("-", ""): name for name in (*EDITED, *PASTED)}
    if name := names.get("".join(filter(str.isalnum, typed.lower()))):
        return name
    raise SetupError(f"Unknown client {typed!r}. Valid: {', '.join(names.values())}.")


def program_to_grant(client: str) -> str:
    """Whom macOS charges with Pomona's reads. Claude Desktop passes that on to the command that it starts."""
    if client == "claude-desktop" or service_record(find_data_dir(os.environ)).exists():
        return str(Path(sys.executable).resolve())
    return RESPONSIBLE[client]


def server_entry(tools: str | None = None) -> dict[str, Any]:
    command, *arguments = [*PROGRAM, "serve"]
    entry: dict[str, Any] = {"command": command, "args": arguments}
    if os.environ.get("POMONA_DATA_DIR"):
        entry["env"] = {"POMONA_DATA_DIR": str(find_data_dir(os.environ))}
    if tools:
        entry.setdefault("env", {})[TOOLS_VARIABLE] = tools
    return entry


def command_to_paste(client: str, *, remove: bool, tools: str | None = None) -> str:
    entry = server_entry(tools)
    if client == "vscode" and remove:
        return f"# In VS Code, run “MCP: Open User Configuration” and delete “{NAME}”."
    if client == "vscode":
        return shlex.join(["code", "--add-mcp", json.dumps({"name": NAME, **entry})])
    program, scope = ("claude", ["--scope", "user"]) if client == "claude-code" else ("codex", [])
    if remove:
        return shlex.join([program, "mcp", "remove", *scope, NAME])
    settings = [word for key, value in entry.get("env", {}).items() for word in ("--env", f"{key}={value}")]
    return shlex.join([program, "mcp", "add", *scope, NAME, *settings, "--", entry["command"], *entry["args"]])


@dataclass(frozen=True)
class ClientFile:
    path: Path

    @classmethod
    def of(cls, client: str) -> ClientFile:
        return cls(Path.home() / EDITED[client])

    @property
    def state(self) -> str:
        if not self.path.parent.is_dir():
            return "not installed"
        try:
            return "connected" if NAME in self._parse(self._read()).get(ROOT_KEY, {}) else "not connected"
        except SetupError as error:
            return str(error)

    @property
    def tools(self) -> str | None:
        """The choice of tools that our entry has already."""
        entry = self._parse(self._read()).get(ROOT_KEY, {}).get(NAME, {})
        chosen: str | None = (entry.get("env") or {}).get(TOOLS_VARIABLE)
        return chosen

    def change(self, *, remove: bool, tools: str | None = None) -> dict[str, object]:
        """Only our own entry is touched, and settings that the user added to it are kept."""
        before = self._read()
        config = self._parse(before)
        servers = config.setdefault(ROOT_KEY, {})
        old = servers.get(NAME)
        if remove:
            servers.pop(NAME, None)
        else:
            entry = server_entry(tools)
            kept = old or {}
            servers[NAME] = kept | entry | {"args": entry["args"] + _own_flags(kept)}
            if "env" in entry:
                servers[NAME]["env"] = (kept.get("env") or {}) | entry["env"]
        if servers.get(NAME) == old:
            return {"changed": False, "file": str(self.path)}
        content = json.dumps(config, indent=2, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        backup = self.path.with_name(f"{self.path.name}.{time.time_ns()}.backup") if before else None
        try:
            if backup:
                shutil.copy2(self.path, backup)
            if self._read() != before:
                raise self._left_alone("changed while it was being edited", "Quit that app and try again.")
            replace_file(self.path, content)
        except OSError as error:
            raise self._left_alone(f"cannot be written ({error.strerror})", "Check its folder.") from error
        return {"changed": True, "file": str(self.path), **({"backup": str(backup)} if backup else {})}

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._left_alone(f"cannot be read ({error.strerror})", "Check its mode.") from error

    def _parse(self, content: bytes) -> dict[str, Any]:
        by_hand = f'Correct it, or add this under "{ROOT_KEY}" by hand: "{NAME}": {json.dumps(server_entry())}'
        try:
            config = json.loads(content if content.strip() else "{}", object_pairs_hook=_without_repeats)
        except ValueError as error:
            raise self._left_alone(f"is not plain JSON ({error})", by_hand) from error
        if not isinstance(config, dict) or not isinstance(config.get(ROOT_KEY, {}), dict):
            raise self._left_alone(f'is not an object with an object as "{ROOT_KEY}"', by_hand)
        if NAME in config.get(ROOT_KEY, {}) and not _is_ours(config[ROOT_KEY][NAME]):
            raise self._left_alone(f'has another server called "{NAME}"', "Rename or remove that one first.")
        return config

    def _left_alone(self, problem: str, hint: str) -> SetupError:
        return SetupError(f"{self.path} {problem}, so it is left alone. {hint}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice, and saving would drop one")
    return values


def _is_ours(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("args"), list):
        return False
    words = [Path(str(word)).name for word in (entry.get("command"), *entry["args"])]
    return (NAME, "serve") in pairwise(words)


def _own_flags(entry: dict[str, Any]) -> list[str]:
    """Such as `--surfaces notes`: dropping them would widen what the client sees."""
    arguments = list(entry.get("args", ["serve"]))
    return arguments[arguments.index("serve") + 1 :]
