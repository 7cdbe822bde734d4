"""Audio files as published descriptions have them, with a transcript and no sound."""

from __future__ import annotations

import json
import struct
from collections.abc import Mapping
from typing import Any, Literal

from pomona_voice_memos.decoders import TRANSCRIPT_KEY

WORD_SECONDS = 0.4

Layout = Literal["m4a", "m4a in mdia", "qta", "qta with version"]


def box(kind: bytes, *parts: bytes) -> bytes:
    payload = b"".join(parts)
    return struct.pack(">I4s", len(payload) + 8, kind) + payload


def encode_transcript(speech: Mapping[float, str], *, inline: bool = False) -> bytes:
    """`speech` has what is said from each second on. With none, nothing was heard."""
    runs: list[Any] = []
    table = []
    for start, text in speech.items():
        for number, word in enumerate(text.split()):
            table.append({"timeRange": [start + number * WORD_SECONDS, start + (number + 1) * WORD_SECONDS]})
            runs += [f" {word}" if runs else word, table[-1] if inline else len(table) - 1]
    body = "" if not runs else runs if inline else {"attributeTable": table, "runs": runs}
    return json.dumps({"locale": {"identifier": "en_US"}, "attributedString": body}, ensure_ascii=False).encode()


def encode_audio(transcript: bytes | None, layout: Layout = "m4a") -> bytes:
    track = box(b"mdia", box(b"hdlr", bytes(24)))
    if transcript is not None and layout.startswith("m4a"):
        user_data = box(b"udta", box(b"tsrp", transcript))
        track = track + user_data if layout == "m4a" else box(b"mdia", user_data)
    elif transcript is not None:
        keys = box(b"keys", struct.pack(">II", 0, 2), box(b"mdta", b"com.example.other"), box(b"mdta", TRANSCRIPT_KEY))
        items = (box(number.to_bytes(4), box(b"data", bytes(8), each)) for number, each in ((1, b"x"), (2, transcript)))
        version = bytes(4) if layout == "qta with version" else b""
        track += box(b"meta", version, box(b"hdlr", bytes(24)), keys, box(b"ilst", *items))
    brand, other_track = (b"M4A ", b"") if layout.startswith("m4a") else (b"qt  ", box(b"trak", box(b"mdia")))
    return box(b"ftyp", brand, bytes(4)) + box(b"mdat", bytes(64)) + box(b"moov", other_track, box(b"trak", track))
