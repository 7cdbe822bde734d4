"""What a tool can do to its app. Reach it as `Context.actions`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from pomona.api.errors import ToolError
from pomona.api.scripting import JournalEntry, OutgoingFile, Script


class Actions(ABC):
    """A write tool checks its request and the scope, calls `begin`, then `journal` if it can be undone, then `run`."""

    @abstractmethod
    def begin(self, plan: Mapping[str, object], *, send: str | None = None) -> bool:
        """Pass the gate. `plan` says what is about to change: under `dry_run` the call ends here with it as its result,
        and so it does without `confirm`, where that is needed.

        To send something, give the question for the user as `send`, naming every recipient and file. A no ends the
        call. Returns whether sending is allowed, which it is not where the client cannot ask. Some clients answer by
        repeating the call, so all before `begin` must be safe to repeat.
        """

    @abstractmethod
    def run(self, script: Script, values: Mapping[str, object] | None = None, *, launch: bool = False) -> Any:
        """Run a script, with dates as ISO text. A write opens its app; a read only with `launch`, or within a write
        tool that is not a dry run. Raises `AppleEventError` or `OutcomeUnknownError`. A write is never retried."""

    @abstractmethod
    def run_each(self, script: Script, values: Mapping[str, object]) -> list[Any]:
        """Run a script that returns the prelude's `each(...)`. Gives each item's value, or its `ToolError`."""

    @abstractmethod
    def journal(
        self, summary: str, state: Mapping[str, object], containers: Collection[str], handles: Collection[str] = ()
    ) -> JournalEntry:
        """Record the prior state, as JSON values, before the write. Once the entry is `done`, `apple_undo` can hand its
        state to the tool's `undo`, for clients whose scope has all of `containers`. One entry for each call."""

    @abstractmethod
    def save_attachment(self, ref: str, directory: str | None = None, *, overwrite: bool = False) -> Path:
        """Pass the gate and save an attachment inside the client's `attachment_dir`."""

    @abstractmethod
    def outgoing_file(self, file: str) -> OutgoingFile:
        """A file to attach: the name of one in the outbox, or the ref of an attachment in the caller's scope."""


def batch_result(
    outcomes: Iterable[tuple[Mapping[str, object], Mapping[str, object] | ToolError]],
) -> dict[str, object]:
    """The result for several items, each given as what names it and what came of it. If none worked, it is an error."""
    items: list[dict[str, object]] = []
    errors = []
    for subject, outcome in outcomes:
        if isinstance(outcome, ToolError):
            errors.append(outcome)
            items.append(
                {**subject, "status": "failed", "error": outcome.message, "hint": outcome.hint, **outcome.details}
            )
        else:
            items.append({**subject, "status": "done", **outcome})
    if errors and len(errors) == len(items):
        raise ToolError(errors[0].message, errors[0].hint, **{**errors[0].details, "items": items})
    counts = Counter(str(item["status"]) for item in items)
    return {"status": "partial" if errors else next(iter(counts)) if len(counts) == 1 else "done", "items": items}
