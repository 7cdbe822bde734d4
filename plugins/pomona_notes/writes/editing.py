"""Making notes, and changing what they hold."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from pomona.api import AppleEventError, Body, Name, Ref, Subject, ToolError, excerpt, one_line, quoted
from pomona_notes.lookup import destination, visible_folders
from pomona_notes.models import OBJECT, Block, LiveNote, Note, Paragraph, ParagraphStyle, Run
from pomona_notes.scripting import ATTACH, CREATE, DELETE, REWRITE
from pomona_notes.showing import heading, place, subject
from pomona_notes.source import NotesContext
from pomona_notes.writes import markdown
from pomona_notes.writes.html import to_html
from pomona_notes.writes.live import as_note, inspect, new_note, remembered, require_unlocked, target
from pomona_notes.writes.losses import rewrite_of
from pomona_notes.writes.untouched import left_as, untouched

NOT_RUNNING = -600
PREVIOUS_TEXT_CHARS = 2000
TITLE_BLOCKS = (Block.BODY, Block.HEADING, Block.SUBHEADING)

Format = Literal["markdown", "text"]


def create_note(
    ctx: NotesContext,
    title: Name | None = None,
    body: Body = "",
    folder: Name | None = None,
    account: Name | None = None,
    format: Format = "markdown",
) -> dict[str, object]:
    """Create a note from Markdown, in the default folder unless one is named."""
    paragraphs = _titled(_parsed(body, format), title)
    text = _text(paragraphs)
    if not text.strip():
        raise ToolError("The note would be empty.", "Pass a `title`, a `body` or both.")
    into, name = destination(ctx, folder, account), excerpt(_first_line(text))
    warnings = markdown.left_as_text(paragraphs)
    plan = {"create": name, **place(into), "characters": len(text), "warnings": warnings or None}
    html = to_html(paragraphs)

    def undo(answer: Mapping[str, Any]) -> dict[str, object]:
        live = LiveNote.of(answer)
        return left_as(ctx, new_note(live, into), live, html)

    with ctx.write(plan, "Created the note", Subject(name, [into.id])) as write:
        made = remembered(ctx, write.run(CREATE, {"folder": into.script_id, "html": html}, undo=undo), html)
    ctx.source.seen[made.id] = made.version
    return {"status": "created"} | _result(ctx, made, text, warnings)


def undo_create(ctx: NotesContext, state: dict[str, Any]) -> dict[str, object]:
    live = untouched(ctx, state)
    note = as_note(ctx, live)
    with ctx.write({"delete": live.title}, "Deleted the note", subject(ctx, note)) as write:
        write.run(DELETE, live.address)
    return {"ref": ctx.ref(note.id), "title": live.title}


def update_note(
    ctx: NotesContext,
    ref: Ref,
    body: Body,
    mode: Literal["replace", "append"] = "replace",
    title: Name | None = None,
    format: Format = "markdown",
    version: Annotated[Name | None, Field(description="From get_note.")] = None,
    accept_loss: Annotated[bool, Field(description="Only once the user has agreed to `would_lose`.")] = False,
) -> dict[str, object]:
    """Replace a note's text, or append to it, in Markdown. The title stays unless `title` or a first `# ` line sets it.
    Refused if it would lose a checklist, table, tag or attachment, or a change made since the note was read."""
    note, added, appending = target(ctx, ref), _parsed(body, format), mode == "append"
    if appending and (title or not added):
        raise ToolError("Appending takes a `body` and no `title`.", "To rename a note, use mode=replace.")
    require_unlocked(note)
    live, closed = _current(ctx, note, ref)
    require_unlocked(live)
    old = rewrite_of(ctx, live)
    losses: dict[str, object] = dict(old.losses)
    seen = version or ctx.source.seen.get(live.id)
    if not appending and seen and seen != live.version:
        losses["changes_since_read"] = True
    if losses and not accept_loss:
        raise _would_lose(losses)

    if appending:
        html, text = old.html + to_html(added), f"{live.text}\n{_text(added)}"
    else:
        kept = _first_line(live.text) or live.title
        added = _titled(added, title or (None if _has_title(added, kept) else kept))
        html, text = to_html(added), _text(added)
    warnings = markdown.left_as_text(added) + ([old.warning] if appending and old.warning else [])
    plan = {mode: ref, "title": live.title, "lose": losses or None, "warnings": warnings or None}
    prior = {"html": old.html, "lost": old.losses}

    def undo(answer: Mapping[str, Any]) -> dict[str, object]:
        return prior | left_as(ctx, note, LiveNote.of(answer), html)

    with ctx.write(plan | place(note.folder), "Updated the note", subject(ctx, as_note(ctx, live))) as write:
        if closed:
            raise closed
        now = remembered(ctx, write.run(REWRITE, live.address | {"html": html}, undo=undo, prior=prior), html)
    if not appending or seen == live.version:  # appending does not show the caller what others have changed
        ctx.source.seen[now.id] = now.version
    if old.losses:
        warnings.append("Undo brings back the text, but not what is under `lost`.")
    result = {"status": "updated", "lost": losses or None} | _result(ctx, now, text, warnings)
    return result if appending else result | _previous(live.text)


def undo_update(ctx: NotesContext, state: dict[str, Any]) -> dict[str, object]:
    live, html = untouched(ctx, state), state["html"]
    plan = {"restore": state["ref"], "title": live.title, "not_restored": state["lost"] or None}
    with ctx.write(plan, "Restored the note", subject(ctx, as_note(ctx, live))) as write:
        now = remembered(ctx, write.run(REWRITE, live.address | {"html": html}), html)
    if ctx.source.seen.get(now.id) == live.version:
        ctx.source.seen[now.id] = now.version
    outcome = {"status": "partial", "not_restored": state["lost"]} if state["lost"] else {}
    return heading(ctx, as_note(ctx, now)) | outcome


def add_attachment(
    ctx: NotesContext,
    ref: Ref,
    path: Annotated[Name, Field(description="A file's name in Pomona's outbox folder, or an attachment's ref.")],
) -> dict[str, object]:
    """Attach a file at the end of a note, keeping all else in it. This cannot be undone."""
    note = target(ctx, ref)
    require_unlocked(note)
    file = ctx.actions.outgoing_file(path)
    plan = {"attach": str(file), "ref": ref, "title": note.title, "shared": note.shared or None}
    with ctx.write(plan, f"Attached {quoted(file.path.name)} to the note", subject(ctx, note)) as write:
        answer = write.run(ATTACH, {"id": note.script_id, "folders": list(visible_folders(ctx)), "path": file.path})
    result = heading(ctx, as_note(ctx, LiveNote.of(answer["state"]))) | {"name": file.path.name, "size": file.size}
    if answer["verified"]:
        return {"status": "attached"} | result
    hint = "The file does not show in the note yet. Look before you repeat this."
    return {"status": "unknown", "hint": hint} | result


def _current(ctx: NotesContext, note: Note, ref: str) -> tuple[LiveNote, AppleEventError | None]:
    """A dry run does not open Notes. While that is closed the store is current, and is enough for a plan."""
    try:
        return inspect(ctx, note.script_id, ref), None
    except AppleEventError as error:
        if error.number != NOT_RUNNING:
            raise
        (content,) = ctx.source.contents([note])
        modified = note.modified or datetime.now(UTC)
        return LiveNote(note.script_id, note.title, note.folder.script_id, modified, False, content.text, ""), error


def _would_lose(losses: Mapping[str, object]) -> ToolError:
    named = [name.replace("_", " ") + ("" if count is True else f" ({count})") for name, count in losses.items()]
    hint = "Edit it in Notes, or write a new note. If the user agrees to this loss, repeat with accept_loss=true."
    if "changes_since_read" in losses:
        hint = "Read the note again and work from its new text, or repeat with accept_loss=true if the user agrees."
    return ToolError(f"Nothing was done. This update would lose: {', '.join(named)}.", hint, would_lose=losses)


def _result(ctx: NotesContext, live: LiveNote, wanted: str, warnings: list[str]) -> dict[str, object]:
    verified = one_line(live.text.replace(OBJECT, "")) == one_line(wanted.replace(OBJECT, ""))
    if not verified:
        warnings = [*warnings, "The text that Notes gave back differs from what was sent. Read the note."]
    shown = heading(ctx, as_note(ctx, live))
    return shown | {"version": live.version, "verified": verified, "warnings": warnings or None}


def _previous(text: str) -> dict[str, object]:
    text = text.replace(OBJECT, "").rstrip()
    return {"previous_text": text[:PREVIOUS_TEXT_CHARS], "previous_text_cut": len(text) > PREVIOUS_TEXT_CHARS or None}


def _parsed(body: str, format: Format) -> list[Paragraph]:
    return markdown.paragraphs(body) if format == "markdown" else markdown.plain_paragraphs(body)


def _has_title(paragraphs: list[Paragraph], old_title: str) -> bool:
    """Whether a body starts with a `# ` line, or with the old title, as the text from `get_note` does."""
    return any(
        first.style.block is Block.TITLE
        or (first.style.block in TITLE_BLOCKS and first.text.strip() == old_title.strip())
        for first in paragraphs[:1]
    )


def _titled(paragraphs: list[Paragraph], title: str | None) -> list[Paragraph]:
    """With `title`, which is never Markdown, as the first line; once, if it heads the body too."""
    if not title or not title.strip():
        return paragraphs
    repeated = any(first.style.block is Block.TITLE and first.text.strip() == title.strip() for first in paragraphs[:1])
    line = " ".join(title.strip().splitlines())
    return [Paragraph(ParagraphStyle(Block.TITLE), [Run(line)]), *paragraphs[repeated:]]


def _text(paragraphs: list[Paragraph]) -> str:
    return "\n".join(each.text for each in paragraphs)


def _first_line(text: str) -> str:
    return text.replace(OBJECT, "").strip().partition("\n")[0]
