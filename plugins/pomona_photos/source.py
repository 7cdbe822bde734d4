"""Photos, as the index and the tools read it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pomona.api import (
    Container,
    Context,
    Document,
    Entry,
    Selection,
    Source,
    Store,
    StoreState,
    UnavailableError,
    name_handle,
)
from pomona_photos.models import ALL_PHOTOS, Album, Photo, Recognised
from pomona_photos.settings import PhotosSettings
from pomona_photos.store.assets import Assets, Wanted
from pomona_photos.store.files import system_library
from pomona_photos.store.recognised import SearchIndex

FAVORITE = "favorite"
MIN_WORDS_OF_A_TEXT = 8
"""Fewer detected words are a street sign or a logo, and say no more than a label."""


class OpenLibrary(NamedTuple):
    path: Path
    assets: Assets
    words: SearchIndex


class PhotosSource(Source):
    container_noun = "album"

    def __init__(self, home: Path, settings: PhotosSettings) -> None:
        self._home = home
        self._settings = settings
        self._library: OpenLibrary | None = None

    @property
    def library(self) -> OpenLibrary:
        path, mode = self._settings.library or system_library(self._home), self._settings.index_mode
        if self._library is None or self._library.path != path:
            self._library = OpenLibrary(path, Assets(path, mode), SearchIndex(path, mode))
        return self._library

    def stamp(self) -> Hashable:
        _, assets, index = self.library
        photos = assets.stamp()
        try:
            return photos, index.store.stamp()
        except UnavailableError as error:
            return photos, error.state

    def gaps(self) -> Iterator[UnavailableError]:
        try:
            self.library.words.store.stamp()
        except UnavailableError as error:
            if error.state is not StoreState.ABSENT:  # Photos makes it when it first looks at the pictures
                yield error

    def stores(self) -> Iterator[Store]:
        _, assets, index = self.library
        yield assets
        with suppress(UnavailableError):
            index.store.stamp()
            yield index.store

    def containers(self) -> list[Container]:
        return [Album(id=ALL_PHOTOS, name="All Photos"), *self.library.assets.albums().values()]

    def known_handles(self) -> Iterable[str]:
        return map(name_handle, self.library.assets.people().values())

    def count_selected(self, selection: Selection) -> int:
        return self.library.assets.count(Wanted(selection))

    def entries(self) -> Iterator[Entry]:
        _, assets, index = self.library
        recognised: Mapping[str, int] = {}
        with suppress(UnavailableError):
            recognised = index.revisions()
        return assets.entries(recognised)

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        return map(_document, self.photos(ids))

    def photos(self, ids: Collection[str]) -> list[Photo]:
        """In the order of `ids`. Without the search index they lack its words, which `gaps` and the probes report."""
        _, assets, index = self.library
        recognised: Mapping[str, Recognised] = {}
        with suppress(UnavailableError):
            recognised = index.read(ids)
        found = assets.photos(ids, recognised)
        return [found[each] for each in ids if each in found]


PhotosContext = Context[PhotosSource, PhotosSettings]


def _document(photo: Photo) -> Document:
    seen = photo.recognised
    lists = photo.people, photo.keywords, seen.labels, photo.place.areas if photo.place else seen.city
    tags, detected = [", ".join(dict.fromkeys(each)) for each in lists], " ".join(seen.text)
    titled = photo.title and not photo.file_name.startswith(photo.title)  # some importers copy the file's name
    context = [photo.file_name if photo.title else "", "" if photo.kind == "photo" else photo.kind]
    return Document(
        id=photo.id,
        title=photo.title or photo.file_name,
        text=" | ".join(filter(None, [photo.caption, *tags, detected])),  # ASCII is the quickest to index
        date=photo.taken,
        containers=photo.containers,
        people=photo.participants,
        url=photo.url,
        context=" ".join(filter(None, [*context, *(album.name for album in photo.albums)])),
        labels=frozenset([photo.kind, FAVORITE] if photo.favorite else [photo.kind]),
        details={"kind": photo.kind} | ({FAVORITE: True} if photo.favorite else {}),
        tags_only=not (titled or photo.caption or len(detected.split()) >= MIN_WORDS_OF_A_TEXT),
    )
