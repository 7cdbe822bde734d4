"""The tools. Only `search_photos` needs the index."""

from __future__ import annotations

from contextlib import suppress

from pomona.api import Cursor, Date, Limit, Name, Page, Query, QueryText, Ref, Tool, ToolError, UnavailableError
from pomona_photos.lookup import find_photo, names_for
from pomona_photos.models import Album, Kind, Photo
from pomona_photos.probes import labels
from pomona_photos.showing import list_photo, show_photo
from pomona_photos.source import FAVORITE, PhotosContext
from pomona_photos.store.assets import Wanted
from pomona_photos.store.files import pictures_of

ALBUMS_LIMIT = 50


def search_photos(
    ctx: PhotosContext,
    query: QueryText,
    album: Name | None = None,
    person: Name | None = None,
    kind: Kind | None = None,
    favorites: bool = False,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """Search photos by title, caption, keyword, person, place, Apple's labels ("Dog") and the text in them."""
    assets = ctx.source.library.assets
    search = Query(
        text=query,
        surfaces=[ctx.surface],
        folder=album,
        dates=ctx.dates(after, before),
        labels=[label for label in (kind, FAVORITE if favorites else None) if label],
        ids=assets.ids(Wanted(ctx.scope.visible, people=names_for(ctx, person))) if person else None,
    )
    page = ctx.search_page(search, limit, cursor)
    with suppress(UnavailableError):  # the host reports a damaged search index
        if not page.items and (finding := labels(ctx)).hint:
            ctx.degrade("labels", finding.detail, finding.hint)
    return page


def list_photos(
    ctx: PhotosContext,
    album: Name | None = None,
    person: Name | None = None,
    kind: Kind | None = None,
    favorites: bool = False,
    after: Date | None = None,
    before: Date | None = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page:
    """List photos and videos, last taken first, with their `total`."""
    people = names_for(ctx, person) if person else None
    wanted = Wanted(ctx.scope.select(folder=album), ctx.dates(after, before), people, kind, favorites)
    assets, paging = ctx.source.library.assets, ctx.paging(limit, cursor)
    photos = ctx.source.photos(assets.ids(wanted, paging.sql))
    return paging.page(photos, lambda photo: list_photo(ctx, photo), total=assets.count(wanted))


def list_albums(ctx: PhotosContext, limit: Limit | None = None, cursor: Cursor | None = None) -> Page:
    """List albums, each with its `count` of photos, and the folders that hold them."""
    assets = ctx.source.library.assets
    sizes = assets.album_sizes(ctx.scope.visible)
    albums = [each for each in assets.albums().values() if each.id in ctx.scope.containers]
    albums.sort(key=lambda each: each.path.casefold().split("/"))

    def show(album: Album) -> dict[str, object]:
        count = None if album.kind == "folder" else sizes.get(album.number, 0)
        return {"id": album.id, "name": album.name, "path": album.path, "kind": album.kind, "count": count}

    return ctx.paging(limit, cursor, ALBUMS_LIMIT).slice(albums, show, total=len(albums))


def get_photo(ctx: PhotosContext, ref: Ref, picture: bool = True, cursor: Cursor | None = None) -> dict[str, object]:
    """A photo with its picture (for a video, a still) and details. `text` is the words that Photos detected in it."""
    photo = find_photo(ctx, ref)
    result = show_photo(ctx, photo, cursor)
    return result | {"picture": _picture(ctx, photo)} if picture and not cursor else result


READ_TOOLS = (
    Tool(search_photos, synonyms={"folder": "album"}),
    Tool(list_photos, synonyms={"folder": "album"}),
    Tool(list_albums),
    Tool(get_photo, getter=True),
)


def _picture(ctx: PhotosContext, photo: Photo) -> object:
    reason = "The picture is not on this Mac."
    for path in pictures_of(ctx.source.library.path, photo):
        try:
            return ctx.show_picture(path, path.name)
        except ToolError as error:
            reason = error.message
    ctx.degrade("picture", reason, "Open the photo in Photos once, then try again.")
    return None
