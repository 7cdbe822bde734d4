"""A plugin's source, guarded against its own faults, and the view that a client's limits give of it."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pomona.api import (
    Attachment,
    Category,
    Container,
    DateRange,
    Document,
    Entry,
    NotFoundError,
    Novelty,
    Occurrence,
    Participant,
    Scope,
    Selection,
    Source,
    StoreState,
    ToolError,
    UnavailableError,
    quoted,
    split_ref,
)
from pomona.api.scope import Limits
from pomona.index.labelling import Labelling, admits
from pomona.system.faults import PluginHungError, blaming
from pomona.system.watch import Errand, Steps, Watch, excused

# For a client that is waiting. A locked store takes two seconds to say so.
ANSWER_SECONDS = 5
SLOW_ANSWER_SECONDS = 15
# For the index job, which does other work meanwhile.
LISTING_SECONDS = 60
BATCH_SECONDS = 30
GLANCE_SECONDS = 0.25
DOCUMENTS_AT_A_TIME = 200

_FALLBACK = " (through Apple Events)"
_LISTING = "entries() for the index"

T = TypeVar("T")
Carded = Callable[[], frozenset[str]]

_glanced: ContextVar[dict[Surface, _Look | None] | None] = ContextVar("glanced", default=None)
"""Within `unchanged_views`: the surfaces that it has looked at, since one may be asked about for another's sake."""


def app_of(index_name: str) -> str:
    """The name to show for what the index files under `index_name`."""
    return index_name.removesuffix(_FALLBACK)


@dataclass(frozen=True)
class View:
    """A surface as one client may see it, at one moment."""

    surface: Surface
    stamp: Hashable
    scope: Scope
    ceiling: Limits
    """The config file's limits."""
    narrowing: Limits
    """The client's own."""

    @property
    def is_blind(self) -> bool:
        """Whether the plugin's own tools would miss an exclusion, of a category that another plugin gives."""
        surface = self.surface
        return bool(self.scope.visible.exclude_categories and surface.labelling and not surface.source.categorises)

    @property
    def sorted_rows(self) -> dict[Hashable, Mapping[Category, Sequence[int]]]:
        """A place for answers that hold until the store changes."""
        look = self.surface._look
        return look.sorted_rows if look.stamp == self.stamp else {}

    @property
    def name(self) -> str:
        """The index's name for it. Results show `app`."""
        return self.surface.name

    @property
    def app(self) -> str:
        return self.surface.app

    def document(self, ref: str, item_id: str) -> Document:
        """An item as the store has it now, if the client may see it."""
        document = self.surface.documents([item_id]).get(item_id)
        if document is None or not admits(self.scope.visible, document):
            raise NotFoundError(ref)
        return document

    def attachment(self, ref: str) -> tuple[Attachment, Callable[[], Path | bytes]]:
        """What an attachment's ref names, and the way to its content."""
        item_id, _, attachment_id = split_ref(ref)[1].rpartition("#")
        if not item_id:
            raise ToolError(f"{quoted(ref)} is not an attachment's ref.", "List the item's attachments to get one.")
        attachment = next((each for each in self.document(ref, item_id).attachments if each.id == attachment_id), None)
        if attachment is None:
            raise NotFoundError(ref)

        def content() -> Path | bytes:
            found = self.surface.attachment(item_id, attachment_id)
            if found is None:
                raise ToolError(f"{quoted(attachment.name)} is not downloaded.", "Open it in its app once, then retry.")
            return found

        return attachment, content


def unchanged_views(limits: Mapping[Surface, tuple[Limits, Limits]]) -> dict[str, View]:
    """The views of those stores that are as they were, by app. For the rest, ask `Surface.view`.

    A short cut for searches: changing threads costs more than a stamp does, so this takes all stamps on one.
    """
    views: dict[str, View] = {}

    def glance() -> None:
        _glanced.set({})
        for surface, (ceiling, narrowing) in limits.items():
            if view := surface.view_if_unchanged(ceiling, narrowing):
                views[surface.app] = view

    if limits:
        Watch("any").start("stamps", glance, GLANCE_SECONDS).wait(None)
    return dict(views)


@dataclass(frozen=True)
class _Look:
    """What a source said of itself at one stamp."""

    stamp: Hashable
    containers: list[Container]
    gaps: list[UnavailableError]
    scopes: dict[tuple[Limits, ...], Scope]
    sorted_rows: dict[Hashable, Mapping[Category, Sequence[int]]] = field(default_factory=dict)


class Surface:
    """However the source fails, and if it hangs, that leaves here as `UnavailableError`, so that others go on."""

    def __init__(
        self, name: str, source: Source, *, fallback: bool = False, reopen: Callable[[], Source] | None = None
    ) -> None:
        self.app = name
        """The plugin's name, as refs and hits have it."""
        self.name = name + _FALLBACK if fallback else name
        """What the index files it under. A fallback has other ids, and must not displace the store's items."""
        self.source = source
        self.reopen = reopen
        """Makes the same source in another process."""
        self.labelling = Labelling(name)
        self.carded: Carded | None = None
        """Gives `Source.carded` as it is now."""
        self.denied = False
        """Whether the last look at the store was refused."""
        self.watch = Watch(name)
        self._lock = threading.Lock()
        self._glancing = threading.Lock()
        self._answered = False
        self._look = _Look(object(), [], [], {})
        self._handles: tuple[Hashable, frozenset[str]] | None = None
        self._for_index: Errand[Any] | None = None

    @property
    def gaps(self) -> list[UnavailableError]:
        """Why parts of the source could not be read at the last look."""
        return self._look.gaps

    @property
    def reading(self) -> int:
        """The version of all that makes its documents."""
        return self.source.documents_version + (self.labelling.version << 16)

    def view(self, ceiling: Limits, narrowing: Limits) -> View:
        stamp, scope = self.scope(ceiling, narrowing)
        return View(self, stamp, scope, ceiling, narrowing)

    def view_if_unchanged(self, ceiling: Limits, narrowing: Limits) -> View | None:
        look = self._look_if_unchanged()
        scope = look and look.scopes.get((ceiling, narrowing))
        return View(self, look.stamp, scope, ceiling, narrowing) if look and scope else None

    def _look_if_unchanged(self) -> _Look | None:
        """Under no time limit. A source that hangs in here keeps the lock, and so takes no second thread."""
        look, glanced = self._look, _glanced.get()
        if glanced is None:
            return None
        if self not in glanced and self._answered and self._glancing.acquire(blocking=False):
            try:
                if self.carded:
                    self.source.carded = self.carded()
                glanced[self] = look if self._stamp() == look.stamp else None
            except BaseException:  # `view` meets it again, and reports it
                return None
            finally:
                self._glancing.release()
        return glanced.get(self)

    def scope(self, *limits: Limits) -> tuple[Hashable, Scope]:
        if (look := self._look_if_unchanged()) and limits in look.scopes:
            return look.stamp, look.scopes[limits]
        if self.carded:
            with excused():  # the directory has a limit of its own
                self.source.carded = self.carded()
        # The caller holds the lock, so that a source which hangs does not take it along.
        with excused():
            self._lock.acquire()
        try:
            self._answered = False
            found = self._call("stamp(), containers() or gaps()", lambda: self._scope(limits), ANSWER_SECONDS)
            self._answered = True
            return found
        finally:
            self._lock.release()

    def entries(self) -> list[Entry]:
        if self.watch.is_hung(_LISTING):
            raise PluginHungError(self.app, _LISTING)
        return self._call("entries()", self._entries, SLOW_ANSWER_SECONDS)

    def documents(self, ids: Sequence[str]) -> dict[str, Document]:
        return self._call("documents()", lambda: self.documents_unwatched(ids), ANSWER_SECONDS)

    def documents_unwatched(self, ids: Sequence[str]) -> dict[str, Document]:
        """For a caller that is under a time limit already."""
        with self._guard():
            documents = list(self.source.documents(ids))
            with excused():  # each labeller has a limit of its own
                return {document.id: document for document in self.labelling.apply(documents)}

    def categories(self, ids: Sequence[str]) -> dict[str, Category]:
        """As the source itself has them."""
        return self._call("categories()", lambda: dict(self.source.categories(ids)), ANSWER_SECONDS)

    def attachment(self, item_id: str, attachment_id: str) -> Path | bytes | None:
        def ask() -> Path | bytes | ToolError | None:
            try:
                return self.source.attachment(item_id, attachment_id)
            except UnavailableError:
                raise
            except ToolError as refusal:  # of this one file, and so no fault of the plugin
                return refusal

        if isinstance(found := self._call("attachment()", ask, SLOW_ANSWER_SECONDS), ToolError):
            raise found
        return found

    def occurrences(self, dates: DateRange) -> dict[str, Occurrence] | None:
        def ask() -> dict[str, Occurrence] | None:
            found = self.source.occurrences(dates)
            return None if found is None else dict(found)

        return self._call("occurrences()", ask, ANSWER_SECONDS)

    def news(self, dates: DateRange) -> dict[str, Novelty]:
        return self._call("news()", lambda: dict(self.source.news(dates)), ANSWER_SECONDS)

    @property
    def knows_names(self) -> bool:
        return type(self.source).people_named is not Source.people_named

    def people_named(self, name: str, selection: Selection) -> list[Participant]:
        return self._call("people_named()", lambda: list(self.source.people_named(name, selection)), ANSWER_SECONDS)

    def handles(self, ceiling: Limits) -> frozenset[str]:
        """Everyone in the store, hidden or not."""
        stamp, scope = self.scope(ceiling)
        if self._handles is None or self._handles[0] != (stamp, ceiling):
            known = self._known_handles()
            if known is None:
                known = frozenset(handle for each in self._every_document(scope) for handle in each.handles)
            self._handles = (stamp, ceiling), known
        return self._handles[1]

    def count_involving(self, people: frozenset[str]) -> int:
        without = Selection(exclude_people=people)

        def difference() -> int | None:
            whole, rest = self.source.count_selected(Selection()), self.source.count_selected(without)
            return None if whole is None or rest is None else whole - rest

        scope = self.scope()[1]
        if (count := self._call("count_selected()", difference, SLOW_ANSWER_SECONDS)) is not None:
            return count
        if self._known_handles() == frozenset():
            return 0
        return sum(not without.allows((), each.handles) for each in self._every_document(scope))

    def count_categories(self, most: int) -> tuple[Counter[Category | None], bool]:
        """Among the newest items, hidden or not; and whether those are all."""
        entries = self.entries()
        if not (is_all := len(entries) <= most):
            entries = self._call("newest()", lambda: list(self.source.newest(most)), SLOW_ANSWER_SECONDS) or entries
        ids = [entry.id for entry in entries[:most]]
        counts: Counter[Category | None] = Counter()
        for start in range(0, len(ids), DOCUMENTS_AT_A_TIME):
            batch = ids[start : start + DOCUMENTS_AT_A_TIME]
            if self.labelling:
                counts.update(each.category for each in self.documents(batch).values())
            else:
                counts.update(self.categories(batch).values())
        return counts, is_all

    def _known_handles(self) -> frozenset[str] | None:
        def ask() -> frozenset[str] | None:
            known = self.source.known_handles()
            return None if known is None else frozenset(known)

        return self._call("known_handles()", ask, ANSWER_SECONDS)

    def _every_document(self, scope: Scope) -> Iterator[Document]:
        ids = [entry.id for entry in self.entries() if scope.allows(entry.containers)]
        for start in range(0, len(ids), DOCUMENTS_AT_A_TIME):
            yield from self.documents(ids[start : start + DOCUMENTS_AT_A_TIME]).values()

    def paths(self) -> list[Path]:
        return self._call("paths()", lambda: [Path(each) for each in self.source.paths()], ANSWER_SECONDS)

    def close(self) -> None:
        if type(self.source).close is not Source.close:
            with suppress(ToolError):
                self._call("close()", self.source.close, ANSWER_SECONDS)

    def fingerprints(self) -> list[str]:
        return self._call("stores()", lambda: [each.fingerprint() for each in self.source.stores()], ANSWER_SECONDS)

    def scopes_for_index(self, limits: Sequence[tuple[Limits, ...]]) -> Steps[list[tuple[Hashable, Scope]]]:
        return self._in_steps("its scope for the index", lambda: [self.scope(*each) for each in limits], BATCH_SECONDS)

    def entries_for_index(self) -> Steps[list[Entry]]:
        return self._in_steps(_LISTING, self._entries, LISTING_SECONDS)

    def newest_for_index(self, count: int) -> Steps[list[Entry]]:
        return self._in_steps("newest()", lambda: list(self.source.newest(count)), BATCH_SECONDS)

    def read_for_index(self, read: Callable[[], T]) -> Steps[T]:
        return self._in_steps("documents() for the index", read, BATCH_SECONDS)

    def _entries(self) -> list[Entry]:
        entries, shared = list(self.source.entries()), self.source.container_revisions()
        for at, entry in enumerate(entries if shared else ()):
            for key in entry.containers:
                if key in shared:
                    entries[at] = entry._replace(revision=f"{entries[at].revision}|{shared[key]}")
        return entries

    def _stamp(self) -> Hashable:
        return self.source.stamp(), self.source.carded, self.labelling.version

    def _scope(self, limits: tuple[Limits, ...]) -> tuple[Hashable, Scope]:
        source, look = self.source, self._look
        if (stamp := self._stamp()) != look.stamp:
            look = self._look = _Look(stamp, list(source.containers()), list(source.gaps()), {})
        if limits not in look.scopes:
            look.scopes[limits] = Scope(
                look.containers,
                limits,
                noun=source.container_noun,
                nested=source.nested,
                partial=bool(look.gaps),
                source=self.name,
            )
        self.denied = False
        return stamp, look.scopes[limits]

    def _call(self, what: str, function: Callable[[], T], limit: float) -> T:
        return self.watch.call(what, self._guard()(function), limit)

    def _in_steps(self, what: str, function: Callable[[], T], limit: float) -> Steps[T]:
        """One at a time: a pass that was cancelled may have left its call running."""
        if earlier := self._for_index:
            with suppress(UnavailableError):
                yield from earlier.awaited()
        self._for_index = None
        self._for_index = errand = self.watch.start(what, self._guard()(function), limit, elastic=True)
        try:
            return (yield from errand.awaited())
        finally:
            if errand.ready:
                self._for_index = None

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with blaming(self.app):
                yield
        except UnavailableError as error:
            self.denied = error.state is StoreState.DENIED
            raise
