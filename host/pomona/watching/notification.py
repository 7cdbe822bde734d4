"""Telling the user through Notification Centre."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path

from pomona.api import App, Category, Hit, Script, ToolError, excerpt, without_tag_characters
from pomona.writing.lane import Lane

NOTIFY = Script(App("The notification", bundle_id=""), Path(__file__).with_name("notify.js"))
SHOW_SECONDS = 30
MAX_CHARS = 160


def notify(lane: Lane, hits: Sequence[Hit]) -> bool:
    """Whether macOS took it. It does not say whether the user's settings let it show."""
    hit = hits[0]
    words = "A code has arrived." if hit.category is Category.CODE else hit.title or hit.snippet
    more = f" and {len(hits) - 1} more" if hits[1:] else ""
    app = hit.surface.capitalize()
    values = {"subtitle": _short(f"{hit.author} in {app}" if hit.author else app) + more, "text": _short(words)}
    try:
        lane.show(NOTIFY, values, SHOW_SECONDS, threading.Event())
    except (ToolError, TimeoutError):
        return False
    return True


def _short(text: str) -> str:
    return excerpt(without_tag_characters(text), size=MAX_CHARS)
