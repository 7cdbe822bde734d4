"""The checks behind `apple_safari_diagnostics`."""

from __future__ import annotations

from pomona.api import Finding, StoreState, UnavailableError
from pomona_safari.source import SafariContext


def history(ctx: SafariContext) -> Finding:
    """Whether every profile's history can be read, and how much of it this client sees."""
    pages = ctx.source.pages(ctx.scope.visible).ordered
    facts = {
        "profiles": [account.name for account in ctx.scope.accounts],
        "pages": len(pages),
        "visits": sum(len(page.times) for page in pages),
    }
    if failures := ctx.source.unreadable_histories():
        detail = f"Some profiles are missing. {' '.join(error.message for error in failures)}"
        return Finding(detail, ok=False, hint=failures[0].hint, facts=facts)
    return Finding("Read every profile's history. Private windows leave none.", facts=facts)


def bookmarks(ctx: SafariContext) -> Finding:
    try:
        shelf = ctx.source.bookmarks.read()
    except UnavailableError as error:
        if error.state is not StoreState.ABSENT:
            raise
        return Finding(error.message, error.state)  # Safari writes the file with the first bookmark
    visible = [each for each in shelf.bookmarks.values() if each.folder.id in ctx.scope.containers]
    saved = sum(each.on_reading_list for each in visible)
    return Finding(
        f"Read {ctx.source.bookmarks.path}.", facts={"bookmarks": len(visible) - saved, "reading_list": saved}
    )


PROBES = (history, bookmarks)
