"""Moving notes, to a folder or to Recently Deleted."""

from __future__ import annotations

from typing import Any

from pomona.api import Name, Ref, Refs, ToolError, batch_result, quoted
from pomona_notes.models import Note
from pomona_notes.scripting import DELETE, MOVE
from pomona_notes.source import NotesContext
from pomona_notes.writes.live import destination, place, target, visible_folders


def move_note(ctx: NotesContext, ref: Ref, folder: Name) -> dict[str, object]:
    """Move a note to another folder of its account."""
    note = target(ctx, ref)
    account = note.folder.account
    folders = visible_folders(ctx)
    at_home = any(each.account == account for each in ctx.scope.find(folder))
    if not at_home:
        raise ToolError(
            f"{quoted(folder)} is in another account than the note.",
            "Drag the note there in Notes: a script's move between accounts may not keep all of it.",
        )
    into = destination(ctx, folder, account.id if account else None)
    ctx.actions.begin({"move": ref, "title": note.title, "from": note.folder.label, **place(into)})
    summary = f"Moved the note {quoted(note.title)} to {quoted(into.label)}"
    entry = ctx.actions.journal(summary, {"from": note.folder.script_id}, [note.folder.id, into.id])
    (outcome,) = ctx.actions.run_each(
        MOVE, {"moves": [{"id": note.script_id, "from": list(folders), "to": into.script_id}]}
    )
    if isinstance(outcome, ToolError):
        raise outcome
    result = _named(ctx, note) | place(into)
    if outcome["from"] == into.script_id:
        return {"status": "unchanged"} | result
    entry.done({"moves": [_way_back(ctx, note, into.script_id, outcome["from"])]})
    return {"status": "moved", "from": folders[outcome["from"]].label} | result


def delete_notes(ctx: NotesContext, refs: Refs) -> dict[str, object]:
    """Move notes to Recently Deleted."""
    notes: dict[str, Note] = {}
    unknown = []
    for ref in dict.fromkeys(refs):
        try:
            note = target(ctx, ref)
            if note.folder.may_be_trash:
                raise ToolError(
                    f"{quoted(note.folder.label)} may be Recently Deleted, where deleting erases for good.",
                    "Give Full Disk Access, or delete the note in Notes.",
                )
            notes[note.script_id] = note
        except ToolError as error:
            unknown.append(({"ref": ref}, error))
    if not notes:
        return batch_result(unknown)
    planned = [_named(ctx, note) | place(note.folder) | {"shared": note.shared or None} for note in notes.values()]
    ctx.actions.begin({"delete": planned, "not_found": [subject["ref"] for subject, _ in unknown] or None})
    first, *others = notes.values()
    summary = f"Deleted the note {quoted(first.title)}" + (f" and {len(others)} more" if others else "")
    prior = {key: note.folder.script_id for key, note in notes.items()}
    entry = ctx.actions.journal(summary, prior, {note.folder.id for note in notes.values()})
    values = {"notes": [{"id": key} for key in notes], "folders": list(visible_folders(ctx))}
    outcomes = list(zip(notes.values(), ctx.actions.run_each(DELETE, values), strict=True))
    moves = [
        _way_back(ctx, note, outcome["trash"], outcome["from"])
        for note, outcome in outcomes
        if not isinstance(outcome, ToolError) and outcome["trash"]
    ]
    if moves:
        entry.done({"moves": moves})
    return batch_result([*((_named(ctx, note), _deleted(outcome)) for note, outcome in outcomes), *unknown])


def move_back(ctx: NotesContext, state: dict[str, Any]) -> dict[str, object]:
    """Undoes either. The script refuses a note that is no longer where the write left it."""
    moves, folders = state["moves"], visible_folders(ctx)
    subjects = [{"ref": move["ref"], "title": move["title"]} for move in moves]
    gone = ToolError("The folder that the note was in is gone.", "Move the note in Notes.")
    ctx.actions.begin({"move_back": subjects})
    outcomes = iter(ctx.actions.run_each(MOVE, {"moves": [move for move in moves if move["to"] in folders]}))
    results = []
    for move in moves:
        outcome = next(outcomes) if move["to"] in folders else gone
        results.append(outcome if isinstance(outcome, ToolError) else place(folders[move["to"]]))
    return batch_result(zip(subjects, results, strict=True))


def _named(ctx: NotesContext, note: Note) -> dict[str, object]:
    return {"ref": ctx.ref(note.id), "title": note.title}


def _way_back(ctx: NotesContext, note: Note, now_in: str, was_in: str) -> dict[str, object]:
    return _named(ctx, note) | {"id": note.script_id, "from": [now_in], "to": was_in}


def _deleted(outcome: dict[str, Any] | ToolError) -> dict[str, object] | ToolError:
    if isinstance(outcome, ToolError):
        return outcome
    return {"status": "deleted"} if outcome["trash"] else {"status": "deleted", "undoable": False}
