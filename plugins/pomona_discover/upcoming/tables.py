"""Tables, whose headings can stand far from the dates that they explain."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

_CELL_BREAK = re.compile(r" *\t\s*")


def with_headings_beside(text: str) -> str:
    """Each value under a heading becomes a line of its own, "heading: value"."""
    if "\t" not in text:
        return text
    lines: list[str] = []
    for _, group in groupby((_CELL_BREAK.split(line.strip()) for line in text.split("\n")), key=len):
        rows = list(group)
        lines += _labelled(rows[0], rows[1:]) if _has_headings(rows) else _joined(rows)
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


def _joined(rows: Sequence[list[str]]) -> Iterator[str]:
    """A row of two days above a row of two times is read down each column: it is a start and an end."""
    for is_paired, group in groupby(rows, key=_is_a_pair):
        if is_paired:
            yield " - ".join(", ".join(column) for column in zip(*group, strict=True))
        else:
            yield from map(" ".join, group)


def _is_a_pair(row: list[str]) -> bool:
    shapes = {re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell)) for cell in row}
    return len(row) == 2 and len(shapes) == 1 and _has_figures(row[0])


def _has_figures(text: str) -> bool:
    return any(map(str.isdecimal, text))
