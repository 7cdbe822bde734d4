"""The one way to change an app: `Context.write`, and `Context.write_batch` for several items."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pomona.api.errors import ToolError
from pomona.api.scripting import OutgoingFile, Script

T = TypeVar("T")
R = TypeVar("R")

STORE_LAG_SECONDS = 2.0


@dataclass(frozen=True, kw_only=True)
class Send:
    """All that will reach other people. The host shows it to the user in full, and holds a repeat for five minutes."""

    question: str
    """One line that says what and to whom: "Send this mail?"."""
    recipients: Collection[str]
    """Their handles, and any other key that they go by. A repeat is the same content to any one of these."""
    fields: Mapping[str, object] = field(default_factory=dict)
    """Shown one to a line, such as `{"To": [...], "Subject": ...}`. Empty ones are left out."""
    text: str = ""
    """The whole text, with whatever it quotes."""
    files: Sequence[OutgoingFile] = ()
    about: str = ""
    """What else makes two sends differ, such as a mail's subject or an event's id. It is not shown."""
    or_draft: bool = False
    """Where the user cannot be asked, go on with `Write.approved` false. Only `draft` scripts then run."""


class NotMadeError(ToolError):
    """The app accepted the script, and yet nothing has changed. It leaves nothing in the history."""


class Write(ABC):
    """An open write. Once a script has taken effect, nothing that the tool raises turns it into a plain failure."""

    @property
    @abstractmethod
    def approved(self) -> bool:
        """Whether the user has approved its `Send`."""

    @abstractmethod
    def run(
        self,
        script: Script,
        values: Mapping[str, object] | None = None,
        *,
        undo: Callable[[Any], Mapping[str, object] | None] | None = None,
        prior: Mapping[str, object] | None = None,
    ) -> Any:
        """Run a script and return its answer. `undo` makes the undo's state from that answer, at once, so that no later
        failure can lose it. Raises `AppleEventError` or `OutcomeUnknownError`. A write is never retried.

        `prior` is what the script overwrites. If the app never answers, the journal keeps that, and it is not lost."""

    @abstractmethod
    def undoable(self, state: Mapping[str, object] | None) -> None:
        """The change has been made, and the tool's `undo` can reverse it from `state`, which is JSON values. A later
        call replaces it, and None takes the undo away."""

    @abstractmethod
    def settle(self, look: Callable[[], R | None], seconds: float = STORE_LAG_SECONDS) -> R | None:
        """Wait for the store to show the change: what `look` returns once that is not None, or None in the end.

        A store that is busy, or lacks the item, is no failure. After a look has succeeded, the host remembers the
        document of the result's `ref`, and refuses the undo if that has changed.
        """


class BatchWrite(Write, Generic[T]):
    """An open write of a `Batch`. Inside `each` and `settle_each`, `run` and `undoable` are about the item at hand, and
    the tool's `undo` gets those items' states as the list `state["items"]`."""

    @abstractmethod
    def each(self, act: Callable[[T], Mapping[str, object] | None], *, order: Callable[[T], Any] | None = None) -> None:
        """Call `act` for each item that has not failed, and keep what it returns for the result.

        Let it run one script for its one item: a timeout then loses that item at most. A `ToolError` fails the item.
        Once the app is out of reach or the call is cancelled, the rest are not tried.
        """

    @abstractmethod
    def settle_each(
        self,
        look: Callable[[T], Mapping[str, object] | None],
        seconds: float = STORE_LAG_SECONDS,
        *,
        otherwise: Mapping[str, object] | ToolError | None = None,
    ) -> None:
        """`settle` for all changed items in one wait. What `look` returns joins the item's outcome, and `otherwise`
        does if the store never shows it."""


def require_untouched(noun: str, written: Mapping[str, object], now: Mapping[str, object]) -> None:
    """For an undo: refuse if any field that the write recorded has another value now. `noun` is "event", say."""
    if changed := [name.replace("_", " ") for name, value in written.items() if now.get(name) != value]:
        raise ToolError(
            f"The {noun} has changed since ({', '.join(changed)}), so it was left alone.",
            "Read it, and change it directly if need be.",
        )
