"""Pages and bookmarks, as results show them."""

from __future__ import annotations

from collections.abc import Sequence

from pomona.api import excerpt, from_apple_time
from pomona_safari.decoders.urls import is_web
from pomona_safari.models import Bookmark, Tab, VisitedPage, page_id
from pomona_safari.source import SafariContext

MAX_LISTED_URL_CHARS = 300


def link(url: str, max_chars: int = MAX_LISTED_URL_CHARS) -> dict[str, object]:
    """`url` is for what can be opened. A cut one, or a script, is only an `address`."""
    if len(url) > max_chars:
        return {"address": url[:max_chars] + "…"}
    return {"url" if is_web(url) else "address": url}


def page_ref(ctx: SafariContext, page: VisitedPage) -> str:
    return ctx.ref(page_id(page.key, page.profiles[0]))


def show_page(ctx: SafariContext, page: VisitedPage, times: Sequence[float]) -> dict[str, object]:
    places = (ctx.scope.place([profile]) for profile in page.profiles)
    return {
        "ref": page_ref(ctx, page),
        "title": page.title or excerpt(page.url),
        "date": from_apple_time(times[-1]),
        "visit_count": len(times),
        "profile": ", ".join(place.account.name for place in places if place and place.account),
    }


def show_bookmark(ctx: SafariContext, bookmark: Bookmark) -> dict[str, object]:
    return {
        "ref": ctx.ref(bookmark.id),
        "title": bookmark.title or excerpt(bookmark.url),
        "folder": None if bookmark.on_reading_list else bookmark.folder.label,
        "date": bookmark.added,
        "unread": bookmark.viewed is None if bookmark.on_reading_list else None,
        "last_viewed": bookmark.viewed,
        "snippet": excerpt(bookmark.preview) or None,
    }


def list_bookmark(ctx: SafariContext, bookmark: Bookmark) -> dict[str, object]:
    return show_bookmark(ctx, bookmark) | link(bookmark.url)


def show_history(ctx: SafariContext, page: VisitedPage, tab: Tab) -> dict[str, object]:
    return {
        "ref": page_ref(ctx, page),
        "visit_count": len(page.times),
        "last_visit": from_apple_time(page.times[-1]),
        "match": None if page.url == tab.url else "without its parameters",
    }
