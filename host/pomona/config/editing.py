"""Changing one value in `config.toml`, with the user's comments and layout left as they are."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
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
    key, lines = _spelling(table, key), text.removesuffix("\n").split("\n")
    if value is None:
        if key not in table:
            return
        tidier = _without(lines, key)
        del table[key]
    else:
        tidier = iter(()) if key in table else _with(lines, key, tomlkit.item(value).as_string())
        table[key] = value
    # tomlkit drops a removed line's comment, and adds a key below the comments that introduce the next section. So
    # an edit of one line is preferred, wherever it means the same.
    edited = tomlkit.dumps(document)
    meant = tomllib.loads(edited)
    texts = ("\n".join([*each, ""]) for each in tidier)
    try:
        replace_file(path, next((each for each in texts if _means(each, meant)), edited).encode())
    except OSError as error:
        raise ToolError(f"Could not save {path}: {error.strerror}.", "It is unchanged. Check the disk.") from error


def _without(lines: list[str], key: str) -> Iterator[list[str]]:
    """A line that has a comment is commented out, and `_with` brings it back."""
    for at, line in enumerate(lines):
        if key in line:
            yield [*lines[:at], *([f"# {line}"] if "#" in line else []), *lines[at + 1 :]]


def _with(lines: list[str], key: str, value: str) -> Iterator[list[str]]:
    """In place of its commented-out line, or else directly below its section's last setting."""
    commented_out = re.compile(rf"# ([^#=]*{re.escape(key)}[\"']?\s*=\s*)[^#]*?(\s*#.*)")
    for at, line in enumerate(lines):
        if match := commented_out.fullmatch(line):
            yield [*lines[:at], f"{match[1]}{value}{match[2]}", *lines[at + 1 :]]
    for at in range(len(lines), -1, -1):
        if at == 0 or lines[at - 1].partition("#")[0].strip():
            yield [*lines[:at], f"{key} = {value}", *lines[at:]]


def _means(text: str, meant: dict[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == meant
    except tomllib.TOMLDecodeError:
        return False


def _spelling(table: Any, name: str) -> str:
    return next((str(key) for key in table if key.lower().replace("-", "_") == name), name)
