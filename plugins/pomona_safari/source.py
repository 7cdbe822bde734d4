"""Safari, as the index and the tools read it.

An item is a bookmark, or a page as one profile saw it, so that a client that may not see a profile learns nothing of
its visits. All the items of one URL are one hit.
"""

from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pomona.api import (
    REDACTED,
    Container,
    Context,
    DateRange,
    Document,
    Entry,
    Occurrence,
    Selection,
    Source,
    Store,
    StoreSet,
    StoreState,
    Survey,
    UnavailableError,
    from_apple_time,
)
from pomona_safari.decoders.urls import is_web, readable
from pomona_safari.models import DEFAULT_PROFILE, Bookmark, Shelf, VisitedPage, page_id
from pomona_safari.settings import SafariSettings
from pomona_safari.store.bookmarks import BookmarksFile
from pomona_safari.store.history import REQUIRED, History
from pomona_safari.store.pages import Pages
from pomona_safari.store.profiles import BOOKMARKS_FILE, LIBRARY, Profiles

WHAT = "Safari's history"
INDEXED_URL_CHARS = 300
"""What follows is tracking parameters, as a rule."""
MAX_SIFTED_URLS = 15_000

_PLAIN_RUN = re.compile("[a-z0-9]+")


class SafariSource(Source):
    def __init__(self, home: Path, settings: SafariSettings) -> None:
        self.bookmarks = BookmarksFile(settings.bookmarks or home / LIBRARY / BOOKMARKS_FILE)
        self._profiles = Profiles(home, settings.store, settings.index_mode)
        self._stores = StoreSet(lambda path: Store(path, WHAT, required=REQUIRED, mode=settings.index_mode))
        self._lock = threading.Lock()
        self._histories: dict[str, History] = {}
        self._merged: dict[tuple[str, ...], tuple[list[Pages], Pages]] = {}

    def known_handles(self) -> Iterable[str]:
        return ()

    def stamp(self) -> Hashable:
        paths, unlisted = self._paths()
        histories = self._stores.survey(paths, lambda _, store: store.stamp())
        histories.failures.update(unlisted)
        try:
            bookmarks = self.bookmarks.stamp()
        except UnavailableError as error:
            histories.require(self._no_history())
            bookmarks = error.state
        accounts = tuple(map(self._profiles.account, histories.answers))
        return tuple(histories.answers.values()), accounts, tuple(histories.failures), bookmarks

    def unreadable_histories(self) -> list[UnavailableError]:
        return list(self._opened().failures.values())

    def gaps(self) -> Iterator[UnavailableError]:
        yield from self.unreadable_histories()
        try:
            self.bookmarks.read()
        except UnavailableError as error:
            if error.state is not StoreState.ABSENT:
                yield error

    def stores(self) -> Iterable[Store]:
        return self._stores.readable(self._paths()[0])

    def paths(self) -> Iterable[Path]:
        return [*super().paths(), self.bookmarks.path]

    def containers(self) -> Iterator[Container]:
        for profile in self._opened().answers:
            yield Container(id=profile, name="History", account=self._profiles.account(profile))
        yield from self.shelf().folders

    def entries(self) -> Iterator[Entry]:
        for bookmark in self.shelf().bookmarks.values():
            revision = hashlib.blake2b(ascii(bookmark).encode(), digest_size=8).hexdigest()
            yield Entry(bookmark.id, revision, (bookmark.folder.id,))
        for profile, pages in self._pages_by_profile().items():
            for page in pages.ordered:
                yield Entry(page_id(page.key, profile), f"{page.times[-1]:.0f} {page.title}", page.profiles)

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        bookmarks, by_profile = self.shelf().bookmarks, self._pages_by_profile()
        for item_id in ids:
            if item_id in bookmarks:
                yield _bookmark_document(bookmarks[item_id])
            key = item_id.partition("-")[0]
            for profile, pages in by_profile.items():
                if key in pages.by_key and page_id(key, profile) == item_id:
                    yield _page_document(item_id, pages.by_key[key])

    def occurrences(self, dates: DateRange) -> dict[str, Occurrence] | None:
        if dates.end is None:  # a page was visited since a date if its last visit was
            return None
        found = {
            key: Occurrence(each.added)
            for key, each in self.shelf().bookmarks.items()
            if each.added and each.added in dates
        }
        for profile, pages in self._pages_by_profile().items():
            for position, time in zip(*pages.visited_in(dates), strict=True):
                if date := from_apple_time(time):
                    found[page_id(pages.ordered[position].key, profile)] = Occurrence(date)
        return found

    def pages(self, selection: Selection, words: Iterable[str] = ()) -> Pages:
        """The pages of the selected profiles, or at least those with the folded words. Raises if none is readable."""
        opened = self._opened()
        opened.require(self._no_history())
        chosen = {key: self._history(key, store) for key, store in opened.answers.items() if selection.allows([key])}
        if not all(each.in_memory for each in chosen.values()) and (few := _sifted(list(chosen.values()), words)):
            return few
        parts = [each.pages() for each in chosen.values()]
        if len(parts) == 1:
            return parts[0]
        kept = self._merged.get(tuple(chosen))
        if kept is None or any(old is not new for old, new in zip(kept[0], parts, strict=True)):
            kept = self._merged[tuple(chosen)] = (parts, Pages(chain(*(pages.ordered for pages in parts))))
        return kept[1]

    def shelf(self) -> Shelf:
        """The bookmarks; none if they cannot be read, which `gaps` reports."""
        with suppress(UnavailableError):
            return self.bookmarks.read()
        return Shelf()

    def _pages_by_profile(self) -> dict[str, Pages]:
        """A history that opens but fails to read raises, or the index would take its pages for deleted."""
        opened = self._opened().answers
        return {profile: self._history(profile, store).pages() for profile, store in opened.items()}

    def _history(self, profile: str, store: Store) -> History:
        with self._lock:
            history = self._histories.get(profile)
            if history is None or history.store is not store:
                history = self._histories[profile] = History(profile, store)
        return history

    def _paths(self) -> tuple[dict[str, Path], dict[str, UnavailableError]]:
        """Each profile's file, and why there may be more."""
        default = {DEFAULT_PROFILE: self._profiles.default_history()}
        try:
            return default | self._profiles.other_histories(), {}
        except UnavailableError as error:
            return default, {} if error.state is StoreState.ABSENT else {"profiles": error}

    def _opened(self) -> Survey[Store]:
        paths, unlisted = self._paths()
        survey = self._stores.opened(paths)
        survey.failures.update(unlisted)
        return survey

    def _no_history(self) -> UnavailableError:
        reason = f"Could not find {WHAT} at {self._profiles.default_history()}."
        return UnavailableError(StoreState.ABSENT, reason, "Open Safari once, or correct APPLE_SAFARI_STORE.")


SafariContext = Context[SafariSource, SafariSettings]


def _page_document(item_id: str, page: VisitedPage) -> Document:
    address = readable(page.url)[:INDEXED_URL_CHARS]
    return Document(
        id=item_id,
        title=page.title or address,
        text=address,
        date=from_apple_time(page.times[-1]),
        containers=page.profiles,
        url=page.url if is_web(page.url) else None,
        copy_of=page.key,
    )


def _sifted(histories: Sequence[History], words: Iterable[str]) -> Pages | None:
    """Reading a long history into memory takes seconds, so until the index has done that, the store picks out the
    pages that may hold the longest word. None if that would leave too many."""
    word = max((run for each in words for run in _PLAIN_RUN.findall(each) if run not in REDACTED), key=len, default="")
    if not word:
        return None
    urls = [url for each in histories for url in each.urls_that_may_hold(word, MAX_SIFTED_URLS)]
    return Pages(page for each in histories for page in each.pages_at(urls)) if len(urls) < MAX_SIFTED_URLS else None


def _bookmark_document(bookmark: Bookmark) -> Document:
    address = readable(bookmark.url)[:INDEXED_URL_CHARS]
    return Document(
        id=bookmark.id,
        title=bookmark.title or address,
        text=f"{bookmark.preview}\n{address}".strip(),
        date=bookmark.added,
        containers=(bookmark.folder.id,),
        url=bookmark.url if is_web(bookmark.url) else None,
        copy_of=bookmark.key,
        details={"unread": bookmark.viewed is None} if bookmark.on_reading_list else {},
    )
