"""What a tool holds inside `Context.write` and `Context.write_batch`."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from pomona.api import (
    AppleEventError,
    BatchWrite,
    Degraded,
    NotFoundError,
    OutcomeUnknownError,
    Script,
    ToolError,
    UnavailableError,
)
from pomona.api.batch import Step
from pomona.api.writes import STORE_LAG_SECONDS
from pomona.writing.attempt import Attempt
from pomona.writing.failures import APP_WIDE_ERRORS, CancelledError, NoAnswerError, not_tried

R = TypeVar("R")

POLL_SECONDS = 0.1
MAX_SETTLE_SECONDS = 30.0


class OpenWrite(BatchWrite[Any]):
    def __init__(self, attempt: Attempt, run: Callable[[Script, Mapping[str, object] | None], Any]) -> None:
        self._attempt = attempt
        self._caller = attempt.caller
        self._run = run
        self.ran_script = False

    @property
    def approved(self) -> bool:
        return self._attempt.gate.allows("send")

    def run(
        self,
        script: Script,
        values: Mapping[str, object] | None = None,
        *,
        undo: Callable[[Any], Mapping[str, object] | None] | None = None,
        prior: Mapping[str, object] | None = None,
    ) -> Any:
        if prior:
            self._attempt.prior_state = prior
            self._attempt.save()
        self.ran_script = True
        answer = self._run(script, values)
        if undo and (state := undo(answer)) is not None:
            self.undoable(state)
        return answer

    def undoable(self, state: Mapping[str, object] | None) -> None:
        if state is not None and self._attempt.tool.undo is None and not self._attempt.undoing:
            raise RuntimeError("only a tool with an `undo` can be undoable")
        self._attempt.step.undo = state
        self._attempt.step.took_effect |= state is not None
        self._attempt.keep()

    def settle(self, look: Callable[[], R | None], seconds: float = STORE_LAG_SECONDS) -> R | None:
        found: list[R] = []

        def seen() -> bool:
            if (value := look()) is not None:
                found.append(value)
            return bool(found)

        self._attempt.step.settled = self._poll(seen, seconds)
        return found[0] if found else None

    def each(
        self, act: Callable[[Any], Mapping[str, object] | None], *, order: Callable[[Any], Any] | None = None
    ) -> None:
        steps = [step for step in self._attempt.steps if not step.failed]
        stopped_by: ToolError | None = None
        for done, step in enumerate(sorted(steps, key=lambda step: order(step.item)) if order else steps, 1):
            if stopped_by:
                step.outcome = not_tried(stopped_by)
                continue
            error = self._take(step, partial(self._act, step, act))
            stopped_by = error if _stops_the_rest(error) else None
            self._attempt.keep()
            self._caller.progress(done, len(steps), None)

    def settle_each(
        self,
        look: Callable[[Any], Mapping[str, object] | None],
        seconds: float = STORE_LAG_SECONDS,
        *,
        otherwise: Mapping[str, object] | ToolError | None = None,
    ) -> None:
        waiting = [step for step in self._attempt.steps if step.took_effect and not step.failed]

        def look_at(step: Step) -> None:
            try:
                shown = look(step.item)
            except NotFoundError:
                return
            except UnavailableError as error:
                unreadable.append(error)
                return
            if shown is not None:
                step.settled = True
                _join(step, shown)

        def all_seen() -> bool:
            unreadable.clear()
            for step in list(waiting):
                if self._take(step, partial(look_at, step)) or step.settled or step.failed:
                    waiting.remove(step)
                if unreadable:  # each further look would wait for the store in vain
                    raise unreadable[0]
            return not waiting

        unreadable: list[UnavailableError] = []
        self._poll(all_seen, seconds)
        for step in waiting:
            if isinstance(otherwise, ToolError) and not unreadable:
                step.outcome = otherwise
            elif isinstance(otherwise, ToolError):  # the store has not said that it failed
                _join(step, {"status": "unverified"})
            else:
                _join(step, otherwise or {})

    def _act(self, step: Step, act: Callable[[Any], Mapping[str, object] | None]) -> None:
        if step.subject and step.subject.ref in self._attempt.touched:
            raise changed_since()
        self.ran_script = False
        shown = act(step.item) or {}
        if shown.get("status") == "unchanged" and step.undo is None:
            step.took_effect = False
        elif not self.ran_script:  # the plugin wrote by its own means
            step.took_effect = True
        _join(step, shown)

    def _take(self, step: Step, work: Callable[[], None]) -> ToolError | None:
        """Do something for one item, whose failure stays its own. Returns the error that it met."""
        attempt = self._attempt
        whole, attempt.step = attempt.step, step
        try:
            work()
        except Exception as error:
            outcome = attempt.despite(error)
            if isinstance(outcome, Mapping):
                _join(step, outcome)
            else:
                step.outcome = outcome if isinstance(outcome, ToolError) else attempt.unforeseen(error)
            return error if isinstance(error, ToolError) else ToolError(type(error).__name__)
        finally:
            attempt.step = whole
        return None

    def _poll(self, seen: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + min(seconds, MAX_SETTLE_SECONDS)
        while True:
            unreadable = None
            try:
                if seen():
                    return True
            except NotFoundError:
                pass
            except UnavailableError as error:
                unreadable = error
            if time.monotonic() >= deadline or self._caller.cancelled.wait(POLL_SECONDS):
                break
        if unreadable:
            reason = f"The change could not be read back. {unreadable.message}"
            self._caller.degrade(Degraded("verification", reason, "Do not repeat it. Read the item in a moment."))
        return False


def changed_since() -> ToolError:
    return ToolError("The item has changed since, so it was left alone.", "Read it, and change it directly if need be.")


def _join(step: Step, shown: Mapping[str, object]) -> None:
    step.outcome = {**step.outcome, **shown} if isinstance(step.outcome, Mapping) else shown


def _stops_the_rest(error: ToolError | None) -> bool:
    if isinstance(error, AppleEventError):
        return isinstance(error, NoAnswerError) or error.number in APP_WIDE_ERRORS
    return isinstance(error, OutcomeUnknownError | CancelledError)
