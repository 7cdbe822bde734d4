"""Writing messages as Mail stores them, for the builder."""

from __future__ import annotations

import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from email.header import Header
from email.utils import format_datetime, formataddr, getaddresses
from urllib.parse import quote
from uuid import uuid4

_PLIST = """<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict><key>date-received</key><integer>{}</integer><key>flags</key><integer>{}</integer></dict>
</plist>
"""


@dataclass(frozen=True)
class Attached:
    """A file to attach. Without `data` it is not on this Mac."""

    name: str
    data: bytes | None = None


def compose(
    fields: Mapping[str, str], date: datetime, text: str, html: str | None, attachments: Sequence[Attached]
) -> bytes:
    """RFC 5322 bytes, with the attachments' content left out. With `html` and no `text` it is HTML only."""
    head = "".join(f"{name}: {_encoded(name, value)}\n" for name, value in fields.items() if value)
    bodies = [_text_part("plain", text)] if text or html is None else []
    bodies += [] if html is None else [_text_part("html", html)]
    body = _multipart("alternative", bodies) if len(bodies) > 1 else bodies[0]
    if attachments:
        body = _multipart("mixed", [body, *map(_detached_part, attachments)])
    return f"{head}Date: {format_datetime(date)}\nMime-Version: 1.0\n{body}".encode()


def emlx(raw: bytes, date: datetime, flags: int) -> bytes:
    return b"%-10d\n%s%s" % (len(raw), raw, _PLIST.format(int(date.timestamp()), flags).encode())


def _encoded(name: str, value: str) -> str:
    if value.isascii():
        return " ".join(value.splitlines())
    if name in ("From", "To", "Cc", "Bcc"):
        return ", ".join(map(formataddr, getaddresses([value])))
    return Header(value, "utf-8").encode()


def _text_part(subtype: str, text: str) -> str:
    return f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n{text}\n"


def _detached_part(attached: Attached) -> str:
    return (
        f"Content-Type: {mimetypes.guess_type(attached.name)[0] or 'application/octet-stream'}\n"
        f"Content-Disposition: inline; filename*=utf-8''{quote(attached.name, safe='')}\n"
        f"Content-Transfer-Encoding: base64\nX-Apple-Content-Length: {len(attached.data or b'') * 4 // 3}\n\n"
    )


def _multipart(subtype: str, parts: Sequence[str]) -> str:
    boundary = f"Apple-Mail=_{uuid4()}"
    inner = "".join(f"\n--{boundary}\n{part}" for part in parts)
    return f'Content-Type: multipart/{subtype};\n\tboundary="{boundary}"\n{inner}\n--{boundary}--\n'
