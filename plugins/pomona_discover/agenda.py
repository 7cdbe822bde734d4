"""What is scheduled and due, read live through the plugins' `agenda` tools."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pomona.api import DateRange, Query, ToolError
from pomona_discover.settings import DiscoverContext

Row = dict[str, Any]


@dataclass
class Listing:
    rows: list[Row] = field(default_factory=list)
    truncated: bool = False


def rows_of(ctx: DiscoverContext, tool: str, dates: DateRange, *, capability: str, **arguments: object) -> Listing:
    """What another tool lists for these dates. If it fails, the result says that it lacks `capability`."""
    bounds = {name: at.isoformat() for name, at in (("after", dates.start), ("before", dates.end)) if at}
    try:
        result = ctx.call(tool, **bounds, **arguments)
    except ToolError as error:
        ctx.degrade(capability, error.message, error.hint or "")
        return Listing()
    return Listing(result["items"], bool(result.get("truncated")))


def listed(ctx: DiscoverContext, surfaces: Iterable[str], dates: DateRange, limit: int) -> Listing:
    """In the order of time. An app that fails costs only its own rows."""
    listing = Listing()
    for surface in surfaces:
        own = rows_of(ctx, ctx.agenda_tools[surface], dates, capability=surface, limit=limit)
        listing.rows += [{"surface": surface, **row} for row in own.rows]
        listing.truncated |= own.truncated
    listing.rows.sort(key=lambda row: (moment(ctx, row) or ctx.now).timestamp())
    return listing


def overdue(ctx: DiscoverContext, dates: DateRange, limit: int) -> Listing:
    """What was due within `dates`, and is still open."""
    end = min(dates.end or ctx.now, ctx.now)
    if dates.start and dates.start >= end:
        return Listing()
    with_tasks = [name for name in ctx.agenda_tools if ctx.library.items(Query(surfaces=[name], labels=["open"]), 1)]
    listing = listed(ctx, with_tasks, DateRange(dates.start, end), limit)
    return Listing([row for row in listing.rows if row.get("overdue")], listing.truncated)


def moment(ctx: DiscoverContext, row: Row) -> datetime | None:
    """When a row starts or is due. A whole day begins at the caller's midnight."""
    try:
        when = datetime.fromisoformat(row.get("start") or row.get("due") or "")
    except (TypeError, ValueError):
        return None
    return when if when.tzinfo else when.replace(tzinfo=ctx.zone)
