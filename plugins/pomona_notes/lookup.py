"""Finding the note or folder that a call names, within the caller's scope."""

from __future__ import annotations

from collections.abc import Sequence

from pomona.api import NotFoundError, ToolError, fold, quoted, similar
from pomona_notes.models import Folder, Note, Preference
from pomona_notes.scripting import LOCAL_ID
from pomona_notes.showing import summary
from pomona_notes.source import NotesContext

MAX_CANDIDATES = 10
MAX_ALTERNATIVES = 3
# Notes cuts a long first line to make its title. A title this long may be such a stump.
CUT_TITLE_CHARS = 50


def find_note(ctx: NotesContext, ref: str | None, title: str | None) -> Note:
    """The note with that ref, or else that title. A merely similar title is used too, and the result says so."""
    if ref:
        found = ctx.source.notebook.find([ctx.item_id(ref)])
        if not found and LOCAL_ID.fullmatch(ctx.item_id(ref)):
            hint = "Notes takes a few seconds to save a new note. If this is none, search again for a current ref."
            raise ToolError(NotFoundError(ref).message, hint)
        if not found:
            raise NotFoundError(ref)
        ctx.require_visible(ref, [found[0].folder.id])
        return found[0]
    if not title or not (wanted := fold(title)):
        raise ToolError("No note was named.", "Pass `ref` (from a search or a list) or `title`.")
    by_title: dict[str, list[Note]] = {}
    for note in ctx.source.notes(ctx.scope.visible):
        by_title.setdefault(fold(note.title), []).append(note)
    if wanted in by_title:
        return _only(ctx, by_title[wanted])
    stumps = [notes for key, notes in by_title.items() if len(key) >= CUT_TITLE_CHARS and _begins(wanted, key)]
    best, *others = stumps or similar(wanted, by_title.items()) or [[]]
    if not best:
        raise ToolError(
            f"No note has a title like {quoted(title)}.", "apple_notes_search_notes also looks at the text."
        )
    note = _only(ctx, best)
    alternatives = [{"ref": ctx.ref(notes[0].id), "title": notes[0].title} for notes in others[:MAX_ALTERNATIVES]]
    ctx.echo(match="fuzzy", asked_for=title, alternatives=alternatives or None)
    return note


def visible_folders(ctx: NotesContext) -> dict[str, Folder]:
    """By script id. Every script checks against these where a note is now, since the store may be behind."""
    return {folder.script_id: folder for folder in ctx.scope.containers.values() if isinstance(folder, Folder)}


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


def _begins(line: str, title: str) -> bool:
    return line.startswith(title.rstrip(". "))


def _only(ctx: NotesContext, notes: Sequence[Note]) -> Note:
    if len(notes) == 1:
        return notes[0]
    hint = "Call again with the `ref` of one of the candidates."
    if len(notes) > MAX_CANDIDATES:
        hint += f" These are the newest {MAX_CANDIDATES}; apple_notes_find_notes with scope=title lists all."
    raise ToolError(
        f"{len(notes)} notes have the title {quoted(notes[0].title)}.",
        hint,
        candidates=[summary(ctx, note) for note in notes[:MAX_CANDIDATES]],
    )
