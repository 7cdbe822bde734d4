"""The read tools. All answer from the cards in memory, and need no index."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pomona.api import (
    Context,
    Cursor,
    Limit,
    Name,
    NotFoundError,
    Page,
    QueryText,
    Ref,
    Tool,
    ToolError,
    excerpt,
    fold,
    from_apple_time,
    handle_kind,
    normalise_handle,
    page_text,
    similar,
)
from pomona_contacts.book import Book
from pomona_contacts.decoders import NO_YEAR, age, next_anniversary, stored_day, written_day
from pomona_contacts.models import AllContacts, Card, Contact
from pomona_contacts.settings import ContactsSettings
from pomona_contacts.source import CardSource

MAX_HANDLES = 500
MAX_CANDIDATES = 5
MAX_LISTED_HANDLES = 3
STATUSES = ("resolved", "unknown", "ambiguous", "shortcode")

ContactsContext = Context[CardSource, ContactsSettings]
Handles = Annotated[
    list[Name],
    Field(min_length=1, max_length=MAX_HANDLES),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


def search_contacts(
    ctx: ContactsContext,
    query: QueryText,
    account: Name | None = None,
    group: Name | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Find contacts by any part of a name, company, number, address or note, or by relation ("my mother")."""
    book = ctx.source.book(ctx.scope.visible)
    exact = [*book.with_handle(normalise_handle(query, ctx.mac.region)).contacts, *book.called(query)]
    found = _within(ctx, {each.ref: each for each in [*exact, *book.matching(query)]}.values(), account, group)
    if not found:
        names = ((contact.name, contact.name) for contact in _within(ctx, book.contacts, account, group))
        ctx.echo(similar_names=list(dict.fromkeys(similar(query, names)))[:MAX_CANDIDATES] or None)

    def show(contact: Contact) -> dict[str, object]:
        note = contact.fields.get("note", "")
        word = next((word for word in fold(query).split() if word in fold(note)), None)
        snippet = excerpt(note, word) if word else None
        return summary(ctx, contact) | {"surface": ctx.surface, "snippet": snippet, "url": contact.cards[0].url}

    return ctx.paging(limit, cursor).slice(found, show, total=len(found))


def list_contacts(
    ctx: ContactsContext,
    account: Name | None = None,
    group: Name | None = None,
    sort: Literal["name", "birthday"] = "name",
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List contacts by name, or those with a birthday, soonest first."""
    contacts = _within(ctx, ctx.source.book(ctx.scope.visible).contacts, account, group)
    if sort == "name":
        return ctx.paging(limit, cursor).slice(contacts, partial(summary, ctx), total=len(contacts))
    born = [(day, contact) for contact in contacts if (day := _birthday(ctx, contact))]
    born.sort(key=lambda pair: next_anniversary(pair[0], ctx.now.date()))
    return ctx.paging(limit, cursor).slice(
        born, lambda pair: summary(ctx, pair[1]) | _show_birthday(ctx, pair[0]), total=len(born)
    )


def list_groups(ctx: ContactsContext, limit: Limit | None = None, cursor: Cursor | None = None) -> Page:
    """List each account's groups, with their numbers of contacts."""
    counts = Counter(key for contact in ctx.source.book(ctx.scope.visible).contacts for key in contact.containers)
    groups = [
        {
            "group": group.name,
            "account": group.account.name if group.account else None,
            "account_id": group.id if group.account and isinstance(group, AllContacts) else None,
            "contacts": counts[group.id],
        }
        for group in ctx.scope.containers.values()
    ]
    return ctx.paging(limit, cursor).slice(groups, total=len(groups))


def get_contact(ctx: ContactsContext, ref: Ref, cursor: Cursor | None = None) -> dict[str, object]:
    """Read all of a contact's card; its note is `text`. The ref "me" is the user's own."""
    _, contact = find_card(ctx, ref)
    first, fields = contact.cards[0], dict(contact.fields)
    note = page_text(fields.pop("note", ""), cursor)
    dates = ((each.label, stored_day(each.seconds, ctx.zone)) for card in contact.cards for each in card.dates)
    birthday = _birthday(ctx, contact)
    groups = (ctx.scope.containers.get(key) for card in contact.cards for key in card.containers[1:])
    return {
        **summary(ctx, contact),
        **{"name_prefix" if key == "title" else key: value for key, value in fields.items()},
        **{
            kind: [{"label": each.label or None, "value": each.value} for each in values]
            for kind, values in contact.lists.items()
        },
        "more_handles": None,
        **(_show_birthday(ctx, birthday) if birthday else {}),
        "dates": [{"label": label or None, "value": written_day(day)} for label, day in dict.fromkeys(dates) if day]
        or None,
        "groups": sorted({group.name for group in groups if group}) or None,
        "linked_cards": [{"ref": ctx.ref(card.id), "account": _accounts(ctx, [card])} for card in contact.cards]
        if len(contact.cards) > 1
        else None,
        "created": from_apple_time(first.created),
        "modified": max(filter(None, (from_apple_time(card.modified) for card in contact.cards)), default=None),
        "url": first.url,
        **(note if note["text"] else {}),
    }


def resolve_handles(ctx: ContactsContext, handles: Handles) -> dict[str, object]:
    """Name the owner of each number or email address: resolved, unknown, ambiguous or shortcode. Never a guess."""
    book = ctx.source.book(ctx.scope.visible)
    items = [_resolve(ctx, book, handle) for handle in handles]
    counts = Counter(item["status"] for item in items)
    return {"items": items, "summary": {status: counts[status] for status in STATUSES}}


TOOLS = (
    Tool(search_contacts),
    Tool(list_contacts),
    Tool(list_groups),
    Tool(get_contact, getter=True),
    Tool(resolve_handles),
)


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
        "account": _accounts(ctx, contact.cards),
    }


def _within(ctx: ContactsContext, contacts: Iterable[Contact], account: str | None, group: str | None) -> list[Contact]:
    if not account and not group:
        return list(contacts)
    selection = ctx.scope.select(account, group)
    return [contact for contact in contacts if any(selection.allows(card.containers) for card in contact.cards)]


def _accounts(ctx: ContactsContext, cards: Sequence[Card]) -> str | None:
    places = (ctx.scope.place(card.containers) for card in cards)
    return ", ".join(dict.fromkeys(place.account.name for place in places if place and place.account)) or None


def _birthday(ctx: ContactsContext, contact: Contact) -> date | None:
    """Of linked cards, one that knows the year wins."""
    days = [day for card in contact.cards if card.birthday is not None and (day := stored_day(card.birthday, ctx.zone))]
    return min(days, key=lambda day: day.year <= NO_YEAR, default=None)


def _show_birthday(ctx: ContactsContext, day: date) -> dict[str, object]:
    today = ctx.now.date()
    return {
        "birthday": written_day(day),
        "age": age(day, today),
        "next_birthday": next_anniversary(day, today).isoformat(),
    }


def _resolve(ctx: ContactsContext, book: Book, given: str) -> dict[str, object]:
    handle = normalise_handle(given, ctx.mac.region)
    kind = handle_kind(handle)
    result: dict[str, object] = {"handle": given, "kind": kind}
    if kind == "shortcode":  # many senders share one, so a card that has it proves nothing
        return result | {"status": "shortcode"}
    contacts, exact = book.with_handle(handle)
    if not contacts:
        return result | {"status": "unknown"}
    if len(contacts) > 1:
        candidates = [{"ref": contact.ref, "name": contact.name} for contact in contacts[:MAX_CANDIDATES]]
        return result | {"status": "ambiguous", "matches": len(contacts), "candidates": candidates}
    return result | {
        "status": "resolved",
        "name": contacts[0].name,
        "ref": contacts[0].ref,
        "organization": contacts[0].fields.get("organization"),
        "account": _accounts(ctx, contacts[0].cards),
        "match": None if exact else "national_number",
    }
