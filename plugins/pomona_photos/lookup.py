"""From a ref to a photo, and from a name to the people in photos."""

from __future__ import annotations

from pomona.api import NotFoundError, fold
from pomona_photos.models import Photo
from pomona_photos.source import PhotosContext


def find_photo(ctx: PhotosContext, ref: str) -> Photo:
    found = ctx.source.photos([ctx.item_id(ref)])
    if not found:
        raise NotFoundError(ref)
    ctx.require_visible(ref, found[0].containers, [person.handle for person in found[0].participants])
    return found[0]


def names_for(ctx: PhotosContext, who: str) -> set[str]:
    """What Photos may call that person: by their card's name, or just as it was typed, such as "Mum"."""
    person = ctx.person(who)
    names = ctx.source.library.assets.people().values()
    return {name for name in names if person.is_called(name) or fold(name) == fold(who)}
