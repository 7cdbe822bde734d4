"""Sample Reminders stores, and a stand-in for the app."""

from pomona_reminders.testing.builder import (
    COLUMNS,
    ENTITIES,
    FREQUENCIES,
    LABELS,
    SECTIONS,
    TABLES,
    WEEKDAYS,
    RemindersBuilder,
    due_columns,
)

__all__ = [
    "COLUMNS",
    "ENTITIES",
    "FREQUENCIES",
    "LABELS",
    "SECTIONS",
    "TABLES",
    "WEEKDAYS",
    "RemindersBuilder",
    "due_columns",
]
