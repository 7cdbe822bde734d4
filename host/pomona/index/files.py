"""Adding the text of attachments to items that are already searchable, newest first.

The text in pictures comes last, when all else is done, from a process of the lowest priority.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait

import structlog

from pomona.api import Attachment, Degraded, File, ToolError, UnavailableError
from pomona.attachments.extractor import Extractor, readable_kind
from pomona.attachments.formats import Formats
from pomona.index.filters import UNSORTED, Facets
from pomona.index.items import Item
from pomona.index.prepared import (
    UNRECOGNISED,
    FileRules,
    Owed,
    Prepared,
    file_text,
    indexable_files,
    owed,
    prepare,
    signature,
)
from pomona.index.storage import Storage
from pomona.index.surface import Surface
from pomona.system.faults import PluginError, PluginFaultError, describe

ITEMS_AT_A_TIME = {Owed.READING: 8, Owed.RECOGNITION: 1}
MAX_RECOGNISED_PAGES = 30
MAX_SKIPPED_ITEMS = 100
LOOK_AGAIN_SECONDS = 0.5

log = structlog.get_logger()


class FileReading:
    """One job's work on attachments. It runs beside the job's thread, which a slow file must not hold up."""

    def __init__(self, storage: Storage, failures: dict[str, Degraded]) -> None:
        """`failures` is told why a surface's files are still owed, where its plugin is to blame."""
        self._failures = failures
        self._skipped: set[int] = set()
        self._storage = storage
        # A thread for each kind of work, so that a long scan does not hold up a document that has just come.
        self._extractors = {work: Extractor(low_priority=work is Owed.RECOGNITION) for work in ITEMS_AT_A_TIME}
        self._pools = {work: ThreadPoolExecutor(1, "pomona-files") for work in ITEMS_AT_A_TIME}
        self._running: dict[Future[Prepared | None], tuple[Item, Owed]] = {}
        self._closed = False
        self._looked = 0.0
        self._generation = storage.generation
        self._unavailable: set[str] = set()

    def step(self, surfaces: Mapping[str, tuple[Surface, FileRules]], patience: float, *, at_leisure: bool) -> bool:
        """Store what has been read, and start on more. False when nothing more can be done."""
        if self._generation != self._storage.generation:  # a new catalogue numbers its items anew
            self._generation, self._running, self._skipped = self._storage.generation, {}, set()
        finished, _ = wait(self._running, patience)
        with self._storage.use() as parts:
            for future in finished:
                item, _ = self._running.pop(future)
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
            for work, at_a_time in ITEMS_AT_A_TIME.items():
                busy = {each for _, each in self._running.values()}
                if work in busy or (work is Owed.RECOGNITION and (busy or not at_leisure)):
                    continue
                if Owed.RECOGNITION in busy and not self._may_look_again():
                    continue
                names, count = surfaces.keys() - self._unavailable, at_a_time + len(self._skipped)
                for item in parts.catalogue.owing_files(names, count, int(work)):
                    if item.id in self._skipped:
                        continue
                    known = item.file_texts(parts.catalogue.text(item.id))
                    (surface, rules), facets = surfaces[item.surface], parts.catalogue.facets
                    future = self._pools[work].submit(self._read, work, surface, rules, facets, item, known)
                    self._running[future] = item, work
        return bool(self._running or finished)  # what was just stored is still to be embedded

    def close(self) -> None:
        for future in self._running:
            future.cancel()
        self._closed = True
        for work, pool in self._pools.items():
            pool.submit(self._extractors[work].close)
            pool.shutdown(wait=False)

    def _may_look_again(self) -> bool:
        """Looking for documents walks past every picture that is waiting, so it is not done at every step."""
        if is_due := time.monotonic() - self._looked > LOOK_AGAIN_SECONDS:
            self._looked = time.monotonic()
        return is_due

    def _read(
        self, work: Owed, surface: Surface, rules: FileRules, facets: Facets, item: Item, known: dict[str, str]
    ) -> Prepared | None:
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
            for attachment, kind in indexable_files(document, rules.formats):
                if Owed.NOTHING < owed(attachment, kind, known, rules.formats) <= work:
                    text, is_whole = self._extracted(work, surface, rules.formats, item, attachment)
                    ending = "" if is_whole else UNRECOGNISED
                    known[signature(attachment, kind) + ending] = file_text(attachment, kind, text)
            return prepare(surface.name, facets, document, item.revision, known, rules)
        except UnavailableError:
            raise
        except Exception as error:
            log.error("attachments refused", surface=surface.name, **describe(error))
            return None

    def _extracted(
        self, work: Owed, surface: Surface, formats: Formats, item: Item, attachment: Attachment
    ) -> tuple[str, bool]:
        """The text, and whether no pages are left to recognise.

        A file that cannot be read is found by its name alone. `apple_read_attachment` says what is wrong.
        """
        extractor, texts = self._extractors[work], []
        try:
            kind = readable_kind(formats, attachment)
            if (content := surface.attachment(item.key, attachment.id)) is None:
                return "", True
            file = File(attachment.name, content, attachment.charset)
            found, _ = extractor.read(kind, file)
            scanned = found.scanned[:MAX_RECOGNISED_PAGES] if kind.draws else ()
            if work is Owed.READING or not formats.recogniser:
                return found.text, not scanned
            texts.append(found.text)
            for page in scanned:
                if not self._closed:  # otherwise nobody is waiting for the result
                    texts.append(extractor.recognise(kind, file, page, formats.recogniser))
        except PluginError:
            raise
        except ToolError:
            surface.scope()  # raises if it is the whole store that is out of reach
        return "\n\n".join(filter(None, texts)), True
