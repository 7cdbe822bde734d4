"""The compressed protobuf messages in which Notes keeps bodies, tables and transcripts."""

from __future__ import annotations

import zlib
from functools import cache
from typing import Any

# A novel, with its merge history, unpacks to a few megabytes.
MAX_UNPACKED_BYTES = 16 * 2**20
GZIP_OR_ZLIB = zlib.MAX_WBITS | 32

# Message -> field -> (number, type); "[]" marks a repeated field. Apple publishes no .proto, so the names are ours.
# Text is `bytes`, so that one bad byte cannot cost a note. So are runs and objects, which are counted before they
# are parsed.
SCHEMA: dict[str, dict[str, tuple[int, str]]] = {
    "Body": {"versions": (2, "BodyVersion[]")},
    "BodyVersion": {"string": (3, "String")},
    "String": {"text": (2, "bytes"), "runs": (5, "bytes[]")},
    "Run": {
        "length": (1, "uint32"),
        "paragraph": (2, "Paragraph"),
        "font": (3, "Font"),
        "weight": (5, "int32"),
        "underline": (6, "int32"),
        "strike": (7, "int32"),
        "baseline": (8, "int32"),
        "link": (9, "bytes"),
        "attachment": (12, "Attachment"),
        "highlight": (14, "int32"),
    },
    "Paragraph": {
        "kind": (1, "int32"),
        "indent": (4, "int32"),
        "checklist": (5, "Checklist"),
        "start": (7, "int32"),
        "quote": (8, "int32"),
    },
    "Checklist": {"id": (1, "bytes"), "done": (2, "int32")},
    "Font": {"weight": (3, "int32")},
    "Attachment": {"id": (1, "bytes"), "uti": (2, "bytes")},
    "Mergeable": {"versions": (2, "MergeableVersion[]")},
    "MergeableVersion": {"graph": (3, "bytes")},
    "Graph": {"objects": (3, "bytes[]"), "keys": (4, "bytes[]"), "types": (5, "bytes[]"), "uuids": (6, "bytes[]")},
    "Object": {
        "register": (1, "Register"),
        "dictionary": (6, "Dictionary"),
        "string": (10, "String"),
        "map": (13, "Map"),
        "ordered_set": (16, "OrderedSet"),
    },
    "Ref": {"integer": (2, "uint64"), "number": (3, "double"), "text": (4, "bytes"), "object": (6, "uint32")},
    "Register": {"value": (2, "Ref")},
    "Dictionary": {"entries": (1, "DictionaryEntry[]")},
    "DictionaryEntry": {"key": (1, "Ref"), "value": (2, "Ref")},
    "Map": {"type": (1, "uint32"), "entries": (3, "MapEntry[]")},
    "MapEntry": {"key": (1, "uint32"), "value": (2, "Ref")},
    "OrderedSet": {"ordering": (1, "Ordering")},
    "Ordering": {"array": (1, "Array"), "names": (2, "Dictionary")},
    "Array": {"slots": (2, "Slot[]")},
    "Slot": {"index": (1, "uint32"), "uuid": (2, "bytes")},
}


class DecodeError(ValueError):
    """A blob is damaged, in an unknown format or past a limit. The message never quotes it."""


def unpack(blob: bytes) -> bytes:
    """Decompress a blob, stopping at `MAX_UNPACKED_BYTES`."""
    inflater = zlib.decompressobj(GZIP_OR_ZLIB)
    try:
        data = inflater.decompress(blob, MAX_UNPACKED_BYTES + 1)
    except zlib.error as error:
        raise DecodeError("it is not intact gzip data") from error
    if len(data) > MAX_UNPACKED_BYTES:
        raise DecodeError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB")
    if not inflater.eof:
        raise DecodeError("its data is cut short")
    return data


def parse(name: str, data: bytes) -> Any:
    """`data` as the message of that name in `SCHEMA`."""
    types, malformed = _protobuf()
    try:
        return types[name].FromString(data)
    except malformed as error:
        raise DecodeError("its data is malformed") from error


def message(name: str, /, **fields: object) -> Any:
    """A new message of that name in `SCHEMA`."""
    return _protobuf()[0][name](**fields)


def text_of(data: bytes) -> str:
    return data.decode(errors="replace")


@cache
def _protobuf() -> tuple[dict[str, Any], type[Exception]]:
    """A class for each message, and the error that they raise. Built here so that there is no generated code."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
    from google.protobuf.message import DecodeError as MalformedError

    file = descriptor_pb2.FileDescriptorProto(name="notes.proto", syntax="proto2")
    for name, fields in SCHEMA.items():
        described = file.message_type.add(name=name)
        for field_name, (number, declared) in fields.items():
            kind = declared.removesuffix("[]")
            field = described.field.add(name=field_name, number=number)
            field.label = field.LABEL_OPTIONAL if kind == declared else field.LABEL_REPEATED
            if kind in SCHEMA:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool()), MalformedError
