"""Remembers the last minutes' sends, so that an agent that tries again does not text someone twice."""

from __future__ import annotations

import hashlib
import threading
import time
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from pomona.api import ToolError

HOLD_MINUTES = 5

_lock = threading.Lock()


class Attempt:
    """An empty file, named by a digest, marks each send: all clients share it, and it outlasts the host."""

    def __init__(self, folder: Path, recipient_keys: Iterable[str], content: str | Path, *, insist: bool) -> None:
        data = (
            content.read_bytes()
            if isinstance(content, Path)
            else unicodedata.normalize("NFC", content).strip().encode()
        )
        digest = hashlib.sha256(data).hexdigest()
        self._folder = folder
        self._marks = [
            folder / f"{hashlib.sha256(f'{digest}{key}'.encode()).hexdigest()}.sent" for key in recipient_keys
        ]
        self._insist = insist
        self._made: list[Path] = []

    def check(self) -> None:
        with _lock:
            self._refuse_repeat()

    def claim(self) -> None:
        """Check again, as the user may have taken a while to approve, and mark it as sent."""
        with _lock:
            self._refuse_repeat()
            self._made = [mark for mark in self._marks if not mark.exists()]
            for mark in self._marks:
                mark.touch()

    def release(self) -> None:
        """Nothing went out."""
        with _lock:
            for mark in self._made:
                mark.unlink(missing_ok=True)

    def _refuse_repeat(self) -> None:
        for mark in self._folder.glob("*.sent"):
            if time.time() - mark.stat().st_mtime > HOLD_MINUTES * 60:
                mark.unlink()
        if not self._insist and any(mark.exists() for mark in self._marks):
            raise ToolError(
                f"Held back: the same message went to this recipient within the last {HOLD_MINUTES} minutes.",
                "List the chat to see it. Pass send_again=true only if the user wants it sent twice.",
                status="held",
            )
