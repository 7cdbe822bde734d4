"""The write tools."""

from pomona_reminders.writes.changes import WRITE_TOOLS

__all__ = ["WRITE_TOOLS"]
