"""The write tools (`events`), their checks (`guards`), and how they read arguments about time (`timing`)."""

from pomona_calendar.writes.events import WRITE_TOOLS

__all__ = ["WRITE_TOOLS"]
