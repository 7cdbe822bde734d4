"""Adding the text of attachments to items that are already searchable, newest first."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait

import structlog

from pomona.api import Attachment, Degraded, ToolError, UnavailableError
from pomona.attachments.extractor import Extractor, readable_format
from pomona.index.filters import UNSORTED, Facets
from pomona.index.items import Item
from pomona.index.prepared import Prepared, file_text, indexable_files, prepare, signature
from pomona.index.storage import Storage
from pomona.index.surface import Surface
from pomona.system.faults import PluginError, PluginFaultError, describe

ITEMS_AT_A_TIME = 8
MAX_SKIPPED_ITEMS = 100

log = structlog.get_logger()


class FileReading:
    """One job's work on attachments. It runs beside the job's thread, which a slow file must not hold up."""

    def __init__(self, storage: Storage, failures: dict[str, Degraded]) -> None:
        """`failures` is told why a surface's files are still owed, where its plugin is to blame."""
        self._failures = failures
        self._skipped: set[int] = set()
        self._storage = storage
        self._extractor = Extractor()
        self._pool = ThreadPoolExecutor(1, "pomona-files")
        self._running: dict[Future[Prepared | None], Item] = {}
        self._generation = storage.generation
        self._unavailable: set[str] = set()

    def step(self, surfaces: Mapping[str, Surface], patience: float) -> bool:
        """Store what has been read, and start on more. False when nothing more can be done."""
        if self._generation != self._storage.generation:  # a new catalogue numbers its items anew
            self._generation, self._running, self._skipped = self._storage.generation, {}, set()
        finished, _ = wait(self._running, patience)
        with self._storage.use() as parts:
            for future in finished:
                item = self._running.pop(future)
                try:
                    parts.writer.put_files(item, future.result())
                except UnavailableError as error:
                    if isinstance(error, PluginError):
                        # Without the error's own words, which can be about an item that a client may not see.
                        reason = f"The {error.plugin} plugin failed to give some attachments, so they are not searched."
                        self._failures[item.surface] = Degraded(error.plugin, reason, error.hint or "")
                    if isinstance(error, PluginFaultError) and len(self._skipped) < MAX_SKIPPED_ITEMS:
                        self._skipped.add(item.id)
                    else:
                        self._unavailable.add(item.surface)
            if finished:
                parts.push()
            if not self._running:
                names, count = surfaces.keys() - self._unavailable, ITEMS_AT_A_TIME + len(self._skipped)
                for item in parts.catalogue.owing_files(names, count):
                    if item.id in self._skipped:
                        continue
                    known = item.file_texts(parts.catalogue.text(item.id))
                    work = self._pool.submit(self._read, surfaces[item.surface], parts.catalogue.facets, item, known)
                    self._running[work] = item
        return bool(self._running or finished)  # what was just stored is still to be embedded

    def close(self) -> None:
        for future in self._running:
            future.cancel()
        self._pool.submit(self._extractor.close)
        self._pool.shutdown(wait=False)

    def _read(self, surface: Surface, facets: Facets, item: Item, known: dict[str, str]) -> Prepared | None:
        """None if the item has gone or moved: the next pass deals with that."""
        try:
            document = surface.documents([item.key]).get(item.key)
            if document is None or (tuple(document.containers), tuple(document.people)) != (
                item.containers,
                item.people,
            ):
                return None
            if document.category != item.category or UNSORTED in document.labels:  # it may be excluded by now
                return None
            for attachment in indexable_files(document):
                if signature(attachment) not in known:
                    known[signature(attachment)] = file_text(attachment, self._extracted(surface, item, attachment))
            return prepare(surface.name, facets, document, item.revision, known)
        except UnavailableError:
            raise
        except Exception as error:
            log.error("attachments refused", surface=surface.name, **describe(error))
            return None

    def _extracted(self, surface: Surface, item: Item, attachment: Attachment) -> str:
        """A file that cannot be read is found by its name alone. `apple_read_attachment` says what is wrong."""
        try:
            readable_format(attachment)
            content = surface.attachment(item.key, attachment.id)
            return "" if content is None else self._extractor.text(attachment, content)
        except PluginError:
            raise
        except ToolError:
            surface.scope()  # raises if it is the whole store that is out of reach
            return ""
