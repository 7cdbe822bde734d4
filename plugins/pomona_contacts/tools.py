"""The read tools. All answer from the cards in memory, and need no index."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pomona.api import (
    Cursor,
    Limit,
    Name,
    Page,
    QueryText,
    Ref,
    Tool,
    excerpt,
    fold,
    handle_kind,
    normalise_handle,
    similar,
)
from pomona_contacts.decoders import next_anniversary
from pomona_contacts.lookup import ContactsContext, find_card, within
from pomona_contacts.models import AllContacts, Contact
from pomona_contacts.showing import account_names, birthday_of, in_full, show_birthday, summary
from pomona_contacts.source.book import Book

MAX_HANDLES = 500
MAX_CANDIDATES = 5
STATUSES = ("resolved", "unknown", "ambiguous", "shortcode")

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
    found = within(ctx, {each.ref: each for each in [*exact, *book.matching(query)]}.values(), account, group)
    if not found:
        names = ((contact.name, contact.name) for contact in within(ctx, book.contacts, account, group))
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
    contacts = within(ctx, ctx.source.book(ctx.scope.visible).contacts, account, group)
    if sort == "name":
        return ctx.paging(limit, cursor).slice(contacts, partial(summary, ctx), total=len(contacts))
    born = [(day, contact) for contact in contacts if (day := birthday_of(ctx, contact))]
    born.sort(key=lambda pair: next_anniversary(pair[0], ctx.now.date()))
    return ctx.paging(limit, cursor).slice(
        born, lambda pair: summary(ctx, pair[1]) | show_birthday(ctx, pair[0]), total=len(born)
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
    return in_full(ctx, find_card(ctx, ref)[1], cursor)


def resolve_handles(ctx: ContactsContext, handles: Handles) -> dict[str, object]:
    """Name the owner of each number or email address: resolved, unknown, ambiguous or shortcode. Never a guess."""
    book = ctx.source.book(ctx.scope.visible)
    items = [_resolve(ctx, book, handle) for handle in handles]
    counts = Counter(item["status"] for item in items)
    return {"items": items, "summary": {status: counts[status] for status in STATUSES}}


READ_TOOLS = (
    Tool(search_contacts),
    Tool(list_contacts),
    Tool(list_groups),
    Tool(get_contact, getter=True),
    Tool(resolve_handles),
)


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
        "account": account_names(ctx, contacts[0].cards),
        "match": None if exact else "national_number",
    }
