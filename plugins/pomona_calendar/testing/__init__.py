"""Sample Calendar data for tests, benchmarks and the demo: a builder of stores, and a stand-in for the app."""

from pomona_calendar.testing.builder import (
    CALDAV,
    INDEXES,
    KEYLESS_TABLES,
    TABLES,
    CalendarBuilder,
    Every,
    Guest,
    stored,
    time_columns,
)

__all__ = [
    "CALDAV",
    "INDEXES",
    "KEYLESS_TABLES",
    "TABLES",
    "CalendarBuilder",
    "Every",
    "Guest",
    "stored",
    "time_columns",
]
