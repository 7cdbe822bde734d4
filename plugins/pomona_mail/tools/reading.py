"""The tools that open messages."""

from __future__ import annotations

from dataclasses import replace

from pomona.api import (
    Attachment,
    Cursor,
    Limit,
    Page,
    Ref,
    Tool,
    ToolError,
    attachment_ref,
    decode_text,
    excerpt,
    page_text,
)
from pomona_mail.lookup import DOWNLOAD_HINT, MailContext, find_message, open_message
from pomona_mail.models import Criteria, Message, deep_link
from pomona_mail.showing import categories, heading, known_names, recipients
from pomona_mail.tools.links import link_fields

MAX_SHOWN_RECIPIENTS = 50
MAX_THREAD_RECIPIENTS = 5
MAX_SHOWN_ATTACHMENTS = 20
THREAD_LIMIT = 50
HEADING_BYTES = 350
"""About what a message takes in a thread besides its text."""
MIN_SHARE_BYTES = 2000


def get_message(
    ctx: MailContext, ref: Ref, max_body_bytes: Limit | None = None, cursor: Cursor | None = None
) -> dict[str, object]:
    """Read one message: its people, whole text, links and attachments."""
    content = open_message(ctx, find_message(ctx, ref))
    message = content.message
    names = known_names(ctx, [message])
    files = ctx.source.files(content)
    labels = [box.path for box in message.mailboxes[:-1] if box.id in ctx.scope.containers]
    return {
        **heading(ctx, message, names),
        **categories(ctx, [message])[message.id],
        "title": content.subject or None,
        "url": deep_link(content.message_id),
        **{role: recipients(message, role, names, MAX_SHOWN_RECIPIENTS) for role in ("to", "cc", "bcc")},
        "reply_to": excerpt(content.mime.header("reply-to")) or None,
        "date_sent": message.sent,
        "message_id": content.message_id or None,
        "labels": labels if len(labels) > 1 else None,
        "downloaded": None if content.raw is not None else False,
        "attachments": [_show_file(ctx, message, file.attachment) for file in files[:MAX_SHOWN_ATTACHMENTS]] or None,
        "total_attachments": len(files) if len(files) > MAX_SHOWN_ATTACHMENTS else None,
        **(link_fields(content) if ctx.for_client and not cursor else {}),
        **page_text(content.text, cursor, _page_bytes(ctx, max_body_bytes)),
        **content.omissions,
    }


def get_thread(ctx: MailContext, ref: Ref, limit: Limit | None = None, cursor: Cursor | None = None) -> Page:
    """Read a message's conversation, oldest first: each message's own words, without quoted history."""
    message = find_message(ctx, ref)
    criteria = Criteria(
        selection=ctx.scope.select(include_hidden=any(box.hidden for box in message.mailboxes)),
        conversation=message.conversation,
        rowids=None if message.conversation else [message.rowid],
    )
    paging = ctx.paging(limit, cursor, THREAD_LIMIT)
    messages = ctx.source.store.select(criteria, paging.limit + 1, paging.offset, oldest_first=True)
    names = known_names(ctx, messages)
    kinds = categories(ctx, messages)
    room = ctx.settings.body_max_bytes
    share = min(room, max(MIN_SHARE_BYTES, room // max(len(messages), 1)))
    items: list[dict[str, object]] = []
    for content in ctx.source.contents(messages[: paging.limit]):
        page = page_text(content.own_words(), None, share)
        room -= len(str(page["text"]).encode()) + HEADING_BYTES
        if items and room < 0:
            break
        items.append(
            heading(ctx, content.message, names)
            | kinds[content.message.id]
            | {role: recipients(content.message, role, names, MAX_THREAD_RECIPIENTS) for role in ("to", "cc")}
            | {"text": page["text"], "truncated": page.get("truncated"), "problem": content.problem}
            | dict(content.omissions)
        )
    fitting = replace(paging, limit=len(items))
    return replace(fitting.page(messages, None, total=ctx.source.store.count(criteria)), items=items)


def get_message_source(
    ctx: MailContext, ref: Ref, max_bytes: Limit | None = None, cursor: Cursor | None = None
) -> dict[str, object]:
    """A message's raw source, with all headers."""
    content = open_message(ctx, find_message(ctx, ref))
    if content.raw is None:
        raise ToolError(content.problem or "", DOWNLOAD_HINT)
    text = page_text(decode_text(content.raw), cursor, _page_bytes(ctx, max_bytes), raw=True)
    return {"ref": ctx.ref(content.message.id), "size": len(content.raw), **text}


def list_attachments(ctx: MailContext, ref: Ref, limit: Limit | None = None, cursor: Cursor | None = None) -> Page:
    """List a message's attachments, with refs for apple_read_attachment."""
    content = open_message(ctx, find_message(ctx, ref))
    files = ctx.source.files(content)
    return ctx.paging(limit, cursor).slice(
        files, lambda file: _show_file(ctx, content.message, file.attachment), total=len(files)
    )


TOOLS = (Tool(get_message, getter=True), Tool(get_thread), Tool(get_message_source, raw=True), Tool(list_attachments))


def _page_bytes(ctx: MailContext, asked: int | None) -> int:
    return min(asked or ctx.settings.body_max_bytes, ctx.settings.body_max_bytes)


def _show_file(ctx: MailContext, message: Message, attachment: Attachment) -> dict[str, object]:
    return {
        "ref": attachment_ref(ctx.ref(message.id), attachment.id),
        "name": excerpt(attachment.name, size=255),
        "type": attachment.mime_type,
        "size": attachment.size,
        "downloaded": attachment.downloaded,
    }
