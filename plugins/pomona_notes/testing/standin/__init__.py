"""A model of the Notes app, against which the real scripts run without a Mac."""

from pomona_notes.testing.standin.app import NotesApp

__all__ = ["NotesApp"]
