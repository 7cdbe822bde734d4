"""Listing recent writes, and reversing one."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pomona.api import Cursor, Limit, Page, ToolError, from_unix_time
from pomona.api.scope import Limits
from pomona.core.call import Call
from pomona.core.call_context import CallContext
from pomona.writing.journal import Write

_WHY_NOT = {
    "unknown": "the app never said whether it was made",
    "undoing": "an attempt to undo it got no answer, or is still under way",
    "undone": "it has been undone already",
}


def undo(
    ctx: CallContext,
    id: Annotated[int | None, Field(description="A write's `undo_id`.")] = None,
    limit: Limit | None = None,
    cursor: Cursor | None = None,
) -> Page | dict[str, object]:
    """Without `id`, list the reversible writes of the last 30 days. With it, reverse that one; this is refused if the
    item has changed since."""
    call, journal = ctx.state, ctx.state.host.journal
    writes = (write for write in journal.recent() if id in (None, write.id) and _may_see(call, write))
    if id is None:
        return ctx.paging(limit, cursor).slice(writes, _show)
    write = next(writes, None)
    served = call.tools.get(write.tool) if write else None
    if write is None or served is None or served.tool.undo is None:
        raise ToolError(
            f"There is no write {id} that this client can undo.", "Call apple_undo without `id` for a list."
        )
    if write.status != "done":
        raise ToolError(f"Write {id} cannot be undone: {_WHY_NOT[write.status]}.", "Look at the item in its app.")
    if not journal.move(id, "done", "undoing"):
        raise ToolError(f"Write {id} is being undone by another client.", "List the writes again in a moment.")
    try:
        result = served.tool.undo(ctx.on_behalf_of(write.surface), journal.state(id))
    except BaseException:
        if not (ctx.gate and ctx.gate.outcome_unknown):
            journal.move(id, "undoing", "done")
        raise
    journal.move(id, "undoing", "undone")
    return {"undid": write.summary, **result, "status": "partial" if result.get("status") == "partial" else "undone"}


def _may_see(call: Call, write: Write) -> bool:
    """The gate and the scope that bound a write bound its record too."""
    if not call.policy.allows_writes(write.surface):
        return False
    bounds = call.policy.of(write.surface)
    if bounds.ceiling == bounds.narrowing == Limits():
        return True
    try:
        scope = call.view(write.surface).scope
    except ToolError:
        return False
    return all(scope.allows(place, write.handles) for place in [[each] for each in write.containers] or [[]])


def _show(write: Write) -> dict[str, object]:
    return {
        "id": write.id,
        "date": from_unix_time(write.time),
        "tool": write.tool,
        "title": write.summary,
        "status": write.status,
        "undoable": write.status == "done",
    }
