"""What the catalogue gives back: items and their passages."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Generic, NamedTuple, TypeVar

from pomona.api import Booking, BookingKind, Category, Document, Participant

FILE_SEPARATOR = "\n\n"
ATTACHED = "attached"
"""The field that marks an item with attachments, readable or not: a new format may read them."""

T = TypeVar("T")


class _kept(Generic[T]):
    """`cached_property` without the lock that it has in Python 3.11. A search would take that hundreds of times."""

    def __init__(self, compute: Callable[[Item], T]) -> None:
        self._compute = compute

    def __get__(self, item: Item, _: object) -> T:
        value = item.__dict__[self._compute.__name__] = self._compute(item)
        return value


class IndexedFile(NamedTuple):
    """An attachment whose text follows the item's own."""

    id: str
    name: str
    signature: str
    start: int


@dataclass
class Item:
    id: int
    surface: str
    key: str
    title: str
    date: float | None
    copy_of: str | None
    problem: str | None
    encoded_fields: str
    revision: str

    @_kept
    def fields(self) -> dict[str, Any]:
        decoder = _DECODER if '"$time"' in self.encoded_fields else _PLAIN_DECODER
        fields: dict[str, Any] = decoder.raw_decode(self.encoded_fields)[0]
        return fields

    @property
    def containers(self) -> tuple[str, ...]:
        return tuple(self.fields.get("containers", ()))

    @_kept
    def people(self) -> tuple[Participant, ...]:
        return tuple(Participant(*person) for person in self.fields.get("people", ()))

    @property
    def handles(self) -> list[str]:
        return [*(person[0] for person in self.fields.get("people", ())), *self.fields.get("quoted", ())]

    @_kept
    def category(self) -> Category | None:
        return Category(name) if (name := self.fields.get("category")) else None

    @_kept
    def is_by_machine(self) -> bool:
        return self.category is not None and self.category.is_machine

    @property
    def bookings(self) -> tuple[Booking, ...]:
        return tuple(map(_decode_booking, self.fields.get("bookings", ())))

    @property
    def tags_only(self) -> bool:
        return '"tags_only":' in self.encoded_fields and "tags_only" in self.fields

    @property
    def moments(self) -> Sequence[float]:
        return self.fields.get("moments", ()) if '"moments":' in self.encoded_fields else ()

    @_kept
    def author(self) -> Participant | None:
        for handle, name, role in self.fields.get("people", ()):
            if role == "from":
                return Participant(handle, name, role)
        return None

    @_kept
    def is_chat_line(self) -> bool:
        return not self.title and "thread" in self.fields

    @property
    def files(self) -> list[IndexedFile]:
        has_files = '"files":' in self.encoded_fields  # most items are spared the decoding
        return [IndexedFile(*each) for each in self.fields.get("files", ())] if has_files else []

    def body(self, text: str) -> str:
        """The item's stored text without that of its attachments."""
        return text[: files[0].start - len(FILE_SEPARATOR)] if (files := self.files) else text

    def file_at(self, offset: int) -> IndexedFile | None:
        return next((file for file in reversed(self.files) if file.start <= offset), None)

    def file_texts(self, text: str) -> dict[str, str]:
        """The attachments' parts of the stored text, by signature."""
        files = self.files
        ends = [*(file.start - len(FILE_SEPARATOR) for file in files[1:]), len(text)]
        return {file.signature: text[file.start : end] for file, end in zip(files, ends, strict=False)}


class Passage(NamedTuple):
    chunk: int
    start: int
    text: str
    item: Item


def encode_fields(document: Document, files: Sequence[IndexedFile]) -> str:
    names = ("containers", "people", "thread", "url", "labels", "details", "quoted", "category", "tags_only", "moments")
    fields = {name: value for name in names if (value := getattr(document, name))}
    if document.bookings:
        fields["bookings"] = [
            {name: value for name, value in vars(each).items() if value} for each in document.bookings
        ]
    if document.attachments:
        fields[ATTACHED] = True
    return _ENCODER.encode(fields | {"files": files} if files else fields)


def _encode(value: object) -> object:
    if isinstance(value, datetime):
        return {"$time": value.isoformat()}
    if isinstance(value, set | frozenset):
        return sorted(value)
    return dict(value) if isinstance(value, Mapping) else str(value)


def _decode_booking(stored: dict[str, Any]) -> Booking:
    days = {name: date.fromisoformat(day) for name in ("start", "end") if isinstance(day := stored.get(name), str)}
    fields: dict[str, Any] = stored | days | {"kind": BookingKind(stored["kind"])}
    return Booking(**fields)


def _decode_time(value: dict[str, Any]) -> object:
    return datetime.fromisoformat(value["$time"]) if "$time" in value else value


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_encode)
_DECODER = json.JSONDecoder(object_hook=_decode_time)
_PLAIN_DECODER = json.JSONDecoder()
