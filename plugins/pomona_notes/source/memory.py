"""What the host remembers of notes between calls, to guard their updates. It is lost when the host stops."""

from __future__ import annotations

import hashlib
from collections import OrderedDict
from datetime import datetime
from typing import NamedTuple

MAX_WRITTEN = 20


class Written(NamedTuple):
    version: str
    modified: datetime
    html: str


class Memory:
    """Both maps are by script id."""

    def __init__(self) -> None:
        self.seen: dict[str, str] = {}
        """The version that a client that may write last read or wrote."""
        self.written: OrderedDict[str, Written] = OrderedDict()
        """The last few bodies that Pomona set, which the store shows only some seconds later."""

    def wrote(self, script_id: str, written: Written) -> None:
        self.written.pop(script_id, None)
        self.written[script_id] = written
        if len(self.written) > MAX_WRITTEN:
            self.written.popitem(last=False)


def version_of(text: str) -> str:
    """A fingerprint of a note's text, which is the same from the store and from the app."""
    return hashlib.sha256(text.rstrip().encode(errors="replace")).hexdigest()[:10]
