"""The object graph behind tables and transcripts (`ZMERGEABLEDATA1`), whose objects name each other by index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pomona_notes.decoders.wire import DecodeError, parse, text_of

# Ten hours of speech come to about 800,000.
MAX_OBJECTS = 1_000_000
# A sound graph is read about twice over. One whose objects all point at the same large one would be read for ever.
MAX_PASSES = 16
MAX_INDIRECTIONS = 4

T = TypeVar("T")


class Graph:
    def __init__(self, data: bytes) -> None:
        graph = parse("Graph", data)
        if max(map(len, (graph.objects, graph.keys, graph.types))) > MAX_OBJECTS:
            raise DecodeError(f"it has more than {MAX_OBJECTS:,} objects")
        self._objects: Sequence[bytes] = graph.objects
        self._uuids: Sequence[bytes] = graph.uuids
        self._keys = [text_of(key) for key in graph.keys]
        self._types = [text_of(name) for name in graph.types]
        self._bytes_left = MAX_PASSES * len(data)

    def maps(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The type and the fields of every map."""
        for data in self._objects:
            found = parse("Object", data)
            if found.HasField("map"):
                yield _at(self._types, found.map.type), self._fields(found.map)

    def object(self, ref: Any) -> Any:
        """The `Object` message that a ref points at."""
        if ref is None or not ref.HasField("object"):
            raise DecodeError("a part of it is missing")
        data = _at(self._objects, ref.object)
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            raise DecodeError("it repeats its parts beyond reason")
        return parse("Object", data)

    def uuid(self, ref: Any) -> bytes:
        """The UUID that a ref stands for."""
        index = self._fields(self.object(ref).map).get("UUIDIndex")
        if index is None:
            raise DecodeError("a part of it is missing")
        return _at(self._uuids, index.integer)

    def text(self, ref: Any) -> str:
        """The text that a ref leads to; empty if it is unset."""
        value = self._value(ref)
        return value if isinstance(value, str) else ""

    def number(self, ref: Any) -> float:
        """The number that a ref leads to; zero if it is unset."""
        value = self._value(ref)
        return value if isinstance(value, float) else 0.0

    def _value(self, ref: Any) -> str | float | None:
        """Follow a ref through the registers, NSStrings and NSNumbers that wrap its value."""
        for _ in range(MAX_INDIRECTIONS):
            if ref is None:
                break
            if not ref.HasField("object"):
                return text_of(ref.text) if ref.HasField("text") else float(ref.number or ref.integer)
            target = self.object(ref)
            if target.HasField("string"):
                return text_of(target.string.text)
            if target.HasField("register"):
                ref = target.register.value
            else:
                fields = self._fields(target.map)
                ref = fields.get("self", fields.get("doubleValue"))
        return None

    def _fields(self, found: Any) -> dict[str, Any]:
        return {_at(self._keys, entry.key): entry.value for entry in found.entries}


def _at(items: Sequence[T], index: int) -> T:
    if index >= len(items):
        raise DecodeError("a part of it is missing")
    return items[index]
