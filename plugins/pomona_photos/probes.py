"""The checks behind `apple_photos_diagnostics`."""

from __future__ import annotations

from contextlib import suppress

from pomona.api import Finding, StoreState, UnavailableError
from pomona_photos.source import PhotosContext
from pomona_photos.store.assets import Wanted

SAMPLE = 500
NOT_ANALYSED = "Photos has no labels or detected text for the newest pictures, so what they show is not searched."
WAIT_FOR_ANALYSIS = "Photos makes them while the Mac is idle and on power, which can take days."


def library(ctx: PhotosContext) -> Finding:
    path, assets, _ = ctx.source.library
    albums = [each for each in assets.albums().values() if each.id in ctx.scope.containers and each.kind != "folder"]
    assets.album_sizes(ctx.scope.visible)  # fails if the albums' photos cannot be read
    facts = {"photos": assets.count(Wanted(ctx.scope.visible)), "albums": len(albums)}
    return Finding(f"Read {path}. Hidden and deleted photos are left out.", facts=facts)


def labels(ctx: PhotosContext) -> Finding:
    """How many of the newest photos the search index has words for. It can be empty, or left from an older macOS."""
    try:
        facts = _recognised(ctx)
    except UnavailableError as error:
        if error.state is not StoreState.ABSENT:
            raise
        return Finding(NOT_ANALYSED, error.state, hint=WAIT_FOR_ANALYSIS)
    if facts["sampled"] and not facts["with_labels_or_text"]:
        return Finding(NOT_ANALYSED, hint=WAIT_FOR_ANALYSIS, facts=facts)
    return Finding(f"Read {ctx.source.library.index.store.path.name} for the newest photos.", facts=facts)


PROBES = (library, labels)


def has_no_labels(ctx: PhotosContext) -> bool:
    with suppress(UnavailableError):
        facts = _recognised(ctx)
        return bool(facts["sampled"] and not facts["with_labels_or_text"])
    return True


def _recognised(ctx: PhotosContext) -> dict[str, int]:
    _, assets, index = ctx.source.library
    ids = assets.ids(Wanted(ctx.scope.visible), f"LIMIT {SAMPLE}")
    found = index.read(ids).values()
    return {
        "sampled": len(ids),
        "with_labels_or_text": sum(bool(each.labels or each.text) for each in found),
        "unread_categories": len({category for each in found for category in each.unread_categories}),
    }
