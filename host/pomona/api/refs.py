"""Refs: `<surface>:<id>`, where the id is one that the app keeps through renames and moves."""

from __future__ import annotations

from pomona.api.errors import ToolError, quoted


def make_ref(surface: str, item_id: str) -> str:
    """The ref of a surface's item. In a tool, `Context.ref` is shorter."""
    return f"{surface}:{item_id}"


def split_ref(ref: str) -> tuple[str, str]:
    """The surface and the id."""
    surface, _, item_id = ref.strip().partition(":")
    if not surface or not item_id:
        raise ToolError(f"{quoted(ref)} is not a ref.", "Pass the `ref` of a result unchanged: <surface>:<id>.")
    return surface, item_id


def attachment_ref(item_ref: str, attachment_id: str) -> str:
    """The ref of one of an item's attachments."""
    return f"{item_ref}#{attachment_id}"
