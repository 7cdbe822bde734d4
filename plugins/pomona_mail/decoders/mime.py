"""A message's text and attachments."""

from __future__ import annotations

import re
from binascii import a2b_qp
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from functools import lru_cache
from typing import Any, NamedTuple

from pomona.api import decode_text, without_tag_characters
from pomona_mail.decoders.alternatives import has_other_links, says_more, says_the_same
from pomona_mail.decoders.events import as_utf8, event_text
from pomona_mail.decoders.headers import MAX_HEADER_BYTES, file_name, header_text
from pomona_mail.decoders.layout import read_body, unflow
from pomona_mail.decoders.signed import may_be_signed, signed_entity
from pomona_mail.decoders.tnef import as_mime, may_be_tnef
from pomona_mail.decoders.tree import MAILS, MAX_PARTS, TOO_COMPLEX, charset_of, content_of, parse_tree, payload_of

MAX_TEXT_BYTES = 2_000_000
# For all that is packed in one message: signed parts, `winmail.dat`, and encoded or detached mails.
MAX_PACKED_BYTES = 64_000_000
MAX_PACKED_DEPTH = 5
MAX_INVITATIONS = 8
FORWARD_LINE = "---------- Forwarded message ----------"
PEOPLE_HEADERS = ("from", "to", "cc", "bcc", "reply-to")

Detached = Callable[[str, int], bytes | None]
"""Gives up to so many bytes of the part with a number, which Mail has taken out of the message."""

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
    is_packed: bool = False
    """It lies inside another part, such as `winmail.dat`."""

    @property
    def charset(self) -> str | None:
        return charset_of(self._entity)

    def content(self) -> bytes | None:
        """None if Mail has taken it out of the message."""
        return content_of(self._entity)

    @property
    def is_calendar(self) -> bool:
        return self.name.lower().endswith(".ics") or "/calendar" in self.mime_type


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
    enclosed: list[str] = field(default_factory=list)
    """The pieces of `text` that are attached mails."""
    enclosed_people: list[str] = field(default_factory=list)
    """The headers that name their senders and recipients."""
    opened: list[Part] = field(default_factory=list)
    """Wrappers such as `winmail.dat`, whose contents stand in their place."""
    awaits_parts: bool = False
    """Some of its text is in a part that Mail has yet to download."""

    @property
    def all_parts(self) -> list[Part]:
        return [*self.parts, *self.opened]

    def header(self, name: str) -> str:
        return header_text(self.headers.get(name.encode(), b""))


def parse(raw: bytes, detached: Detached | None = None) -> Mime:
    """Never raises: what is past a limit is left out, and named in `problem`."""
    head, body = _split(raw)
    mime = Mime(_wanted(head))
    content_type = mime.headers.get(b"content-type", b"text/plain")[:MAX_HEADER_BYTES]
    encoding = mime.headers.get(b"content-transfer-encoding", b"").strip().lower()
    # The library's parser walks a message line by line, which takes most of the time that a simple one needs.
    simple = encoding in (b"", b"7bit", b"8bit", b"quoted-printable") and b"content-disposition" not in mime.headers
    if simple and b"boundary" not in content_type and (layout := _simple_layout(content_type)):
        mime.text = _Walk(mime, _Unpacking(None)).decoded(
            a2b_qp(body) if encoding == b"quoted-printable" else body, layout
        )
        return mime
    head = b"".join(b"%s:%s\n" % pair for pair in mime.headers.items() if pair[0].startswith(b"content-"))
    if b"\nx-apple-content-length:" in raw[: len(raw) - len(body)].lower():
        head += b"X-Apple-Content-Length: 0\n"
    unpacking = _Unpacking(detached)
    root, mime.problem = parse_tree(head + b"\n" + body, unpacking.entities)
    mime.text = _Walk(mime, unpacking).message(root, "")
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


_PLAIN = _Layout(html=False, charset="utf-8", flowed=False, delete_spaces=False)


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


def _richness(alternative: Message) -> int:
    """2 if it has HTML, 1 if it has other text, and else 0."""
    layouts = (_layout(part) for part in alternative.walk() if not part.is_multipart())
    return max((1 + layout.html for layout in layouts if layout), default=0)


@dataclass
class _Unpacking:
    """What the walks of one message share, so that its limits hold for all that is packed in it."""

    detached: Detached | None
    entities: list[Message] = field(default_factory=list)
    room: int = MAX_PACKED_BYTES
    depth: int = 0
    invitations: int = 0


class _Walk:
    """Gathers the attachments, and the text up to its limit."""

    def __init__(self, mime: Mime, unpacking: _Unpacking) -> None:
        self._mime = mime
        self._unpacking = unpacking
        self._room = MAX_TEXT_BYTES
        self._html = mime.pages
        self._invitations: list[bytes] = []

    def message(self, root: Message, number: str) -> str:
        """The text of a whole mail, under what its invitation says."""
        outer, self._invitations, first_part = self._invitations, [], len(self._mime.parts)
        text = self.text(root, number if root.is_multipart() else f"{number}.1".lstrip("."))
        invitations, self._invitations = self._invitations, outer
        # A program that also attaches the event as a file has put it into words itself.
        if not invitations or (text and any(each.name and each.is_calendar for each in self._mime.parts[first_part:])):
            return text
        return "\n\n".join(filter(None, [*(self._event(each, not text) for each in invitations), text]))

    def text(self, entity: Any, number: str) -> str:
        kind = entity.get_content_type()
        if kind in MAILS:
            return self._enclosed(entity, number or "1")
        if not entity.is_multipart():
            layout = _layout(entity)
            return self.decoded(payload_of(entity), layout) if layout else self._file(entity, number)
        if kind.startswith("message/"):  # a bounce's status fields
            return ""
        numbered = [(child, f"{number}.{at}".lstrip(".")) for at, child in enumerate(entity.get_payload(), 1)]
        if kind == "multipart/alternative":
            return self._shown(numbered)
        texts: list[str] = []
        for child, place in numbered:
            text = self.text(child, place)
            # Outlook sends the plain text beside a `winmail.dat` that has the same words.
            if texts and may_be_tnef(file_name(child), child.get_content_type()):
                if not says_more(text, texts[-1]):
                    continue
                if not says_more(texts[-1], text):
                    texts.pop()
            texts += filter(None, [text])
        return "\n\n".join(texts)

    def decoded(self, data: bytes, layout: _Layout) -> str:
        if len(data) > self._room:
            cut = f"Only the first {MAX_TEXT_BYTES // 1_000_000} MB of the message's text were read."
            self._report(cut)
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
        # An invitation may attach the same event as a file.
        events = [each for each in alternatives if _is_invitation(each[0])]
        self._mime.calendars += filter(None, [self._invite(*each) for each in events])
        alternatives = [each for each in alternatives if each not in events]
        chosen = max((entity for entity, _ in reversed(alternatives)), key=_richness, default=None)
        shown, plain, first_html = "", "", len(self._html)
        for entity, number in alternatives:
            if entity is chosen:
                shown = self.text(entity, number)
                continue
            aside = _Walk(Mime({}, parts=self._mime.parts), self._unpacking)  # any of them may hold attachments
            aside._room = self._room if not plain and entity.get_content_type() == "text/plain" else 0
            plain = aside.text(entity, number) or plain
            self._invitations += aside._invitations
        if not plain:
            return shown
        if says_the_same(plain, shown) and not has_other_links(plain, " ".join(self._html[first_html:])):
            return plain
        self._mime.hidden |= says_more(plain, shown)
        return shown

    def _enclosed(self, entity: Any, number: str) -> str:
        if file_name(entity):
            self._attach(entity, number)
        if entity.is_multipart() and (entity.get_payload(0).keys() or content_of(entity)):
            inner = entity.get_payload(0)
        elif (inner := self._tree(self._packed(entity, number))) is None:
            if not file_name(entity):
                self._attach(entity, number)
            return ""
        known = len(self._mime.enclosed)
        self._unpacking.depth += (is_packed := not entity.is_multipart())
        text = self.message(inner, number)
        self._unpacking.depth -= is_packed
        self._mime.enclosed_people += [_header(each) for name in PEOPLE_HEADERS for each in inner.get_all(name, ())]
        if not text:
            return ""
        heading = "".join(f"{name}: {_header(inner[name])}\n" for name in ("From", "Date", "Subject") if name in inner)
        self._mime.enclosed[known:] = [f"{FORWARD_LINE}\n{heading}\n{text}"]
        return self._mime.enclosed[-1]

    def _file(self, entity: Message, number: str) -> str:
        """Attaches it, unless it is a wrapper that can be opened."""
        name, kind = file_name(entity), entity.get_content_type()
        inner, is_whole = None, True
        if may_be_tnef(name, kind) and (data := self._packed(entity, number)):
            inner, is_whole = as_mime(data)
        elif may_be_signed(name, kind) and (data := self._packed(entity, number)):
            try:
                inner = signed_entity(data)
            except ValueError:
                is_whole = False
        elif _is_invitation(entity):
            self._invite(entity, number)
        if not is_whole:
            self._report("A part that holds the message's text (winmail.dat or S/MIME) could not be read in full.")
        root = self._tree(inner)
        if root is not None and is_whole:
            self._mime.opened.append(Part(number, name, kind, entity))
        elif name or kind != "text/rfc822-headers":  # a bounce repeats the headers
            self._attach(entity, number)
        if root is None:
            return ""
        self._unpacking.depth += 1
        text = self.text(root, number if root.is_multipart() else f"{number}.1")
        self._unpacking.depth -= 1
        return text

    def _packed(self, entity: Message, number: str) -> bytes | None:
        """The bytes of a part that holds more of the message's text."""
        unpacking = self._unpacking
        data = content_of(entity)
        if data is None and unpacking.detached:
            data = unpacking.detached(number, unpacking.room + 1)
        if data is None:
            self._mime.awaits_parts = True
            self._report("A part that holds some of the message's text is not downloaded to this Mac.")
        elif len(data) > unpacking.room or unpacking.depth >= MAX_PACKED_DEPTH:
            unpacking.room = max(0, unpacking.room - len(data))
            limits = f"{MAX_PACKED_BYTES // 1_000_000} MB or {MAX_PACKED_DEPTH} levels"
            self._report(f"The message has over {limits} of mail packed in it; the rest was not read.")
        else:
            unpacking.room -= len(data)
            return data
        return None

    def _tree(self, raw: bytes | None) -> Message | None:
        if not raw:
            return None
        if len(self._unpacking.entities) > MAX_PARTS:
            self._report(TOO_COMPLEX)
            return None
        root, problem = parse_tree(raw.removeprefix(b"\xef\xbb\xbf"), self._unpacking.entities)
        self._report(problem)
        return root

    def _invite(self, entity: Message, number: str) -> bytes | None:
        self._unpacking.invitations += 1
        if self._unpacking.invitations > MAX_INVITATIONS or not (data := self._packed(entity, number)):
            return None
        self._invitations.append(as_utf8(data, charset_of(entity)))
        return self._invitations[-1]

    def _event(self, calendar: bytes, is_alone: bool) -> str:
        """Its notes repeat the body, and Mail does not show them beside one."""
        try:
            return self.decoded(event_text(calendar, with_notes=is_alone).encode(errors="replace"), _PLAIN)
        except ValueError:
            self._report("The message's invitation is damaged, and was not read." if is_alone else None)
            return ""

    def _report(self, problem: str | None) -> None:
        self._mime.problem = self._mime.problem or problem

    def _attach(self, entity: Message, number: str) -> None:
        is_packed = self._unpacking.depth > 0
        self._mime.parts.append(Part(number, file_name(entity), entity.get_content_type(), entity, is_packed))


def _is_invitation(entity: Message) -> bool:
    return entity.get_content_type() == "text/calendar" and not file_name(entity)


def _header(value: str) -> str:
    return header_text(value.encode("latin-1"))
