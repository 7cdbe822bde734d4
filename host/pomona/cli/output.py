"""Printing for people. What strangers wrote is shown as text: no markup, and no control codes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

console = Console(highlight=False, markup=False, emoji=False)
errors = Console(stderr=True, highlight=False, markup=False, emoji=False)


def text(value: object, style: str = "") -> Text:
    return Text(_CONTROL.sub(" ", str(value)), style)


def line(*parts: Text | str, indent: int = 0) -> None:
    joined = Text.assemble(*parts)
    if console.is_terminal:
        console.print(Padding(joined, (0, 0, 0, indent), expand=False))
    else:  # unwrapped, so that a path or a command can be searched for and pasted
        console.print(" " * indent + joined.plain, soft_wrap=True)


def print_error(error: Exception) -> None:
    errors.print(text("pomona: ", "bold red") + text(error), soft_wrap=True)
    for candidate in getattr(error, "payload", {}).get("candidates", ()):
        errors.print(text("  " + ", ".join(str(value) for value in candidate.values())), soft_wrap=True)


def print_degraded(result: Mapping[str, Any]) -> None:
    for gap in result.get("degraded", ()):
        line(text(f"! {gap['reason']} ", "yellow"), text(gap["hint"], "dim"))
