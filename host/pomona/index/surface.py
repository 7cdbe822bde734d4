"""A plugin's source, guarded against its own faults, and the view that a client's limits give of it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import structlog

from pomona.api import (
    Attachment,
    Container,
    DateRange,
    Document,
    Entry,
    NotFoundError,
    Occurrence,
    Scope,
    Source,
    StoreState,
    ToolError,
    UnavailableError,
    quoted,
    split_ref,
)
from pomona.api.scope import Limits
from pomona.system.faults import describe, translated

log = structlog.get_logger()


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
    def name(self) -> str:
        return self.surface.name

    def document(self, ref: str, item_id: str) -> Document:
        """An item as the store has it now, if the client may see it."""
        document = self.surface.documents([item_id]).get(item_id)
        if document is None or not self.scope.allows(document.containers, (each.handle for each in document.people)):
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


class Surface:
    """Whatever the source raises leaves here as `UnavailableError`, so that other surfaces go on."""

    def __init__(
        self, name: str, source: Source, *, fallback: bool = False, reopen: Callable[[], Source] | None = None
    ) -> None:
        self.app = name
        """The plugin's name, as refs and hits have it."""
        self.name = f"{name} (through Apple Events)" if fallback else name
        """What the index files it under. A fallback has other ids, and must not displace the store's items."""
        self.source = source
        self.reopen = reopen
        """Makes the same source in another process."""
        self.denied = False
        """Whether the last look at the store was refused."""
        self.gaps: list[UnavailableError] = []
        """Why parts of the source could not be read at the last look."""
        self._lock = threading.Lock()
        self._stamp: Hashable = object()
        self._containers: list[Container] = []
        self._scopes: dict[tuple[Limits, ...], Scope] = {}

    def view(self, ceiling: Limits, narrowing: Limits) -> View:
        stamp, scope = self.scope(ceiling, narrowing)
        return View(self, stamp, scope, ceiling, narrowing)

    def scope(self, *limits: Limits) -> tuple[Hashable, Scope]:
        with self._lock, self._guard():
            stamp = self.source.stamp()
            if stamp != self._stamp:
                self._containers = list(self.source.containers())
                self.gaps = list(self.source.gaps())
                self._scopes = {}
                self._stamp = stamp
            if limits not in self._scopes:
                noun, nested = self.source.container_noun, self.source.nested
                self._scopes[limits] = Scope(
                    self._containers, limits, noun=noun, nested=nested, partial=bool(self.gaps)
                )
            self.denied = False
            return stamp, self._scopes[limits]

    def entries(self) -> list[Entry]:
        with self._guard():
            return list(self.source.entries())

    def newest(self, count: int) -> list[Entry]:
        with self._guard():
            return list(self.source.newest(count))

    def documents(self, ids: Sequence[str]) -> dict[str, Document]:
        with self._guard():
            return {document.id: document for document in self.source.documents(ids)}

    def attachment(self, item_id: str, attachment_id: str) -> Path | bytes | None:
        with self._guard():
            return self.source.attachment(item_id, attachment_id)

    def occurrences(self, dates: DateRange) -> dict[str, Occurrence] | None:
        with self._guard():
            found = self.source.occurrences(dates)
            return None if found is None else dict(found)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            known = translated(error)
            if isinstance(known, UnavailableError):
                self.denied = known.state is StoreState.DENIED
                raise known from known.__cause__
            log.error("source failed", surface=self.name, **describe(error))
            raise SourceFaultError(self.name, error) from error


class SourceFaultError(UnavailableError):
    """The plugin raised something unforeseen: a fault of its own, or of one item, but not of the store."""

    def __init__(self, surface: str, error: Exception) -> None:
        super().__init__(
            StoreState.UNKNOWN_SCHEMA,
            f"The {surface} plugin failed: {type(error).__name__}: {str(error)[:200]}",
            "The other apps still work. Report this to the plugin's authors, with the output of `pomona doctor`.",
        )
