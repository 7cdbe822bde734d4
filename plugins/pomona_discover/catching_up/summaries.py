"""What is not worth a row of its own for each item: machines' messages, and changes to the calendar."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from pomona.api import Category, DateRange, IndexedItem, Novelty, Query, excerpt, split_ref
from pomona_discover.catching_up.conversations import NAME_CHARS, TITLE_CHARS
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author, name_of

MAX_SENDERS = 4


def machine_category(item: IndexedItem) -> Category | None:
    """None for what a human wrote. An app that gives no categories may still label an item `automated`."""
    if item.category:
        return item.category if item.category.is_machine else None
    return Category.NOTIFICATION if "automated" in item.labels else None


def machines(ctx: DiscoverContext, items: Iterable[IndexedItem], unread: Collection[str]) -> dict[str, object]:
    """For each category, its counts and its most frequent senders."""
    grouped = defaultdict(list)
    for item in items:
        grouped[str(machine_category(item))].append(item)
    summary: dict[str, object] = {}
    for category, group in sorted(grouped.items()):
        senders: Counter[str] = Counter()
        for writer, count in Counter(map(author, group)).items():
            senders[excerpt(writer.name or name_of(ctx, writer), size=NAME_CHARS) if writer else "unknown"] += count
        summary[category] = {
            "count": len(group),
            "unread": sum(item.ref in unread for item in group) or None,
            "senders": dict(senders.most_common(MAX_SENDERS)),
            "more_senders": max(len(senders) - MAX_SENDERS, 0) or None,
        }
    return summary


def events(ctx: DiscoverContext, wanted: Query, news: Mapping[str, Novelty]) -> list[dict[str, object]]:
    """Those made or edited in the range, unless they were over before it.

    What is cancelled comes first, then what involves other people, and then the soonest.
    """
    ids = {split_ref(ref)[1] for ref, what in news.items() if what != "unread"}
    if not ids:
        return []
    items = ctx.library.items(replace(wanted, ids=ids, dates=DateRange(wanted.dates.start), oldest_first=True))
    current = ctx.library.current([item.ref for item in items])
    items = [item for item in items if item.ref in current and item.ref in news and "start" in item.details]
    items.sort(key=lambda item: ((item.date or ctx.now) < ctx.now, not item.details.get("cancelled"), not item.people))
    return [
        {
            "ref": item.details.get("ref", item.ref),
            "title": excerpt(item.title, size=TITLE_CHARS),
            "start": item.details["start"],
            "change": "cancelled" if item.details.get("cancelled") else news[item.ref],
        }
        for item in items
    ]
