"""The read tools."""

from pomona_messages.tools.reading import READ_TOOLS

__all__ = ["READ_TOOLS"]
