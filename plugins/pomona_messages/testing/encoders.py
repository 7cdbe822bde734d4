"""Writes the blobs that `decoders` read, for the builder."""

from __future__ import annotations

import plistlib
from collections.abc import Mapping, Sequence

from pomona_messages.decoders.typedstream import END, FIRST_REFERENCE, HEADER, INT16, INT32, INT64, NEW, NIL, TAGS

PART = "__kIMMessagePartAttributeName"


def encode_body(*runs: str | tuple[str, Mapping[str, object]]) -> bytes:
    """An `attributedBody`. A run is a text, or a text with attributes whose values are strings, integers or dicts."""
    pairs = [(run, {}) if isinstance(run, str) else run for run in runs if run]
    writer = _Writer()
    writer.begin("NSAttributedString", "NSObject")
    writer.value("".join(text for text, _ in pairs))
    for number, (text, attributes) in enumerate(pairs, 1):
        writer.shared("iI")
        writer.integer(number)
        writer.integer(len(text.encode("utf-16-le")) // 2)
        writer.value({PART: 0, **attributes})
    return bytes([*writer.out, END])


def encode_summary(versions: Sequence[tuple[float, str]] = (), unsent: Sequence[int] = (), parts: int = 1) -> bytes:
    """A `message_summary_info`, with the versions of the first part as (seconds since 2001, text)."""
    summary: dict[str, object] = {"amc": 0, "ust": True}
    if versions or unsent:
        summary["otr"] = {str(part): {"lo": part, "le": 1} for part in range(parts)}
    if versions:
        summary |= {"ep": [0], "ec": {"0": [{"d": seconds, "t": encode_body(text)} for seconds, text in versions]}}
    if unsent:
        summary["rp"] = list(unsent)
    return plistlib.dumps(summary, fmt=plistlib.FMT_BINARY)


def encode_link(url: str, title: str | None = None, summary: str | None = None) -> bytes:
    """The `payload_data` of a link preview."""
    objects: list[object] = ["$null"]

    def keep(value: object) -> plistlib.UID:
        if value is None:
            return plistlib.UID(0)
        objects.append({key: keep(each) for key, each in value.items()} if isinstance(value, dict) else value)
        return plistlib.UID(len(objects) - 1)

    metadata = {"originalURL": {"NS.base": None, "NS.relative": url}, "title": title, "summary": summary}
    top = {"root": keep({"richLinkMetadata": metadata})}
    archive = {"$archiver": "NSKeyedArchiver", "$version": 100000, "$top": top, "$objects": objects}
    return plistlib.dumps(archive, fmt=plistlib.FMT_BINARY)


class _Writer:
    def __init__(self) -> None:
        self.out = bytearray(HEADER)
        self._strings: dict[str, int] = {}
        self._classes: dict[str, int] = {}
        self._slots = 0

    def begin(self, *lineage: str) -> None:
        self.shared("@")
        self.out.append(NEW)
        self._slots += 1
        for name in lineage:
            if name in self._classes:
                self.integer(self._classes[name] + FIRST_REFERENCE)
                return
            self._classes[name] = self._slots
            self._slots += 1
            self.out.append(NEW)
            self.shared(name)
            self.integer(int(name == "NSString"))  # the class's version
        self.out.append(NIL)

    def value(self, value: object) -> None:
        if isinstance(value, str):
            self.begin("NSString", "NSObject")
            self.shared("+")
            self._counted(value)
        elif isinstance(value, int):
            self.begin("NSNumber", "NSValue", "NSObject")
            self.shared("*")
            self.out.append(NEW)
            self._slots += 1
            self.shared("q")
            self.shared("q")
            self.integer(value)
        elif isinstance(value, Mapping):
            self.begin("NSDictionary", "NSObject")
            self.shared("i")
            self.integer(len(value))
            for pair in value.items():
                for each in pair:
                    self.value(each)
        else:
            raise TypeError(f"cannot encode a {type(value).__name__}")
        self.out.append(END)

    def shared(self, text: str) -> None:
        if text in self._strings:
            self.integer(self._strings[text] + FIRST_REFERENCE)
        else:
            self._strings[text] = len(self._strings)
            self.out.append(NEW)
            self._counted(text)

    def integer(self, number: int) -> None:
        if -128 <= number < 128 and number % 256 not in TAGS:
            self.out.append(number % 256)
            return
        tag, width = next(each for each in ((INT16, 2), (INT32, 4), (INT64, 8)) if abs(number) < 1 << each[1] * 8 - 1)
        self.out += bytes([tag]) + number.to_bytes(width, "little", signed=True)

    def _counted(self, text: str) -> None:
        data = text.encode()
        self.integer(len(data))
        self.out += data
