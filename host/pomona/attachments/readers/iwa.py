"""iWork's archives since 2013: protobuf messages in blocks of Snappy. Their text needs no schema."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from pomona.attachments.readers.archive import Archive

_BLOCK_HEADER_BYTES = 4


class Record(NamedTuple):
    id: int
    type: int
    data: bytes


def records(archive: Archive, name: str) -> Iterator[Record]:
    data, at = b"".join(_blocks(archive, name)), 0
    while at < len(data):
        length, at = _varint(data, at)
        header, at = data[at : at + length], at + length
        for payload in field(header, 2):
            [length] = field(payload, 3)
            yield Record(field(header, 1)[0], field(payload, 1)[0], data[at : at + length])
            at += length


def field(message: bytes, *path: int) -> list[Any]:
    """The values of a field, or of a field within it."""
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    fields: Any = UnknownFieldSet(Empty.FromString(message))
    values = [each.data for each in fields if each.field_number == path[0]]
    return [inner for value in values for inner in field(value, *path[1:])] if path[1:] else values


def _blocks(archive: Archive, name: str) -> Iterator[bytes]:
    from cramjam import snappy

    data, at = archive.read(name), 0
    while at < len(data):
        start = at + _BLOCK_HEADER_BYTES
        at = start + int.from_bytes(data[at + 1 : start], "little")
        archive.spend(_varint(data, start)[0])
        yield bytes(snappy.decompress_raw(data[start:at]))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 64, 7):
        byte, at = data[at], at + 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value, at
