"""A mail that was saved or attached as a file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pomona.api import Extracted, File, Visible, read_html
from pomona.attachments.readers.plain import MAX_HTML_TAGS, read_cards_and_events

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_MAILS = ("message/rfc822", "message/global")


def read(file: File) -> Extracted:
    parts = list(_mail(file, _parsed(file.data)))
    text = "\n\n".join(part.text for part in parts if part.text)
    return Extracted(text, any(part.hidden for part in parts), next((p.problem for p in parts if p.problem), None))


def _parsed(data: bytes) -> Any:
    import email.policy

    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def _mail(file: File, message: Any) -> Iterator[Visible]:
    lines = (f"{name}: {' '.join(value.split())}" for name in _HEADERS for value in message.get_all(name, ()))
    yield Visible("\n".join(lines))
    yield from _shown(file, message)


def _shown(file: File, part: Any) -> Iterator[Visible]:
    kind, name = part.get_content_type(), part.get_filename()
    if kind in _MAILS:
        yield from _mail(file, _enclosed(part))
    elif kind == "multipart/alternative" and part.is_multipart():
        # Mail shows the HTML, and so a plain part can hold words that nobody sees.
        ranked = sorted(part.get_payload(), key=lambda each: each.get_body(("html",)) is None)
        readings = (list(_shown(file, each)) for each in ranked)
        yield from next((found for found in readings if any(each.text or each.hidden for each in found)), ())
    elif part.is_multipart():
        for each in part.get_payload() if kind.startswith("multipart/") else ():
            yield from _shown(file, each)
    elif part.is_attachment() or (name and kind not in ("text/plain", "text/html")):
        yield Visible(f"Attachment: {name}" if name else "")
    elif kind == "text/calendar":
        yield Visible(read_cards_and_events(File(file.name, part.get_payload(decode=True), part.get_content_charset())))
    elif kind in ("text/plain", "text/html"):
        text = file.text(part.get_payload(decode=True), charset=part.get_content_charset(), html=kind == "text/html")
        yield read_html(text, MAX_HTML_TAGS) if kind == "text/html" else Visible(text.strip())


def _enclosed(part: Any) -> Any:
    """The library parses an enclosed mail without undoing its base64, which the standard forbids and senders use."""
    from base64 import b64decode

    inner = part.get_payload(0)
    is_encoded = str(part.get("content-transfer-encoding", "")).strip().lower() == "base64" and not inner.keys()
    return _parsed(b64decode(f"{inner.get_payload()}==")) if is_encoded else inner
