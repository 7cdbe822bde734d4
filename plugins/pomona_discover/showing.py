"""Items of any app, as results show them."""

from __future__ import annotations

from pomona.api import Hit, IndexedItem, Participant, Query, excerpt
from pomona_discover.memo import Memo
from pomona_discover.settings import DiscoverContext

SNIPPET_CHARS = 120
SAMPLED_ITEMS = 5

_sampled: Memo[dict[str, list[IndexedItem]]] = Memo()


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


def spoken_surfaces(ctx: DiscoverContext) -> list[str]:
    """The apps that hold conversations."""
    return [name for name, items in _samples(ctx).items() if any(item.thread or author(item) for item in items)]


def written_surfaces(ctx: DiscoverContext) -> list[str]:
    """The apps that hold what the user wrote down: no conversations, dates or web pages."""
    return [
        name
        for name, items in _samples(ctx).items()
        if not any(item.thread or author(item) or is_web_page(item) for item in items)
    ]


def _samples(ctx: DiscoverContext) -> dict[str, list[IndexedItem]]:
    names = [name for name in ctx.surfaces if name not in ctx.agenda_tools]
    library = ctx.library
    return _sampled.get(ctx, lambda: {name: library.items(Query(surfaces=[name]), SAMPLED_ITEMS) for name in names})


def name_of(ctx: DiscoverContext, person: Participant) -> str:
    return ctx.names([person.handle]).get(person.handle) or person.name or person.handle
