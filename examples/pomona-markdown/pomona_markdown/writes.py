"""A write with its undo. The host adds the gate, `dry_run`, the history and `apple_undo`."""

import hashlib
import os
from pathlib import Path
from typing import Any

from pomona import api

MAX_TITLE_BYTES = 250
TOP_FOLDER = "."


def create_file(ctx: api.Context, title: api.Name, text: api.Body, folder: api.Name | None = None) -> dict[str, object]:
    """Create the Markdown file `<title>.md`, in the top folder by default. It never replaces a file."""
    title = api.one_line(title)
    if not title or title.startswith(".") or {"/", "\0"} & set(title) or len(title.encode()) > MAX_TITLE_BYTES:
        raise api.ToolError(f"{api.quoted(title)} cannot name a file.", "Give a short title, without / or a first dot.")
    place = ctx.scope.find(folder)[0].id if folder else TOP_FOLDER
    if not ctx.scope.allows([place]):
        raise api.ToolError("This client may not write to the top folder.", "Name a `folder`.")
    item_id = str(Path(place, f"{title}.md"))
    file, content = ctx.source.root / item_id, text.encode()
    if os.path.lexists(file):
        raise api.ToolError(f"{api.quoted(item_id)} exists already.", "Choose another title.")

    with ctx.write({"create": item_id}, "Created the file", api.Subject(title, [place])) as write:
        with file.open("xb") as opened:
            opened.write(content)
        write.undoable({"id": item_id, "content": _digest(content)})
        return {"status": "created", "ref": ctx.ref(item_id)}


def remove_file(ctx: api.Context, state: dict[str, Any]) -> dict[str, object]:
    """Delete the file that `create_file` made, unless the user has edited it."""
    item_id = Path(state["id"])
    file, ref, places = ctx.source.root / item_id, ctx.ref(state["id"]), [str(item_id.parent)]
    ctx.require_visible(ref, places)
    if not file.is_file():
        raise api.NotFoundError(ref)
    api.require_untouched("file", {"content": state["content"]}, {"content": _digest(file.read_bytes())})

    with ctx.write({"delete": state["id"]}, "Deleted the file", api.Subject(file.stem, places, ref=ref)):
        file.unlink()
        return {"ref": ref}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


CREATE_FILE = api.Tool(create_file, writes=True, only_adds=True, undo=remove_file)
