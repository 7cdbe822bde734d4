"""When, in a recording, the words of a hit are spoken."""

from __future__ import annotations

from pomona.api import as_clock, one_line
from pomona.index.items import Item


def moment_in(item: Item, before: str, passage: str, offset: int) -> dict[str, object]:
    """The fields for a hit. `before` is the item's text up to `passage`, and `offset` counts in `one_line(passage)`."""
    line = before.count("\n")
    for words in map(one_line, passage.split("\n")[:-1]):
        offset -= len(words) + 1 if words else 0
        if offset < 0:
            break
        line += 1
    if line >= len(item.moments):
        return {}
    return {"at": as_clock(item.moments[line]), "at_seconds": item.moments[line]}
