"""docs/reference.md: every tool and setting, from the code."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel

from pomona.api import Authority, Settings
from pomona.config.layers import CoreSettings, config_key, marker, variable_name
from pomona.core.host import Host
from pomona.core.plugins import installed
from pomona.tools.served import ServedTool

OWN_WORDS = "Where an app has its own word for folders, such as `MAILBOXES`, its section gives the name to use.\n"
INTRODUCTION = """\
# Reference

Generated from the code by `make generate`. A required argument is **bold**, and ✎ marks a write tool.
[search.md](search.md) explains queries and dates, [settings.md](settings.md) who decides a setting, and
[writing.md](writing.md) `dry_run` and `confirm`.
"""


def reference() -> str:
    with TemporaryDirectory() as folder:
        own = [point for point in installed() if point.dist and point.dist.name == "pomona-mcp"]
        host = Host(Path(folder), {"HOME": folder}, own)
    lines = [INTRODUCTION, "## Host\n", *_tools(tool for tool in host.tools.values() if tool.surface is None)]
    lines += _settings(CoreSettings, None, CoreSettings.model_fields)
    lines += ["## Settings of every app\n", OWN_WORDS, *_settings(Settings, "<app>", Settings.model_fields)]
    for name, plugin in host.plugins.items():
        lines += [f"## {name.title()}\n", *_tools(tool for tool in host.tools.values() if tool.surface == name)]
        model = plugin.settings_class
        own_fields = [
            field
            for field, info in model.model_fields.items()
            if field not in Settings.model_fields
            or config_key(model, field) != field
            or info.default != Settings.model_fields[field].default
        ]
        lines += _settings(model, name, own_fields) if own_fields else []
    return "\n".join(lines)


def _tools(tools: Iterable[ServedTool]) -> Iterator[str]:
    yield "| Tool | Arguments | Does |\n|---|---|---|"
    for tool in tools:
        required = tool.schema.get("required", ())
        arguments = [_argument(name, schema, name in required) for name, schema in tool.schema["properties"].items()]
        yield _row(f"`{tool.name}`{' ✎' if tool.tool.writes else ''}", ", ".join(arguments), tool.description)
    yield ""


def _argument(name: str, schema: dict[str, Any], required: bool) -> str:
    choices = f" ({' / '.join(map(str, schema['enum']))})" if "enum" in schema else ""
    return (f"**`{name}`**" if required else f"`{name}`") + choices


def _settings(model: type[BaseModel], surface: str | None, fields: Iterable[str]) -> Iterator[str]:
    yield "| Variable | Key in the config file | Default | Rule | Meaning |\n|---|---|---|---|---|"
    for name in fields:
        info = model.model_fields[name]
        authority = marker(info, Authority)
        variable = "" if authority is Authority.CONFIG else f"`{variable_name(model, surface, name)}`"
        default = "" if info.default in (None, ()) else f"`{json.dumps(info.default, default=str)}`"
        rule = authority.value if authority else ""
        yield _row(variable, f"`{config_key(model, name)}`", default, rule, info.description or "")
    yield ""


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
