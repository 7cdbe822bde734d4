"""The property lists: `message_summary_info` (edits and unsends), `payload_data` (cards) and `user_info`."""

from __future__ import annotations

import json
from base64 import urlsafe_b64decode
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from pomona.api import KeyedArchive, decode_plist
from pomona_messages.decoders.typedstream import DecodeError, decode_text

_T = TypeVar("_T")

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
    root = _read(decode_plist, blob)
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
    archive = _read(KeyedArchive, blob)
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
    transcript = _read(decode_plist, user_info).get("audio-transcription")
    return transcript if isinstance(transcript, str) else None


def _read(decode: Callable[[bytes], _T], blob: bytes) -> _T:
    try:
        return decode(blob)
    except ValueError as error:
        raise DecodeError(str(error)) from error
