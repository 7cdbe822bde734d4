"""A note as the app has it now, which the store shows only some seconds later; and the folders that writes may use."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from pomona.api import NotFoundError, Subject, ToolError, UnavailableError, quoted
from pomona_notes.decoders.content import Content
from pomona_notes.lookup import find_note
from pomona_notes.models import Folder, Note, Preference
from pomona_notes.scripting import INSPECT, LOCAL_ID, local_id
from pomona_notes.source import NotesContext
from pomona_notes.source.memory import version_of

CLOCK_SLACK_SECONDS = 1  # Apple Events give whole seconds


class LiveNote(NamedTuple):
    """What the scripts' `stateOf` gives. `id` and `folder` are script ids."""

    id: str
    title: str
    folder: str
    modified: datetime
    locked: bool
    text: str
    html: str

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> LiveNote:
        return cls(**{**state, "modified": datetime.fromisoformat(state["modified"])})

    @property
    def version(self) -> str:
        return version_of(self.text)

    @property
    def address(self) -> dict[str, object]:
        """For a script that must find the note where and as it was."""
        return {"id": self.id, "folders": [self.folder], "seen": {"modified": self.modified, "text": self.text}}


def visible_folders(ctx: NotesContext) -> dict[str, Folder]:
    """By script id. Every script checks against these where a note is now, since the store may be behind."""
    return {folder.script_id: folder for folder in ctx.scope.containers.values() if isinstance(folder, Folder)}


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


def own_html(ctx: NotesContext, live: LiveNote) -> str | None:
    """The body that Pomona set, if the note's last edit was that."""
    written = ctx.source.memory.written.get(live.id)
    return written.html if written and (written.version, written.modified) == (live.version, live.modified) else None


def destination(ctx: NotesContext, folder: str | None, account: str | None) -> Folder:
    """The one folder that a call names, or else the default one."""
    owner = ctx.scope.account(account) if account else None
    folders = [each for each in visible_folders(ctx).values() if owner in (None, each.account)]
    if folder:
        named = {each.id for each in ctx.scope.find(folder, folders)}
        found = [each for each in folders if each.id in named]
    else:
        best = max((each.preference for each in folders), default=Preference.NONE)
        ids = {each.id for each in folders}
        found = [each for each in folders if each.preference == best and each.parent not in ids]
    if len(found) != 1:
        raise ToolError(
            f"More than one folder is called {quoted(folder)}." if folder else "There is no one default folder here.",
            "Pass the `id` of one from apple_notes_list_folders as `folder`.",
        )
    return found[0]


def subject(ctx: NotesContext, note: Note, *also_in: Folder) -> Subject:
    details = place(note.folder) | {"shared": note.shared or None}
    return Subject(note.title, [each.id for each in (note.folder, *also_in)], ref=ctx.ref(note.id), details=details)


def place(folder: Folder) -> dict[str, object]:
    return {"folder": folder.label, "account": folder.account and folder.account.name, "shared": folder.shared or None}


def require_unlocked(note: Note | LiveNote) -> None:
    if note.locked:
        raise ToolError("The note is locked, and Pomona never reads or edits a locked note.", "Change it in Notes.")
