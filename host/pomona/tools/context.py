"""What the host's own tools need beyond a plugin's context. The core supplies it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pomona.api import App, Attachment, Context, Degraded, Probe, Subject, Tool
from pomona.index.indexer import Indexer
from pomona.index.surface import Surface, View
from pomona.system.watch import Watch
from pomona.tools.skill import Skill
from pomona.watching import caller as watching
from pomona.watching.keeper import Keeper
from pomona.writing.lane import Lane


class Caller(Protocol):
    """The apps, as the calling client may see them."""

    indexer: Indexer
    degraded: list[Degraded]

    @property
    def failures(self) -> Sequence[BrokenPlugin]:
        """The plugins that it would have had, had they loaded."""

    def view(self, name: str) -> View: ...

    def views(self, names: Sequence[str] = ()) -> tuple[list[View], bool]:
        """The readable ones of these surfaces (or of all), and whether that is all."""

    def max_results(self, surfaces: Sequence[str]) -> int: ...

    def degrade(self, degraded: Degraded) -> None: ...


class BrokenPlugin(Protocol):
    @property
    def name(self) -> str: ...


@dataclass(frozen=True, kw_only=True)
class Examinee:
    """One plugin, as diagnostics see it."""

    ctx: Context[Any, Any]
    """For its probes. It reads the store itself, and never falls back on Apple Events."""
    origin: str
    surface: Surface | None
    app: App | None
    probes: Sequence[Probe]
    watch: Watch
    lane: Lane
    may_write: bool
    tool_count: int
    tools: Mapping[str, Tool]
    """By full name. `pomona doctor --try-writes` takes its trials from them."""
    last_fault: str | None


@dataclass(frozen=True, kw_only=True)
class Installation:
    """The running host, as diagnostics see it."""

    data_dir: Path
    clients: int
    plugins: Mapping[str, Examinee]
    """The client's."""
    broken_plugins: Sequence[BrokenPlugin]
    switched_off: Sequence[Mapping[str, str]]
    """The plugins that the client would have if the user switched them on."""
    ignored_settings: Sequence[str]
    exclusions: Callable[[], Sequence[Mapping[str, object]]]
    """Each with what it hides; none unless the user is the reader."""


class HostContext(Context[Any, Any], ABC):
    @property
    @abstractmethod
    def state(self) -> Caller: ...

    @property
    @abstractmethod
    def skills(self) -> Sequence[Skill]:
        """Those that this client has."""

    @property
    @abstractmethod
    def watcher(self) -> watching.Caller:
        """This call, as far as watching needs it."""

    @property
    @abstractmethod
    def keeper(self) -> Keeper:
        """Every client's standing watches."""

    @property
    @abstractmethod
    def is_service(self) -> bool:
        """Whether launchd keeps this host running."""

    @abstractmethod
    def call_getter(self, app: str, ref: str, cursor: str | None) -> dict[str, Any] | None:
        """Read an item with its app's own tool, on the client's behalf. None if the app has no such tool."""

    @property
    @abstractmethod
    def saving_apps(self) -> list[str]:
        """Those whose attachments this client may save."""

    @abstractmethod
    def save_export(
        self, items: Sequence[Subject], name: str, content: bytes, directory: str | None, *, overwrite: bool
    ) -> Path:
        """Pass the gate, and save a file in the attachment folder of the items' apps."""

    @abstractmethod
    def read_file_of(
        self,
        app: str,
        attachment: Attachment,
        content: Callable[[], Path | bytes],
        cursor: str | None,
        page: int | None,
        encoding: str | None,
    ) -> dict[str, object]:
        """`read_file`, within that app's scope. What can be refused unread is refused before `content` is called."""

    @abstractmethod
    def unindex(self, apps: Collection[str]) -> None:
        """Start to take these apps out of the index."""

    @abstractmethod
    def installation(self) -> Installation: ...

    @abstractmethod
    def examinee(self, name: str) -> Examinee: ...
