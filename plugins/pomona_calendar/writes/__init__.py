"""The write tools (`events`), and how their arguments about time are read (`timing`)."""

from pomona_calendar.writes.events import WRITE_TOOLS

__all__ = ["WRITE_TOOLS"]
