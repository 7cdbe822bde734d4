"""The property lists: `message_summary_info` (edits and unsends), `payload_data` (cards) and `user_info`."""

from __future__ import annotations

import json
import plistlib
from base64 import urlsafe_b64decode
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote

from pomona_messages.decoders.typedstream import DecodeError, decode_text

MAX_POLL_OPTIONS = 50

# What the card of a song, an episode, an app or a place shows. The rest is identifiers and artwork.
_PARTICULARS = ("name", "episodeName", "podcastName", "artist", "album", "author", "curator", "subtitle", "address")
_CAPTIONS = ("image-title", "image-subtitle", "caption", "subcaption", "secondary-subcaption", "tertiary-subcaption")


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
    options: tuple[str, ...] = ()
    """A poll's."""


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
            kinds = ("specialization", "specialization2")
            particulars = [text for kind in kinds for name in _PARTICULARS if (text := archive.text(key, kind, name))]
            title = archive.text(key, "title") or next(iter(particulars), None)
            summary = archive.text(key, "summary")
            said = f"{title} {summary or ''}"
            return Card(
                url=archive.text(key, "originalURL", "NS.relative") or archive.text(key, "URL", "NS.relative"),
                title=title,
                summary=" · ".join(filter(None, [*_not_in(said, particulars), summary])) or None,
                site=archive.text(key, "siteName"),
            )
    question, options = _poll(archive.text("URL", "NS.relative") or archive.text("URL") or "")
    title = question or archive.text("ldtext")
    summary = " ".join(_not_in(title or "", [archive.text("userInfo", key) or "" for key in _CAPTIONS]))
    return Card(app=archive.text("an"), title=title, summary=summary or None, options=options)


def _not_in(said: str, texts: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text not in said]


def _poll(url: str) -> tuple[str, tuple[str, ...]]:
    """A poll's question and options are JSON, in base64, in a `data:` address. Other apps keep other things there."""
    if not url.startswith("data:"):
        return "", ()
    try:
        poll = json.loads(urlsafe_b64decode(unquote(url.partition(",")[2].partition("?")[0]) + "=="))
    except (RecursionError, ValueError):
        return "", ()
    match poll:
        case {"item": {"orderedPollOptions": list(options)} as item}:
            texts = (each.get("text") for each in options[:MAX_POLL_OPTIONS] if isinstance(each, dict))
            return _text(item.get("title")), tuple(filter(None, map(_text, texts)))
    return "", ()


def _text(value: object) -> str:
    """JSON can spell half of a surrogate pair."""
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""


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
