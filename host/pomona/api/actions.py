"""What a tool can do to its app. Reach it as `Context.actions`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from pomona.api.batch import Batch, Subject
from pomona.api.scripting import JournalEntry, OutgoingFile, Script
from pomona.api.writes import BatchWrite, Send


class Actions(ABC):
    """Scripts and files, for any tool. A write tool makes its change inside `Context.write`.

    `begin`, `journal` and `run_each` are the steps of a write one by one. They keep working, and new code needs none.
    """

    @abstractmethod
    def write(
        self, plan: Mapping[str, object], action: str, about: Subject | Batch[Any], send: Send | None = None
    ) -> AbstractContextManager[BatchWrite[Any]]:
        """What `Context.write` and `Context.write_batch` open."""

    @abstractmethod
    def begin(self, plan: Mapping[str, object], *, send: str | None = None) -> bool:
        """Pass the gate. `plan` says what is about to change: under `dry_run` the call ends here with it as its result,
        and so it does without `confirm`, where that is needed.

        To send something, give the question for the user as `send`, naming every recipient and file. A no ends the
        call. Returns whether sending is allowed, which it is not where the client cannot ask: only `draft` scripts run
        then.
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
    def made_file(self, name: str, content: bytes) -> OutgoingFile:
        """A file to attach that the tool has made. Put all that it says into the `Send`, for the user to see."""

    @abstractmethod
    def outgoing_file(self, file: str) -> OutgoingFile:
        """A file to attach: the name of one in the outbox, or the ref of an attachment in the caller's scope."""
