"""The folders and files at the last look, kept current by the system's events so that no search has to walk them."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pomona.api.errors import StoreState, ToolError, UnavailableError, quoted
from pomona.api.file_events import FileEvents
from pomona.api.folders.disk import Disk, file_in, files_in, holds_private_key
from pomona.api.folders.disk_items import DiskFile, DiskFolder, Root
from pomona.api.folders.linkless import LinklessPath
from pomona.api.folders.names import IGNORE_FILE, MARKERS, is_left_out, readable, to_id, without_stub
from pomona.api.folders.roots import failure, identify

RECHECK_SECONDS = 600
"""A Mac can drop events without saying so."""
REST_PER_SECOND_OF_WALKING = 20
"""Between the walks of a root that gives no events."""
MAX_NOTICED = 20_000


@dataclass
class _Node:
    folder: DiskFolder
    children: set[str]
    files: dict[str, DiskFile] | None = None
    """Looked at only when they are needed: a client's scope needs just the folders, which are far quicker to list."""
    stale: set[str] = field(default_factory=set)
    """Names that changed while `files` was being made."""


class _Listing(NamedTuple):
    version: int
    files: list[DiskFile]
    """Newest first."""
    evicted: list[DiskFile]


class FolderTree:
    """The files in some folders, for a `Source`. It follows no link and downloads nothing.

    It leaves out hidden files, keys, what a `.gitignore` ignores, and dependencies. Making one touches no file.
    """

    def __init__(self, home: Path, roots: Sequence[Root]) -> None:
        self._home, self._roots = home, roots
        self.gaps: list[UnavailableError] = []
        """Why some roots cannot be read, for `Source.gaps`."""
        self._listing = _Listing(-1, [], [])
        self._events = FileEvents(self._notice, attributes=True)
        self._lock, self._noticing = threading.Lock(), threading.Lock()
        self._noticed: set[Path] = set()
        self._nodes: dict[str, _Node] = {}
        self._states: object = None
        self._tops: list[Path] = []
        self._version = 0
        self._has_events = False
        self._recheck_at = 0.0

    def refresh(self) -> int:
        """Take in what has changed. Gives a number that rises when anything has: a `Source.stamp`."""
        states = [identify(root) for root in self._roots]
        with self._lock:
            if states != self._states:
                self._start_over(states)
            if not self._nodes:
                raise failure(self._roots[states.index(StoreState.DENIED) if StoreState.DENIED in states else 0])
            with self._noticing:
                noticed, self._noticed = self._noticed, set()
            walked: set[Path] = set()
            for path in sorted(noticed):
                if walked.isdisjoint(path.parents):
                    self._look_again(path, walked)
            if time.monotonic() > self._recheck_at:
                self._recheck_at = float("inf")
                threading.Thread(target=self._recheck, name="pomona-walk", daemon=True).start()
            return self._version

    def folders(self) -> list[DiskFolder]:
        """As of the last `refresh`."""
        with self._lock:
            return [node.folder for node in self._nodes.values()]

    def files(self) -> list[DiskFile]:
        """Newest first, as of the last `refresh`."""
        with self._lock:
            version, nodes = self._version, list(self._nodes.values())
        if (listing := self._listing).version != version:
            files = [file for node in nodes for file in self._files_of(node)]
            files.sort(key=lambda file: (file.modified_ns, file.id), reverse=True)
            self._listing = listing = _Listing(version, files, [file for file in files if file.evicted])
        return listing.files

    def evicted(self) -> list[DiskFile]:
        """Those that were only in the cloud at the last call of `files`. It looks at nothing."""
        return self._listing.evicted

    def roots(self) -> list[DiskFolder]:
        """Those that can be read now."""
        return list(Disk(self._home, self._roots).roots.values())

    def find(self, ids: Iterable[str]) -> Iterator[DiskFile]:
        """These files as they are now. It needs no `refresh`, and the ids may be guesses."""
        return Disk(self._home, self._roots).find(ids)

    def ids_at(self, path: str) -> list[str]:
        """The ids that a path can stand for. It may begin with `~`."""
        path = readable(path)
        starts = [(root, f"{alias}/") for root in self.roots() for alias in root.aliases]
        within = [(root, path[len(start) :]) for root, start in starts if path.startswith(start)]
        return ["/".join([root.key, *map(to_id, rest.split("/"))]) for root, rest in within]

    def content(self, file_id: str) -> Path | None:
        """For `Source.attachment`. None if it is evicted or gone, and an error if it turns out to be a private key."""
        file = next(self.find([file_id]), None)
        if file and holds_private_key(file):
            raise ToolError(f"{quoted(file.name)} is a private key.", "Pomona does not read keys.")
        return LinklessPath(file.location) if file and not file.evicted else None

    def close(self) -> None:
        """Stop following events, until the next `refresh`."""
        self._events.close()
        with self._lock:
            self._states, self._nodes, self._listing = None, {}, _Listing(-1, [], [])

    def _notice(self, path: Path) -> None:
        top = next((each for each in self._tops if path.is_relative_to(each)), None)
        if top and not any(map(is_left_out, path.parts[len(top.parts) : -1])):
            with self._noticing:
                self._noticed.update([path] if len(self._noticed) < MAX_NOTICED else self._tops)

    def _start_over(self, states: Sequence[object]) -> None:
        self._disk = Disk(self._home, self._roots)
        lacking = (r for r, state in zip(self._roots, states, strict=True) if not isinstance(state, tuple))
        failures = [(root, failure(root)) for root in lacking]
        self.gaps = [error for root, error in failures if root.required or error.state is StoreState.DENIED]
        self._tops = sorted((Path(each.location) for each in self._disk.roots.values()), reverse=True)  # inner first
        self._has_events = not self._events.follow(self._tops)  # before the walk, so that nothing falls between
        self._nodes = {}
        for root in self._disk.roots.values():
            self._walk(root)
        self._states, self._version = states, self._version + 1
        self._recheck_at = time.monotonic() + (RECHECK_SECONDS if self._has_events else 1)

    def _walk(self, top: DiskFolder) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            waiting += (children := self._disk.subfolders(folder))
            self._nodes[folder.location] = _Node(folder, {each.location for each in children})

    def _forget(self, location: str) -> None:
        waiting = [location]
        while waiting:
            if node := self._nodes.pop(waiting.pop(), None):
                waiting += node.children

    def _look_again(self, path: Path, walked: set[Path]) -> None:
        if without_stub(path.name) in (IGNORE_FILE, *MARKERS):
            path = path.parent
        # What is inside a package, or inside a folder that is new or left out, stands for that folder.
        while path not in self._tops and str(path.parent) not in self._nodes and path != path.parent:
            path = path.parent
        if path in self._tops:
            self._start_over([identify(root) for root in self._roots])
            walked.update(self._tops)
        elif (node := self._nodes.get(str(path.parent))) and path not in walked:
            walked.add(path)
            location, name = str(path), without_stub(path.name)
            if (folder := self._disk.folder_in(node.folder, path.name)) or location in node.children:
                self._version += 1
                self._forget(location)
                node.children.discard(location)
            if folder:
                node.children.add(location)
                self._walk(folder)
            if node.files is None:
                node.stale.add(name)
                self._version += not is_left_out(name)
            else:
                self._version += _update(node.folder, node.files, name)

    def _files_of(self, node: _Node) -> list[DiskFile]:
        found = files_in(node.folder) if node.files is None else node.files
        with self._lock:
            node.files = found if node.files is None else node.files
            while node.stale:
                _update(node.folder, node.files, node.stale.pop())
            return list(node.files.values())

    def _recheck(self) -> None:
        """Walk beside the searches, and make up for the events that did not come."""
        started = time.monotonic()
        try:
            for root in Disk(self._home, self._roots).roots.values():
                if root != self._disk.roots.get(root.key):
                    self._notice(Path(root.location))
            for node in list(self._nodes.values()):
                now = {each.location: each for each in self._disk.subfolders(node.folder)}
                before = {each: known.folder for each in list(node.children) if (known := self._nodes.get(each))}
                changes = {location for location, _ in now.items() ^ before.items()}
                if node.files is not None:
                    changes |= {file.location for _, file in files_in(node.folder).items() ^ dict(node.files).items()}
                for location in changes:
                    self._notice(Path(location))
        finally:
            rest = REST_PER_SECOND_OF_WALKING * (time.monotonic() - started)
            self._recheck_at = time.monotonic() + max(rest, RECHECK_SECONDS if self._has_events else 1)


def _update(folder: DiskFolder, files: dict[str, DiskFile], name: str) -> bool:
    """Whether that file has changed."""
    before, now = files.pop(name, None), file_in(folder, name)
    if now:
        files[name] = now
    return before != now
