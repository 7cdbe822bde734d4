"""Changing one value in `config.toml`, with the user's comments and layout left as they are."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tomlkit

from pomona.api import ToolError
from pomona.api.files import replace_file
from pomona.config.layers import FORMAT_VERSION, ConfigFile


def set_setting(path: Path, section: str | None, key: str, value: object) -> None:
    """None removes the setting. A file that does not parse is left alone, and a crash leaves the old one whole."""
    ConfigFile.read(path)
    text = path.read_text(encoding="utf-8-sig") if path.exists() else f"version = {FORMAT_VERSION}\n"
    document = tomlkit.parse(text)
    table: Any = document.setdefault(_spelling(document, section), tomlkit.table()) if section else document
    if value is None:
        table.pop(_spelling(table, key), None)
    else:
        table[_spelling(table, key)] = value
    try:
        replace_file(path, tomlkit.dumps(document).encode())
    except OSError as error:
        raise ToolError(f"Could not save {path}: {error.strerror}.", "It is unchanged. Check the disk.") from error


def _spelling(table: Any, name: str) -> str:
    return next((str(key) for key in table if key.lower().replace("-", "_") == name), name)
