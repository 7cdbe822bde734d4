"""The read tools, but for `find_availability`. The search asks the index; all others read the live store."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from pomona.api import Cursor, Date, Hit, Limit, Name, Page, Query, QueryText, Ref, fold
from pomona_calendar.lookup import (
    CalendarContext,
    dates,
    event_counts,
    expand,
    find,
    viewer,
    wanted_events,
    window,
    without_copies,
)
from pomona_calendar.models.events import Calendar
from pomona_calendar.showing import in_full, next_start, summaries
from pomona_calendar.source.documents import NOT_CANCELLED, NOT_DECLINED, dated, iso

EVENTS_LIMIT = 30
CALENDARS_LIMIT = 50


def list_events(
    ctx: CalendarContext,
    after: Date | None = None,
    before: Date | None = None,
    account: Name | None = None,
    calendar: Name | None = None,
    person: Name | None = None,
    include_declined: bool | None = None,
    include_cancelled: bool | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List events in order, each repeat on its own. Default: 7 days from today. A truncated list is not free time."""
    low, high, cut = window(ctx, after, before)
    paging = ctx.paging(limit, cursor, EVENTS_LIMIT)
    wanted = wanted_events(ctx, ctx.scope.select(account, calendar), include_declined, include_cancelled)
    found, incomplete = expand(ctx, low, high, wanted, person)
    instances = without_copies(found)
    end = paging.offset + paging.limit
    shown = instances[paging.offset : end]
    unread = {each.event for each in shown if each.event.repeat and each.event.repeat.problem}
    page = paging.slice(
        instances,
        total=len(instances),
        complete_until=iso(max(low, instances[end].start), viewer(ctx)) if len(instances) > end else None,
        note="Some repeat rules are unknown to Pomona; those dates are from Calendar's own list." if unread else None,
    )
    return replace(page, items=summaries(ctx, shown), truncated=page.truncated or cut or bool(incomplete))


def search_events(
    ctx: CalendarContext,
    query: QueryText,
    scope: Literal["full", "summary"] = "full",
    account: Name | None = None,
    calendar: Name | None = None,
    person: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    include_declined: bool | None = None,
    include_cancelled: bool | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search past and future events by meaning and keywords, best first, one hit a series. summary: titles only."""
    included = {
        NOT_DECLINED: ctx.settings.include_declined if include_declined is None else include_declined,
        NOT_CANCELLED: ctx.settings.include_cancelled if include_cancelled is None else include_cancelled,
    }
    search = Query(
        text=query,
        surfaces=[ctx.surface],
        account=account,
        folder=calendar,
        person=person,
        dates=dates(ctx, after, before),
        labels=[label for label, is_included in included.items() if not is_included],
    )
    if scope == "summary":
        words = fold(query).replace('"', " ").split()
        titles = ((event.id, fold(event.title)) for event in ctx.source.schedule.events)
        search = replace(search, ids=[key for key, title in titles if all(word in title for word in words)])
    page = ctx.search_page(search, limit, cursor)
    return replace(page, items=[_as_it_is_now(ctx, hit) for hit in page.items if isinstance(hit, Hit)])


def get_event(ctx: CalendarContext, ref: Ref, cursor: Cursor | None = None) -> dict[str, object]:
    """Read one event: notes, attendees and their replies, meeting link, alarms and how it repeats."""
    return in_full(ctx, find(ctx, ref), ref, cursor)


def list_calendars(
    ctx: CalendarContext, account: Name | None = None, limit: Limit | None = None, cursor: Cursor | None = None
) -> Page:
    """List calendars, with their accounts and numbers of events."""
    selection, counts = ctx.scope.select(account, include_hidden=True), event_counts(ctx)
    calendars = [calendar for calendar in ctx.source.containers() if selection.allows([calendar.id])]

    def show(calendar: Calendar) -> dict[str, object]:
        return {
            "id": calendar.id,
            "name": calendar.name,
            "account": calendar.account.name if calendar.account else None,
            "events": counts[calendar.id],
            "color": calendar.color,
            "read_only": calendar.read_only or None,
            "subscribed": calendar.subscribed or None,
            "shared": calendar.shared or None,
            "suggestions": calendar.hidden or None,
        }

    return ctx.paging(limit, cursor, CALENDARS_LIMIT).slice(calendars, show, total=len(calendars))


def list_accounts(ctx: CalendarContext) -> Page:
    """List the Calendar accounts, with their numbers of calendars and events."""
    counts = event_counts(ctx)
    items = []
    for account in ctx.scope.accounts:
        own = [each for each in ctx.source.containers() if each.account == account and each.id in ctx.scope.containers]
        numbers = {"calendars": len(own), "events": sum(counts[each.id] for each in own)}
        items.append({"id": account.id, "name": account.name, "type": own[0].account_type, **numbers})
    return Page(items)


def _as_it_is_now(ctx: CalendarContext, hit: Hit) -> Mapping[str, object]:
    """A hit with what the index cannot know: floating times in this zone, and a series' next date."""
    instance = ctx.source.schedule.find(ctx.item_id(hit.ref), viewer(ctx))
    if instance is None:
        return hit.shown
    event = instance.event
    series = event if event.repeat else event.series
    return {
        **hit.shown,
        **dated(instance, viewer(ctx)),
        "next_start": next_start(ctx, series) if series else None,
    }
