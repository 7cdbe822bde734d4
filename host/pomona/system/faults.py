"""Unforeseen exceptions: what a caller is told, and what the log may hold."""

from __future__ import annotations

import traceback
from pathlib import Path

from pomona.api import ToolError, UnavailableError, reading

LOGGED_FRAMES = 6


def translated(error: BaseException) -> ToolError | None:
    """The clear error for a failure that any plugin can meet, such as a denied file."""
    if isinstance(error, ToolError):
        return error
    if isinstance(error, OSError) and error.filename:
        try:
            with reading(Path(str(error.filename)), "a file that the plugin needs"):
                raise error
        except UnavailableError as unavailable:
            return unavailable
        except OSError:
            pass
    return None


def describe(error: BaseException) -> dict[str, object]:
    """Log fields that say what failed and where. The message is left out: it can quote private text."""
    frames = traceback.extract_tb(error.__traceback__)[-LOGGED_FRAMES:]
    return {"error": type(error).__name__, "at": [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]}
