"""The ways a call can fail. Each names the cause and the next step."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

MAX_LISTED_CHOICES = 40
MAX_ECHOED_CHARS = 80


class StoreState(StrEnum):
    """Whether a store can be read. None of the last three is an empty result."""

    READABLE = "readable"
    DENIED = "denied"
    ABSENT = "absent"
    UNKNOWN_SCHEMA = "unknown_schema"


@dataclass(frozen=True)
class Degraded:
    """Something that a result lacks, why, and what would bring it back."""

    capability: str
    reason: str
    hint: str


class ToolError(Exception):
    """A failure that the caller can act on. `details` join the error's JSON, such as `candidates=[...]`."""

    def __init__(self, message: str, hint: str | None = None, **details: object) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = details


class NotFoundError(ToolError):
    """No such item. An item outside the caller's scope gets the same answer, so a guessed ref reveals nothing."""

    def __init__(self, ref: str) -> None:
        super().__init__(
            f"Nothing has the ref {quoted(ref)}.",
            "It may be deleted, or outside what this client may see. Search again for a current ref.",
        )


class UnknownNameError(ToolError):
    """An account, folder or other name that does not exist, with the ones that do."""

    def __init__(self, kind: str, name: str, valid: Iterable[str]) -> None:
        self.valid = sorted(set(valid))
        listed = ", ".join(self.valid[:MAX_LISTED_CHOICES]) or "none"
        if len(self.valid) > MAX_LISTED_CHOICES:
            listed += f", and {len(self.valid) - MAX_LISTED_CHOICES} more"
        super().__init__(f"Unknown {kind} {quoted(name)}.", f"Valid: {listed}.")
        self.kind = kind


class UnavailableError(ToolError):
    """A store cannot be read. A tool that returns a `Page` answers `degraded`; any other fails with it."""

    def __init__(self, state: StoreState, reason: str, hint: str, *, pane: str | None = None) -> None:
        super().__init__(reason, hint)
        self.state = state
        self.pane = pane

    def degraded(self, capability: str) -> Degraded:
        return Degraded(capability, self.message, self.hint or "")


def quoted(value: str) -> str:
    """A caller's value, fit to repeat in an error message."""
    return repr(value if len(value) <= MAX_ECHOED_CHARS else value[:MAX_ECHOED_CHARS] + "…")
