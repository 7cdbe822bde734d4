"""The write tools (`cards`), and the checks of their arguments (`requests`)."""

from pomona_contacts.writes.cards import WRITE_TOOLS

__all__ = ["WRITE_TOOLS"]
