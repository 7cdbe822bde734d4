"""The property lists: `message_summary_info` (edits and unsends), `payload_data` (cards) and `user_info`."""

from __future__ import annotations

import plistlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from pomona_messages.decoders.typedstream import DecodeError, decode_text


class Edit(NamedTuple):
    """One version of a part of a message. The first is the original, and the last is current."""

    part: int
    seconds: object
    text: str


class Summary(NamedTuple):
    edits: tuple[Edit, ...] = ()
    unsent_parts: frozenset[int] = frozenset()
    part_count: int = 0


@dataclass(frozen=True, kw_only=True)
class Card:
    """A link's preview, or the bubble of an iMessage app."""

    url: str | None = None
    app: str | None = None
    title: str | None = None
    summary: str | None = None
    site: str | None = None


def decode_summary(blob: bytes) -> Summary:
    """Ordinary messages have one too, with neither edits nor unsent parts."""
    root = _plist(blob)
    try:
        unsent = frozenset(map(int, root.get("rp", ())))
        edits = tuple(
            Edit(int(part), version.get("d"), decode_text(version["t"]))
            for part, versions in root.get("ec", {}).items()
            if int(part) not in unsent  # its earlier versions were taken back with it
            for version in versions
        )
        return Summary(edits, unsent, len(root.get("otr", ())))
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise DecodeError("its edit history has an unknown shape") from error


def decode_card(blob: bytes) -> Card:
    archive = _KeyedArchive(_plist(blob))
    for key in ("richLinkMetadata", "metadata"):
        if archive.get(key):
            return Card(
                url=archive.text(key, "originalURL", "NS.relative") or archive.text(key, "URL", "NS.relative"),
                title=archive.text(key, "title"),
                summary=archive.text(key, "summary"),
                site=archive.text(key, "siteName"),
            )
    captions = [archive.text("userInfo", key) for key in ("caption", "subcaption")]
    title = archive.text("ldtext")
    summary = " ".join(caption for caption in captions if caption and caption not in (title or ""))
    return Card(app=archive.text("an"), title=title, summary=summary or None)


def decode_transcript(user_info: bytes) -> str | None:
    transcript = _plist(user_info).get("audio-transcription")
    return transcript if isinstance(transcript, str) else None


def _plist(blob: bytes) -> dict[str, Any]:
    try:
        root = plistlib.loads(blob)
    except Exception as error:  # plistlib lets many kinds out, from ExpatError to RecursionError
        raise DecodeError("it is not a property list") from error
    if not isinstance(root, dict):
        raise DecodeError("it is not a dictionary")
    return root


class _KeyedArchive:
    """Follows only the paths that are asked for, so a cycle in the archive does no harm."""

    def __init__(self, plist: dict[str, Any]) -> None:
        match plist:
            case {"$objects": list(objects), "$top": {"root": root}}:
                self._objects, self._root = objects, root
            case _:
                raise DecodeError("it is not a keyed archive")

    def get(self, *path: str) -> object:
        value = self._resolve(self._root)
        for key in path:
            match value:
                case {"NS.keys": list(keys), "NS.objects": list(values)}:
                    pairs = zip(keys, values, strict=False)
                    value = self._resolve(next((each for name, each in pairs if self._resolve(name) == key), None))
                case dict():
                    value = self._resolve(value.get(key))
                case _:
                    return None
        return value

    def text(self, *path: str) -> str | None:
        value = self.get(*path, "NS.string") or self.get(*path)
        return value if isinstance(value, str) and value else None

    def _resolve(self, value: object) -> object:
        if isinstance(value, dict) and isinstance(value.get("CF$UID"), int):  # a reference, as XML spells it
            index = value["CF$UID"]
        elif isinstance(value, plistlib.UID):
            index = value.data
        else:
            return value
        return self._objects[index] if 0 < index < len(self._objects) else None
