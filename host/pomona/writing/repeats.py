"""Holds back a send that has just been made, so that an agent that tries again does not reach someone twice."""

from __future__ import annotations

import hashlib
import unicodedata

from pomona.api import Send, ToolError
from pomona.writing.journal import Journal

HOLD_MINUTES = 5


class Hold:
    """A digest for each recipient marks a send in the journal: all clients share it, and it outlasts the host."""

    def __init__(self, journal: Journal, surface: str, send: Send, *, insist: bool) -> None:
        files = [hashlib.sha256(file.path.read_bytes()).hexdigest() for file in send.files if not file.made]
        content = [surface, *(unicodedata.normalize("NFC", text).strip() for text in (send.about, send.text)), *files]
        digest = hashlib.sha256(ascii(content).encode()).hexdigest()
        keys = {each.lower() for each in send.recipients} or {""}
        self._marks = [hashlib.sha256(ascii((digest, key)).encode()).hexdigest() for key in keys]
        self._journal = journal
        self._insist = insist
        self._claimed: list[str] | None = None

    def check(self) -> None:
        """Before the user is asked, who should not have to notice the repeat."""
        if not self._insist and self._journal.was_sent(self._marks, HOLD_MINUTES * 60):
            raise _held()

    def claim(self) -> None:
        """Just before it goes: the user may have taken a while to approve, and another client may have been first."""
        if self._claimed is None:
            self._claimed = self._journal.mark_sent(self._marks, HOLD_MINUTES * 60, again=self._insist)
        if self._claimed is None:
            raise _held()

    def release(self) -> None:
        """Nothing went out."""
        if self._claimed:
            self._journal.unmark_sent(self._claimed)


def _held() -> ToolError:
    return ToolError(
        f"Held back: the same went, or may have gone, to this recipient within the last {HOLD_MINUTES} minutes.",
        "Look in the app to see it. Pass send_again=true only if the user wants it sent twice.",
        status="held",
    )
