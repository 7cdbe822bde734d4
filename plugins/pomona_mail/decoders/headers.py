"""Header values, as people's mail programs really encode them."""

from __future__ import annotations

import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from unicodedata import normalize

from pomona.api import decode_text, one_line

MAX_HEADER_BYTES = 16_000

_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)


def header_text(value: bytes | str) -> str:
    """A header's value on one line, from raw bytes in any charset and RFC 2047 words."""
    text = decode_text(value[:MAX_HEADER_BYTES]) if isinstance(value, bytes) else value
    return one_line(_ENCODED_WORDS.sub(_decoded_words, text) if "=?" in text else text)


def file_name(part: Message) -> str:
    """The name that the sender gave a part, or none. It is a stranger's text, never a path."""
    try:
        name = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    except (TypeError, ValueError):  # continuations that are numbered wrongly
        return ""
    charset, text = (name[0], name[2]) if isinstance(name, tuple) else (None, name)
    return normalize("NFC", header_text(decode_text(text.encode("latin-1", "replace"), charset)))


def _decoded_words(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(decode_text(piece, charset) if isinstance(piece, bytes) else piece for piece, charset in pieces)
