"""The bookings of a period, from the few items that can tell of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime

from pomona.api import DateRange, IndexedItem, Query, handle_kind
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author
from pomona_discover.upcoming.following import plans_from
from pomona_discover.upcoming.models import Notice, Plan
from pomona_discover.upcoming.notices import may_amend, notices_in

MAX_ITEMS = 3000
MAX_WITH_A_CODE = 30
MAX_FROM_A_SENDER = 300


def plans_in(ctx: DiscoverContext, dates: DateRange) -> list[Plan]:
    """Those that fall in the period or once did, cancelled ones too."""
    surfaces = [name for name in ctx.surfaces if name not in ctx.agenda_tools]
    if not surfaces:
        return []
    items = ctx.library.items(Query(surfaces=surfaces, looks_ahead_to=dates), MAX_ITEMS)
    if len(items) == MAX_ITEMS:
        reason = f"Only the newest {MAX_ITEMS:,} mails and messages that name these days were read."
        ctx.degrade("older-items", reason, "Ask for a shorter period.")
    notices = _read(ctx, zip(items, ctx.library.texts(items), strict=True))
    # A cancellation may name no date, and a change may name one outside the period.
    read = {item.ref for item in items}
    others = {item.ref: item for item in _about(ctx, surfaces, _within(notices, dates)) if item.ref not in read}
    codes = {code for notice in notices for code in notice.codes}
    texts = zip(others.values(), ctx.library.texts(list(others.values())), strict=True)
    later = [(item, text) for item, text in texts if may_amend(item, text) or any(code in text for code in codes)]
    plans = _within([*notices, *_read(ctx, later)], dates)
    current = ctx.library.current([notice.item.ref for plan in plans for notice in (plan.first, plan.latest)])
    return [plan for plan in plans if plan.first.item.ref in current and plan.latest.item.ref in current]


def _read(ctx: DiscoverContext, texts: Iterable[tuple[IndexedItem, str]]) -> list[Notice]:
    return [notice for item, text in texts for notice in notices_in(item, text, ctx.zone)]


def _within(notices: list[Notice], dates: DateRange) -> list[Plan]:
    return [
        plan for plan in plans_from(notices) if any(slot and slot.overlaps(dates) for slot in (plan.leg.slot, plan.was))
    ]


def _about(ctx: DiscoverContext, surfaces: list[str], plans: list[Plan]) -> Iterator[IndexedItem]:
    """All that has one of their codes, and what their senders wrote later. A cancellation in the Trash still counts."""
    for code in {code for plan in plans for code in plan.codes}:
        yield from ctx.library.items(Query(surfaces=surfaces, literal=code, include_hidden=True), MAX_WITH_A_CODE)
    since: dict[tuple[str, str | None, str | None], datetime] = {}
    for plan in plans:
        item, writer = plan.first.item, author(plan.first.item)
        by_sender = writer and "sent" not in item.labels and handle_kind(writer.handle) == "email"
        key = (item.surface, writer.handle, None) if writer and by_sender else (item.surface, None, item.thread)
        since[key] = min(since.get(key, plan.first.sent), plan.first.sent)
    for (surface, handle, thread), start in since.items():
        if handle or thread:
            query = Query(surfaces=[surface], person=handle, thread=thread, dates=DateRange(start), include_hidden=True)
            yield from ctx.library.items(query, MAX_FROM_A_SENDER)
