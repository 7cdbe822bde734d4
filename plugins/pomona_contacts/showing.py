"""Contacts as results show them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from pomona.api import (
    from_apple_time,
    page_text,
)
from pomona_contacts.decoders import NO_YEAR, age, next_anniversary, stored_day, written_day
from pomona_contacts.lookup import ContactsContext
from pomona_contacts.models import Card, Contact

MAX_LISTED_HANDLES = 3


def summary(ctx: ContactsContext, contact: Contact) -> dict[str, object]:
    handles = {kind: contact.lists.get(kind, []) for kind in ("phones", "emails")}
    left_out = sum(len(values[MAX_LISTED_HANDLES:]) for values in handles.values())
    return {
        "ref": contact.ref,
        "title": contact.name,
        "name": contact.name,
        "organization": contact.fields.get("organization"),
        "job_title": contact.fields.get("job_title"),
        **{kind: [each.value for each in values[:MAX_LISTED_HANDLES]] or None for kind, values in handles.items()},
        "more_handles": left_out or None,
        "company": contact.cards[0].company or None,
        "is_me": contact.is_me or None,
        "account": account_names(ctx, contact.cards),
    }


def account_names(ctx: ContactsContext, cards: Sequence[Card]) -> str | None:
    places = (ctx.scope.place(card.containers) for card in cards)
    return ", ".join(dict.fromkeys(place.account.name for place in places if place and place.account)) or None


def birthday_of(ctx: ContactsContext, contact: Contact) -> date | None:
    """Of linked cards, one that knows the year wins."""
    days = [day for card in contact.cards if card.birthday is not None and (day := stored_day(card.birthday, ctx.zone))]
    return min(days, key=lambda day: day.year <= NO_YEAR, default=None)


def show_birthday(ctx: ContactsContext, day: date) -> dict[str, object]:
    today = ctx.now.date()
    return {
        "birthday": written_day(day),
        "age": age(day, today),
        "next_birthday": next_anniversary(day, today).isoformat(),
    }


def in_full(ctx: ContactsContext, contact: Contact, cursor: str | None) -> dict[str, object]:
    first, fields = contact.cards[0], dict(contact.fields)
    note = page_text(fields.pop("note", ""), cursor)
    dates = ((each.label, stored_day(each.seconds, ctx.zone)) for card in contact.cards for each in card.dates)
    birthday = birthday_of(ctx, contact)
    groups = (ctx.scope.containers.get(key) for card in contact.cards for key in card.containers[1:])
    return {
        **summary(ctx, contact),
        **{"name_prefix" if key == "title" else key: value for key, value in fields.items()},
        **{
            kind: [{"label": each.label or None, "value": each.value} for each in values]
            for kind, values in contact.lists.items()
        },
        "more_handles": None,
        **(show_birthday(ctx, birthday) if birthday else {}),
        "dates": [{"label": label or None, "value": written_day(day)} for label, day in dict.fromkeys(dates) if day]
        or None,
        "groups": sorted({group.name for group in groups if group}) or None,
        "linked_cards": [{"ref": ctx.ref(card.id), "account": account_names(ctx, [card])} for card in contact.cards]
        if len(contact.cards) > 1
        else None,
        "created": from_apple_time(first.created),
        "modified": max(filter(None, (from_apple_time(card.modified) for card in contact.cards)), default=None),
        "url": first.url,
        **(note if note["text"] else {}),
    }
