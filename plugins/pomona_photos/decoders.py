"""The library's binary values: places, and the two search indexes' ways to name a photo and its words."""

from __future__ import annotations

import struct
from contextlib import suppress
from functools import lru_cache

from pomona.api import KeyedArchive
from pomona_photos.models import Place

_AREAS = ("mapItem", "sortedPlaceInfos")
_UUID_HALVES = struct.Struct("<qq")


@lru_cache(maxsize=1024)  # photos that follow each other are mostly of one place
def decode_place(blob: bytes) -> Place | None:
    """None for a damaged one, which costs the photo only its place."""
    try:
        archive = KeyedArchive(blob)
    except ValueError:
        return None
    named = [archive.text(*_AREAS, number, "name") for number in range(archive.count(*_AREAS))]
    city, state, country = (archive.text("postalAddress", key) for key in ("_city", "_state", "_country"))
    areas = tuple(dict.fromkeys(filter(None, [*named, city, state, country])))
    address = archive.text("addressString") or ""
    name = ", ".join(dict.fromkeys(filter(None, [*areas[:1], city, country]))) or address
    return Place(name, areas or (address,), address) if name else None


def uuid_of(low: int, high: int) -> str:
    digits = _UUID_HALVES.pack(low, high).hex().upper()  # several times as fast as `UUID`, for every photo
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def uuid_halves(uuid: str) -> tuple[int, ...]:
    with suppress(ValueError, struct.error):
        return _UUID_HALVES.unpack(bytes.fromhex(uuid.replace("-", "")))
    return ()


def decode_lexemes(blob: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{len(blob) // 4}I", blob)
