"""Outlook's `winmail.dat` (MS-OXTNEF), rewritten as the MIME message that it stands for.

tnefparse, the library for this, trusts the file's counts: one damaged number makes it loop for hours.
"""

from __future__ import annotations

import mimetypes
import re
from base64 import encodebytes
from collections.abc import Iterator
from enum import IntEnum
from urllib.parse import quote

from pomona.api import decode_text, one_line
from pomona_mail.decoders.rtf import as_html

MAX_READS = 200_000
MAX_NESTING = 5
MAX_RTF_BYTES = 500_000

_SIGNATURE = bytes.fromhex("789f3e22")
_GUID_BYTES = 16
_FIRST_NAMED_PROPERTY = 0x8000
_MULTIPLE, _UNICODE = 0x1000, 0x1F
_VARIABLE_TYPES = (0x0D, 0x1E, _UNICODE, 0x102)
_SIZES = dict.fromkeys((1, 2, 3, 4, 0xA, 0xB), 4) | dict.fromkeys((5, 6, 7, 0x14, 0x40), 8) | {0x48: _GUID_BYTES}
_CHARSETS = {20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8"}
_CHARSETS |= {28590 + at: f"iso-8859-{at}" for at in range(1, 16)} | dict.fromkeys((50220, 50221), "iso-2022-jp")
_ADDRESS = re.compile(r"[^\s:<>\0]{1,64}@[^\s<>\0]+")


class _Attribute(IntEnum):
    FROM = 0x8000
    SUBJECT = 0x8004
    BODY = 0x800C
    FILE_DATA = 0x800F
    FILE_NAME = 0x8010
    NEXT_FILE = 0x9002
    PROPERTIES = 0x9003
    RECIPIENTS = 0x9004
    FILE_PROPERTIES = 0x9005
    CODE_PAGE = 0x9007


# MAPI's numbers for properties. Of several, the first that has a value counts.
_SUBJECT = (0x0037, _Attribute.SUBJECT)
_SENDER_NAME, _SENDER_ADDRESS = (0x0042, 0x0C1A), (0x5D02, 0x5D01, 0x0065, 0x0C1F, _Attribute.FROM)
_NAME, _RECIPIENT_ADDRESS = (0x3001,), (0x39FE, 0x3003)
_PLAIN, _HTML, _RTF, _HTML_CODE_PAGE = (0x1000, _Attribute.BODY), 0x1013, 0x1009, 0x3FDE
_FILE_NAME, _FILE_DATA = (0x3707, _Attribute.FILE_NAME, 0x3704, *_NAME), (_Attribute.FILE_DATA, 0x3701)

_Values = dict[int, bytes | str]


def may_be_tnef(name: str, mime_type: str) -> bool:
    return mime_type.endswith("ms-tnef") or name.lower() in ("winmail.dat", "win.dat")


def as_mime(data: bytes) -> tuple[bytes, bool]:
    """The message, and whether all of it could be read."""
    message = _Message(data, iter(range(MAX_READS)), MAX_NESTING)
    return message.mime(), message.is_whole


class _Reader:
    """Raises `ValueError` at the end of the data, and when the file has used up its `reads`."""

    def __init__(self, data: bytes, reads: Iterator[int]) -> None:
        self._data, self._reads, self._at = data, reads, 0

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def take(self, size: int, *, padded: bool = False) -> bytes:
        if size > self.left or next(self._reads, None) is None:
            raise ValueError("damaged")
        start, self._at = self._at, self._at + size + (-size % 4 if padded else 0)
        return self._data[start : start + size]

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")

    def properties(self, into: _Values) -> _Values:
        for _ in range(self.number()):
            kind, key = self.number(2), self.number(2)
            if key >= _FIRST_NAMED_PROPERTY:
                self.take(_GUID_BYTES)
                self.take(self.number() if self.number() else 4, padded=True)
            single = kind & ~_MULTIPLE
            if single not in _SIZES and single not in _VARIABLE_TYPES:
                raise ValueError("unknown type")
            for _ in range(1 if kind in _SIZES else self.number()):
                value = self.take(_SIZES.get(single) or self.number(), padded=True)
                if key < _FIRST_NAMED_PROPERTY:
                    into[key] = value.decode("utf-16-le", "replace") if single == _UNICODE else value
        return into


class _Message:
    def __init__(self, data: bytes, reads: Iterator[int], nesting: int) -> None:
        self._reads, self._nesting = reads, nesting
        self._values: _Values = {}
        self._files: list[_Values] = []
        self._recipients: list[_Values] = []
        self.is_whole = True
        try:
            self._read(_Reader(data, reads))
        except ValueError:
            self.is_whole = False

    def _read(self, reader: _Reader) -> None:
        if reader.take(6)[:4] != _SIGNATURE or not self._nesting:
            raise ValueError("not TNEF")
        while reader.left > 2:  # some programs add a line break
            of_file, key = reader.number(1) == 2, reader.number() & 0xFFFF
            data = reader.take(reader.number())
            reader.take(min(2, reader.left))  # a checksum
            if key == _Attribute.NEXT_FILE or (of_file and not self._files):
                self._files.append({})
            values, inner = self._files[-1] if of_file else self._values, _Reader(data, self._reads)
            try:
                if key in (_Attribute.PROPERTIES, _Attribute.FILE_PROPERTIES):
                    inner.properties(values)
                elif key == _Attribute.RECIPIENTS:
                    self._recipients.extend(inner.properties({}) for _ in range(inner.number()))
                else:
                    values[key] = data
            except ValueError:  # the next attribute may be sound
                self.is_whole = False

    def mime(self) -> bytes:
        headers = {
            "From": self._person(self._values, _SENDER_NAME, _SENDER_ADDRESS),
            "To": ", ".join(self._person(each, _NAME, _RECIPIENT_ADDRESS) for each in self._recipients),
            "Subject": self._text(self._values, _SUBJECT),
            "Content-Type": "multipart/mixed; boundary=part",
        }
        head = "".join(f"{name}: {one_line(value)}\n" for name, value in headers.items() if value).encode()
        return b"\n--part\n".join([head, self._body(), *filter(None, map(self._file, self._files))]) + b"\n--part--\n"

    def _body(self) -> bytes:
        html = self._text(self._values, (_HTML,), _HTML_CODE_PAGE) or self._from_rtf()
        text = html or self._text(self._values, _PLAIN)
        return _entity(f"text/{'html' if html else 'plain'}; charset=utf-8", text.encode())

    def _from_rtf(self) -> str:
        from compressed_rtf import decompress

        if not (packed := self._values.get(_RTF)):
            return ""
        try:
            if len(packed) <= MAX_RTF_BYTES:
                return as_html(decompress(packed).rstrip(b"\0"))
        except Exception:  # the libraries raise nothing more exact
            pass
        self.is_whole = False
        return ""

    def _file(self, values: _Values) -> bytes | None:
        name = self._text(values, _FILE_NAME)
        found = [value for key in _FILE_DATA if isinstance(value := values.get(key), bytes)]
        if packed := next((each[_GUID_BYTES:] for each in found if each.startswith(_SIGNATURE, _GUID_BYTES)), None):
            inner = _Message(packed, self._reads, self._nesting - 1)
            entity = _entity("message/rfc822", inner.mime(), f"{name or 'message'}.eml")
            self.is_whole &= inner.is_whole
            return entity
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return _entity(kind, found[0], name) if found else None

    def _person(self, values: _Values, name: tuple[int, ...], address: tuple[int, ...]) -> str:
        """Inside a company, Exchange may give a name and no address."""
        written = (_ADDRESS.search(self._text(values, (key,))[-500:]) for key in address)
        return " ".join(filter(None, [self._text(values, name), next((f"<{at[0]}>" for at in written if at), "")]))

    def _text(self, values: _Values, keys: tuple[int, ...], code_page: int = _Attribute.CODE_PAGE) -> str:
        value = next(filter(None, map(values.get, keys)), "")
        if isinstance(value, bytes):
            stated = self._values.get(code_page) or self._values.get(_Attribute.CODE_PAGE)
            page = int.from_bytes(stated[:4], "little") if isinstance(stated, bytes) else 1252
            value = decode_text(value.rstrip(b"\0"), _CHARSETS.get(page, f"cp{page}"))
        return value.rstrip("\0")


def _entity(kind: str, data: bytes, name: str | None = None) -> bytes:
    disposition = "inline" if name is None else f"attachment; filename*=utf-8''{quote(name, safe='')}"
    head = f"Content-Type: {kind}\nContent-Disposition: {disposition}\nContent-Transfer-Encoding: base64\n\n"
    return head.encode() + encodebytes(data)
