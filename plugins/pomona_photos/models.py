"""What Photos holds, apart from how it is stored or shown."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from pomona.api import Container, Participant, name_handle

Kind = Literal["photo", "screenshot", "video"]

ALL_PHOTOS = "all"
"""The id of the container that every photo is in."""


@dataclass(frozen=True, kw_only=True)
class Album(Container):
    number: int = 0
    kind: Literal["album", "shared album", "folder"] = "album"


class Place(NamedTuple):
    name: str
    """The spot, its city and its country."""
    areas: tuple[str, ...]
    """All that it lies in, smallest first."""
    address: str


@dataclass
class Recognised:
    """What Photos itself saw in a picture."""

    labels: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    city: list[str] = field(default_factory=list)
    unread_categories: set[int] = field(default_factory=set)


class Photo(NamedTuple):
    id: str
    kind: Kind
    title: str
    caption: str
    file_name: str
    taken: datetime | None
    """In the zone where it was taken, if that is known."""
    favorite: bool
    edited: bool
    own: bool
    """False for one from a shared album or from Shared with You."""
    size: tuple[int, int]
    seconds: float
    position: tuple[float, float] | None
    place: Place | None
    albums: tuple[Album, ...]
    keywords: tuple[str, ...]
    people: tuple[str, ...]
    recognised: Recognised
    original: str
    """Its path under `originals`."""

    @property
    def containers(self) -> tuple[str, ...]:
        return (*(album.id for album in self.albums), ALL_PHOTOS)

    @property
    def participants(self) -> tuple[Participant, ...]:
        return tuple(Participant(name_handle(name), name, "pictured") for name in self.people)

    @property
    def url(self) -> str | None:
        """The one known link goes through an album, and Photos refuses it for what others have shared."""
        linked = self.albums and self.own
        return f"photos:albums?albumUuid={self.albums[0].id}&assetUuid={self.id}" if linked else None
