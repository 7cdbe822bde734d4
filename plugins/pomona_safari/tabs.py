"""The open tabs, which only Safari itself can tell. This is the one Apple Event that the plugin sends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pomona.api import (
    App,
    AppleEventError,
    Cursor,
    Limit,
    Page,
    Script,
    StoreState,
    Tool,
    UnavailableError,
    from_apple_time,
    redact_url,
)
from pomona_safari.decoders.urls import page_key, redact_title
from pomona_safari.models import VisitedPage
from pomona_safari.tools import SafariContext, link, page_ref

SAFARI = App("Safari", "com.apple.Safari")
READ_TABS = Script(SAFARI, Path(__file__).parent / "scripts" / "tabs.js")
NOT_RUNNING = -600
TABS_LIMIT = 40


class Tab(NamedTuple):
    window: int
    position: int
    url: str
    title: str
    active: bool


def list_tabs(
    ctx: SafariContext, enrich: bool = True, limit: Limit | None = None, cursor: Cursor | None = None
) -> Page:
    """List the open tabs; `frontmost` is the page in view. No `history` means not found, never "not visited"."""
    if not ctx.settings.live_tabs:
        raise UnavailableError(StoreState.DENIED, "Reading open tabs is switched off.", "Unset APPLE_SAFARI_LIVE_TABS.")
    limited = _hides_a_profile(ctx)
    try:
        tabs = list(_tabs(ctx.actions.run(READ_TABS)))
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
        page = _visited(pages, tab.url) if enrich else None
        return {
            "window": tab.window,
            "index": tab.position,
            "title": tab.title or None,
            **link(tab.url),
            "active": tab.active or None,
            "frontmost": (tab.active and tab.window == 1) or None,
            "history": page and _show_history(ctx, page, tab),
        }

    paging = ctx.paging(limit, cursor, TABS_LIMIT)
    # The page in view may be the hundredth tab.
    front = next((tab for tab in tabs[paging.offset + paging.limit :] if tab.active and tab.window == 1), None)
    return paging.slice(tabs, show, total=len(tabs), frontmost=front and show(front))


TAB_TOOLS = (Tool(list_tabs),)


def _tabs(windows: Sequence[Mapping[str, Any] | None]) -> Iterator[Tab]:
    """Blank tabs have no URL, and are left out. The windows that have tabs are numbered from the front."""
    for number, window in enumerate((each for each in windows if each and each["tabs"]), 1):
        for position, tab in enumerate(window["tabs"], 1):
            if isinstance(url := tab.get("url"), str) and url:
                yield Tab(
                    number, position, redact_url(url), redact_title(tab.get("title")), position == window["current"]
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


def _visited(pages: Mapping[str, VisitedPage], url: str) -> VisitedPage | None:
    """Pages add fragments and parameters to their address without a visit."""
    without_fragment = url.partition("#")[0]
    candidates = (url, without_fragment, without_fragment.partition("?")[0])
    return next((pages[key] for key in map(page_key, candidates) if key in pages), None)


def _show_history(ctx: SafariContext, page: VisitedPage, tab: Tab) -> dict[str, object]:
    return {
        "ref": page_ref(ctx, page),
        "visit_count": len(page.times),
        "last_visit": from_apple_time(page.times[-1]),
        "match": None if page.url == tab.url else "without its parameters",
    }
