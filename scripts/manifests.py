"""Claude Code's plugin and marketplace manifests, from plugin.toml."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"


def product() -> dict[str, Any]:
    return tomllib.loads((ROOT / "plugin.toml").read_text(encoding="utf-8"))


def manifests() -> dict[Path, str]:
    spec = product()
    options = spec["options"]
    plugin = {
        **{key: spec[key] for key in ("name", "version", "description", "license", "keywords")},
        "author": {"name": spec["author"]},
        "userConfig": {name: {k: v for k, v in each.items() if k != "variable"} for name, each in options.items()},
        "mcpServers": {
            spec["server"]: {
                # Not `uv run`, which would write a lock file into the plugin's folder.
                "command": "uvx",
                "args": ["--from", PLUGIN_ROOT, "--constraints", f"{PLUGIN_ROOT}/constraints.txt", "pomona", "serve"],
                "env": {each["variable"]: f"${{user_config.{name}}}" for name, each in options.items()},
            }
        },
    }
    marketplace = {
        "name": spec["name"],
        "owner": {"name": spec["author"]},
        "description": spec["description"],
        "plugins": [{"name": spec["name"], "source": "./", "description": spec["description"]}],
    }
    files = {"plugin.json": plugin, "marketplace.json": marketplace}
    return {ROOT / ".claude-plugin" / name: json.dumps(value, indent=2) + "\n" for name, value in files.items()}
