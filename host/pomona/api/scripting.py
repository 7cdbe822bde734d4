"""Apple Events: how a plugin acts on its app, and reads it without Full Disk Access."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pomona.api.errors import StoreState, ToolError, UnavailableError


@dataclass(frozen=True)
class App:
    """A scriptable app, by the name that the user knows and by its bundle id."""

    name: str
    bundle_id: str


@dataclass(frozen=True)
class Script:
    """A JXA file that defines `function main(app, input)` and returns JSON values.

    Its text is constant: every value reaches it in `input`. It may call the helpers of the host's `prelude.js`.
    `shared` files, with functions that several of a plugin's scripts use, are put before it.
    """

    app: App
    path: Path
    effect: Literal["read", "draft", "write", "send"] = "read"
    """A `write` runs only inside `Context.write`, and a `send` only once the user has approved. A `draft` is a write
    that only prepares a send: it is all that may run where the user could not be asked."""
    shared: tuple[Path, ...] = ()


class AppleEventError(UnavailableError):
    """The app could not be reached, or did not do it. `number` is Apple's error number, if there is one."""

    def __init__(self, reason: str, hint: str, number: int | None = None, *, pane: str | None = None) -> None:
        super().__init__(StoreState.DENIED, reason, hint, pane=pane)
        self.number = number


class OutcomeUnknownError(ToolError):
    """A write got no answer, so it may have happened. It is never repeated."""

    def __init__(self, reason: str, app: App) -> None:
        hint = f"Do not repeat it yet. Look in {app.name}, or list its newest items in a minute, to see whether it did."
        super().__init__(f"{reason} The change may or may not have been made.", hint, status="unknown")


class AppleEvents(ABC):
    """Reads for a fallback source, which belongs to no one call."""

    @abstractmethod
    def snapshot(self, script: Script, values: Mapping[str, object] | None = None) -> Any:
        """The result of a read script. The very same object comes back for half a minute, or until the app is written
        to. It never launches the app."""


@dataclass(frozen=True)
class OutgoingFile:
    """A private copy of a file that may be attached. `origin` says where it came from, for the user's approval."""

    path: Path
    size: int
    origin: str
    made: bool = False
    """The tool made it from the rest of the send. A time stamp in it does not make a repeat differ."""

    def __str__(self) -> str:
        return f"{self.path.name} ({self.size:,} bytes, from {self.origin})"


class JournalEntry(ABC):
    """A write's record in the undo journal."""

    @abstractmethod
    def done(self, state: Mapping[str, object]) -> None:
        """The write happened. `state` replaces the first: add what the item is like now, to notice later changes."""
