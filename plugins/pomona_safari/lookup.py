"""Finding the pages and bookmarks that a call names, within the caller's scope."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress

from pomona.api import UnavailableError, fold, redact_url
from pomona_safari.decoders.urls import is_web, page_key, readable
from pomona_safari.models import Bookmark, VisitedPage
from pomona_safari.source import SafariContext


def key_of(ctx: SafariContext, url: str) -> str:
    """People leave out the last slash, which Safari adds to a bare site's address."""
    key, with_slash = page_key(redact_url(url)), page_key(redact_url(f"{url}/"))
    known = {each.key for each in visible_bookmarks(ctx, ctx.source.shelf().bookmarks.values())}
    with suppress(UnavailableError):
        known |= {each for each in (key, with_slash) if each in ctx.source.pages(ctx.scope.visible).by_key}
    return with_slash if key not in known and with_slash in known else key


def page_at(pages: Mapping[str, VisitedPage], url: str) -> VisitedPage | None:
    """Pages add fragments and parameters to their address without a visit."""
    without_fragment = url.partition("#")[0]
    candidates = (url, without_fragment, without_fragment.partition("?")[0])
    return next((pages[key] for key in map(page_key, candidates) if key in pages), None)


def words_of(query: str | None) -> list[str]:
    """A pasted URL is compared as the stored ones are kept: redacted, decoded, without its scheme or www."""
    words = (redact_url(word) if is_web(word) else word for word in (query or "").replace('"', " ").split())
    return [part for word in words for part in fold(readable(word)).removeprefix("www.").split()]


def visible_bookmarks(ctx: SafariContext, bookmarks: Iterable[Bookmark]) -> list[Bookmark]:
    return [each for each in bookmarks if each.folder.id in ctx.scope.containers]


def matching_bookmarks(ctx: SafariContext, query: str | None) -> list[Bookmark]:
    words = words_of(query)
    bookmarks = visible_bookmarks(ctx, ctx.source.bookmarks.read().bookmarks.values())
    return [each for each in bookmarks if all(word in each.folded_text for word in words)]
