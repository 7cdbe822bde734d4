"""One call's view of the host."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, Generic, TypeVar

from pomona.api.actions import Actions
from pomona.api.batch import Batch, Subject
from pomona.api.categories import Category
from pomona.api.dates import DateRange, parse_range
from pomona.api.errors import NotFoundError, ToolError, quoted
from pomona.api.library import Library
from pomona.api.paging import DEFAULT_LIMIT, Page, Paging
from pomona.api.people import Person
from pomona.api.refs import make_ref, split_ref
from pomona.api.scope import Scope
from pomona.api.search import DEFAULT_SEARCH_LIMIT, Hit, Query, Ranking
from pomona.api.settings import Mac, Settings
from pomona.api.source import Attachment, Source
from pomona.api.writes import BatchWrite, Send, Write

T = TypeVar("T")
SourceT = TypeVar("SourceT", bound=Source)
SettingsT = TypeVar("SettingsT", bound=Settings)


class Context(ABC, Generic[SourceT, SettingsT]):
    """The first argument of every tool and probe. All that it returns is within the calling client's scope."""

    surface: str
    """The plugin's name."""
    mac: Mac
    zone: tzinfo
    """The caller's time zone."""
    now: datetime
    """When the call began, in `zone`."""
    for_client: bool = True
    """False while another tool is calling this one: the client will not see the result as it is."""

    @property
    @abstractmethod
    def settings(self) -> SettingsT:
        """The plugin's settings for this client, under the config file's ceiling."""

    @property
    @abstractmethod
    def source(self) -> SourceT:
        """The plugin's source. It sees everything: bound what you read from it with `scope`."""

    @property
    @abstractmethod
    def scope(self) -> Scope:
        """What this client may see of the plugin's surface."""

    @property
    @abstractmethod
    def actions(self) -> Actions:
        """Apple Events for reading, and files to save or attach."""

    @property
    @abstractmethod
    def library(self) -> Library:
        """The index's items and vectors."""

    @property
    @abstractmethod
    def data_folder(self) -> Path:
        """A private folder for what the plugin keeps for the user. A rebuild of the index leaves it alone."""

    @property
    @abstractmethod
    def surfaces(self) -> list[str]:
        """The searchable surfaces that this client has."""

    @property
    @abstractmethod
    def agenda_tools(self) -> Mapping[str, str]:
        """For each of this client's surfaces that has an `agenda` tool, its full name."""

    @abstractmethod
    def paging(self, limit: int | None, cursor: str | None, default: int = DEFAULT_LIMIT) -> Paging:
        """The slice that a call's `limit` and `cursor` ask for, within `max_results`."""

    @abstractmethod
    def degrade(self, capability: str, reason: str, hint: str) -> None:
        """Add to the result's `degraded` list: say what it lacks."""

    @abstractmethod
    def echo(self, **fields: object) -> None:
        """Add top-level fields to the result, to show how an argument was understood."""

    @abstractmethod
    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        """Tell the client how far a slow call has come."""

    @abstractmethod
    def rank(self, query: Query, limit: int = DEFAULT_SEARCH_LIMIT, offset: int = 0, *, echo: bool = False) -> Ranking:
        """`search`, with the confidence of the whole result and the words that no hit has."""

    def search(
        self, query: Query, limit: int = DEFAULT_SEARCH_LIMIT, offset: int = 0, *, echo: bool = False
    ) -> list[Hit]:
        """Ask the index. If it is incomplete or a store is unreadable, the result says so by itself.

        Nothing else reaches the result, unless `echo` says that this is the client's own query: then the result also
        shows how its `person` and its misspelt words were understood.
        """
        return self.rank(query, limit, offset, echo=echo).hits

    @abstractmethod
    def matching_ids(self, query: Query) -> list[str]:
        """The ids of all items that pass the query's `literal` and filters, in date order. Ignores `text`."""

    @abstractmethod
    def person(self, who: str) -> Person:
        """Resolve a `person` argument, and echo it. A name that fits several cards is an error that lists them.

        A name that no card has gives a person with no handles: match the names in your own store instead.
        """

    @abstractmethod
    def people(self, name: str) -> Sequence[Person]:
        """Everyone known who goes by that name. Unlike `person`, it neither fails nor echoes."""

    @abstractmethod
    def names(self, handles: Collection[str]) -> Mapping[str, str]:
        """The name for each normalised handle that belongs to exactly one known person."""

    @abstractmethod
    def me(self) -> Person | None:
        """The user's own card, if there is one."""

    @abstractmethod
    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        """Call another read tool by its full name, as this client. Its `degraded` entries join this result's."""

    @abstractmethod
    def read_file(
        self,
        attachment: Attachment,
        content: Path | bytes,
        *,
        cursor: str | None = None,
        page: int | None = None,
        encoding: str | None = None,
    ) -> dict[str, object]:
        """A file or a package's folder, as `apple_read_attachment` gives it. Check the scope first."""

    @abstractmethod
    def show_picture(self, content: Path | bytes, name: str) -> dict[str, object]:
        """Send an image with the result, scaled down. Returns what the result should say of it, under `picture`."""

    def ended_watches(self, since: datetime | None = None) -> Sequence[Mapping[str, object]]:
        """For a catch-up: the standing watches that fired or expired, as `apple_watch` shows them to this client.

        Each is given once however long ago it ended, and again only if it ended after `since`.
        """
        return ()

    def write(
        self, plan: Mapping[str, object], action: str, subject: Subject, *, send: Send | None = None
    ) -> AbstractContextManager[Write]:
        """Pass the gate, and make one change inside the `with` block. Check the request and the scope first.

        `plan` says what is about to change: under `dry_run` the call ends here with it as its result, and so it does
        without `confirm`, where that is needed. `action` opens its line in the history: "Created the event". With
        `send`, the user is asked. Some clients answer by repeating the call, so all before must be safe to repeat.
        """
        return self.actions.write(plan, action, subject, send)

    def write_batch(
        self, plan: Mapping[str, object], action: str, batch: Batch[T], *, send: Send | None = None
    ) -> AbstractContextManager[BatchWrite[T]]:
        """`write`, for several items. Call `each` inside the block, and return `batch.result()` after it."""
        return self.actions.write(plan, action, batch, send)

    def search_page(self, query: Query, limit: int | None, cursor: str | None) -> Page:
        """`rank`, as a tool's result. Without a `limit`, the first page ends where the hits stop being good."""
        paging = self.paging(limit, cursor, DEFAULT_SEARCH_LIMIT)
        ranking = self.rank(replace(query, for_display=True), paging.limit + 1, paging.offset, echo=True)
        if not limit and not cursor:
            paging = replace(paging, limit=ranking.worth_showing(paging.limit))
        return replace(paging.page(ranking.hits), extra=ranking.shown)

    def dates(self, after: str | None, before: str | None, *, past: bool = True) -> DateRange:
        """Read a call's `after` and `before`, and echo the range. With `past`, "friday" is the last one."""
        dates = parse_range(after, before, self.now, past=past)
        if dates:
            self.echo(range={"after": dates.start, "before": dates.end})
        return dates

    def categories(self, ids: Sequence[str]) -> Mapping[str, Category]:
        """The categories of some of this plugin's items, by id. Show these: another plugin may overrule the source."""
        sorter = self.scope.visible.sorter
        return sorter.categories(ids) if sorter else {}

    def in_allowed_categories(self, ids: Sequence[str]) -> set[str]:
        """Those of the items that `exclude_categories` surely does not hide."""
        if not (excluded := self.scope.visible.exclude_categories):
            return set(ids)
        return {key for key, category in self.categories(ids).items() if category not in excluded}

    def ref(self, item_id: str) -> str:
        """The ref of one of this plugin's items."""
        return make_ref(self.surface, item_id)

    def item_id(self, ref: str) -> str:
        """The id in one of this plugin's refs."""
        surface, item_id = split_ref(ref)
        if surface != self.surface:
            raise ToolError(f"{quoted(ref)} is not a {self.surface} ref.", "apple_get reads a ref of any app.")
        return item_id

    def require_visible(self, ref: str, containers: Collection[str], handles: Iterable[str] = ()) -> None:
        """Answer "not found" for an item that the client may not see."""
        if not self.scope.allows(containers, handles):
            raise NotFoundError(ref)
