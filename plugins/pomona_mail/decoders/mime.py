"""A message's text and attachments."""

from __future__ import annotations

import re
from binascii import a2b_qp
from dataclasses import dataclass, field
from email.feedparser import FeedParser
from email.message import Message
from functools import lru_cache
from typing import Any, NamedTuple

from pomona.api import decode_text
from pomona_mail.decoders.headers import MAX_HEADER_BYTES, file_name, header_text
from pomona_mail.decoders.layout import html_text, unflow

MAX_DEPTH = 30
MAX_PARTS = 1000
MAX_TEXT_BYTES = 2_000_000
# Parsing badly nested HTML takes time that grows with the square of its tags.
MAX_HTML_TAGS = 50_000
# A plain alternative this short may only say "view this in a browser".
STUB_CHARS = 300
FORWARD_LINE = "---------- Forwarded message ----------"

_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_WANTED_HEADER = re.compile(
    rb"\n(content-(?:type|transfer-encoding|disposition)|subject|from|to|cc|bcc|reply-to|message-id|in-reply-to"
    rb"|references|list-id|list-unsubscribe|precedence|auto-submitted)[ \t]*:(.*(?:\n[ \t].*)*)",
    re.IGNORECASE,
)
_ANY_HEADER = re.compile(rb"[!-9;-~]+[ \t]*:|From ")


@dataclass(frozen=True)
class Part:
    """An attachment. `number` is its IMAP part number, which also names the folder that Mail detaches it to."""

    number: str
    name: str
    mime_type: str
    _entity: Message

    def content(self) -> bytes | None:
        """None if Mail has taken it out of the message."""
        if self._entity.is_multipart():
            inner: Any = self._entity.get_payload(0)
            return str(inner.as_string()).encode("latin-1", "replace")
        data = _payload(self._entity)
        return None if "x-apple-content-length" in self._entity and not data.strip() else data


@dataclass
class Mime:
    headers: dict[bytes, bytes]
    """Raw, by lower-case name: only the few that Pomona reads."""
    text: str = ""
    parts: list[Part] = field(default_factory=list)
    problem: str | None = None

    def header(self, name: str) -> str:
        return header_text(self.headers.get(name.encode(), b""))


def parse(raw: bytes) -> Mime:
    """Never raises: what is past a limit is left out, and named in `problem`."""
    head, body = _split(raw)
    mime = Mime({name.lower(): value for name, value in reversed(_WANTED_HEADER.findall(b"\n" + head))})
    content_type = mime.headers.get(b"content-type", b"text/plain")[:MAX_HEADER_BYTES]
    encoding = mime.headers.get(b"content-transfer-encoding", b"").strip().lower()
    # The library's parser walks a message line by line, which takes most of the time that a simple one needs.
    simple = encoding in (b"", b"7bit", b"8bit", b"quoted-printable") and b"content-disposition" not in mime.headers
    if simple and b"boundary" not in content_type and (layout := _simple_layout(content_type)):
        mime.text = _Walk(mime).decoded(a2b_qp(body) if encoding == b"quoted-printable" else body, layout)
        return mime
    head = b"".join(b"%s:%s\n" % pair for pair in mime.headers.items() if pair[0].startswith(b"content-"))
    if b"\nx-apple-content-length:" in raw[: len(raw) - len(body)].lower():
        head += b"X-Apple-Content-Length: 0\n"
    root, mime.problem = _tree(head + b"\n" + body)
    mime.text = _Walk(mime).text(root, "" if root.is_multipart() else "1")
    return mime


def _split(raw: bytes) -> tuple[bytes, bytes]:
    if not _ANY_HEADER.match(raw):
        return b"", raw
    end = _END_OF_HEADERS.search(raw)
    return (raw[: end.start()], raw[end.end() :]) if end else (raw, b"")


class _Layout(NamedTuple):
    """How a text part is written."""

    html: bool
    charset: str | None
    flowed: bool
    delete_spaces: bool


def _layout(entity: Message) -> _Layout | None:
    """None for a part that is no body text."""
    kind = entity.get_content_type()
    # A multipart whose boundary never comes is left whole, and is better shown than lost.
    if kind not in ("text/plain", "text/html") and not kind.startswith("multipart/"):
        return None
    if file_name(entity) or entity.get_content_disposition() == "attachment":
        return None
    try:
        parameters = {name: str(value).lower() for name, value in entity.get_params() or ()}
    except (TypeError, ValueError):
        parameters = {}
    flowed, delete_spaces = parameters.get("format") == "flowed", parameters.get("delsp") == "yes"
    return _Layout(kind == "text/html", parameters.get("charset"), flowed, delete_spaces)


@lru_cache(maxsize=256)
def _simple_layout(content_type: bytes) -> _Layout | None:
    entity = Message()
    entity["content-type"] = content_type.decode("latin-1")
    return _layout(entity)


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


def _tree(raw: bytes) -> tuple[Message, str | None]:
    made: list[Message] = []
    parser = FeedParser(lambda **_: _Entity(made))
    made.clear()  # the parser has tried the factory out
    try:
        parser.feed(raw.decode("latin-1"))  # one character a byte, so that headers keep their bytes too
        parser.close()
    except _TooComplexError:
        return made[0], f"The message has over {MAX_PARTS} parts or {MAX_DEPTH} levels; the rest was not read."
    except (TypeError, ValueError):
        return made[0], "The message's MIME structure is damaged; a part of it was not read."
    return made[0], None


def _payload(entity: Message) -> bytes:
    # The library compares the encoding's name with its spaces.
    if "content-transfer-encoding" in entity:
        entity.replace_header("content-transfer-encoding", entity["content-transfer-encoding"].strip())
    data = entity.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


class _Walk:
    """Gathers the attachments, and the text up to its limit."""

    def __init__(self, mime: Mime) -> None:
        self._mime = mime
        self._room = MAX_TEXT_BYTES

    def text(self, entity: Any, number: str) -> str:
        kind = entity.get_content_type()
        if not entity.is_multipart():
            if layout := _layout(entity):
                return self.decoded(_payload(entity), layout)
            if file_name(entity) or kind != "text/rfc822-headers":  # a bounce repeats the headers
                self._attach(entity, number)
            return ""
        children = entity.get_payload()
        if kind in ("message/rfc822", "message/global"):
            return self._enclosed(entity, children[0], number or "1")
        if kind.startswith("message/"):  # a bounce's status fields
            return ""
        numbered = [(child, f"{number}.{at}".lstrip(".")) for at, child in enumerate(children, 1)]
        if kind == "multipart/alternative":
            return self._best(numbered)
        return "\n\n".join(filter(None, [self.text(*each) for each in numbered]))

    def decoded(self, data: bytes, layout: _Layout) -> str:
        if len(data) > self._room:
            cut = f"Only the first {MAX_TEXT_BYTES // 1_000_000} MB of the message's text were read."
            self._mime.problem = self._mime.problem or cut
            data = data[: self._room]
        self._room -= len(data)
        if not data:
            return ""
        text = decode_text(data, layout.charset).replace("\r\n", "\n")
        if layout.html:
            if text.count("<") > MAX_HTML_TAGS:
                self._mime.problem = f"Only the first {MAX_HTML_TAGS:,} tags of the message's HTML were read."
                text, self._room = "<".join(text.split("<", MAX_HTML_TAGS)[:-1]), 0
            return html_text(text)
        return (unflow(text, layout.delete_spaces) if layout.flowed else text).strip()

    def _best(self, alternatives: list[tuple[Message, str]]) -> str:
        """The first one with real text. The others are walked too, as Mail keeps attachments inside the HTML one."""
        best = ""
        for entity, number in alternatives:
            if entity.get_content_type() == "text/calendar" and not file_name(entity):
                continue  # an invitation attaches the same event as a file
            if len(best) < STUB_CHARS:
                text = self.text(entity, number)
                best = text if len(text) > 3 * len(best) else best
            else:
                files_only = _Walk(Mime({}, parts=self._mime.parts))
                files_only._room = 0
                files_only.text(entity, number)
        return best

    def _enclosed(self, entity: Message, inner: Message, number: str) -> str:
        if file_name(entity):
            self._attach(entity, number)
        text = self.text(inner, number if inner.is_multipart() else f"{number}.1")
        names = [name for name in ("From", "Date", "Subject") if name in inner]
        heading = "".join(f"{name}: {header_text(inner[name].encode('latin-1'))}\n" for name in names)
        return f"{FORWARD_LINE}\n{heading}\n{text}" if text else ""

    def _attach(self, entity: Message, number: str) -> None:
        self._mime.parts.append(Part(number, file_name(entity), entity.get_content_type(), entity))
