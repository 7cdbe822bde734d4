"""The tools. None needs the index: `list_tabs` asks Safari, and the others read its files."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Literal

from pomona.api import (
    AppleEventError,
    Cursor,
    Date,
    Limit,
    Name,
    NotFoundError,
    Page,
    Ref,
    StoreState,
    Tool,
    UnavailableError,
    from_apple_time,
)
from pomona_safari.decoders.urls import is_web, page_key
from pomona_safari.lookup import key_of, matching_bookmarks, page_at, visible_bookmarks, words_of
from pomona_safari.models import Tab, VisitedPage
from pomona_safari.scripting import READ_TABS, tabs_of
from pomona_safari.showing import link, list_bookmark, show_bookmark, show_history, show_page
from pomona_safari.source import SafariContext

MAX_LISTED_VISITS = 20
TABS_LIMIT = 40
NOT_RUNNING = -600
BY_MEANING = 'apple_search with surfaces=["safari"] also finds pages by meaning, or by only some of the words.'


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
    words = words_of(query)
    pages = ctx.source.pages(ctx.scope.select(profile), words)
    found = pages.search(words, dates, url_only=scope == "url")
    if query and not found:
        ctx.echo(hint=BY_MEANING)

    def show(position: int) -> dict[str, object]:
        page = pages.ordered[position]
        return show_page(ctx, page, page.visits_in(dates)) | {"surface": ctx.surface} | link(page.url)

    return ctx.paging(limit, cursor).slice(found, show, total=len(found))


def get_page(ctx: SafariContext, ref: Ref, cursor: Cursor | None = None) -> dict[str, object]:
    """A page's visits, and where it is bookmarked; not its content. `ref` may also be a URL."""
    wanted = key_of(ctx, ref.strip()) if is_web(ref.strip()) else ctx.item_id(ref)
    bookmarks = visible_bookmarks(ctx, ctx.source.shelf().bookmarks.values())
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
        result = show_page(ctx, page, page.times) | {
            "first_visit": times[-1],
            "last_visit": times[0],
            "visit_times": visits.items,
            "next_cursor": visits.next_cursor,
            "truncated": visits.truncated or None,
        }
    if named or not page:
        result |= {key: value for key, value in show_bookmark(ctx, named or saved[0]).items() if value is not None}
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
        for each in matching_bookmarks(ctx, query)
        if selection.allows([each.folder.id]) and (folder or not each.on_reading_list)
    ]
    return ctx.paging(limit, cursor).slice(found, partial(list_bookmark, ctx), total=len(found))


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
        for each in matching_bookmarks(ctx, query)
        if each.on_reading_list and each.added in dates and not (unread_only and each.viewed)
    ]
    found.sort(key=lambda each: each.added.timestamp() if each.added else float("-inf"), reverse=True)
    return ctx.paging(limit, cursor).slice(found, partial(list_bookmark, ctx), total=len(found))


def list_tabs(
    ctx: SafariContext, enrich: bool = True, limit: Limit | None = None, cursor: Cursor | None = None
) -> Page:
    """List the open tabs; `frontmost` is the page in view. No `history` means not found, never "not visited"."""
    if not ctx.settings.live_tabs:
        raise UnavailableError(StoreState.DENIED, "Reading open tabs is switched off.", "Unset APPLE_SAFARI_LIVE_TABS.")
    limited = _hides_a_profile(ctx)
    try:
        tabs = list(tabs_of(ctx.actions.run(READ_TABS)))
    except AppleEventError as error:
        if error.number != NOT_RUNNING:
            raise
        return Page([], extra={"running": False})
    pages = _history(ctx) if enrich or limited else {}
    if limited:
        tabs = [tab for tab in tabs if page_key(tab.url) in pages]
        reason = "Safari does not say which profile a tab is in, so only tabs in this client's history are listed."
        ctx.degrade("tabs", reason, "A client that may see every profile gets all of them.")

    def show(tab: Tab) -> dict[str, object]:
        page = page_at(pages, tab.url) if enrich else None
        return {
            "window": tab.window,
            "index": tab.position,
            "title": tab.title or None,
            **link(tab.url),
            "active": tab.active or None,
            "frontmost": (tab.active and tab.window == 1) or None,
            "history": page and show_history(ctx, page, tab),
        }

    paging = ctx.paging(limit, cursor, TABS_LIMIT)
    # The page in view may be the hundredth tab.
    front = next((tab for tab in tabs[paging.offset + paging.limit :] if tab.active and tab.window == 1), None)
    return paging.slice(tabs, show, total=len(tabs), frontmost=front and show(front))


READ_TOOLS = (
    Tool(search_history, synonyms={"account": "profile"}),
    Tool(get_page, getter=True),
    Tool(list_bookmarks),
    Tool(list_reading_list),
    Tool(list_tabs, trial={"enrich": False}),
)


def _hides_a_profile(ctx: SafariContext) -> bool:
    settings = ctx.settings
    bounded = any((settings.accounts, settings.folders, settings.exclude_accounts, settings.exclude_folders))
    try:
        hidden = any(each.account and each.id not in ctx.scope.containers for each in ctx.source.containers())
        return hidden or (bounded and bool(ctx.scope.unmatched or ctx.source.unreadable_histories()))
    except UnavailableError:  # without the files there is no telling what the settings name
        return bounded


def _history(ctx: SafariContext) -> Mapping[str, VisitedPage]:
    try:
        return ctx.source.pages(ctx.scope.visible).by_key
    except UnavailableError as error:
        ctx.degrade("history", error.message, error.hint or "")
        return {}
