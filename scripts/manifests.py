"""The manifests for Claude Code and Claude Desktop, from plugin.toml."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import Any

from pomona.relay.bootstrap import PYTHONS

ROOT = Path(__file__).resolve().parents[1]
LAUNCHER = "host/launch.py"


def product() -> dict[str, Any]:
    return tomllib.loads((ROOT / "plugin.toml").read_text(encoding="utf-8"))


def manifests() -> dict[Path, str]:
    spec = product()
    server = _server("${CLAUDE_PLUGIN_ROOT}")
    server["env"]["POMONA_RUNTIME_DIR"] = "${CLAUDE_PLUGIN_DATA}"
    plugin = {**_identity(), "userConfig": _options(), "mcpServers": {spec["server"]: server}}
    marketplace = {
        "name": spec["name"],
        "owner": {"name": spec["author"]},
        "description": spec["description"],
        "plugins": [{"name": spec["name"], "source": "./", "description": spec["description"]}],
    }
    files = {"plugin.json": plugin, "marketplace.json": marketplace}
    return {ROOT / ".claude-plugin" / name: json.dumps(value, indent=2) + "\n" for name, value in files.items()}


def bundle_manifest() -> dict[str, Any]:
    return {
        "manifest_version": "0.4",
        **_identity(),
        "server": {"type": "uv", "entry_point": LAUNCHER, "mcp_config": _server("${__dirname}")},
        "user_config": _options(),
        "tools_generated": True,
        "compatibility": {"platforms": ["darwin"]},
    }


def _identity() -> dict[str, Any]:
    spec = product()
    fields = ("name", "version", "description", "license", "keywords")
    return {**{key: spec[key] for key in fields}, "author": {"name": spec["author"]}}


def _options() -> dict[str, Any]:
    return {name: {k: v for k, v in each.items() if k != "variable"} for name, each in product()["options"].items()}


def _server(root: str) -> dict[str, Any]:
    return {
        "command": "uv",
        # No project and no config: uv must write nothing beside the source, and heed nothing in the client's folder.
        "args": ["run", "--no-project", "--no-config", "--python", PYTHONS, f"{root}/{LAUNCHER}"],
        "env": {each["variable"]: f"${{user_config.{name}}}" for name, each in product()["options"].items()},
    }
