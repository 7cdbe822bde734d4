"""`apple_timeline`."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from pomona.api import Categories, Cursor, Date, Hit, Limit, Name, Page, Query, QueryText, Surfaces, ToolError
from pomona_discover.relevance import MAX_DEPTH, about
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import row

# A topic's items come on one page if they can. A person's or a period's seldom end there anyway.
TOPIC_ITEMS, OTHER_ITEMS = 40, 25


def timeline(
    ctx: DiscoverContext,
    query: QueryText | None = None,
    person: Name | None = None,
    surfaces: Surfaces | None = None,
    account: Name | None = None,
    category: Categories | None = None,
    after: Date | None = None,
    before: Date | None = None,
    oldest_first: bool = False,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Everything about a topic, with a person or in a period, from all apps, newest first. Unlike a search it leaves
    out weak matches."""
    dates = ctx.dates(after, before)
    if not (query or person or dates):
        raise ToolError("A timeline needs a subject.", "Give a `query`, a `person`, or `after` and `before`.")
    request = Query(
        text=query or "",
        person=person,
        surfaces=surfaces or (),
        account=account,
        categories=category or (),
        dates=dates,
        oldest_first=oldest_first,
    )
    paging = ctx.paging(limit, cursor, TOPIC_ITEMS if query else OTHER_ITEMS)
    if not query:
        return paging.page(ctx.search(request, paging.limit + 1, paging.offset, echo=True), row)
    findings = about(ctx, request, echo=True)
    # What has no date, such as a contact's card, is no event: it needs more than to be near the topic.
    kept = [match.hit for match in findings.matches if match.hit.date or not match.hit.meaning_only]
    hits = in_date_order(kept, oldest_first=oldest_first)
    page = paging.slice(
        hits,
        row,
        total=len(hits),
        by_surface=Counter(hit.surface for hit in hits) or None,
        weak_matches_left_out=findings.left_out + len(findings.matches) - len(kept) or None,
        confidence=findings.ranking.confidence,
        missing_words=findings.ranking.missing_words,
    )
    if findings.complete:
        return page
    reason = f"Only the {MAX_DEPTH} best matches were considered, so there are gaps at any date."
    ctx.degrade("timeline", reason, "Narrow it by `after`, `before`, `person` or `surfaces`.")
    return replace(page, truncated=True)


def in_date_order(hits: list[Hit], *, oldest_first: bool = False) -> list[Hit]:
    """Those without a date come last."""
    direction = 1 if oldest_first else -1
    return sorted(hits, key=lambda hit: (direction * hit.date.timestamp() if hit.date else float("inf"), hit.ref))
