"""Notes, as the index and the tools read them."""

from pomona_notes.source.notes import NotesContext, NotesSource

__all__ = ["NotesContext", "NotesSource"]
