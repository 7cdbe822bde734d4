"""Loops that the user wrote down: unticked checklist items and overdue reminders. Both are read live."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pomona.api import IndexedItem, Query, ToolError, excerpt
from pomona_discover import agenda
from pomona_discover.debts.models import Loop
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import heading

MAX_CHECKLISTS = 100
MAX_PAGES_READ = 10
MAX_OVERDUE = 200
QUOTE_CHARS = 300

_UNTICKED = re.compile(r"^[ \t]*[-*] \[ \] +(\S.*)", re.MULTILINE)


def checklists(ctx: DiscoverContext, wanted: Query) -> list[IndexedItem]:
    """Newest first. A source marks them by a label, or simply has the Markdown in its text."""
    labelled = ctx.library.items(replace(wanted, labels=["unticked"]))
    written = ctx.library.items(replace(wanted, literal="- [ ] "))
    items = {
        item.ref: item for item in (*labelled, *written) if not item.thread and item.surface not in ctx.agenda_tools
    }
    return list(items.values())


def unticked(ctx: DiscoverContext, items: list[IndexedItem]) -> Iterator[Loop]:
    if len(items) > MAX_CHECKLISTS:
        reason = f"Only the newest {MAX_CHECKLISTS} of {len(items)} checklists were read."
        ctx.degrade("older-items", reason, "Narrow it by `query` or `before`.")
    for item in items[:MAX_CHECKLISTS]:
        for line in dict.fromkeys(_UNTICKED.findall(_live_text(ctx, item.ref))):
            yield Loop("unticked", item.ref, excerpt(line, size=QUOTE_CHARS), item.date, heading(ctx, item))


def overdue(ctx: DiscoverContext, wanted: Query) -> Iterator[Loop]:
    surfaces = {name.strip().lower() for name in wanted.surfaces or ctx.surfaces}
    if surfaces.isdisjoint(ctx.agenda_tools):
        return
    listing = agenda.overdue(ctx, wanted.dates, MAX_OVERDUE)
    if listing.truncated:
        ctx.degrade("overdue", "More is overdue than was read.", "Narrow it by `after` and `before`.")
    in_account = Query(surfaces=wanted.surfaces, account=wanted.account, labels=["open"])
    allowed = {item.ref for item in ctx.library.items(in_account)} if wanted.account else None
    for row in listing.rows:
        if row["surface"] in surfaces and (allowed is None or row["ref"] in allowed):
            shown = {name: row.get(name) for name in ("ref", "surface", "title", "due", "url")}
            yield Loop("overdue", row["ref"], row.get("title", ""), agenda.moment(ctx, row), shown)


def _live_text(ctx: DiscoverContext, ref: str) -> str:
    pages: list[str] = []
    cursor = None
    try:
        while len(pages) < MAX_PAGES_READ and (cursor or not pages):
            page = ctx.call("apple_get", refs=[ref], cursor=cursor)["items"][0]
            pages.append(page.get("text", ""))
            cursor = page.get("next_cursor")
    except (ToolError, IndexError):  # deleted or locked since it was indexed
        return ""
    if cursor:
        ctx.degrade("unticked", f"{ref} is too long to read to its end here.", "Read it with apple_get.")
    return "".join(pages)
