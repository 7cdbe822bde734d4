"""What Safari holds, apart from how it is stored or shown."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pomona.api import Container, DateRange

SURFACE = "safari"
DEFAULT_PROFILE = "DefaultProfile"
PROFILE_ID_CHARS = 8
READING_LIST = "com.apple.ReadingList"


class VisitedPage(NamedTuple):
    key: str
    url: str
    title: str
    """The newest that it has had; empty if it never had one."""
    times: Sequence[float]
    """Of its visits, oldest first, in seconds since 2001."""
    profiles: tuple[str, ...]
    folded_url: str
    folded_text: str
    """The title and the URL."""

    def visits_in(self, dates: DateRange) -> Sequence[float]:
        low, high = dates.apple()
        return self.times[bisect_left(self.times, low) : bisect_left(self.times, high)]


@dataclass(frozen=True, kw_only=True)
class Bookmark:
    id: str
    key: str
    """That of its page."""
    url: str
    title: str
    folder: Container
    preview: str
    added: datetime | None
    viewed: datetime | None
    folded_text: str

    @property
    def on_reading_list(self) -> bool:
        return self.folder.id == READING_LIST


@dataclass
class Shelf:
    """The file's content, in the order that Safari shows."""

    bookmarks: dict[str, Bookmark] = field(default_factory=dict)
    folders: list[Container] = field(default_factory=list)


class Tab(NamedTuple):
    window: int
    position: int
    url: str
    title: str
    active: bool


def page_id(key: str, profile: str) -> str:
    return key if profile == DEFAULT_PROFILE else f"{key}-{profile[:PROFILE_ID_CHARS]}"
