"""`Context.actions`, for one call."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pomona.api import (
    Actions,
    JournalEntry,
    OutcomeUnknownError,
    OutgoingFile,
    Script,
    ToolError,
    split_ref,
)
from pomona.writing import files
from pomona.writing.gate import Gate, check
from pomona.writing.lane import IfClosed, unwrap

if TYPE_CHECKING:
    from pomona.core.call import Call


class CallActions(Actions):
    def __init__(self, call: Call, surface: str, tool: str, gate: Gate | None) -> None:
        self._call = call
        self._surface = surface
        self._tool = tool
        self._gate = gate

    def begin(self, plan: Mapping[str, object], *, send: str | None = None) -> bool:
        if self._gate is None:
            raise RuntimeError("only a write tool may begin a write")
        return self._gate.begin(plan, send)

    def run(self, script: Script, values: Mapping[str, object] | None = None, *, launch: bool = False) -> Any:
        check(self._gate, script)
        if_closed: IfClosed = "launch" if launch or (self._gate and not self._gate.dry_run) else "fail"
        timeout = self._call.policy.of(self._surface).settings.osascript_timeout_ms / 1000
        try:
            return self._call.host.lane.run(script, values or {}, if_closed, timeout)
        except OutcomeUnknownError:
            self._note_unknown()
            raise

    def run_each(self, script: Script, values: Mapping[str, object]) -> list[Any]:
        results = []
        for outcome in self.run(script, values):
            try:
                results.append(unwrap(script, outcome))
            except ToolError as error:
                if isinstance(error, OutcomeUnknownError):
                    self._note_unknown()
                results.append(error)
        return results

    def journal(
        self, summary: str, state: Mapping[str, object], containers: Collection[str], handles: Collection[str] = ()
    ) -> JournalEntry:
        gate = self._gate
        if gate is None or not gate.allows("write") or gate.entry or gate.tool.undo is None:
            raise RuntimeError("a tool with an `undo` journals once, after begin")
        gate.entry = self._call.host.journal.add(self._surface, self._tool, summary, state, containers, handles)
        return gate.entry

    def save_attachment(self, ref: str, directory: str | None = None, *, overwrite: bool = False) -> Path:
        name, content = self._attachment(ref)
        root = self._call.policy.of(self._surface).settings.attachment_dir or self._call.host.mac.home / "Downloads"
        path = files.destination(root, directory, name, overwrite=overwrite)
        self.begin({"save": name, "path": path, "replaces_a_file": path.exists()})
        files.save(content, path, overwrite=overwrite)
        return path

    def outgoing_file(self, file: str) -> OutgoingFile:
        host = self._call.host
        if file.partition(":")[0] in host.plugins and "#" in file:
            name, content = self._attachment(file)
            return files.stage(host.data_dir / "staging", name, content, f"the attachment {file}")
        path = files.from_outbox(host.data_dir / "outbox", file)
        return files.stage(host.data_dir / "staging", path.name, path, "the outbox")

    def _attachment(self, ref: str) -> tuple[str, Path | bytes]:
        attachment, content = self._call.view(split_ref(ref)[0]).attachment(ref)
        return attachment.name, content()

    def _note_unknown(self) -> None:
        if self._gate:
            self._gate.outcome_unknown = True
