"""Listing recent writes, and reversing one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any

from pydantic import Field

from pomona.api import Context, Cursor, Limit, Page, Paging, ToolError, from_unix_time
from pomona.writing import history
from pomona.writing.attempt import Attempt
from pomona.writing.journal import Record
from pomona.writing.undo import UNDOABLE, reverse

_SHOWN_STATUS = {"final": "done", "partly_undone": "partial", "imperfectly_undone": "partial"}


class UndoContext(Context[Any, Any], ABC):
    """What undoing needs beyond a plugin's context."""

    attempt: Attempt | None

    @property
    @abstractmethod
    def apps(self) -> Collection[str]:
        """The plugins that this client has."""

    @abstractmethod
    def undo_of(self, tool: str) -> Callable[[dict[str, Any]], Mapping[str, object]] | None:
        """A write tool's undo, if it has one and this client may use it."""

    @abstractmethod
    def paging_within(self, surfaces: Collection[str], limit: int | None, cursor: str | None) -> Paging:
        """`paging`, under the `max_results` of just these apps."""


def undo(
    ctx: UndoContext,
    id: Annotated[int | None, Field(description="A write's `undo_id`.")] = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page | dict[str, object]:
    """Without `id`, list the writes of the last 30 days. With it, reverse that one; this is refused for an item that
    has changed since. After a `partial` undo, repeat it for what is left."""
    assert ctx.attempt
    caller = ctx.attempt.caller
    recent = [record for record in caller.journal.recent() if id in (None, record.id) and record.surface in ctx.apps]
    records = (record for record in recent if history.may_see(caller, record))
    if id is None:
        paging = ctx.paging_within({record.surface for record in recent}, limit, cursor)
        return paging.slice(records, lambda record: _show(ctx, record))
    record = next(records, None)
    if record is None:
        hint = "Call apple_undo without `id` for a list."
        raise ToolError(f"There is no write {id} that this client can undo.", hint)
    return reverse(ctx.attempt, record, ctx.undo_of(record.tool))


def _show(ctx: UndoContext, record: Record) -> dict[str, object]:
    return {
        "id": record.id,
        "date": from_unix_time(record.time),
        "surface": record.surface,
        "tool": record.tool,
        "title": record.summary,
        "status": _SHOWN_STATUS.get(record.status, record.status),
        "undoable": record.status in UNDOABLE and ctx.undo_of(record.tool) is not None,
    }
