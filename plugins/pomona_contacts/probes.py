"""The checks behind `apple_contacts_diagnostics`."""

from __future__ import annotations

from pomona.api import Finding
from pomona_contacts.lookup import ContactsContext


def store(ctx: ContactsContext) -> Finding:
    """Whether every account's store can be read, and how much of them this client sees."""
    book = ctx.source.book(ctx.scope.visible)
    facts = {
        "accounts": len(ctx.scope.accounts),
        "contacts": len(book.contacts),
        "cards": sum(len(contact.cards) for contact in book.contacts),
        "has_me_card": book.me is not None,
        "region": ctx.mac.region,
    }
    if gaps := list(ctx.source.gaps()):
        detail = f"Some accounts are missing. {' '.join(gap.message for gap in gaps)}"
        return Finding(detail, ok=False, hint=gaps[0].hint, facts=facts | {"unreadable_stores": len(gaps)})
    return Finding(f"Read every store. Numbers without a country code count as {ctx.mac.region} ones.", facts=facts)


PROBES = (store,)
