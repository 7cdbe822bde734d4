"""Tables, whose headings can stand far from the dates that they explain."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

_CELL_BREAK = re.compile(r" *\t\s*")


def with_headings_beside(text: str) -> str:
    """Each value under a heading becomes a line of its own, "heading: value"."""
    if "\t" not in text:
        return text
    lines: list[str] = []
    for _, group in groupby((_CELL_BREAK.split(line.strip()) for line in text.split("\n")), key=len):
        rows = list(group)
        lines += _labelled(rows[0], rows[1:]) if _has_headings(rows) else map(" ".join, rows)
    return "\n".join(lines)


def _has_headings(rows: Sequence[list[str]]) -> bool:
    """Two columns are more often labels and their values, and a label has no figures."""
    if len(rows) < 2 or len(rows[0]) < 2 or _has_figures("".join(rows[0])):
        return False
    return len(rows[0]) > 2 or _has_figures(rows[1][0])


def _labelled(headings: list[str], rows: Sequence[list[str]]) -> list[str]:
    if len(headings) == 2:  # "Check-in" beside "Check-out", each above its day and its time
        rows = [[", ".join(column) for column in zip(*rows, strict=True)]]
    return [f"{heading}: {value}" for row in rows for heading, value in zip(headings, row, strict=True)]


def _has_figures(text: str) -> bool:
    return any(map(str.isdecimal, text))
