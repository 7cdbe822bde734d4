"""`Context.actions`, for one call."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pomona.api import (
    Actions,
    Batch,
    BatchWrite,
    JournalEntry,
    OptInSettings,
    OutcomeUnknownError,
    OutgoingFile,
    Script,
    Send,
    Subject,
    ToolError,
    split_ref,
)
from pomona.writing import files, history
from pomona.writing.attempt import Attempt
from pomona.writing.caller import Caller
from pomona.writing.lane import IfClosed, unwrap
from pomona.writing.write import OpenWrite, changed_since


class CallActions(Actions):
    def __init__(self, caller: Caller, surface: str, attempt: Attempt | None) -> None:
        self._caller = caller
        self._surface = surface
        self._own_attempt = attempt

    @property
    def _attempt(self) -> Attempt:
        if self._own_attempt is None:
            raise RuntimeError("only a write tool may write")
        return self._own_attempt

    @contextmanager
    def write(
        self, plan: Mapping[str, object], action: str, about: Subject | Batch[Any], send: Send | None = None
    ) -> Iterator[BatchWrite[Any]]:
        attempt = self._attempt
        if attempt.gate.passed:
            raise RuntimeError("a call makes one write; use a batch for several items")
        if attempt.touched and isinstance(about, Subject):
            raise changed_since()
        attempt.describe(action, about)
        attempt.open(plan, send)
        attempt.save()
        write = OpenWrite(attempt, self.run)
        try:
            yield write
        finally:
            attempt.gate.close()
        if isinstance(about, Subject) and not write.ran_script:  # the plugin wrote by its own means
            attempt.step.took_effect = True

    def run(self, script: Script, values: Mapping[str, object] | None = None, *, launch: bool = False) -> Any:
        run = partial(self._run, script, values or {}, launch=launch)
        return run() if script.effect == "read" else self._attempt.script(script.effect, run)

    def save_attachment(self, ref: str, directory: str | None = None, *, overwrite: bool = False) -> Path:
        name, content = self._attachment(ref)
        path = files.destination(self._saving_folder(self._surface), directory, name, overwrite=overwrite)
        item_ref = ref.strip().rpartition("#")[0]
        view = self._caller.view(split_ref(ref)[0])
        item = view.document(ref, split_ref(item_ref)[1])
        places = [key for key in item.containers if key in view.scope.containers]
        subject = Subject(name, places, [person.handle for person in item.people], item_ref)
        with self.write({"save": name, "path": path, "replaces_a_file": path.exists()}, "Saved the file", subject):
            files.save(content, path, overwrite=overwrite)
        return path

    def save_export(
        self, items: Sequence[Subject], name: str, content: bytes, directory: str | None, *, overwrite: bool
    ) -> Path:
        """`save_attachment`, for a file made of items. The history has it under the app of the first."""
        apps = [split_ref(item.ref or "")[0] for item in items]
        roots = {self._saving_folder(app) for app in set(apps)}
        if len(roots) > 1:
            raise ToolError("These apps each have their own attachment folder.", "Pass one of them as `surfaces`.")
        path = files.destination(roots.pop(), directory, name, overwrite=overwrite)
        own = [item for app, item in zip(apps, items, strict=True) if app == apps[0]]
        places, handles = (
            {key for item in own for key in item.containers},
            {key for item in own for key in item.handles},
        )
        subject = Subject(path.name, sorted(places), sorted(handles), own[0].ref)
        self._attempt.record.surface = apps[0]
        with self.write({"save": path.name, "path": path, "replaces_a_file": path.exists()}, "Exported", subject):
            files.save(content, path, overwrite=overwrite)
        return path

    def _saving_folder(self, app: str) -> Path:
        return self._caller.settings(app).attachment_dir or self._caller.home / "Downloads"

    def made_file(self, name: str, content: bytes) -> OutgoingFile:
        return replace(files.stage(self._caller.data_dir / "staging", name, content, "this text"), made=True)

    def outgoing_file(self, file: str) -> OutgoingFile:
        data_dir = self._caller.data_dir
        if file.partition(":")[0] in self._caller.plugins and "#" in file:
            name, content = self._attachment(file)
            settings = self._caller.settings(surface := split_ref(file)[0])
            if isinstance(settings, OptInSettings) and not settings.allow_attaching:
                raise ToolError(
                    f"What is in {surface} may be read, but may not be attached.",
                    f"Only the user may choose it: by putting it in {data_dir / 'outbox'}, or with `allow_attaching`.",
                )
            return files.stage(data_dir / "staging", name, content, f"the attachment {file}")
        path = files.from_outbox(data_dir / "outbox", file)
        return files.stage(data_dir / "staging", path.name, path, "the outbox")

    # For a plugin that takes each step itself instead of using `write`. These pass the same gate and journal.

    def begin(self, plan: Mapping[str, object], *, send: str | None = None) -> bool:
        attempt = self._attempt
        attempt.record.summary = _worded(attempt.record.tool, plan)
        attempt.open(plan, None if send is None else _as_send(send, attempt.gate.arguments))
        return attempt.gate.allows("send")

    def run_each(self, script: Script, values: Mapping[str, object]) -> list[Any]:
        def run() -> list[Any]:
            results = []
            for outcome in self._run(script, values, by_item=True):
                try:
                    results.append(unwrap(script, outcome))
                except ToolError as error:
                    if isinstance(error, OutcomeUnknownError):
                        self._attempt.unanswered(script.effect)
                    results.append(error)
            return results

        if script.effect == "read":
            return run()
        return self._attempt.script(script.effect, run, lambda all_: any(not isinstance(x, ToolError) for x in all_))

    def journal(
        self, summary: str, state: Mapping[str, object], containers: Collection[str], handles: Collection[str] = ()
    ) -> JournalEntry:
        attempt = self._attempt
        if not attempt.gate.passed or attempt.tool.undo is None:
            raise RuntimeError("a tool with an `undo` journals once, after Actions.begin")
        attempt.record = replace(attempt.record, summary=summary, containers=list(containers), handles=list(handles))
        attempt.prior_state = state
        attempt.save()
        return _Entry(OpenWrite(attempt, self.run))

    def _run(self, script: Script, values: Mapping[str, object], *, launch: bool = False, by_item: bool = False) -> Any:
        writing = self._own_attempt and not self._own_attempt.gate.dry_run
        if_closed: IfClosed = "launch" if launch or writing else "fail"
        timeout = self._caller.settings(self._surface).osascript_timeout_ms / 1000
        return self._caller.lane.run(script, values, if_closed, timeout, self._caller.cancelled, by_item=by_item)

    def _attachment(self, ref: str) -> tuple[str, Path | bytes]:
        attachment, content = self._caller.whole_file(ref)
        return attachment.name, content


class _Entry(JournalEntry):
    def __init__(self, write: OpenWrite) -> None:
        self._write = write

    def done(self, state: Mapping[str, object]) -> None:
        self._write.undoable(state)


def _as_send(question: str, arguments: Mapping[str, object]) -> Send:
    """Recipients and content cannot be told apart in a plugin's own question, so all of it makes the send the same."""
    first, _, rest = question.partition("\n")
    asked = ascii(sorted((name, value) for name, value in arguments.items() if name != "send_again"))
    return Send(question=first, text=rest.strip("\n"), recipients=[first], about=asked, or_draft=True)


def _worded(tool: str, plan: Mapping[str, object]) -> str:
    """A line for the history of a write that journals none."""
    named = plan.get("title") or next(iter(plan.values()), "")
    first = named[0] if isinstance(named, list) and named else named
    title = first.get("title", "") if isinstance(first, Mapping) else first
    return history.summary(tool, [Subject(str(title))] * (len(named) if isinstance(named, list) else 1))
