"""A chunk's keyword vector as the catalogue stores it: its terms' ids as uint32, and then their weights as float16."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Mapping

from pomona.index.chunking import Chunk
from pomona.index.vectors import Sparse

_ID, _WEIGHT = struct.Struct("<I"), struct.Struct("<e")
_TERM_BYTES = _ID.size + _WEIGHT.size


def pack(chunk: Chunk, ids: Mapping[str, int]) -> bytes:
    return struct.pack(f"<{len(chunk.terms)}I", *map(ids.__getitem__, chunk.terms)) + chunk.weights


def unpack(packed: bytes) -> Sparse:
    count = len(packed) // _TERM_BYTES
    numbers = struct.unpack(f"<{count}I{count}e", packed)
    return Sparse(list(numbers[:count]), list(numbers[count:]))


def weigher(terms: Iterable[int]) -> Callable[[bytes], dict[int, float]]:
    """Reads the weights of a query's few terms out of a vector, without unpacking its hundred others."""
    wanted = [(term, _ID.pack(term)) for term in terms]

    def weigh(packed: bytes) -> dict[int, float]:
        end, found = len(packed) // _TERM_BYTES * _ID.size, {}
        for term, needle in wanted:
            at = packed.find(needle, 0, end)
            while at > 0 and at % _ID.size:  # the end of one id and the start of the next
                at = packed.find(needle, at + 1, end)
            if at >= 0:
                found[term] = _WEIGHT.unpack_from(packed, end + at // _ID.size * _WEIGHT.size)[0]
        return found

    return weigh
