"""Several items in one write, each of which succeeds or fails by itself."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pomona.api.errors import ToolError

T = TypeVar("T")
R = TypeVar("R")

Outcome = Mapping[str, object] | ToolError
_IN_DOUBT = frozenset({"unknown", "unverified"})


@dataclass(frozen=True)
class Subject:
    """The item that a write is about, for the plan, the result and the history."""

    title: str
    containers: Collection[str] = ()
    """All that the write touches. Only a client whose scope has every one sees it in the history."""
    handles: Collection[str] = ()
    ref: str | None = None
    """None for an item that is still to be made."""
    details: Mapping[str, object] = field(default_factory=dict)
    """More for a batch's plan and result to say of it, such as its folder. An outcome replaces what has changed."""


@dataclass
class Step:
    """One item of a write, and how far it has come. The host keeps it."""

    request: Any = None
    item: Any = None
    subject: Subject | None = None
    outcome: Outcome | None = None
    took_effect: bool = False
    unanswered: bool = False
    """A script got no answer, so it may have taken effect."""
    settled: bool = False
    """The store was seen to show the change."""
    undo: Mapping[str, object] | None = None

    @property
    def failed(self) -> bool:
        return isinstance(self.outcome, ToolError)


class Batch(Generic[T]):
    """The items that a call names. Give it to `Context.write_batch`.

    `find` turns each request (a ref, say) into an item, or raises a `ToolError`, which fails that one alone. If none
    is found, the call fails here. A ref that is given twice, or two that name one item, count once.
    """

    def __init__(self, requests: Iterable[R], find: Callable[[R], T], subject: Callable[[T], Subject]) -> None:
        self.steps: list[Step] = []
        self.reverses = False
        seen: set[str] = set()
        for request in requests:
            step = Step(request)
            try:
                step.item = find(request)
                step.subject = subject(step.item)
            except ToolError as error:
                step.outcome = error
            ref = _named(step).get("ref")
            if ref not in seen:
                self.steps.append(step)
                seen.update([ref] if ref else [])
        if not self.items:
            self.result()

    @classmethod
    def undoing(cls, records: Iterable[Any], find: Callable[[Any], T], subject: Callable[[T], Subject]) -> Batch[T]:
        """The batch for an undo, from the journal's `state["items"]`. What it cannot reverse stays in the journal, so
        that a repeat goes on with just that."""
        batch = cls(records, find, subject)
        batch.reverses = True
        return batch

    @property
    def items(self) -> list[T]:
        """Those that have not failed."""
        return [step.item for step in self.steps if not step.failed]

    @property
    def plan(self) -> list[dict[str, object]]:
        """Each item as a dry run shows it, with the `error` of one that will be left out."""
        return [
            _named(step) | ({"error": step.outcome.message} if isinstance(step.outcome, ToolError) else {})
            for step in self.steps
        ]

    def result(self) -> dict[str, object]:
        """The tool's result: each item's outcome, and one `status` for all. If none worked, it is an error."""
        return batch_result((_named(step), step.outcome or {}) for step in self.steps)


def batch_result(outcomes: Iterable[tuple[Mapping[str, object], Outcome]]) -> dict[str, object]:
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
        # "Try again" would be the wrong advice while any of them may have been made.
        first = next((each for each in errors if each.details.get("status") in _IN_DOUBT), errors[0])
        raise ToolError(first.message, first.hint, **{**first.details, "items": items})
    statuses = {str(item["status"]) for item in items}
    if len(statuses) == 1:
        return {"status": statuses.pop(), "items": items}
    return {"status": "partial" if errors or statuses & {"partial", *_IN_DOUBT} else "done", "items": items}


def _named(step: Step) -> dict[str, Any]:
    if step.subject:
        return {"ref": step.subject.ref, "title": step.subject.title, **step.subject.details}
    if isinstance(step.request, Mapping):  # a journal's record
        return {key: step.request.get(key) for key in ("ref", "title")}
    return {"ref": step.request if isinstance(step.request, str) else None}
