"""The write tools that compose mail. Each saves a draft, unless `send_now` is set and the user approves."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from textwrap import indent
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pomona.api import (
    Body,
    Name,
    OutcomeUnknownError,
    OutgoingFile,
    Ref,
    Subject,
    Tool,
    ToolError,
    Write,
    excerpt,
    one_line,
    require_untouched,
)
from pomona_mail import scripting
from pomona_mail.lookup import DOWNLOAD_HINT, MailContext, find_message, open_message, target_of
from pomona_mail.showing import shown
from pomona_mail.store.content import Content
from pomona_mail.writes import drafts
from pomona_mail.writes.addressing import MAX_RECIPIENTS, addresses, choose_sender, identities, reply_recipients
from pomona_mail.writes.drafts import Outgoing

MAX_FILES = 20

# Once quoted, blank lines are no longer blank, and many would push what follows out of the approval's sight.
_GAP = re.compile(r"\n(?:[^\S\n]*\n){3,}")
_ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Addresses = Annotated[list[Name], Field(max_length=MAX_RECIPIENTS), _ONE_OR_MANY]
Files = Annotated[
    list[Name],
    Field(max_length=MAX_FILES, description="Names in the outbox folder, or attachments' refs."),
    _ONE_OR_MANY,
]


def send_message(
    ctx: MailContext,
    subject: Name,
    body: Body,
    to: Addresses | None = None,
    cc: Addresses | None = None,
    bcc: Addresses | None = None,
    account: Name | None = None,
    sender: Name | None = None,
    attachments: Files | None = None,
    send_now: bool = False,
) -> dict[str, object]:
    """Save a new plain-text mail as a draft, or with `send_now` send it. `sender` picks one of the user's addresses."""
    to, cc, bcc = (addresses(given or ()) for given in (to, cc, bcc))
    files = _files(ctx, attachments)
    chosen = ctx.scope.account(account) if account else None
    identity = choose_sender(identities(ctx), chosen, sender)
    outgoing = Outgoing(
        kind="new", sender=identity, subject=_subject(subject), body=body, to=to, cc=cc, bcc=bcc, files=files
    )
    return drafts.deliver(ctx, outgoing, send_now)


def reply_to_message(
    ctx: MailContext,
    ref: Ref,
    body: Body,
    reply_to_all: bool = False,
    sender: Name | None = None,
    attachments: Files | None = None,
    send_now: bool = False,
) -> dict[str, object]:
    """Save a reply as a draft, or with `send_now` send it. The original is quoted below `body`."""
    if not body.strip():
        raise ToolError("The reply has no text.", "Pass `body`.")
    original = open_message(ctx, find_message(ctx, ref))
    message, files, known = original.message, _files(ctx, attachments), identities(ctx)
    to, cc = reply_recipients(original, (each.address for each in known), to_all=reply_to_all)
    attribution = f"On {_date(ctx, original)}, {_author(original)} wrote:"
    history = _GAP.sub("\n\n\n", f"{attribution}\n\n{original.text}")
    outgoing = Outgoing(
        kind="reply_all" if reply_to_all else "reply",
        sender=choose_sender(known, None if sender else message.home.account, sender, message.handles),
        subject=original.subject if original.subject.lower().startswith("re:") else f"Re: {original.subject}",
        body=body,
        # Mail drops its own quotation once a script writes the text.
        quote=indent(history, "> ", lambda line: True) if original.raw else "",
        to=to,
        cc=cc,
        files=files,
        original=original,
    )
    return drafts.deliver(ctx, outgoing, send_now)


def forward_message(
    ctx: MailContext, ref: Ref, to: Addresses, body: Body = "", sender: Name | None = None, send_now: bool = False
) -> dict[str, object]:
    """Save a forward of a message and its attachments as a draft, or with `send_now` send it."""
    recipients = addresses(to)
    original = _whole(ctx, ref)
    message = original.message
    fields = f"From: {_author(original)}\nSubject: {original.subject}\nDate: {_date(ctx, original)}"
    for name in () if body else ("To", "Cc", "Reply-To"):  # Mail then writes the forward itself, and names these too
        fields += f"\n{name}: {value}" if (value := original.mime.header(name.lower())) else ""
    outgoing = Outgoing(
        kind="forward",
        sender=choose_sender(identities(ctx), None if sender else message.home.account, sender, message.handles),
        subject=f"Fwd: {original.subject}",
        body=body,
        quote=f"Begin forwarded message:\n\n{fields}\n\n{original.text}",
        to=recipients,
        original=original,
        carried=[excerpt(file.attachment.name) for file in original.files()],
    )
    return drafts.deliver(ctx, outgoing, send_now)


def update_draft(ctx: MailContext, ref: Ref, body: Body, subject: Name | None = None) -> dict[str, object]:
    """Replace a draft's text. Mail cannot edit one, so a new draft with a new ref takes its place, as plain text."""
    old = _as_outgoing(ctx, ref)
    new = replace(old, body=body, subject=old.subject if subject is None else _subject(subject))
    plan = {"replace_draft": ref, **new.plan(), "text": excerpt(body)}
    target = target_of(ctx, find_message(ctx, ref))
    with ctx.write(plan, "Rewrote the draft", drafts.subject_of(ctx, new)) as write:
        return _replace_draft(ctx, write, target, old, new)


def undo_draft(ctx: MailContext, state: dict[str, Any]) -> Mapping[str, object]:
    """Delete a draft, and if it took the place of another, make that again."""
    ref = state["ref"]
    message = find_message(ctx, ref)
    if not message.is_draft:
        raise ToolError("It is no longer a draft, so it was left alone.", "Look at it in Mail.")
    target = target_of(ctx, message)
    current = _as_outgoing(ctx, ref) if "old_text" in state else None
    plan = {"restore_draft" if current else "delete_draft": ref}
    with ctx.write(plan, "Took back the draft", Subject(message.subject, ref=ref)) as write:
        draft = write.run(scripting.DRAFT, {"target": target})
        require_untouched("draft", state.get("like", {}), drafts.likeness(draft))
        # The first release kept the text alone.
        if state.get("content", draft["content"]) != draft["content"] or (
            current and "text" in state and not drafts.same_words(current.body, state["text"])
        ):
            raise ToolError("The draft has changed since, so it was left alone.", "Change or delete it in Mail.")
        if current:
            earlier = replace(current, body=state["old_text"], subject=state["old_subject"])
            return _replace_draft(ctx, write, target, current, earlier)
        write.run(scripting.DELETE, {"target": target, "permanently": True})
    return {}


_TRIAL = {"subject": "Pomona trial", "body": "A scratch draft from `pomona doctor --try-writes`."}
TOOLS = (
    Tool(send_message, writes=True, sends=True, undo=undo_draft, trial=_TRIAL),
    Tool(reply_to_message, writes=True, sends=True, undo=undo_draft),
    Tool(forward_message, writes=True, sends=True, undo=undo_draft),
    Tool(update_draft, writes=True, needs_confirm=True, undo=undo_draft),
)


def _subject(text: str) -> str:
    return one_line(text) if "\n" in text or "\r" in text else text


def _files(ctx: MailContext, names: list[str] | None) -> list[OutgoingFile]:
    return [ctx.actions.outgoing_file(name) for name in dict.fromkeys(names or ())]


def _author(content: Content) -> str:
    return shown(content.message.sender, {}) if content.message.sender else "someone"


def _date(ctx: MailContext, content: Content) -> str:
    date = content.message.sent or content.message.received
    return f"{date.astimezone(ctx.zone):%-d %b %Y, at %H:%M}" if date else "an unknown date"


def _whole(ctx: MailContext, ref: str) -> Content:
    """A message that is about to be copied, of which nothing may be missing."""
    content = open_message(ctx, find_message(ctx, ref))
    if content.problem:
        raise ToolError(content.problem, DOWNLOAD_HINT)
    return content


def _as_outgoing(ctx: MailContext, ref: str) -> Outgoing:
    """A draft that can be made again without loss."""
    content = _whole(ctx, ref)
    message = content.message
    if not message.is_draft:
        raise ToolError("That message is not a draft.", 'List drafts with mailbox="drafts".')
    if content.mime.header("in-reply-to") or content.mime.header("references"):
        hint = "Make a new reply with apple_mail_reply_to_message, then delete this draft."
        raise ToolError(
            "The draft is a reply or a forward, and its replacement would lose its place in the thread.", hint
        )
    if content.mime.parts or message.has_attachment:
        raise ToolError("The draft has attachments, which its replacement would lose.", "Edit it in Mail.")
    to, cc, bcc = ([each.handle for each in message.people if each.role == role] for role in ("to", "cc", "bcc"))
    bcc = bcc or addresses(filter(None, [content.mime.header("bcc")]))
    sender = choose_sender(identities(ctx), message.home.account, message.sender.handle if message.sender else None)
    return Outgoing(kind="new", sender=sender, subject=content.subject, body=content.text, to=to, cc=cc, bcc=bcc)


def _replace_draft(
    ctx: MailContext, write: Write, target: Mapping[str, object], old: Outgoing, new: Outgoing
) -> dict[str, object]:
    """The old draft goes only once the new one has been read back. While it stays, undo just deletes the new."""
    saved = drafts.save(ctx, write, new)
    problem = None
    try:
        write.run(scripting.DELETE, {"target": target, "permanently": True})
    except OutcomeUnknownError as error:
        problem = f"The old draft may still be there: {error.message}"
    except ToolError as error:
        return saved.result | {"status": "partial", "problem": f"The old draft is still there: {error.message}"}
    write.undoable({**saved.undo, "old_text": old.body, "old_subject": old.subject})
    return saved.result | ({"status": "partial", "problem": problem} if problem else {})
