"""One call of a write tool: what it has done so far, and what the journal and the caller are told of that."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import structlog

from pomona.api import (
    Batch,
    Degraded,
    NotFoundError,
    NotMadeError,
    OutcomeUnknownError,
    Send,
    Subject,
    Tool,
    ToolError,
    UnavailableError,
)
from pomona.api.batch import Outcome, Step
from pomona.system.faults import describe, translated
from pomona.writing import history
from pomona.writing.caller import Caller
from pomona.writing.dialog import ask_in_dialog
from pomona.writing.failures import not_tried
from pomona.writing.gate import DryRunEnd, Gate
from pomona.writing.journal import Record
from pomona.writing.repeats import Hold

T = TypeVar("T")

DO_NOT_REPEAT = "Do not repeat it. Read the item in a moment to see how it stands."

log = structlog.get_logger()


class Attempt:
    """A write of one item has one step, and a batch one for each item."""

    def __init__(self, caller: Caller, tool: Tool, name: str, surface: str, arguments: dict[str, Any]) -> None:
        """Takes the host's own arguments out of `arguments`."""
        self.caller = caller
        self.tool = tool
        self._insists = bool(arguments.get("send_again"))
        dry_run, confirmed = arguments.pop("dry_run"), arguments.pop("confirm", False)
        dialog = partial(ask_in_dialog, caller.lane, caller.cancelled)
        self.gate = Gate(
            arguments,
            dry_run,
            tool.needs_confirm,
            confirmed,
            caller.approval_required,
            caller.ask,
            dialog,
            caller.cancelled,
        )
        self.record = Record(surface, name, name, [history.ANYWHERE], [])
        self.batch: Batch[Any] | None = None
        self.steps = [Step()]
        self.step = self.steps[0]
        """The one that scripts now run for."""
        self.prior_state: Mapping[str, object] = {}
        """Kept while the outcome is unknown, for whoever has to put things right by hand."""
        self.undoing = False
        """An undo has no record of its own: it changes that of the write which it reverses."""
        self.touched: set[str] = set()
        """For an undo: the refs that it must leave alone."""
        self._action: str | None = None
        self._hold: Hold | None = None
        self._approved = False
        self._scripted = False
        self._went_out = False
        self._script_failed = False

    def conclude(self, function: Callable[[], object]) -> tuple[object, dict[str, object]]:
        """Run the tool. Returns its result, and what the host adds to it."""
        try:
            result = function()
        except DryRunEnd as end:
            return {"status": "dry_run", "dry_run": True, "would": end.plan}, {}
        except (Exception, SystemExit) as error:
            result = self.despite(error)
            if isinstance(result, BaseException):
                added = self._close(None)
                if isinstance(result, ToolError):
                    result.details |= added
                raise result from result.__cause__
        else:
            # A plugin that calls `Actions.begin` and then writes by its own means tells the host nothing more.
            self.step.took_effect |= self.gate.allows("write") and self.record.id is None and self.batch is None
        return result, self._close(result) or ({"undoable": False} if self.gate.passed else {})

    def open(self, plan: Mapping[str, object], send: Send | None) -> None:
        if send:
            self._hold = Hold(self.caller.journal, self.record.surface, send, insist=self._insists)
            self._hold.check()
        self.gate.open(plan, send)
        self._approved = self.gate.allows("send")

    def describe(self, action: str, about: Subject | Batch[Any]) -> None:
        self._action = action
        if isinstance(about, Batch):
            self.batch, self.steps = about, about.steps
        else:
            self.step.subject = about

    def script(self, effect: str, run: Callable[[], T], worked: Callable[[T], bool] = lambda _: True) -> T:
        """Run a script that changes something, and note what came of it."""
        self.gate.check(effect)
        if self.record.id is None:
            self.save()
        goes_out = effect != "draft"
        if self._hold and goes_out:
            self._hold.claim()
        self._scripted = self._script_failed = True
        try:
            answer = run()
        except OutcomeUnknownError:
            self.unanswered(effect)
            raise
        self._script_failed = False
        if worked(answer):
            self.step.took_effect = True
            self._went_out |= goes_out
        return answer

    def unanswered(self, effect: str) -> None:
        self.step.unanswered = True
        self._went_out |= effect != "draft"

    def despite(self, error: BaseException) -> Outcome | BaseException:
        """What an error means for the step at hand, which may have taken effect before it."""
        step, known = self.step, translated(error)
        if self.batch and not any(step is each for each in self.steps):
            return self._despite_batch(self.batch, error)
        status = known.details.get("status") if known else None
        step.unanswered |= isinstance(error, OutcomeUnknownError) and self.gate.passed and not self._scripted
        if isinstance(error, NotMadeError) or status == "failed":
            step.took_effect, step.undo = False, None
        if status == "not_sent" or not any(each.took_effect or each.unanswered for each in self.steps):
            self._went_out = False
        if status or not step.took_effect:
            return known or error
        reason = (known or self.unforeseen(error)).message
        if self._hold and self._scripted and not self._went_out:
            return ToolError(
                f"{reason} Nothing was sent, and the draft is in the app.",
                known.hint if known else None,
                status="not_sent",
            )
        if self._script_failed:
            return {"status": "partial", "note": f"Only a part of the change was made. {reason}", "hint": DO_NOT_REPEAT}
        if known is None or isinstance(known, UnavailableError | NotFoundError):
            note = f"The change was made, but could not be read back. {reason}"
            return {"status": "unverified", "note": note, "hint": DO_NOT_REPEAT}
        hint = f"The app had accepted the change by then, so look before you repeat it. {known.hint or ''}"
        return ToolError(known.message, hint.strip(), **known.details, status="unverified")

    def _despite_batch(self, batch: Batch[Any], error: BaseException) -> Outcome | BaseException:
        """The tool failed outside any one item. If some were changed, their outcomes are still told."""
        known = translated(error)
        if (known and "items" in known.details) or not any(step.took_effect for step in self.steps):
            return known or error
        known = known or self.unforeseen(error)
        for step in self.steps:
            step.outcome = not_tried(known) if step.outcome is None else step.outcome
        try:
            return batch.result() | {"note": known.message}
        except ToolError as all_failed:
            return all_failed

    def unforeseen(self, error: BaseException) -> ToolError:
        log.error("write failed", tool=self.record.tool, **describe(error))
        hint = "This is a fault in the tool. Report it with the output of `pomona doctor`."
        return ToolError(f"{self.record.tool} failed unexpectedly with {type(error).__name__}.", hint)

    @property
    def state(self) -> Mapping[str, object] | None:
        """What the tool's `undo` gets, if there is anything to undo."""
        states = [step.undo for step in self.steps if step.undo is not None]
        if not states or self.tool.undo is None:
            return None
        return {"items": states} if self.batch else states[0]

    def save(self) -> None:
        """Write down how things stand. Before the first script this must succeed: no write is made off the record."""
        if self.undoing:
            return
        record, state = self.record, self.state
        made = [step for step in self.steps if step.took_effect]
        if self._action is not None:
            begun = made or [step for step in self.steps if step.unanswered] or self.steps
            subjects = [step.subject for step in begun if step.subject]
            only_drafted = self._hold and made and not self._went_out
            record.summary = history.summary("Drafted" if only_drafted else self._action, subjects)
            record.containers = sorted({key for subject in subjects for key in subject.containers})
            record.handles = sorted({handle for subject in subjects for handle in subject.handles})
            record.refs = {subject.ref: None for subject in subjects if subject.ref} | record.refs
        in_doubt = not made or any(step.unanswered for step in self.steps)
        record.status = "done" if state is not None else "unknown" if in_doubt else "final"
        self.caller.journal.save(record, self.prior_state if in_doubt and state is None else state or {})

    def keep(self) -> bool:
        """`save`, once the app has acted: then a failure of the journal must not fail the write."""
        try:
            self.save()
        except ToolError as error:
            self.caller.degrade(Degraded("undo", error.message, error.hint or ""))
            return False
        return True

    def _close(self, result: object) -> dict[str, object]:
        """Settle the journal, and say how the write can be undone."""
        self.gate.close()
        if isinstance(result, Mapping) and result.get("status") == "unchanged" and self.state is None:
            for step in self.steps:
                step.took_effect = False
        acted = any(step.took_effect or step.unanswered for step in self.steps)
        with suppress(ToolError):
            if self._hold and self._approved and acted and not self._scripted:  # the plugin sent by its own means
                self._went_out = True
                self._hold.claim()
            elif self._hold and not self._went_out:
                self._hold.release()
        if self.undoing:
            return {}
        if not acted:
            with suppress(ToolError):
                if self.record.id is not None:
                    self.caller.journal.discard(self.record.id)
            return {}
        self._note_items(result)
        return {"undoable": True, "undo_id": self.record.id} if self.keep() and self.state is not None else {}

    def _note_items(self, result: object) -> None:
        surface = self.record.surface
        outcomes = [step.outcome if self.batch else result for step in self.steps]
        # A ref that was refused as out of scope would hide the record, and its undo, from the client that wrote it.
        scoped = history.ANYWHERE not in self.record.containers
        refused = set(history.refs_in(history.failed_items(result), surface)) if scoped else set()
        named = [ref for ref in history.refs_in([self.gate.arguments, result], surface) if ref not in refused]
        self.record.refs |= dict.fromkeys([*named, *history.refs_in(self.state, surface)])
        settled = [
            outcome.get("new_ref") or outcome.get("ref") or (step.subject and step.subject.ref)
            for step, outcome in zip(self.steps, outcomes, strict=True)
            if step.settled and step.undo is not None and isinstance(outcome, Mapping)
        ]
        with suppress(ToolError):
            if refs := list(history.refs_in(settled, surface)):
                self.record.refs |= history.digests(self.caller, surface, refs)
