"""A note as the app has it now, which the store shows only some seconds later."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pomona.api import NotFoundError, ToolError, UnavailableError
from pomona_notes.decoders.content import Content
from pomona_notes.lookup import find_note, visible_folders
from pomona_notes.models import OBJECT, Folder, LiveNote, Note
from pomona_notes.scripting import INSPECT, LOCAL_ID, local_id
from pomona_notes.source import NotesContext

CLOCK_SLACK_SECONDS = 1  # Apple Events give whole seconds
MAX_REMEMBERED = 20


def inspect(ctx: NotesContext, script_id: str, ref: str, *, with_html: bool = True) -> LiveNote:
    state = ctx.actions.run(INSPECT, {"id": script_id, "folders": list(visible_folders(ctx)), "withHtml": with_html})
    if state is None:
        raise NotFoundError(ref)
    return LiveNote.of(state)


def target(ctx: NotesContext, ref: str) -> Note:
    """The note that a write names, even one so new that only the app has it."""
    key = ctx.item_id(ref)
    if (local := LOCAL_ID.fullmatch(key)) and not ctx.source.notebook.find([key]):
        for folder in visible_folders(ctx):
            script_id = f"{folder.rsplit('/', 2)[0]}/ICNote/p{local[1]}"
            if local_id(script_id) == key:
                return as_note(ctx, inspect(ctx, script_id, ref, with_html=False))
    return find_note(ctx, ref, None)


def as_note(ctx: NotesContext, live: LiveNote) -> Note:
    """With its lasting id, if the store has it by now."""
    note = new_note(live, visible_folders(ctx)[live.folder])
    if ctx.source.stores():  # the fallback would read every note again
        with suppress(UnavailableError):  # the app's answer is enough
            for known in ctx.source.notebook.find([note.id]):
                return known._replace(title=live.title, folder=note.folder, modified=live.modified, locked=live.locked)
    return note


def new_note(live: LiveNote, folder: Folder) -> Note:
    """A note that the store does not have yet."""
    key = local_id(live.id)
    return Note(0, key, live.id, live.title, "", folder, None, live.modified, live.locked, False, folder.shared, "")


def stored(ctx: NotesContext, live: LiveNote) -> Content | None:
    """The store's content, if that is whole and as new as the app's."""
    notes = ctx.source.notebook.find([local_id(live.id)]) if ctx.source.stores() else []
    for content in ctx.source.contents(notes):
        modified = content.note.modified
        current = modified and abs((modified - live.modified).total_seconds()) < CLOCK_SLACK_SECONDS
        if content.complete and current and content.text.rstrip() == live.text.rstrip():
            return content
    return None


def remembered(ctx: NotesContext, state: Mapping[str, Any], html: str) -> LiveNote:
    """The note that a script gave back after setting `html`, which is kept for `own_html`."""
    live, written = LiveNote.of(state), ctx.source.written
    written.pop(live.id, None)
    if OBJECT not in live.text:
        written[live.id] = live._replace(html=html)
    for oldest in list(written)[:-MAX_REMEMBERED]:
        written.pop(oldest, None)
    return live


def own_html(ctx: NotesContext, live: LiveNote) -> str | None:
    """The body that Pomona set, if the note's last edit was that."""
    written = ctx.source.written.get(live.id)
    return written.html if written and (written.version, written.modified) == (live.version, live.modified) else None


def require_unlocked(note: Note | LiveNote) -> None:
    if note.locked:
        raise ToolError("The note is locked, and Pomona never reads or edits a locked note.", "Change it in Notes.")
