"""A message's MIME entities, from the standard library's parser, within limits."""

from __future__ import annotations

import re
from email.feedparser import FeedParser
from email.message import Message
from typing import Any

from pomona_mail.decoders.headers import MAX_HEADER_BYTES

MAX_DEPTH = 30
MAX_PARTS = 1000
MAILS = ("message/rfc822", "message/global")
TOO_COMPLEX = f"The message has over {MAX_PARTS} parts or {MAX_DEPTH} levels; the rest was not read."

_STARTS_WITH_A_HEADER = re.compile(r"[\w-]+:")


class _TooComplexError(Exception):
    pass


class _Entity(Message):
    """Stops the parser at the limits, before its recursion or its time can run out."""

    depth = 0

    def __init__(self, made: list[Message]) -> None:
        super().__init__()
        made.append(self)
        self._made = made

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH or len(self._made) > MAX_PARTS:
            raise _TooComplexError
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        super().set_raw(name, value[:MAX_HEADER_BYTES])

    def get_content_maintype(self) -> str:
        """The parser would take an enclosed mail's base64, or the gap that a detached one leaves, for the mail."""
        kind = self.get_content_type()
        if kind in MAILS and (_encoding(self) in ("base64", "quoted-printable") or "x-apple-content-length" in self):
            return "application"
        return kind.partition("/")[0]


def parse_tree(raw: bytes, made: list[Message]) -> tuple[Message, str | None]:
    """The root, and what was not read. `made` gathers the entities of a message and of all that is packed in it."""
    first = len(made)
    parser = FeedParser(lambda **_: _Entity(made))
    del made[first:]  # the parser has tried the factory out
    try:
        parser.feed(raw.decode("latin-1"))  # one character a byte, so that headers keep their bytes too
        parser.close()
    except _TooComplexError:
        return made[first], TOO_COMPLEX
    except (TypeError, ValueError):
        return made[first], "The message's MIME structure is damaged; a part of it was not read."
    return made[first], None


def content_of(entity: Message) -> bytes | None:
    """None if Mail has taken it out of the message."""
    if entity.is_multipart():
        inner: Any = entity.get_payload(0)
        data = str(inner.as_string()).encode("latin-1", "replace")
        return data if data.strip() else None
    data = payload_of(entity)
    return None if "x-apple-content-length" in entity and not data.strip() else data


def charset_of(entity: Message) -> str | None:
    try:
        return entity.get_content_charset()
    except (TypeError, ValueError):  # the parameter itself is damaged
        return None


def payload_of(entity: Message) -> bytes:
    if encoding := _encoding(entity):
        # Some programs label an enclosed mail as base64, and leave it as it is.
        is_mail = encoding == "base64" and entity.get_content_type() in MAILS
        is_plain = is_mail and _STARTS_WITH_A_HEADER.match(str(entity.get_payload()))
        # The library compares the encoding's name with its spaces.
        entity.replace_header("content-transfer-encoding", "8bit" if is_plain else encoding)
    data = entity.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _encoding(entity: Message) -> str:
    return str(entity.get("content-transfer-encoding", "")).strip().lower()
