"""Items of any app, as results show them."""

from __future__ import annotations

from pomona.api import Hit, IndexedItem, Participant, excerpt
from pomona_discover.settings import DiscoverContext

SNIPPET_CHARS = 120


def row(hit: Hit) -> dict[str, object]:
    """A hit, for a long list that is not ranked."""
    return {
        "ref": hit.ref,
        "surface": hit.surface,
        "title": hit.title or None,
        "date": hit.date,
        "from": hit.author,
        "category": hit.category,
        "snippet": excerpt(hit.snippet, size=SNIPPET_CHARS) or None,
        hit.container_noun: hit.container,
        "url": hit.url,
        "problem": hit.problem,
        **hit.details,
        "attachment": hit.attachment,
        "match": "meaning only" if hit.meaning_only else None,
    }


def heading(ctx: DiscoverContext, item: IndexedItem) -> dict[str, object]:
    """What it takes to cite an item."""
    writer = author(item)
    return {
        "ref": item.ref,
        "surface": item.surface,
        "title": item.title or None,
        "date": item.shown_date,
        "from": name_of(ctx, writer) if writer else None,
        "category": item.category,
        "from_me": "sent" in item.labels or None,
        "draft": "draft" in item.labels or None,
        "url": item.url,
    }


def author(item: IndexedItem) -> Participant | None:
    return next((person for person in item.people if person.role == "from"), None)


def is_web_page(item: IndexedItem) -> bool:
    return (item.url or "").startswith(("http:", "https:"))


def name_of(ctx: DiscoverContext, person: Participant) -> str:
    return ctx.names([person.handle]).get(person.handle) or person.name or person.handle
