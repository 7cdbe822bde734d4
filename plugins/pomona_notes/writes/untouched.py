"""Whether a note is still as a write left it, which every undo asks first."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pomona.api import ToolError, require_untouched
from pomona_notes.models import Block, LiveNote, Note, version_of
from pomona_notes.source import NotesContext
from pomona_notes.writes.html import marks_in, to_html
from pomona_notes.writes.live import as_note, inspect, own_html, stored


def left_as(ctx: NotesContext, note: Note, live: LiveNote, html: str | None = None) -> dict[str, object]:
    """For the journal, without waiting for the store. `note` is from before the write, and `html` is what it set."""
    return {
        "ref": ctx.ref(note.id),
        "id": live.id,
        "folder": live.folder,
        "modified": live.modified.isoformat(),
        "version": live.version,
        "pinned": note.pinned if ctx.source.stores() else None,
        "shared": note.shared,
    } | ({} if html is None else {"styles": version_of(live.html), "marks": sorted(marks_in(html))})


def untouched(ctx: NotesContext, state: Mapping[str, Any]) -> LiveNote:
    """The note, unless it has changed. The entries of earlier releases lack `pinned`, `shared` and `marks`."""
    live = inspect(ctx, state["id"], state["ref"], with_html="styles" in state)
    if live.folder != state["folder"]:
        raise ToolError("The note has been moved since, so it was left alone.", "Move it back, then repeat the undo.")
    note = as_note(ctx, live)
    written = {"text": state["version"], "styles": state.get("styles"), "pin": state.get("pinned")}
    now = {"text": live.version, "styles": version_of(live.html), "pin": note.pinned if note.pk else written["pin"]}
    now["sharing"] = note.shared and not note.folder.shared and state.get("shared") is False
    require_untouched("note", {key: old for key, old in written.items() if old is not None} | {"sharing": False}, now)
    if _edited_unseen(ctx, live, state):
        raise ToolError("The note has changed since, so it was left alone.", "Read it, and edit it instead.")
    return live


def _edited_unseen(ctx: NotesContext, live: LiveNote, state: Mapping[str, Any]) -> bool:
    """Checklists, links, highlights, quotations and raised text show in neither the app's text nor its HTML.

    A later date alone is no edit, since undoing a later write gives one. It counts where the store cannot tell more.
    """
    later = live.modified.isoformat() != state["modified"]
    content = stored(ctx, live) if "styles" in state else None
    if content is None:
        return later and own_html(ctx, live) is None
    styles = {run.style for paragraph in content.paragraphs for run in paragraph.runs}
    if any(each.highlight or each.paragraph.quote or each.paragraph.block is Block.CHECKLIST for each in styles):
        return True  # no script can make these
    marks = marks_in(to_html(content.paragraphs))
    sent = set(state.get("marks", marks))
    if later:
        return marks != sent or bool(content.attachments)
    return any(mark not in live.text for mark in marks - sent)  # Notes may link a typed address by itself
