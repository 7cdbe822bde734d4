"""The one `save_attachment` tool, for any plugin whose documents have attachments."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from pomona.api.context import Context
from pomona.api.tools import Name, Ref, Tool


def save_attachment(
    ctx: Context[Any, Any],
    ref: Annotated[Ref, Field(description="An attachment's own ref.")],
    directory: Annotated[Name | None, Field(description="A folder inside the attachment folder.")] = None,
    overwrite: bool = False,
) -> dict[str, object]:
    """Save a copy of an attachment in the user's attachment folder (Downloads by default)."""
    ctx.item_id(ref)
    path = ctx.actions.save_attachment(ref, directory, overwrite=overwrite)
    return {"status": "saved", "path": path, "size": path.stat().st_size}


SAVE_ATTACHMENT = Tool(save_attachment, writes=True)
"""The tool `save_attachment`, for any plugin whose documents have attachments. List it among your tools."""
