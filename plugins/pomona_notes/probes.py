"""The checks behind `apple_notes_diagnostics`."""

from __future__ import annotations

from pomona.api import Finding
from pomona_notes.source import NotesContext

MAX_LISTED_REFS = 10


def store(ctx: NotesContext) -> Finding:
    """Whether the store can be read, and how much of it this client sees."""
    notes = ctx.source.notes(ctx.scope.visible)
    return Finding(
        f"Read {ctx.source.stores()[0].path}. "
        "Notes of mail accounts (IMAP, Exchange) are kept elsewhere and are not read.",
        facts={
            "accounts": len(ctx.scope.accounts),
            "folders": len(ctx.scope.containers),
            "notes": len(notes),
            "locked": sum(note.locked for note in notes),
        },
    )


def bodies(ctx: NotesContext) -> Finding:
    """Whether the notes decode. A few failures are those notes' own; if all fail, the format has changed."""
    notes = [note for note in ctx.source.notes(ctx.scope.visible) if not note.locked]
    failed = [note for note, tagging in zip(notes, ctx.source.taggings(notes), strict=True) if not tagging.complete]
    detail = f"{len(notes) - len(failed)} of {len(notes)} unlocked notes decode in full."
    if not failed:
        return Finding(detail)
    return Finding(
        detail,
        ok=len(failed) < len(notes),
        hint="apple_notes_get_note says what each lacks. Opening a note in Notes downloads or repairs it.",
        facts={"incomplete": len(failed), "newest_incomplete": [ctx.ref(note.id) for note in failed[:MAX_LISTED_REFS]]},
    )


PROBES = (store, bodies)
