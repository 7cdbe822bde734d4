"""The host's own macOS dialog, which asks for approval where a client cannot."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from unicodedata import east_asian_width

from pomona.api import App, AppleEventError, Script
from pomona.writing.failures import CancelledError, UnansweredError
from pomona.writing.lane import SCRIPTS, Lane

DIALOG = Script(App("The approval dialog", bundle_id=""), SCRIPTS / "dialog.js")
ANSWER_SECONDS = 120
GRACE_SECONDS = 5
# A dialog does not scroll. This much fits the smallest Mac screen with room to spare.
PAGE_ROWS, ROW_COLUMNS = 24, 52

_WORD = re.compile(rf"\S{{1,{ROW_COLUMNS // 2}}}[^\S\n]?|\s")


def ask_in_dialog(lane: Lane, cancelled: threading.Event, question: str) -> bool | None:
    """The user's answer, or None if no dialog can be shown, as over SSH."""
    if not lane.has_screen():
        return None
    values = {"pages": list(pages_of(question)), "seconds": ANSWER_SECONDS}
    try:
        answer = lane.show(DIALOG, values, ANSWER_SECONDS + GRACE_SECONDS, cancelled)
    except TimeoutError:
        answer = "late"
    except AppleEventError:
        answer = None
    if cancelled.is_set():
        raise CancelledError
    if answer == "late":
        raise UnansweredError(f"nobody answered Pomona's dialog on the Mac within {ANSWER_SECONDS} s")
    return answer == "send" if answer in ("send", "no") else None


def pages_of(text: str) -> Iterator[str]:
    """Every character is on one page, and pages end between words."""
    start, row, column = 0, 1, 0
    for word in _WORD.finditer(text):
        width = sum(4 if each == "\t" else 2 if east_asian_width(each) in "WF" else 1 for each in word[0])
        if column + width > ROW_COLUMNS:
            row, column = row + 1, 0
        if row > PAGE_ROWS:
            yield text[start : word.start()]
            start, row = word.start(), 1
        row, column = (row + 1, 0) if word[0] == "\n" else (row, column + width)
    yield text[start:]
