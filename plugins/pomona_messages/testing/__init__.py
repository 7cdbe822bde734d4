"""A sample Messages store, and a stand-in for the app."""

from pomona_messages.testing.builder import Attached, MessagesBuilder

__all__ = ["Attached", "MessagesBuilder"]
