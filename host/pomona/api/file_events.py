"""Learning from the system that files have changed, with no polling."""

from __future__ import annotations

import os
import select
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from watchdog.events import FileSystemEvent
    from watchdog.observers.api import BaseObserver, ObservedWatch

WAL_SUFFIX = "-wal"


class FileEvents:
    """Calls `on_change`, on another thread, with each path that is written, made, moved or deleted. Keep it quick.

    A folder stands for all that is inside it: it was moved or deleted, or events were lost. Paths come with their
    links resolved. One change may be told several times, and before the writer has finished. With `attributes`, a
    change of tags, flags or permissions is told too.
    """

    def __init__(self, on_change: Callable[[Path], None], *, attributes: bool = False) -> None:
        self._on_change = on_change
        self._attributes = attributes
        self._lock = threading.Lock()
        self._observer: BaseObserver | None = None
        self._watches: dict[tuple[Path, bool], ObservedWatch] = {}
        self._files: frozenset[Path] = frozenset()
        self._folders: frozenset[Path] = frozenset()
        self._logs: _OpenLogs | None = None

    def follow(self, paths: Iterable[Path]) -> set[Path]:
        """Follow these files and whole folders, and no others. A file need not exist yet, but its folder must.

        Returns those that cannot be followed. Call it again to retry them, or after a followed folder was replaced.
        """
        real = {path: Path(os.path.realpath(path)) for path in paths}
        roots = {path: (each, True) if each.is_dir() else (each.parent, False) for path, each in real.items()}
        with self._lock:
            self._folders = frozenset(root for root, whole in roots.values() if whole)
            self._files = frozenset(real.values()) - self._folders
            self._schedule(set(roots.values()))
            logs = [path for path in self._files if path.name.endswith(WAL_SUFFIX)]
            if hasattr(select, "kqueue") and (logs or self._logs):
                self._logs = self._logs or _OpenLogs(self._on_change)
                self._logs.follow(logs)
            return {path for path, root in roots.items() if root not in self._watches}

    def close(self) -> None:
        with self._lock:
            if self._observer:
                self._observer.stop()
            if self._logs:
                self._logs.close()
            self._observer, self._logs, self._watches = None, None, {}

    def _schedule(self, roots: Collection[tuple[Path, bool]]) -> None:
        from watchdog import events
        from watchdog.observers import Observer

        if self._observer is None:
            self._observer = Observer()
            self._observer.start()
        alive = {each.watch for each in self._observer.emitters if each.should_keep_running()}
        for root in [root for root, watch in self._watches.items() if root not in roots or watch not in alive]:
            self._observer.unschedule(self._watches.pop(root))
        handler: Any = events.FileSystemEventHandler()
        handler.on_any_event = self._hear
        # Not opening or closing: reading the files would then be an event too.
        kinds: list[type[FileSystemEvent]] = [events.FileModifiedEvent, events.EventsLostEvent]
        kinds += [events.FileCreatedEvent, events.FileMovedEvent, events.FileDeletedEvent]
        kinds += [events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent]
        kinds += [events.FileAttribEvent, events.DirAttribEvent] if self._attributes else []
        for folder, whole in roots:
            if (folder, whole) not in self._watches:
                with suppress(OSError):
                    os.scandir(folder).close()  # FSEvents accepts a folder that is denied or missing, and stays silent
                    watch = self._observer.schedule(handler, str(folder), recursive=whole, event_filter=kinds)
                    self._watches[folder, whole] = watch

    def _hear(self, event: FileSystemEvent) -> None:
        for path in (Path(os.fsdecode(each)) for each in (event.src_path, event.dest_path) if each):
            if (logs := self._logs) and path in self._files:
                logs.reopen()
            holds_files = event.is_directory and any(each.parent == path for each in self._files)
            if holds_files or path in self._files or any(map(path.is_relative_to, self._folders)):
                self._on_change(path)


class _OpenLogs:
    """FSEvents says nothing of writes to a SQLite WAL while an app keeps it open. kqueue does.

    watchdog's own kqueue observer will not do: it opens every file of a folder, and closing a database or its `-shm`
    drops the locks that this process holds on it. SQLite keeps no locks on the WAL.
    """

    def __init__(self, on_change: Callable[[Path], None]) -> None:
        self._system: Any = select  # kqueue's names exist only on a Mac
        self._queue = self._system.kqueue()
        self._on_change = on_change
        self._lock = threading.RLock()
        self._paths: Collection[Path] = ()
        self._open: dict[int, Path] = {}
        self._stop, self._stopper = os.pipe()
        self._queue.control([self._system.kevent(self._stop)], 0)
        threading.Thread(target=self._listen, name="pomona-wal-events", daemon=True).start()

    def follow(self, paths: Collection[Path]) -> None:
        with self._lock:
            self._paths = paths
            self.reopen()

    def reopen(self) -> None:
        """A descriptor follows the file and not its name, and SQLite deletes its WAL and makes another."""
        system = self._system
        notes = system.KQ_NOTE_WRITE | system.KQ_NOTE_EXTEND | system.KQ_NOTE_DELETE | system.KQ_NOTE_RENAME
        with self._lock:
            for descriptor, path in list(self._open.items()):
                with suppress(OSError):
                    if path in self._paths and os.path.samestat(os.fstat(descriptor), path.stat()):
                        continue
                os.close(descriptor)
                del self._open[descriptor]
            for path in set(self._paths).difference(self._open.values()):
                with suppress(OSError):  # FSEvents tells when it appears
                    descriptor = os.open(path, getattr(os, "O_EVTONLY", os.O_RDONLY))
                    self._open[descriptor] = path
                    flags = system.KQ_EV_ADD | system.KQ_EV_CLEAR
                    self._queue.control([system.kevent(descriptor, system.KQ_FILTER_VNODE, flags, notes)], 0)

    def close(self) -> None:
        self.follow(())
        os.close(self._stopper)

    def _listen(self) -> None:
        while (descriptor := self._queue.control(None, 1)[0].ident) != self._stop:
            if path := self._open.get(descriptor):
                self._on_change(path)
        self._queue.close()
        os.close(self._stop)
