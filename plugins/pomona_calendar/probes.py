"""The checks behind `apple_calendar_diagnostics`."""

from __future__ import annotations

from pomona.api import Finding, from_apple_time
from pomona_calendar.lookup import CalendarContext, event_counts, visible

MAX_LISTED_REFS = 10


def store(ctx: CalendarContext) -> Finding:
    """Whether the store can be read, and how much of it this client sees."""
    undated = sum(calendar.id in ctx.scope.containers for calendar in ctx.source.schedule.undated)
    return Finding(
        f"Read {ctx.source.store.path}.",
        facts={
            "accounts": len(ctx.scope.accounts),
            "calendars": len(ctx.scope.containers),
            "events": event_counts(ctx).total(),
            "without_a_date": undated or None,
        },
    )


def recurrence(ctx: CalendarContext) -> Finding:
    """Whether the repeat rules are understood, and how far Calendar's own expansion reaches."""
    schedule = ctx.source.schedule
    series = visible(ctx, [event for event in schedule.series if event.calendar.id in ctx.scope.containers])
    unknown = sorted(ctx.ref(event.id) for event in series if event.repeat and event.repeat.problem)
    cache = schedule.cache
    return Finding(
        f"The rules of {len(series) - len(unknown)} of {len(series)} repeating events are understood.",
        hint="The others are listed only as far as Calendar's cache reaches." if unknown else None,
        facts={
            "cached_series": sum(event.pk in cache.starts for event in series) if cache else 0,
            "cache_from": from_apple_time(cache.low) if cache else None,
            "cache_until": from_apple_time(cache.high) if cache else None,
            "unknown_rules": unknown[:MAX_LISTED_REFS] or None,
        },
    )


PROBES = (store, recurrence)
