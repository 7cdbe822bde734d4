"""The connection tools. Each imports its module when called, so that the host starts without numpy."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pomona.api import Context, Cursor, Date, Limit, Name, Page, QueryText, Ref, Surfaces, Tool, ToolError
from pomona_discover.connections.shelf import Shelf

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
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Items of any app tied to one item (`ref` or `title`) by links, tags, people or likeness. Each says why."""
    from pomona_discover.connections.related import related

    if (ref is None) == (title is None):
        raise ToolError("Give either `ref` or `title`.", "To start from a subject, use apple_search.")
    return related(Shelf(ctx, surfaces, account, folder, after, before), ref, title, ctx.paging(limit, cursor, 10))


def bridges(
    ctx: Context[Any, Any],
    between: Ends | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    folder: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Non-obvious connections: two unlike notes and a third close to both, with quotes. `between` fixes one or both
    ends, as subjects or refs."""
    from pomona_discover.connections.between import between as bridges_between
    from pomona_discover.connections.bridges import bridges

    shelf = Shelf(ctx, surfaces, account, folder, after, before, notes_first=True)
    paging = ctx.paging(limit, cursor, 6)
    return bridges_between(shelf, between, paging) if between else bridges(shelf, paging)


TOOLS = [Tool(function, across_apps=True) for function in (related, bridges)]
