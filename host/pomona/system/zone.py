"""The Mac's time zone, which changes under a running host when its owner travels."""

from __future__ import annotations

import threading
import time
from datetime import tzinfo
from pathlib import Path

from pomona.api import file_stamp

LOCALTIME = Path("/etc/localtime")

_lock = threading.Lock()
_known: tuple[object, tzinfo] | None = None


def local_zone() -> tzinfo:
    """It costs one `stat` while nothing has changed. After a change, the C library's local time is renewed too."""
    global _known
    with _lock:
        stamp = file_stamp(LOCALTIME)
        if _known is None or _known[0] != stamp:
            import tzlocal

            time.tzset()
            _known = stamp, tzlocal.reload_localzone()
        return _known[1]
