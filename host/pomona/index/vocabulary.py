"""The catalogue's terms as one string, in which a part of a word is found far sooner than by SQL."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any


class Vocabulary:
    """Read on first use, and from then on only extended. So it may still have terms that the catalogue has dropped."""

    def __init__(self, query: Callable[[str, Sequence[object]], list[Any]]) -> None:
        self._query = query
        self._lock = threading.Lock()
        self._lines = b"\n"
        self._last = (0, "")

    def holding(self, part: str) -> Iterator[str]:
        """The terms of four letters or more that contain `part`."""
        lines, wanted, end = self._current(), part.encode(), 0
        while (at := lines.find(wanted, end)) >= 0:
            end = lines.index(b"\n", at)
            yield lines[lines.rindex(b"\n", 0, at) + 1 : end].decode()

    def _current(self) -> bytes:
        with self._lock:
            # SQLite uses the highest ids again once their terms are gone.
            if self._query("SELECT id, term FROM terms WHERE id = ?", self._last[:1]) != [self._last]:
                self._lines, self._last = b"\n", (0, "")
            [(added, last_id, last_term)] = self._query(
                """SELECT group_concat(term, char(10)) FILTER (WHERE length(term) > 3 AND term NOT GLOB '*[0-9]*'),
                          max(id), term FROM terms WHERE id > ?""",
                self._last[:1],
            )
            if added:
                self._lines += f"{added}\n".encode()
            if last_id:
                self._last = last_id, last_term
            return self._lines
