"""Finding the cards that a call asks for, within the caller's scope."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import (
    Context,
    NotFoundError,
    ToolError,
    fold,
)
from pomona_contacts.models import Card, Contact
from pomona_contacts.settings import ContactsSettings
from pomona_contacts.source.cards import CardSource

ContactsContext = Context[CardSource, ContactsSettings]


def find_card(ctx: ContactsContext, ref: str) -> tuple[Card, Contact]:
    """The card that a ref names and the person whose card it is, if the client may see them."""
    book = ctx.source.book(ctx.scope.visible)
    if fold(ref) in ("me", ctx.ref("me")):
        if book.me is None:
            raise ToolError("No card is marked as the user's own.", "In Contacts: Card > Make This My Card.")
        return book.me.cards[0], book.me
    found = book.get(ctx.item_id(ref))
    if found is None:
        raise NotFoundError(ref)
    return found


def within(ctx: ContactsContext, contacts: Iterable[Contact], account: str | None, group: str | None) -> list[Contact]:
    if not account and not group:
        return list(contacts)
    selection = ctx.scope.select(account, group)
    return [contact for contact in contacts if any(selection.allows(card.containers) for card in contact.cards)]
