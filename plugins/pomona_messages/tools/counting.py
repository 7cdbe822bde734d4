"""Counts of messages, in groups."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta, tzinfo
from typing import Any, Literal

from pomona.api import from_apple_time, to_apple_time
from pomona_messages.lookup import MessagesContext
from pomona_messages.models import NANOSECONDS
from pomona_messages.store.database import numbers
from pomona_messages.store.finding import IN_NANOSECONDS, Finder

GroupBy = Literal["day", "month", "chat", "handle", "direction", "category"]

# SQLite does not know the caller's time zone, but every zone's midnight falls on a quarter of an hour.
SLOT_SECONDS = 900


@dataclass
class Tally:
    """By a group's key; None is for messages that have no date, chat or handle."""

    counts: Counter[str | None] = field(default_factory=Counter)
    sent: Counter[str | None] = field(default_factory=Counter)
    total: int = 0
    total_sent: int = 0


def tally(ctx: MessagesContext, finder: Finder, group_by: GroupBy | None) -> Tally:
    sql, keys = (finder.category_sql(), _itself) if group_by == "category" else _grouping(ctx, group_by)
    result = Tally()
    for value, count, sent in finder.counts(sql):
        result.total += count
        result.total_sent += sent
        for key in keys(value):  # a message can be in several chats
            result.counts[key] += count
            result.sent[key] += sent
    return result


def _itself(category: str | None) -> list[str | None]:
    return [category]


def _grouping(ctx: MessagesContext, group_by: GroupBy | None) -> tuple[str, Callable[[Any], Iterable[str | None]]]:
    """SQL to group by, and the keys that one of its values counts towards."""
    roster = ctx.source.store.roster()

    def chats(joined: str | None) -> Iterable[str | None]:
        ids = {chat.id for pk in numbers(joined) if (chat := roster.chats.get(pk))}
        return [key for key in ids if key in ctx.scope.containers] or [None]

    match group_by:
        case "day" | "month":
            return f"CAST(NULLIF({IN_NANOSECONDS}, 0) / {SLOT_SECONDS * NANOSECONDS} AS INTEGER)", _Periods(
                ctx.zone, group_by
            )
        case "chat":
            return "(SELECT group_concat(chat_id) FROM chat_message_join WHERE message_id = m.ROWID)", chats
        case "handle":
            return "+m.handle_id", lambda pk: [roster.handles.get(pk)]
        case "direction":
            return "m.is_from_me != 0", lambda from_me: ["sent" if from_me else "received"]
    return "NULL", lambda _: []


class _Periods:
    """The day or month of a slot. Slots come in order, so most fall on the same day as the one before."""

    def __init__(self, zone: tzinfo, unit: str) -> None:
        self._zone = zone
        self._format = "%Y-%m-%d" if unit == "day" else "%Y-%m"
        self._slots = range(0)
        self._key: str | None = None

    def __call__(self, slot: int | None) -> list[str | None]:
        if slot is not None and slot in self._slots:
            return [self._key]
        if slot is None or not (moment := from_apple_time(slot * SLOT_SECONDS)):
            return [None]
        day = moment.astimezone(self._zone).date()
        midnight = to_apple_time(datetime.combine(day + timedelta(days=1), time.min, self._zone))
        self._slots, self._key = range(slot, int(midnight // SLOT_SECONDS)), day.strftime(self._format)
        return [self._key]
