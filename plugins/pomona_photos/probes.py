"""The checks behind `apple_photos_diagnostics`."""

from __future__ import annotations

from pomona.api import Finding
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
    _, assets, index = ctx.source.library
    ids = assets.ids(Wanted(ctx.scope.visible), f"LIMIT {SAMPLE}")
    found = index.read(ids).values() if index.store.path.exists() else ()
    labelled = sum(bool(each.labels or each.text) for each in found)
    unread = {category for each in found for category in each.unread_categories}
    facts = {"sampled": len(ids), "with_labels_or_text": labelled, "unread_categories": len(unread)}
    if ids and not labelled:
        return Finding(NOT_ANALYSED, hint=WAIT_FOR_ANALYSIS, facts=facts)
    return Finding("Read the labels and detected text of the newest photos.", facts=facts)


PROBES = (library, labels)
