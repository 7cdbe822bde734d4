"""Who is speaking: a person, or a machine of some kind."""

from __future__ import annotations

from enum import StrEnum


class Category(StrEnum):
    """Who wrote an item. Every mail and message has one; other apps' items have none, unless a plugin gives it."""

    PERSON = "person"
    """The user, someone they have written to, or someone they have a card for."""
    STRANGER = "stranger"
    """A human whom the user has never written to and has no card for."""
    LIST = "list"
    """People on a discussion list."""
    NEWSLETTER = "newsletter"
    """Offers too."""
    TRANSACTION = "transaction"
    """Receipts, bills, bookings and deliveries."""
    NOTIFICATION = "notification"
    CODE = "code"
    """A one-time code or a sign-in link."""

    @property
    def is_machine(self) -> bool:
        return self in MACHINES


MACHINES = frozenset({Category.NEWSLETTER, Category.TRANSACTION, Category.NOTIFICATION, Category.CODE})
"""The categories that programs write."""
HUMANS = frozenset(Category) - MACHINES
"""The categories that people write."""
