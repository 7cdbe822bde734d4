"""Photos and albums as results."""

from __future__ import annotations

from datetime import UTC

from pomona.api import as_clock, excerpt, page_text, redact
from pomona_photos.models import Photo
from pomona_photos.source import PhotosContext

LISTED_LABELS = 5


def list_photo(ctx: PhotosContext, photo: Photo) -> dict[str, object]:
    return {
        "ref": ctx.ref(photo.id),
        "title": photo.title or photo.file_name or None,
        "date": photo.taken,
        "kind": photo.kind,
        "favorite": photo.favorite or None,
        "caption": excerpt(photo.caption) or None,
        "place": photo.place.name if photo.place else ", ".join(photo.recognised.city) or None,
        "people": list(photo.people) or None,
        "labels": list(dict.fromkeys(photo.recognised.labels))[:LISTED_LABELS] or None,
        "duration": as_clock(photo.seconds) if photo.kind == "video" and photo.seconds > 0 else None,
    }


def show_photo(ctx: PhotosContext, photo: Photo, cursor: str | None) -> dict[str, object]:
    latitude, longitude = photo.position or (None, None)
    detected = redact(" ".join(photo.recognised.text))
    return list_photo(ctx, photo) | {
        "caption": photo.caption or None,
        "file_name": photo.file_name or None,
        "local_time": f"{photo.taken:%Y-%m-%d %H:%M}" if photo.taken and photo.taken.tzinfo is not UTC else None,
        "width": photo.size[0] or None,
        "height": photo.size[1] or None,
        "edited": photo.edited or None,
        "shared": not photo.own or None,
        "address": photo.place and (photo.place.address or None),
        "latitude": latitude,
        "longitude": longitude,
        "albums": [each.label for each in photo.albums if each.id in ctx.scope.containers] or None,
        "keywords": list(photo.keywords) or None,
        "labels": list(dict.fromkeys(photo.recognised.labels)) or None,
        "url": photo.url,
        **(page_text(detected, cursor) if detected else {}),
    }
