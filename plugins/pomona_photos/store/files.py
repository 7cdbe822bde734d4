"""Finding the library, and a photo's pictures in it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from glob import escape
from pathlib import Path

from pomona.api import decode_plist, file_stamp, reading
from pomona_photos.models import Photo

DEFAULT_LIBRARY = "Pictures/Photos Library.photoslibrary"
_GROUP = "group.com.apple.photolibraryd.private"
PREFERENCES = (
    f"Library/Group Containers/{_GROUP}/Library/Preferences/{_GROUP}.plist",
    "Library/Containers/com.apple.photolibraryd/Data/Library/Preferences/com.apple.photolibraryd.plist",
)


def system_library(home: Path) -> Path:
    """The default place may hold an old library, so preferences that cannot be read are an error."""
    for name in PREFERENCES:
        path = home / name
        with reading(path, "the place of the Photos library"):
            if (stamp := file_stamp(path)) and (library := _library_in(path, stamp)):
                return library
    return home / DEFAULT_LIBRARY


def pictures_of(library: Path, photo: Photo) -> Iterator[Path]:
    """The files that show it as Photos does, best first. The original may hold what the user has cropped away."""
    name = f"{escape(photo.id[0])}/{escape(photo.id)}"
    roots = ("",) if photo.own else ("", "scopes/*/")
    patterns = [f"resources/renders/{name}_*.[jh][pe]*"] if photo.edited else []
    patterns += [f"{root}resources/derivatives/{name}_*.jp*g" for root in roots]
    if not photo.edited and photo.kind != "video" and not photo.original.startswith("/"):
        patterns.append(f"originals/{escape(photo.original)}")
    patterns += [f"{root}resources/derivatives/masters/{name}_*.jp*g" for root in roots]
    for pattern in patterns:
        inside = (each for each in library.glob(pattern) if each.resolve().is_relative_to(library.resolve()))
        yield from sorted(filter(Path.is_file, inside), key=lambda each: -each.stat().st_size)


@lru_cache(maxsize=8)
def _library_in(preferences: Path, _stamp: object) -> Path | None:
    try:
        path = decode_plist(preferences.read_bytes()).get("SystemLibraryPath")
    except ValueError:
        return None
    return Path(path) if path and isinstance(path, str) else None
