"""Counting messages by sender, mailbox, subject, category, day or month."""

from __future__ import annotations

from typing import Any, Literal

from pomona.api import excerpt, from_unix_time
from pomona_mail.lookup import MailContext
from pomona_mail.models import Criteria

GroupBy = Literal["sender", "mailbox", "subject", "category", "day", "month"]
Group = dict[str, Any]

# Every time zone is a whole number of these away from UTC, so none of them spans two days.
QUARTER_HOUR = 900


def groups(ctx: MailContext, criteria: Criteria, by: GroupBy) -> list[Group]:
    """Days and months come newest first; the others, largest first."""
    if by in ("day", "month"):
        return _by_date(ctx, criteria, by)
    found = {"sender": _by_sender, "mailbox": _by_mailbox, "subject": _by_subject, "category": _by_category}[by](
        ctx, criteria
    )
    return sorted(found, key=lambda group: (-group["count"], group["key"]))


def _by_sender(ctx: MailContext, criteria: Criteria) -> list[Group]:
    rows = ctx.source.store.tally(criteria, "lower(IFNULL(a.address, ''))")
    names = ctx.names([row[0] for row in rows])
    return [
        _group(address, *rest) | {"name": names.get(address) or excerpt(name) or None} for address, name, *rest in rows
    ]


def _by_subject(ctx: MailContext, criteria: Criteria) -> list[Group]:
    rows = ctx.source.store.tally(criteria, "IFNULL(s.subject, '')")
    return [_group(excerpt(subject), *rest) for subject, _, *rest in rows]


def _by_category(ctx: MailContext, criteria: Criteria) -> list[Group]:
    counts = ctx.source.store.tally_categories(criteria)
    return [{"key": category, "count": each.total, "unread": each.unread} for category, each in counts.items()]


def _by_mailbox(ctx: MailContext, criteria: Criteria) -> list[Group]:
    counts, visible = ctx.source.store.counts_by_mailbox(criteria), ctx.scope.containers
    return [
        {"key": box.path, "account": box.account.name, "count": counts[box.id].total, "unread": counts[box.id].unread}
        for box in ctx.source.containers()
        if box.id in counts and box.id in visible
    ]


def _by_date(ctx: MailContext, criteria: Criteria, by: GroupBy) -> list[Group]:
    found: dict[str, Group] = {}
    for *_, count, unread, first, _ in ctx.source.store.tally(criteria, f"m.date_received / {QUARTER_HOUR}"):
        moment = from_unix_time(first or None)
        key = moment.astimezone(ctx.zone).strftime("%Y-%m-%d" if by == "day" else "%Y-%m") if moment else ""
        group = found.setdefault(key, {"key": key or "undated", "count": 0, "unread": 0})
        group["count"] += count
        group["unread"] += unread
    return [found[key] for key in sorted(found, reverse=True)]


def _group(key: str, count: int, unread: int, first: int | None, last: int | None) -> Group:
    return {"key": key, "count": count, "unread": unread, "first": from_unix_time(first), "last": from_unix_time(last)}
