"""`attributedBody`: an NSAttributedString in NSArchiver's typedstream format.

The one maintained library for it is LGPL, and loses a whole message to a single 64-bit attribute.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urljoin

HEADER = b"\x04\x0bstreamtyped\x81\xe8\x03"
UTF16_MARK = b"\xff\xfe"
INT16, INT32, FLOAT, NEW, NIL, END, INT64 = range(0x81, 0x88)
TAGS = range(0x80, 0x92)
FIRST_REFERENCE = -110
MAX_DEPTH = 32

_WIDTHS = {INT16: 2, INT32: 4, INT64: 8}
_STRING_TYPE = bytes([NEW, 1]) + b"+"


class DecodeError(ValueError):
    """The blob is damaged, or in a format that is not known."""


class Run(NamedTuple):
    """A stretch of text with the same attributes. It is measured in UTF-16 units."""

    start: int
    length: int
    attributes: Mapping[str, object]


def decode_text(blob: bytes) -> str:
    """The text alone. Its attributes are not read, which is thirty times quicker and survives damage to them."""
    if blob.startswith(UTF16_MARK):
        return blob.decode("utf-16", errors="replace")
    reader = _Reader(blob)
    # A type is spelt out only once, so the first is the text's. The same bytes can occur later, within UTF-8.
    at = blob.find(_STRING_TYPE, len(HEADER))
    if at < 0:
        raise DecodeError("it holds no string")
    reader.at = at + len(_STRING_TYPE)
    text = reader.counted()
    if reader.byte() != END:
        raise DecodeError("its text is not as long as it says")
    return text.decode(errors="replace")


def decode_runs(blob: bytes) -> list[Run]:
    root = decode_object(blob)
    if not isinstance(root, _Object) or not root.kind.endswith("AttributedString"):
        raise DecodeError("it is not an attributed string")
    runs: list[Run] = []
    dictionaries: dict[int, Mapping[str, object]] = {}
    start, values = 0, root.values[:0:-1]
    while values:
        match values[-3:]:
            case [dict() as attributes, int(length), int(number)]:  # only a dictionary's first use spells it out
                dictionaries[number] = attributes
                del values[-3:]
            case [*_, int(length), int(number)] if number in dictionaries:
                del values[-2:]
            case _:
                raise DecodeError("a run has no attributes")
        runs.append(Run(start, length, dictionaries[number]))
        start += length
    return runs


def decode_object(blob: bytes) -> object:
    """The root object. Foundation's strings, numbers, URLs, data and collections become Python's."""
    values = _Reader(blob).group(0)
    if len(values) != 1:
        raise DecodeError("it has no root object")
    return values[0]


@dataclass
class _Object:
    kind: str = ""
    values: list[Any] = field(default_factory=list, repr=False)

    def native(self) -> object:
        match self.kind.replace("Mutable", ""), self.values:
            case "NSString", [bytes(text)]:
                return text.decode(errors="replace")
            case "NSNumber" | "NSData", [_, value]:
                return value
            case "NSURL", [0, str(url)]:
                return url
            case "NSURL", [1, str(base), str(relative)]:
                try:
                    return urljoin(base, relative)
                except ValueError:
                    return relative
            case "NSArray", [_, *items]:
                return items
            case "NSDictionary", [_, *items]:
                return {key: value for key, value in zip(items[::2], items[1::2], strict=False) if isinstance(key, str)}
        return self


class _Reader:
    def __init__(self, blob: bytes) -> None:
        if not blob.startswith(HEADER):
            raise DecodeError("it is not a typedstream")
        self.blob = blob
        self.at = len(HEADER)
        self._strings: list[bytes] = []
        self._objects: list[object] = []
        """Objects, class names and C strings share one table, in order of first appearance."""

    def byte(self) -> int:
        return self._take(1)[0]

    def counted(self) -> bytes:
        return self._take(self._integer(self.byte(), signed=False))

    def group(self, depth: int) -> list[object]:
        """A string of type letters, then a value for each."""
        types = self._shared_string(self.byte()).decode("latin-1")
        if types.startswith("["):
            count = types[1:-2]
            if not (types.endswith("c]") and count.isdecimal() and len(count) < 10):
                raise DecodeError("it has an array that is not of bytes")
            return [self._take(int(count))]
        return [self._value(letter, depth) for letter in types]

    def _value(self, letter: str, depth: int) -> object:
        if letter == "+":
            return self.counted()
        head = self.byte()
        if letter == "@":
            return self._object(head, depth)
        if letter == "*":
            return self._c_string(head)
        if letter in "cCB":
            return int.from_bytes([head], signed=letter == "c")
        if letter in "fd" and head == FLOAT:
            return struct.unpack(f"<{letter}", self._take(struct.calcsize(letter)))[0]
        if letter in "silqfdSILQ":
            return self._integer(head, signed=letter.islower())
        raise DecodeError("it has a value of an unknown type")

    def _object(self, head: int, depth: int) -> object:
        if head != NEW:
            return None if head == NIL else self._earlier(self._objects, head)
        if depth > MAX_DEPTH:
            raise DecodeError("it is nested too deeply")
        slot = len(self._objects)
        self._objects.append(None)  # an object takes its place before its class does
        made = _Object(self._class())
        while self.blob[self.at : self.at + 1] != bytes([END]):
            made.values += self.group(depth + 1)
        self.at += 1
        self._objects[slot] = made.native()
        return self._objects[slot]

    def _class(self) -> str:
        """The name of a class. Its superclasses follow it, up to nil or one that is known."""
        names: list[object] = []
        while (head := self.byte()) == NEW:
            names.append(self._shared_string(self.byte()).decode("latin-1"))
            self._objects.append(names[-1])
            self._integer(self.byte(), signed=True)  # its version
        if head != NIL:
            names.append(self._earlier(self._objects, head))
        if not names or not isinstance(names[0], str):
            raise DecodeError("an object has no class")
        return names[0]

    def _c_string(self, head: int) -> object:
        if head != NEW:
            return None if head == NIL else self._earlier(self._objects, head)
        self._objects.append(self._shared_string(self.byte()))
        return self._objects[-1]

    def _shared_string(self, head: int) -> bytes:
        if head != NEW:
            known: bytes = self._earlier(self._strings, head)
            return known
        self._strings.append(self.counted())
        return self._strings[-1]

    def _earlier(self, table: list[Any], head: int) -> Any:
        index = self._integer(head, signed=True) - FIRST_REFERENCE
        if not 0 <= index < len(table):
            raise DecodeError("it refers to something that it does not hold")
        return table[index]

    def _integer(self, head: int, *, signed: bool) -> int:
        if head in _WIDTHS:
            return int.from_bytes(self._take(_WIDTHS[head]), "little", signed=signed)
        if head in TAGS:
            raise DecodeError("it has a tag where a number belongs")
        return head - 256 if signed and head > 127 else head

    def _take(self, count: int) -> bytes:
        end = self.at + count
        if end > len(self.blob):
            raise DecodeError("it ends too early")
        taken, self.at = self.blob[self.at : end], end
        return taken
