"""A source hands its items to the host, which indexes, searches and scopes them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pomona.api.bookings import Booking
from pomona.api.categories import Category
from pomona.api.dates import DateRange
from pomona.api.errors import UnavailableError
from pomona.api.people import Participant
from pomona.api.scope import Container, Selection
from pomona.api.store import Store

Novelty = Literal["unread", "new", "changed"]
"""Why an item is news to the user."""


class Entry(NamedTuple):
    """An item, without its content."""

    id: str
    revision: str
    """Changes whenever the item's document would. The host itself notices a change of `containers`."""
    containers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Attachment:
    """A file that an item carries. `Source.attachment` gives its content."""

    id: str
    """Unique within the item, and without `#`."""
    name: str
    mime_type: str | None = None
    size: int | None = None
    downloaded: bool = True
    # The index knows a file by its repr, which must stay what the first release stored.
    charset: str | None = field(default=None, repr=False)
    """What its sender declared."""
    revision: str = field(default="", repr=False)
    """For a file that can be edited: a value that changes with its content, such as its mtime."""


@dataclass(frozen=True, kw_only=True)
class Document:
    """An item's searchable content."""

    id: str
    title: str = ""
    text: str = ""
    """Plain text. Snippets quote it and literal searches match it."""
    date: datetime | None = None
    containers: tuple[str, ...] = ()
    people: tuple[Participant, ...] = ()
    thread: str | None = None
    url: str | None = None
    """Opens the item in its app."""
    context: str = ""
    """Words that help to find the item but are not its own, such as a chat message's neighbours. Never shown."""
    labels: frozenset[str] = frozenset()
    """Values that `Query.labels` can require, such as `tag:travel`."""
    copy_of: str | None = None
    """Items of one source that share this value are one hit."""
    details: Mapping[str, object] = field(default_factory=dict)
    """A few small fields to show on a hit, such as `locked`: JSON values, or times.

    A naive time is a wall clock in the caller's zone. A `date` here is shown for the document's: an ISO day, say.
    """
    attachments: tuple[Attachment, ...] = ()
    problem: str | None = None
    """Why the text is missing or partial. It is shown on a hit and counted in the index's health."""
    quoted: tuple[str, ...] = ()
    """The handles of those whose words it repeats, as a forward does. Excluding one of them hides it."""
    category: Category | None = None
    """Who wrote it. See `Source.categorises`."""
    bookings: tuple[Booking, ...] = ()
    """The dates that it states as data. They are kept for `apple_upcoming`, and are not searched or shown on a hit."""
    tags_only: bool = False
    """Nobody wrote it: its words are tags that thousands of items share, such as a photo's "Outdoor, Sky".

    It is found by keyword, but never embedded, and leaves the ranking of written text as it is. A few such hits stand
    among other apps' and the rest come after. A list by date across apps leaves it out.
    """
    moments: tuple[float, ...] = ()
    """For a recording: the second at which each line of `text` is spoken. A hit then gives it, as `at`."""

    @property
    def handles(self) -> tuple[str, ...]:
        """All that `Scope.allows` must be asked about."""
        return (*(person.handle for person in self.people), *self.quoted)


class Occurrence(NamedTuple):
    """One of the times at which an item happens. `details` replace the document's own on a hit."""

    date: datetime
    details: Mapping[str, object] | None = None


@dataclass(frozen=True)
class Labeller:
    """Gives categories to the items of any apps, overruling their own. Return it from `pomona_labellers`."""

    surfaces: Collection[str]
    label: Callable[[str, Sequence[Document]], Mapping[str, Category]]
    """Takes a surface and up to 100 of its documents, and answers by id for those that it has a view on.

    It runs on any thread or in a child process, and must give the same answer for the same document.
    """
    version: int = 1
    """Raise it when the answers change. The items are then read again in the background."""


class Source(ABC):
    """One host-wide object, used from several threads. It knows nothing of clients: the host applies their scope.

    A long indexing pass makes a second one in a child process, and asks it for `documents`.
    Constructing it must not touch the store. When the store cannot be read, raise `UnavailableError`: an empty
    answer means that there is nothing.
    """

    container_noun = "folder"
    """The app's word for a container, as hits and errors show it."""
    nested = True
    """Whether asking for a container includes those inside it."""

    documents_version = 1
    """Raise it when `documents` gives something else for an unchanged item, such as cleaner text or a new label.

    The host then reads every item again in the background, and embeds only the passages that changed.
    """

    categorises = False
    """A promise that every document has a category, and that the plugin's tools apply `exclude_categories`."""
    carded: frozenset[str] = frozenset()
    """For a source that `categorises`, the host keeps here the handles that the user has a card for.

    An entry's revision, or its container's, must change when this changes its category.
    """

    lacks: str = ""
    """For a fallback source: what it cannot give, which every result from it then says."""
    names_everyone = False
    """For a fallback source: whether it knows all whom an item involves. If not, `exclude_people` rules it out."""
    searchable = True
    """A fallback that knows only a few items sets this to False: searches then report the store's denial."""

    @abstractmethod
    def stamp(self) -> Hashable:
        """A value that changes whenever anything in the store may have. Every search calls it: keep it under 1 ms."""

    @abstractmethod
    def entries(self) -> Iterable[Entry]:
        """Every item that exists now, newest first."""

    @abstractmethod
    def documents(self, ids: Sequence[str]) -> Iterable[Document]:
        """The documents for those of `ids` that still exist. The ids may be a caller's guesses."""

    def newest(self, count: int) -> Iterable[Entry]:
        """For a store so large that `entries` takes seconds: the last few to arrive, which are then indexed first.

        Their revisions do not matter.
        """
        return ()

    def containers(self) -> Iterable[Container]:
        """Every container, with its account. The host keeps the answer until the stamp changes."""
        return ()

    def gaps(self) -> Iterable[UnavailableError]:
        """For a source with several stores: why some of them cannot be read. Every result from it is then `degraded`.

        Leave their containers out of `containers`: their items then stay in the index, and are not served.
        The host keeps the answer until the stamp changes.
        """
        return ()

    def container_revisions(self) -> Mapping[str, str]:
        """By container: something besides their own revisions that its items depend on. A change reads them again."""
        return {}

    def categories(self, ids: Sequence[str]) -> Mapping[str, Category]:
        """Those of `documents`. Every list asks, so override it where there is a quicker way."""
        return {each.id: each.category for each in self.documents(ids) if each.category}

    def known_handles(self) -> Iterable[str] | None:
        """Everyone in the store, to tell whether `exclude_people` matches. With None, the host reads every document."""
        return None

    def count_selected(self, selection: Selection) -> int | None:
        """How many items a selection has, to show what `exclude_people` hides. None has the same effect."""
        return None

    def stores(self) -> Iterable[Store]:
        """The SQLite files behind it, whose schemas `pomona doctor --report` fingerprints."""
        return ()

    def paths(self) -> Iterable[Path]:
        """The files and whole folders that `stamp` depends on. While someone waits for a change, the host follows them.

        By default they are the `stores`, with their logs. With none, changes are found only when a client asks.
        """
        files = (store.path.resolve() for store in self.stores())
        return [file.with_name(file.name + suffix) for file in files for suffix in ("", "-wal", "-journal")]

    def close(self) -> None:
        """Let go of threads and watches, at once: it was switched off, or the host is leaving. It may be used again."""
        return

    def attachment(self, item_id: str, attachment_id: str) -> Path | bytes | None:
        """The content of one of a document's `attachments`; None if it is not on this Mac. `ToolError` refuses it."""
        return None

    def people_named(self, name: str, selection: Selection) -> Iterable[Participant]:
        """Those in the selected items whom the store calls by that name, as `Person.is_called` judges it.

        Every call with a name as its `person` asks, in order to say who else may be meant: keep it quick.
        """
        return ()

    def occurrences(self, dates: DateRange) -> Mapping[str, Occurrence] | None:
        """For items that happen more than once: which fall within `dates`, and when. None filters by their `date`.

        The range's ends are in the caller's time zone.
        """
        return None

    def news(self, dates: DateRange) -> Mapping[str, Novelty]:
        """For catching up, by id: the messages of that time that are unread, or the events made or edited in it.

        It is asked live, since reading a message does not change its document.
        """
        return {}
