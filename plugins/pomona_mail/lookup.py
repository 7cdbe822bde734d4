"""Finding the messages and people that a call names, within the caller's scope."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from pomona.api import Context, NotFoundError, Selection, ToolError, fold
from pomona_mail.fallback import AppSource
from pomona_mail.models import Criteria, Mailbox, Message, Party, Role
from pomona_mail.scripting import SOURCE, target
from pomona_mail.settings import MailSettings
from pomona_mail.source import MailReader
from pomona_mail.store.conditions import whole_address
from pomona_mail.store.content import Content

ME = "me"
SENT_SAMPLE = 200
DOWNLOAD_HINT = "Open it in Mail, which downloads it."

MailContext = Context[MailReader, MailSettings]


def find_message(ctx: MailContext, ref: str) -> Message:
    """The message with that ref, wherever it has been moved since."""
    if isinstance(ctx.source, AppSource):
        ctx.source.check_scope(ctx.scope.visible)
    for message in ctx.source.successors(ctx.item_id(ref)):
        in_scope = ctx.scope.allows(message.containers, message.handles) and ctx.in_allowed_categories([message.id])
        if in_scope and not _quotes_the_excluded(ctx, message):
            return message
    raise NotFoundError(ref)


def _quotes_the_excluded(ctx: MailContext, message: Message) -> bool:
    excluded = ctx.scope.visible.exclude_people
    return bool(excluded) and not excluded.isdisjoint(next(ctx.source.contents([message])).quoted)


def open_message(ctx: MailContext, message: Message) -> Content:
    """A message's content. The result says what is missing from it."""
    (content,) = ctx.source.contents([message])
    if content.raw is None:
        with suppress(ToolError):  # Mail is closed, or may not be asked
            if source := ctx.actions.run(SOURCE, {"target": target(message, message.message_id)}):
                content = Content(message, source.encode(errors="replace"))
    if (excluded := ctx.scope.visible.exclude_people) and not excluded.isdisjoint(content.quoted):
        raise NotFoundError(ctx.ref(message.id))
    if content.problem:
        ctx.degrade("message-file", content.problem, DOWNLOAD_HINT if content.raw is None else "Open it in Mail.")
    return content


def party(ctx: MailContext, text: str | None) -> Party | None:
    """Read `sender` or `recipient`. Results show the names that Contacts has, so those must select too."""
    if not text or not fold(text):
        return None
    if address := whole_address(text):
        return Party(addresses=frozenset([address]))
    if fold(text) == ME:  # as a part of an address, it would match every James
        card = ctx.me()
        signed_in = frozenset(alias for account in ctx.scope.accounts for alias in account.aliases)
        return Party(addresses=signed_in.union(card.handles if card else (), _senders_in_sent(ctx)))
    return Party(text, frozenset(handle for person in ctx.people(text) for handle in person.handles))


def sent_mail(ctx: MailContext, account: str | None = None) -> Selection:
    selection = ctx.scope.select(account)
    sent = (box.id for box in ctx.source.containers() if box.role is Role.SENT and selection.allows([box.id]))
    return replace(selection, include=frozenset(sent))


def _senders_in_sent(ctx: MailContext) -> set[str]:
    """Aliases are in no list of accounts."""
    messages = ctx.source.store.select(Criteria(selection=sent_mail(ctx)), SENT_SAMPLE)
    return {message.sender.handle for message in messages if message.sender}


def target_of(ctx: MailContext, message: Message, mailbox: Mailbox | None = None) -> dict[str, object]:
    """A message as a script takes it. An older store has the Message-ID only in the message's file."""
    return target(message, message.message_id or next(ctx.source.contents([message])).message_id, mailbox)
