"""Reversing a write, and keeping whatever could not be reversed for another try."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pomona.api import ToolError
from pomona.writing import history
from pomona.writing.attempt import Attempt
from pomona.writing.journal import Record, Status

UNDOABLE: tuple[Status, ...] = ("done", "partly_undone")
_WHY_NOT = {
    "unknown": "the app never said whether it was made",
    "final": "that kind of change cannot be taken back",
    "undoing": "an attempt to undo it got no answer, or is still under way",
    "imperfectly_undone": "it has been undone as far as that was possible",
    "undone": "it has been undone already",
}


def reverse(
    attempt: Attempt, record: Record, undo: Callable[[dict[str, Any]], Mapping[str, object]] | None
) -> dict[str, object]:
    journal, key = attempt.caller.journal, record.id or 0
    if record.status not in UNDOABLE or undo is None:
        why = _WHY_NOT.get(record.status, "this client may not write to its app")
        raise ToolError(f"Write {key} cannot be undone: {why}.", "Look at the item in its app.")
    attempt.touched = history.touched(attempt.caller, record)
    if not journal.move(key, record.status, "undoing"):
        raise ToolError(f"Write {key} is being undone by another client.", "List the writes again in a moment.")
    attempt.record.surface = record.surface
    attempt.undoing = True
    result: Mapping[str, object] | None = None
    try:
        try:
            result = undo(journal.state(key))
        except Exception as error:
            outcome = attempt.despite(error)
            if isinstance(outcome, BaseException):
                raise outcome from outcome.__cause__
            result = outcome
    finally:
        status, left = _afterwards(attempt, record.status, result)
        with suppress(ToolError):  # it stays `undoing`, and is not undone twice
            journal.move(key, "undoing", status, {"items": left} if left else None)
    shown = {"undid": record.summary, **result}
    if status == "partly_undone":
        hint = "The items that failed are not undone. Once their errors are put right, repeat the undo for those."
        return shown | {"status": "partial", "left": len(left) or None, "undoable": True, "undo_id": key, "hint": hint}
    return shown | {"status": result["status"] if result.get("status") in ("partial", "unverified") else "undone"}


def _afterwards(attempt: Attempt, before: Status, result: Mapping[str, object] | None) -> tuple[Status, list[object]]:
    """The record's new status, and its items that are still to be undone. One that got no answer is not among them."""
    steps = attempt.steps
    if attempt.batch and attempt.batch.reverses:
        untouched = [step for step in steps if not (step.took_effect or step.unanswered)]
        left = [step.request for step in untouched if step.outcome is None or step.failed]
        if left:
            return before if len(left) == len(steps) else "partly_undone", left
    else:
        items = result and result.get("items")
        statuses = (
            {item.get("status") for item in items if isinstance(item, Mapping)} if isinstance(items, list) else ()
        )
        if "failed" in statuses and "unknown" not in statuses:  # the plugin's own check refuses those already undone
            return "partly_undone", []
    if any(step.unanswered for step in steps):
        return "undoing", []
    if result and result.get("status") == "partial":
        return "imperfectly_undone", []
    return "undone" if result is not None or any(step.took_effect for step in steps) else before, []
