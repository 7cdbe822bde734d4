"""Keeping many entries in little memory."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Sequence
from itertools import chain

from pomona.api.source import Entry

BLOCK_ENTRIES = 250


class PackedEntries:
    """Entries that are kept for long. As objects they take five times the room: 100 MB for a lifetime of messages."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._count = len(entries)
        blocks = (entries[start : start + BLOCK_ENTRIES] for start in range(0, len(entries), BLOCK_ENTRIES))
        self._blocks = [pickle.dumps(list(zip(*block, strict=True))) for block in blocks]

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Entry]:
        return chain.from_iterable(map(_unpacked, self._blocks))

    def part(self, start: int, count: int) -> list[Entry]:
        """Up to `count` of them, from the one at `start`."""
        first, skipped = divmod(start, BLOCK_ENTRIES)
        blocks = self._blocks[first : (start + count - 1) // BLOCK_ENTRIES + 1]
        return [entry for block in blocks for entry in _unpacked(block)][skipped : skipped + count]


def _unpacked(block: bytes) -> Iterator[Entry]:
    return map(Entry, *pickle.loads(block))
