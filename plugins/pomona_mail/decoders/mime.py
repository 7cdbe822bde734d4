"""A message's text and attachments."""

from __future__ import annotations

import re
from binascii import a2b_qp
from dataclasses import dataclass, field
from email.feedparser import FeedParser
from email.message import Message
from functools import lru_cache
from typing import Any, NamedTuple

from pomona.api import decode_text, without_tag_characters
from pomona_mail.decoders.alternatives import has_other_links, says_more, says_the_same
from pomona_mail.decoders.headers import MAX_HEADER_BYTES, file_name, header_text
from pomona_mail.decoders.layout import read_body, unflow

MAX_DEPTH = 30
MAX_PARTS = 1000
MAX_TEXT_BYTES = 2_000_000
FORWARD_LINE = "---------- Forwarded message ----------"

_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_WANTED_HEADER = re.compile(
    rb"\n(content-(?:type|transfer-encoding|disposition)|subject|from|to|cc|bcc|reply-to|message-id|in-reply-to"
    rb"|references|list-id|list-unsubscribe|precedence|auto-submitted|list-post|mailing-list|x-beenthere"
    rb"|x-mailman-version|feedback-id|return-path)[ \t]*:(.*(?:\n[ \t].*)*)",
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

    @property
    def charset(self) -> str | None:
        return self._entity.get_content_charset()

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
    hidden: bool = False
    """It has words that Mail does not show, which are not in `text`."""
    pages: list[str] = field(default_factory=list)
    """The HTML that Mail shows."""
    calendars: list[bytes] = field(default_factory=list)
    """Calendar parts that stand in for the text, and so are not among `parts`."""

    def header(self, name: str) -> str:
        return header_text(self.headers.get(name.encode(), b""))


def parse(raw: bytes) -> Mime:
    """Never raises: what is past a limit is left out, and named in `problem`."""
    head, body = _split(raw)
    mime = Mime(_wanted(head))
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


def headers_of(raw: bytes) -> dict[bytes, bytes]:
    """`Mime.headers`, without the work of reading the body."""
    return _wanted(_split(raw)[0])


def _wanted(head: bytes) -> dict[bytes, bytes]:
    return {name.lower(): value for name, value in reversed(_WANTED_HEADER.findall(b"\n" + head))}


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


def _richness(alternative: Message) -> int:
    """2 if it has HTML, 1 if it has other text, and else 0."""
    layouts = (_layout(part) for part in alternative.walk() if not part.is_multipart())
    return max((1 + layout.html for layout in layouts if layout), default=0)


class _Walk:
    """Gathers the attachments, and the text up to its limit."""

    def __init__(self, mime: Mime) -> None:
        self._mime = mime
        self._room = MAX_TEXT_BYTES
        self._html = mime.pages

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
            return self._shown(numbered)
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
            self._html.append(text)
            shown, hidden, problem = read_body(text)
            if problem:
                self._mime.problem, self._room = problem.replace("the HTML", "the message's HTML"), 0
        else:
            shown = without_tag_characters(text)
            hidden = len(shown) < len(text)
            shown = (unflow(shown, layout.delete_spaces) if layout.flowed else shown).strip()
        self._mime.hidden |= hidden
        return shown

    def _shown(self, alternatives: list[tuple[Message, str]]) -> str:
        """The one that Mail shows. The plain one is laid out better, so it stands in where it says the same."""
        # An invitation attaches the same event as a file.
        events = [
            each for each, _ in alternatives if each.get_content_type() == "text/calendar" and not file_name(each)
        ]
        self._mime.calendars += [_payload(each) for each in events]
        alternatives = [each for each in alternatives if each[0] not in events]
        chosen = max((entity for entity, _ in reversed(alternatives)), key=_richness, default=None)
        shown, plain, first_html = "", "", len(self._html)
        for entity, number in alternatives:
            if entity is chosen:
                shown = self.text(entity, number)
                continue
            aside = _Walk(Mime({}, parts=self._mime.parts))  # any of them may hold attachments
            aside._room = self._room if not plain and entity.get_content_type() == "text/plain" else 0
            plain = aside.text(entity, number) or plain
        if not plain:
            return shown
        if says_the_same(plain, shown) and not has_other_links(plain, " ".join(self._html[first_html:])):
            return plain
        self._mime.hidden |= says_more(plain, shown)
        return shown

    def _enclosed(self, entity: Message, inner: Message, number: str) -> str:
        if file_name(entity):
            self._attach(entity, number)
        text = self.text(inner, number if inner.is_multipart() else f"{number}.1")
        names = [name for name in ("From", "Date", "Subject") if name in inner]
        heading = "".join(f"{name}: {header_text(inner[name].encode('latin-1'))}\n" for name in names)
        return f"{FORWARD_LINE}\n{heading}\n{text}" if text else ""

    def _attach(self, entity: Message, number: str) -> None:
        self._mime.parts.append(Part(number, file_name(entity), entity.get_content_type(), entity))
