"""The write tools: sending, and saving an attachment."""

from __future__ import annotations

import shutil
import tempfile
import time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pomona.api import (
    SAVE_ATTACHMENT,
    Body,
    Name,
    OutcomeUnknownError,
    OutgoingFile,
    Send,
    Subject,
    Tool,
    ToolError,
    Write,
    excerpt,
)
from pomona_messages.lookup import MessagesContext, chat_ref
from pomona_messages.models import Message
from pomona_messages.scripting import SEND
from pomona_messages.store.database import STORE_PATH, MessagesStore
from pomona_messages.writes.recipients import Recipient, find_recipient
from pomona_messages.writes.reconciling import Watch

# Messages' sandbox cannot read a file from elsewhere, and then drops it without a word.
STAGING = STORE_PATH.parent / "Attachments" / "Pomona"
STAGED_SECONDS = 86_400

Service = Annotated[
    Literal["imessage", "sms", "rcs"], BeforeValidator(lambda name: name.lower() if isinstance(name, str) else name)
]


def send_message(
    ctx: MessagesContext,
    chat: Annotated[Name | None, Field(description="A chat's ref (best), or a group's exact name.")] = None,
    to: Annotated[Name | None, Field(description="A number, an address or a contact's name.")] = None,
    text: Body | None = None,
    attachment_id: Annotated[Name | None, Field(description="An attachment's ref.")] = None,
    file_path: Annotated[Name | None, Field(description="A file in the outbox.")] = None,
    service: Service | None = None,
) -> dict[str, object]:
    """Send a text or one file. It cannot be undone. reconciliation=pending is not a failure: do not send again."""
    if sum(map(bool, (text and text.strip(), attachment_id, file_path))) != 1:
        raise ToolError("Give one thing to send.", "Pass `text`, `attachment_id` or `file_path`; each is its own send.")
    if file_path and not ctx.settings.allow_file_send:
        raise ToolError("Sending files is switched off.", "Only the user can change APPLE_MESSAGES_ALLOW_FILE_SEND.")
    recipient = find_recipient(ctx, chat, to, service)
    file = ctx.actions.outgoing_file(named) if (named := attachment_id or file_path) else None
    text = None if file else text
    about = {"to": recipient.described, "chat_ref": recipient.chat and chat_ref(recipient.chat)}
    plan = about | {"service": recipient.service, "file": file and str(file), "text": text}
    send = Send(
        question=f"Send this by {recipient.service} to {recipient.described}?",
        recipients=recipient.keys,
        text=text or "",
        files=[file] if file else [],
    )
    chats = [recipient.chat.id] if recipient.chat else []
    subject = Subject(file.path.name if file else excerpt(text or ""), chats, recipient.people)
    action = f"Sent {recipient.handle or 'a group'} the {'file' if file else 'message'}"
    with ctx.write(plan, action, subject, send=send) as write:
        for mark in ctx.data_folder.glob("*.sent"):  # how the first release remembered sends; the journal does now
            mark.unlink(missing_ok=True)
        return about | _deliver(ctx, write, recipient, text, file)


WRITE_TOOLS = (Tool(send_message, writes=True, sends=True, only_adds=True), SAVE_ATTACHMENT)


def _deliver(
    ctx: MessagesContext, write: Write, recipient: Recipient, text: str | None, file: OutgoingFile | None
) -> dict[str, object]:
    store = ctx.source.store
    watch = Watch(store, recipient, text, file.path.name if file else None)
    staged = _stage(store, file) if file else None
    values = {"chat": recipient.guid, "handle": recipient.handle, "service": recipient.service}
    unanswered = None
    try:
        write.run(SEND, values | {"text": text, "file": staged})
    except OutcomeUnknownError as error:
        unanswered = error.message
    except ToolError:
        if staged:
            shutil.rmtree(staged.parent)
        raise
    write.settle(watch.finished, ctx.settings.send_reconcile_ms / 1000)
    if watch.message:
        return _matched(ctx, watch.message)
    if watch.went_nowhere:
        hint = "Look at the group in Messages, and send it from there."
        raise ToolError("Messages took the message, but did not put it in the group.", hint, status="failed")
    return {
        "status": "unknown" if unanswered else "pending",
        "reconciliation": "pending",
        "note": unanswered or "Messages took it, but it is not in the store yet.",
        "hint": "Do not send it again. Look for it with apple_messages_list_messages in a minute.",
    }


def _matched(ctx: MessagesContext, message: Message) -> dict[str, object]:
    found: dict[str, object] = {"reconciliation": "matched", "ref": ctx.ref(message.id), "service": message.service}
    if message.status == "failed":
        raise ToolError(
            f"Messages could not deliver it by {message.service} (its error {message.error}).",
            'If the recipient has no iMessage, ask the user whether to send it with service="sms".',
            status="failed",
            error_code=message.error,
            **found,
        )
    chat = {"chat_ref": chat_ref(message.chats[0])} if message.chats else {}
    return found | chat | {"status": message.status, "date": message.date, "url": message.url}


def _stage(store: MessagesStore, file: OutgoingFile) -> Path:
    """Copy a file to where Messages can read it, and remove earlier copies that no message refers to."""
    root = store.mac.home / STAGING
    try:
        root.mkdir(parents=True, exist_ok=True)
        for old in root.iterdir():
            if old.stat().st_mtime < time.time() - STAGED_SECONDS and not store.query(
                "SELECT 1 FROM attachment WHERE instr(filename, ?) LIMIT 1", [f"/{root.name}/{old.name}/"]
            ):
                shutil.rmtree(old, ignore_errors=True)
        return Path(shutil.copyfile(file.path, Path(tempfile.mkdtemp(dir=root), file.path.name)))
    except OSError as error:
        raise ToolError(
            f"Nothing was sent: the file could not be copied to {root}: {error.strerror}.",
            "Check the free space, and that Pomona has Full Disk Access.",
        ) from error
