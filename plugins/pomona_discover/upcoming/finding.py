"""The bookings of a period, from the few items that can tell of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache

from pomona.api import DATED_OPENING_CHARS, Category, DateRange, IndexedItem, Query, handle_kind
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author
from pomona_discover.upcoming.following import plans_from
from pomona_discover.upcoming.likeness import has_code
from pomona_discover.upcoming.models import Notice, Plan
from pomona_discover.upcoming.notices import may_amend, notices_in

MAX_ITEMS = 3000
MAX_WITH_A_CODE = 30
MAX_IN_A_CHAT = 300
FIRMS = (Category.TRANSACTION, Category.NOTIFICATION)
# Airlines sell up to a year ahead.
LONGEST_NOTICE = timedelta(days=400)


@dataclass(frozen=True)
class _Read:
    """An item that the caller has just been given. While it is unchanged, its notices are kept."""

    ref: str
    revision: Hashable
    title: str
    text: str
    item: IndexedItem = field(compare=False)


def plans_in(ctx: DiscoverContext, dates: DateRange) -> list[Plan]:
    """Those that fall in the period or once did, cancelled ones too."""
    surfaces = [name for name in ctx.surfaces if name not in ctx.agenda_tools]
    if not surfaces:
        return []
    written = DateRange(min(dates.start or ctx.now, ctx.now) - LONGEST_NOTICE)
    items = ctx.library.items(Query(surfaces=surfaces, looks_ahead_to=dates, dates=written), MAX_ITEMS)
    if len(items) == MAX_ITEMS:
        reason = f"Only the newest {MAX_ITEMS:,} mails and messages that name these days were read."
        ctx.degrade("older-items", reason, "Ask for a shorter period.")
    dated = list(zip(items, ctx.library.texts(items), strict=True))
    notices = _read(ctx, dated)
    # A cancellation may name no date, and a change may name one outside the period.
    read = {item.ref for item in items}
    plans = _within(notices, dates)
    others = list({item.ref: item for item in _about(ctx, surfaces, plans) if item.ref not in read}.values())
    codes = {code for notice in notices for code in notice.codes}
    texts = list(zip(others, ctx.library.texts(others), strict=True))
    later = [(item, text) for item, text in texts if may_amend(item, text) or any(code in text for code in codes)]
    if amendments := _read(ctx, later):
        plans = _within([*notices, *amendments], dates)
    understood = {notice.item.ref for notice in (*notices, *amendments)}
    unread = [(item, text) for item, text in (*dated, *texts) if item.category in FIRMS and item.ref not in understood]
    for plan in plans:
        plan.later = None if plan.ended else _last_word(plan, unread)
    refs = [notice.item.ref for plan in plans for notice in (plan.first, plan.latest)]
    current = ctx.library.current([*refs, *(plan.later[0].ref for plan in plans if plan.later)])
    return [
        plan if not plan.later or plan.later[0].ref in current else replace(plan, later=None)
        for plan in plans
        if plan.first.item.ref in current and plan.latest.item.ref in current
    ]


def _last_word(plan: Plan, unread: list[tuple[IndexedItem, str]]) -> tuple[IndexedItem, str] | None:
    """Firms call things off in more ways than rules can know, so the caller is shown what came after."""
    known = plan.latest.item
    later = [
        (item.date, item, text)
        for item, text in unread
        if item.date and item.date > plan.latest.sent
        if (known.thread and (item.surface, item.thread) == (known.surface, known.thread))
        or any(has_code(item.title, code) or has_code(text, code) for code in plan.codes)
    ]
    return max(later, key=lambda each: each[0])[1:] if later else None


def _read(ctx: DiscoverContext, texts: Iterable[tuple[IndexedItem, str]]) -> list[Notice]:
    keys = (_Read(item.ref, item.revision, item.title, text[:DATED_OPENING_CHARS], item) for item, text in texts)
    return [notice for key in keys for notice in _remembered(key, ctx.zone)]


@lru_cache(maxsize=MAX_ITEMS)
def _remembered(read: _Read, zone: tzinfo) -> list[Notice]:
    return notices_in(read.item, read.text, zone)


def _within(notices: list[Notice], dates: DateRange) -> list[Plan]:
    return [
        plan for plan in plans_from(notices) if any(slot and slot.overlaps(dates) for slot in (plan.leg.slot, plan.was))
    ]


def _about(ctx: DiscoverContext, surfaces: list[str], plans: list[Plan]) -> Iterator[IndexedItem]:
    """All that has one of their codes, and what their senders wrote later. A cancellation in the Trash still counts."""
    for code in {code for plan in plans for code in plan.codes}:
        yield from ctx.library.items(Query(surfaces=surfaces, literal=code, include_hidden=True), MAX_WITH_A_CODE)
    senders: dict[str, datetime] = {}
    chats: dict[tuple[str, str], datetime] = {}
    for notice in sorted((plan.first for plan in plans), key=lambda each: each.sent):
        item, writer = notice.item, author(notice.item)
        if writer and "sent" not in item.labels and handle_kind(writer.handle) == "email":
            senders.setdefault(writer.handle, notice.sent)
        elif item.thread:
            chats.setdefault((item.surface, item.thread), notice.sent)
    for (surface, thread), start in chats.items():
        query = Query(surfaces=[surface], thread=thread, dates=DateRange(start), include_hidden=True)
        yield from ctx.library.items(query, MAX_IN_A_CHAT)
    if senders:
        mailed = sorted({plan.first.item.surface for plan in plans})
        query = Query(surfaces=mailed, handles=senders, dates=DateRange(min(senders.values())), include_hidden=True)
        for item in ctx.library.items(query, MAX_ITEMS):
            if item.date and any(each.handle in senders and item.date >= senders[each.handle] for each in item.people):
                yield item
