"""When an excerpt's item happens, which its text seldom says."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, tzinfo

from pomona.api import DateRange, IndexedItem, Query, ToolError, split_ref
from pomona_discover.settings import DiscoverContext

CARDS = "contacts"
TIMES = ("start", "end", "due", "next_birthday")
STATES = ("all_day", "recurring", "occurrence", "cancelled", "declined", "completed", "birthday")


def timing(ctx: DiscoverContext, item: IndexedItem, dates: DateRange) -> dict[str, object]:
    """An event's times, a reminder's due date, a card's birthday. `dates` are the question's filter."""
    facts = dict(item.details)
    if facts.get("recurring"):
        facts |= _occurrence(ctx, item, dates)
    if item.surface == CARDS:
        with suppress(ToolError):  # the card went meanwhile
            for card in ctx.call("apple_get", refs=[item.ref])["items"]:
                facts |= card
    return {name: facts[name] for name in ("date", *TIMES, *STATES) if facts.get(name)}


def spelled_out(when: object, zone: tzinfo) -> str | None:
    """In the user's zone, and with the weekday, which models get wrong when they work it out."""
    if isinstance(when, str):
        try:
            when = datetime.fromisoformat(when) if "T" in when else date.fromisoformat(when)
        except ValueError:
            return str(when)
    if isinstance(when, datetime):
        return f"{when.astimezone(zone) if when.tzinfo else when:%A %Y-%m-%d %H:%M}"
    return f"{when:%A %Y-%m-%d}" if isinstance(when, date) else None


def _occurrence(ctx: DiscoverContext, item: IndexedItem, dates: DateRange) -> dict[str, object]:
    """The index dates a series by its first time, which may be years ago."""
    series = Query(surfaces=[item.surface], ids=[split_ref(item.ref)[1]])
    sought = {"within the dates asked for": dates} if dates else {}
    for which, period in (sought or {"next": DateRange(ctx.now, None), "last": DateRange(None, ctx.now)}).items():
        for found in ctx.library.items(replace(series, dates=period), 1):
            # One occurrence that was moved or edited is an item of its own, and says nothing of the others.
            return {**found.details, "occurrence": which if "ref" in found.details else "one of a series"}
    return {}
