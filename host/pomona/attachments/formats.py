"""From a file's bytes to its text. The readers run only in the extractor's child process."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pomona.api import Attachment, Visible, decode_text, read_html

MAX_TEXT_CHARS = 2_000_000
# More than a mail may have: an exported table is long, and the child process has a time limit.
MAX_HTML_TAGS = 500_000
_PICTURES_AND_KEYS = {"PHOTO", "LOGO", "SOUND", "KEY", "ATTACH", "X-APPLE-STRUCTURED-LOCATION"}


class Format(NamedTuple):
    read: Callable[[bytes], str | Visible]
    suffixes: tuple[str, ...]
    mime_types: tuple[str, ...]


def _pdf(data: bytes) -> str:
    import pypdfium2

    pages, length = [], 0
    for page in pypdfium2.PdfDocument(data):
        pages.append(page.get_textpage().get_text_bounded().replace("\x02", ""))  # PDFium's mark for a hyphenation
        if (length := length + len(pages[-1])) > MAX_TEXT_CHARS:
            break
    return "\n\n".join(pages)


def _docx(data: bytes) -> str:
    import mammoth

    return str(mammoth.extract_raw_text(io.BytesIO(data)).value)


def _html(data: bytes) -> Visible:
    return read_html(decode_text(data), MAX_HTML_TAGS)


def _cards_and_events(data: bytes) -> str:
    import vobject

    def lines(component: Any) -> Iterable[str]:
        for child in component.getChildren():
            if not isinstance(child, vobject.base.Component):
                if child.name not in _PICTURES_AND_KEYS:
                    notes = [value for key in ("CN", "TZID", "TYPE") for value in child.params.get(key, ())]
                    value = ", ".join(map(str, child.value)) if isinstance(child.value, list) else child.value
                    yield f"{child.name} ({', '.join(notes)}): {value}" if notes else f"{child.name}: {value}"
            elif child.name != "VTIMEZONE":
                yield from (f"\n{child.name}", *lines(child))

    components = vobject.readComponents(decode_text(data), transform=False, ignoreUnreadable=True, allowQP=True)
    return "\n\n".join("\n".join(lines(component)) for component in components)


_DOCX_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FORMATS = {
    "pdf": Format(_pdf, (".pdf",), ("application/pdf",)),
    "docx": Format(_docx, (".docx",), (_DOCX_TYPE,)),
    "html": Format(_html, (".html", ".htm"), ("text/html",)),
    "ics": Format(_cards_and_events, (".ics",), ("text/calendar", "application/ics")),
    "vcf": Format(_cards_and_events, (".vcf",), ("text/vcard", "text/x-vcard")),
    "text": Format(
        decode_text,
        (".txt", ".text", ".md", ".markdown", ".csv", ".tsv", ".json", ".xml", ".log"),
        ("text/plain", "text/markdown", "text/csv", "application/json"),
    ),
}
_BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}
_BY_TYPE = {mime_type: name for name, each in FORMATS.items() for mime_type in each.mime_types}


def format_of(attachment: Attachment) -> str | None:
    """By the name first: many senders call every file `application/octet-stream`."""
    mime_type = (attachment.mime_type or "").partition(";")[0].strip().lower()
    return _BY_SUFFIX.get(PurePosixPath(attachment.name.strip().lower()).suffix) or _BY_TYPE.get(mime_type)


def text_of(data: bytes, format_name: str) -> Visible:
    """One character past the limit, if the text is longer."""
    read = FORMATS[format_name].read(data)
    visible = Visible(read) if isinstance(read, str) else read
    return visible._replace(text=visible.text.replace("\r\n", "\n").strip()[: MAX_TEXT_CHARS + 1])
