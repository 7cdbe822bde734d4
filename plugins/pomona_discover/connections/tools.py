"""The connection tools. Each imports its module when called, so that the host starts without numpy."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pomona.api import Categories, Context, Cursor, Date, Limit, Name, Page, QueryText, Ref, Surfaces, Tool, ToolError
from pomona_discover.connections.shelf import MAX_TOPICS, Shelf

Ends = Annotated[
    list[QueryText],
    Field(min_length=1, max_length=2),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


def related(
    ctx: Context[Any, Any],
    ref: Ref | None = None,
    title: QueryText | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Items of any app tied to one item (`ref` or `title`) by links, tags, people or likeness. Each says why."""
    from pomona_discover.connections.related import related

    if (ref is None) == (title is None):
        raise ToolError("Give either `ref` or `title`.", "To start from a subject, use apple_search.")
    return related(
        Shelf(ctx, surfaces, account, folder, after, before, categories=category),
        ref,
        title,
        ctx.paging(limit, cursor, 10),
    )


def bridges(
    ctx: Context[Any, Any],
    between: Ends | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Non-obvious connections: two unlike notes and a third close to both, with quotes. `between` fixes one or both
    ends, as subjects or refs."""
    from pomona_discover.connections.between import between as bridges_between
    from pomona_discover.connections.bridges import bridges

    shelf = Shelf(ctx, surfaces, account, folder, after, before, categories=category, notes_first=True)
    paging = ctx.paging(limit, cursor, 6)
    return bridges_between(shelf, between, paging) if between else bridges(shelf, paging)


def list_entities(
    ctx: Context[Any, Any],
    query: Name | None = None,
    kind: Literal["contact", "name", "tag"] | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Contacts, tags and recurring names of people, organisations, places and projects, most mentioned first."""
    from pomona_discover.connections.entities import list_entities

    shelf = Shelf(ctx, surfaces, account, folder, after, before, categories=category)
    return list_entities(shelf, query and query.strip(), kind, ctx.paging(limit, cursor, 30))


def entity_items(
    ctx: Context[Any, Any],
    entity: QueryText,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """The items of any app that mention a name or #tag, under any alias, by mention weight."""
    from pomona_discover.connections.entities import entity_items

    return entity_items(
        Shelf(ctx, surfaces, account, folder, after, before, categories=category), entity, ctx.paging(limit, cursor)
    )


def topics(
    ctx: Context[Any, Any],
    count: Annotated[int, Field(ge=2, le=MAX_TOPICS)] | None = None,
    topic: Annotated[int, Field(ge=0)] | None = None,
    map: bool = False,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """What the notes are about, as labelled clusters. `topic` lists one's items; `map` gives positions."""
    from pomona_discover.connections.topics import topics

    shelf = Shelf(ctx, surfaces, account, folder, after, before, categories=category, notes_first=True)
    paging = ctx.paging(limit, cursor) if map or topic is not None else ctx.paging(limit, cursor, MAX_TOPICS)
    return topics(shelf, count, topic, map, paging)


def feed(
    ctx: Context[Any, Any],
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """A stream of discoveries in the notes, with quotes: bridges, pairs that make one point, recurring names."""
    from pomona_discover.connections.feed import feed

    return feed(
        Shelf(ctx, surfaces, account, folder, after, before, categories=category, notes_first=True), limit, cursor
    )


def vote(ctx: Context[Any, Any], id: Ref, vote: Literal[1, -1, 0]) -> dict[str, object]:
    """Record the user's vote on an apple_feed item: 1 for more like it, -1 for less, 0 to withdraw."""
    from pomona_discover.connections import feed

    return feed.vote(ctx, id.strip(), vote)


TOOLS = [
    *(Tool(function, across_apps=True) for function in (related, bridges, list_entities, entity_items, topics, feed)),
    Tool(vote, across_apps=True, keeps_state=True),
]
