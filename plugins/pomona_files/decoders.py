"""Extended attributes, which are binary property lists."""

from __future__ import annotations

import plistlib
from typing import TypeVar

T = TypeVar("T")


def plist_values(data: bytes, kind: type[T]) -> list[T]:
    """The values of one type in a property list that is a list of them, or just one."""
    try:
        value = plistlib.loads(data)
    except Exception:  # absent or damaged, which plistlib reports in many ways
        return []
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, kind)]
