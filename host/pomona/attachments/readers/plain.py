"""Files that are text with some markup: HTML, RTF, cards and events."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from pomona.api import Extracted, File, decode_text, read_html
from pomona.attachments.readers.archive import Archive

# More than a mail may have: an exported table is long, and the child process has a time limit.
MAX_HTML_TAGS = 500_000
_PICTURES_AND_KEYS = {"PHOTO", "LOGO", "SOUND", "KEY", "ATTACH", "X-APPLE-STRUCTURED-LOCATION"}
_FOLD = re.compile(rb"(?<!=)(?<!=\r)\r?\n[ \t]")  # after "=", it is the soft break of quoted-printable


def read_page(file: File) -> Extracted:
    return Extracted(*read_html(file.text(html=True), MAX_HTML_TAGS))


def read_rtf(file: File) -> str:
    return _rtf(file.data)


def read_rtfd(file: File) -> str:
    return _rtf(Archive(file).read("TXT.rtf"))


def _rtf(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    text: str = rtf_to_text(decode_text(data, "windows-1252"), errors="replace")  # type: ignore[no-untyped-call]
    # RTF spells an emoji as two halves, and TextEdit writes Shift-Return as a line separator.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\u2028", "\n")


def read_cards_and_events(file: File) -> str:
    import vobject

    def lines(component: Any) -> Iterable[str]:
        for child in component.getChildren():
            if not isinstance(child, vobject.base.Component):
                if child.name not in _PICTURES_AND_KEYS:
                    notes = [value for key in ("CN", "TZID", "TYPE") for value in child.params.get(key, ())]
                    notes += child.singletonparams  # vCard 2.1, as in TEL;CELL
                    value = ", ".join(map(str, child.value)) if isinstance(child.value, list) else child.value
                    yield f"{child.name} ({', '.join(notes)}): {value}" if notes else f"{child.name}: {value}"
            elif child.name != "VTIMEZONE":
                yield from (f"\n{child.name}", *lines(child))

    text = file.text(_FOLD.sub(b"", file.data))  # lines are folded by bytes, so also inside a character
    components = vobject.readComponents(text, transform=False, ignoreUnreadable=True, allowQP=True)
    return "\n\n".join("\n".join(lines(component)) for component in components)
