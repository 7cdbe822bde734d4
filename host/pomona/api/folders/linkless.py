"""A path that is checked as it is opened, since a link can be put in a file's place after it was looked at."""

from __future__ import annotations

import errno
import os
import sys
from pathlib import Path, PosixPath
from typing import Any


class LinklessPath(PosixPath):
    """The host's readers call `open` on it, in their own process."""

    def open(self, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        return open(self, mode, *arguments, **options, opener=_open_without_links)  # type: ignore[call-overload]


def _open_without_links(path: str, flags: int) -> int:
    if sys.platform == "darwin":
        return os.open(path, flags | os.O_NOFOLLOW_ANY)
    descriptor = os.open(path, flags | os.O_NOFOLLOW)
    if Path(f"/proc/self/fd/{descriptor}").readlink() != Path(path):
        os.close(descriptor)
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
    return descriptor
