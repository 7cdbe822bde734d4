"""The write tools."""

from pomona_messages.writes.sending import WRITE_TOOLS

__all__ = ["WRITE_TOOLS"]
