"""History, bookmarks and the Reading List. All answer from Safari's own files, and need no index."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

from pomona.api import (
    Context,
    Cursor,
    Date,
    Limit,
    Name,
    NotFoundError,
    Page,
    Ref,
    Tool,
    UnavailableError,
    excerpt,
    fold,
    from_apple_time,
    redact_url,
)
from pomona_safari.decoders.bookmarks import Bookmark
from pomona_safari.decoders.urls import is_web, page_key, readable
from pomona_safari.models import VisitedPage
from pomona_safari.settings import SafariSettings
from pomona_safari.source import SafariSource, page_id

MAX_LISTED_URL_CHARS = 300
MAX_LISTED_VISITS = 20
BY_MEANING = 'apple_search with surfaces=["safari"] also finds pages by meaning, or by only some of the words.'

SafariContext = Context[SafariSource, SafariSettings]


def search_history(
    ctx: SafariContext,
    query: Name | None = None,
    scope: Literal["full", "url"] = "full",
    profile: Name | None = None,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List visited pages whose title or URL has every word, last visited first. Dates match any visit."""
    if not after and not before and ctx.settings.default_range_days:
        after = f"-{ctx.settings.default_range_days}d"
    dates = ctx.dates(after, before)
    pages = ctx.source.pages(ctx.scope.select(profile))
    found = pages.search(_words(query), dates, url_only=scope == "url")
    if query and not found:
        ctx.echo(hint=BY_MEANING)

    def show(position: int) -> dict[str, object]:
        page = pages.ordered[position]
        return _show_page(ctx, page, page.visits_in(dates)) | {"surface": ctx.surface} | link(page.url)

    return ctx.paging(limit, cursor).slice(found, show, total=len(found))


def get_page(ctx: SafariContext, ref: Ref, cursor: Cursor | None = None) -> dict[str, object]:
    """A page's visits, and where it is bookmarked; not its content. `ref` may also be a URL."""
    wanted = _key_of(ctx, ref.strip()) if is_web(ref.strip()) else ctx.item_id(ref)
    bookmarks = _visible(ctx, ctx.source.shelf().bookmarks.values())
    named = next((each for each in bookmarks if each.id == wanted), None)
    key = named.key if named else wanted.partition("-")[0]
    saved = [each for each in bookmarks if each.key == key]
    try:
        page = ctx.source.pages(ctx.scope.visible).by_key.get(key)
    except UnavailableError:  # a bookmark can be read without the history, whose failure the host reports
        if not saved:
            raise
        page = None
    if page is None and not saved:
        raise NotFoundError(ref)
    result: dict[str, object] = {}
    if page:
        times = [from_apple_time(time) for time in reversed(page.times)]
        visits = ctx.paging(None, cursor, MAX_LISTED_VISITS).slice(times)
        result = _show_page(ctx, page, page.times) | {
            "first_visit": times[-1],
            "last_visit": times[0],
            "visit_times": visits.items,
            "next_cursor": visits.next_cursor,
            "truncated": visits.truncated or None,
        }
    if named or not page:
        result |= {key: value for key, value in _show_bookmark(ctx, named or saved[0]).items() if value is not None}
    url = page.url if page else saved[0].url
    return result | link(url, len(url)) | {"saved_in": [each.folder.label for each in saved] or None}


def list_bookmarks(
    ctx: SafariContext,
    query: Name | None = None,
    folder: Name | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List bookmarks, or those whose title, URL or folder has every word."""
    selection = ctx.scope.select(folder=folder)
    found = [
        each
        for each in _matching(ctx, query)
        if selection.allows([each.folder.id]) and (folder or not each.on_reading_list)
    ]
    return ctx.paging(limit, cursor).slice(found, partial(_list_bookmark, ctx), total=len(found))


def list_reading_list(
    ctx: SafariContext,
    query: Name | None = None,
    unread_only: bool = False,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List the Reading List, last added first."""
    dates = ctx.dates(after, before)
    found = [
        each
        for each in _matching(ctx, query)
        if each.on_reading_list and each.added in dates and not (unread_only and each.viewed)
    ]
    found.sort(key=lambda each: each.added.timestamp() if each.added else float("-inf"), reverse=True)
    return ctx.paging(limit, cursor).slice(found, partial(_list_bookmark, ctx), total=len(found))


TOOLS = (
    Tool(search_history, synonyms={"account": "profile"}),
    Tool(get_page, getter=True),
    Tool(list_bookmarks),
    Tool(list_reading_list),
)


def link(url: str, max_chars: int = MAX_LISTED_URL_CHARS) -> dict[str, object]:
    """`url` is for what can be opened. A cut one, or a script, is only an `address`."""
    if len(url) > max_chars:
        return {"address": url[:max_chars] + "…"}
    return {"url" if is_web(url) else "address": url}


def page_ref(ctx: SafariContext, page: VisitedPage) -> str:
    return ctx.ref(page_id(page.key, page.profiles[0]))


def _key_of(ctx: SafariContext, url: str) -> str:
    """People leave out the last slash, which Safari adds to a bare site's address."""
    key, with_slash = page_key(redact_url(url)), page_key(redact_url(f"{url}/"))
    known = {each.key for each in _visible(ctx, ctx.source.shelf().bookmarks.values())}
    with suppress(UnavailableError):
        known |= {each for each in (key, with_slash) if each in ctx.source.pages(ctx.scope.visible).by_key}
    return with_slash if key not in known and with_slash in known else key


def _words(query: str | None) -> list[str]:
    """A pasted URL is compared as the stored ones are kept: redacted, decoded, without its scheme or www."""
    words = (redact_url(word) if is_web(word) else word for word in (query or "").replace('"', " ").split())
    return [part for word in words for part in fold(readable(word)).removeprefix("www.").split()]


def _visible(ctx: SafariContext, bookmarks: Iterable[Bookmark]) -> list[Bookmark]:
    return [each for each in bookmarks if each.folder.id in ctx.scope.containers]


def _matching(ctx: SafariContext, query: str | None) -> list[Bookmark]:
    words = _words(query)
    bookmarks = _visible(ctx, ctx.source.bookmarks.read().bookmarks.values())
    return [each for each in bookmarks if all(word in each.folded_text for word in words)]


def _show_page(ctx: SafariContext, page: VisitedPage, times: Sequence[float]) -> dict[str, object]:
    places = (ctx.scope.place([profile]) for profile in page.profiles)
    return {
        "ref": page_ref(ctx, page),
        "title": page.title or excerpt(page.url),
        "date": from_apple_time(times[-1]),
        "visit_count": len(times),
        "profile": ", ".join(place.account.name for place in places if place and place.account),
    }


def _show_bookmark(ctx: SafariContext, bookmark: Bookmark) -> dict[str, object]:
    return {
        "ref": ctx.ref(bookmark.id),
        "title": bookmark.title or excerpt(bookmark.url),
        "folder": None if bookmark.on_reading_list else bookmark.folder.label,
        "date": bookmark.added,
        "unread": bookmark.viewed is None if bookmark.on_reading_list else None,
        "last_viewed": bookmark.viewed,
        "snippet": excerpt(bookmark.preview) or None,
    }


def _list_bookmark(ctx: SafariContext, bookmark: Bookmark) -> dict[str, object]:
    return _show_bookmark(ctx, bookmark) | link(bookmark.url)
