"""The `.emlx` wrapper: a line with a count, that many bytes of message, then a property list."""

from __future__ import annotations

import re

_COUNT = re.compile(rb" *(\d{1,12}) *\r?\n")
_PLIST_START = b"<?xml"


def unwrap(emlx: bytes) -> bytes:
    """The RFC 5322 message. The count can be stale, and the property list missing."""
    count = _COUNT.match(emlx)
    start = count.end() if count else 0
    if count:
        end = start + int(count[1])
        if end == len(emlx) or emlx[end : end + 16].lstrip().startswith(_PLIST_START):
            return emlx[start:end]
    plist = emlx.rfind(_PLIST_START, start)
    return emlx[start:plist] if plist >= 0 and emlx[-32:].rstrip().endswith(b"</plist>") else emlx[start:]
