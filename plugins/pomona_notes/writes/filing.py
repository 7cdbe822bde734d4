"""Moving notes, to a folder or to Recently Deleted."""

from __future__ import annotations

from functools import partial
from typing import Any

from pomona.api import Batch, Name, Ref, Refs, Subject, ToolError, quoted
from pomona_notes.lookup import destination, visible_folders
from pomona_notes.models import LiveNote, Note
from pomona_notes.scripting import DELETE, MOVE
from pomona_notes.showing import place, subject
from pomona_notes.source import NotesContext
from pomona_notes.writes.live import target
from pomona_notes.writes.untouched import left_as, untouched


def move_note(ctx: NotesContext, ref: Ref, folder: Name) -> dict[str, object]:
    """Move a note to another folder of its account."""
    note = target(ctx, ref)
    account = note.folder.account
    folders = visible_folders(ctx)
    if not any(each.account == account for each in ctx.scope.find(folder)):
        raise ToolError(
            f"{quoted(folder)} is in another account than the note.",
            "Drag the note there in Notes: a script's move between accounts may not keep all of it.",
        )
    into = destination(ctx, folder, account.id if account else None)

    def way_back(answer: dict[str, Any]) -> dict[str, object] | None:
        record = left_as(ctx, note, LiveNote.of(answer["state"])) | _way_back(ctx, note, into.script_id, answer["from"])
        return None if answer["from"] == into.script_id else {"moves": [record]}

    plan = {"move": ref, "title": note.title, "from": note.folder.label, **place(into)}
    with ctx.write(plan, "Moved the note", subject(ctx, note, into)) as write:
        values = {"id": note.script_id, "from": list(folders), "to": into.script_id}
        was_in = folders[write.run(MOVE, values, undo=way_back)["from"]]
    outcome = {"status": "unchanged"} if was_in == into else {"status": "moved", "from": was_in.label}
    return outcome | {"ref": ctx.ref(note.id), "title": note.title} | place(into)


def delete_notes(ctx: NotesContext, refs: Refs) -> dict[str, object]:
    """Move notes to Recently Deleted."""
    batch = Batch(refs, partial(_deletable, ctx), partial(subject, ctx))
    plan = {"delete": batch.plan, "not_found": [each["ref"] for each in batch.plan if "error" in each] or None}
    with ctx.write_batch(plan, "Deleted the note", batch) as write:

        def delete(note: Note) -> dict[str, object]:
            answer = write.run(
                DELETE,
                {"id": note.script_id, "folders": list(visible_folders(ctx))},
                undo=lambda answer: answer["trash"] and _way_back(ctx, note, answer["trash"], answer["from"]),
            )
            return {"status": "deleted", "undoable": None if answer["trash"] else False}

        write.each(delete)
    return batch.result()


def move_back(ctx: NotesContext, state: dict[str, Any]) -> dict[str, object]:
    """Undoes either. The script refuses a note that is no longer where the write left it."""
    folders = visible_folders(ctx)

    def possible(move: dict[str, Any]) -> dict[str, Any]:
        if move["to"] not in folders:
            raise ToolError("The folder that the note was in is gone.", "Move the note in Notes.")
        return move

    moves = state.get("items") or state["moves"]
    batch = Batch.undoing(moves, possible, lambda move: Subject(move["title"], ref=move["ref"]))
    with ctx.write_batch({"move_back": batch.plan}, "Moved back the note", batch) as write:

        def back(move: dict[str, Any]) -> dict[str, object]:
            if "version" in move:  # a deleted note has none: it cannot be edited where it is
                untouched(ctx, move)
            write.run(MOVE, {key: move[key] for key in ("id", "from", "to")})
            return place(folders[move["to"]])

        write.each(back)
    return batch.result()


def _deletable(ctx: NotesContext, ref: str) -> Note:
    note = target(ctx, ref)
    if note.folder.may_be_trash:
        raise ToolError(
            f"{quoted(note.folder.label)} may be Recently Deleted, where deleting erases for good.",
            "Give Full Disk Access, or delete the note in Notes.",
        )
    return note


def _way_back(ctx: NotesContext, note: Note, now_in: str, was_in: str) -> dict[str, object]:
    return {"ref": ctx.ref(note.id), "title": note.title, "id": note.script_id, "from": [now_in], "to": was_in}
