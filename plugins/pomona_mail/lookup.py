"""Finding the message that a call names, and showing messages in results. Both keep to the caller's scope."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pomona.api import Context, NotFoundError, Participant, Selection, excerpt, fold
from pomona_mail.fallback import AppSource
from pomona_mail.models import Criteria, Mailbox, Message, Party, Role, deep_link
from pomona_mail.scripting import target
from pomona_mail.settings import MailSettings
from pomona_mail.source import MailReader
from pomona_mail.store.conditions import whole_address

ME = "me"
SENT_SAMPLE = 200
SNIPPET_CHARS = 100
TITLE_CHARS = 300
MAX_LISTED_RECIPIENTS = 3

MailContext = Context[MailReader, MailSettings]


def find_message(ctx: MailContext, ref: str) -> Message:
    """The message with that ref, wherever it has been moved since."""
    if isinstance(ctx.source, AppSource):
        ctx.source.check_scope(ctx.scope.visible)
    for message in ctx.source.successors(ctx.item_id(ref)):
        if ctx.scope.allows(message.containers, message.handles):
            return message
    raise NotFoundError(ref)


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


def short_subject(message: Message) -> str | None:
    subject = message.subject
    return (subject if len(subject) <= TITLE_CHARS else excerpt(subject, size=TITLE_CHARS)) or None


def known_names(ctx: MailContext, messages: Sequence[Message]) -> Mapping[str, str]:
    return ctx.names({person.handle for message in messages for person in message.people})


def shown(person: Participant, names: Mapping[str, str]) -> str:
    """Always with the address, since anyone can choose any name."""
    name = names.get(person.handle) or excerpt(person.name)
    return f"{name} <{person.handle}>" if name and name.lower() != person.handle else person.handle


def recipients(message: Message, role: str, names: Mapping[str, str], limit: int) -> list[str] | None:
    people = [person for person in message.people if person.role == role]
    more = [f"and {len(people) - limit} more"] if len(people) > limit else []
    return [shown(person, names) for person in people[:limit]] + more or None


def heading(ctx: MailContext, message: Message, names: Mapping[str, str]) -> dict[str, object]:
    """The fields that every result has for a message."""
    place = ctx.scope.place(message.containers)
    return {
        "ref": ctx.ref(message.id),
        "title": short_subject(message),
        "date": message.date,
        "from": shown(message.sender, names) if message.sender else None,
        "account": message.home.account.name,
        "mailbox": place.label if place else None,
        "unread": not message.read or None,
        "flagged": message.flagged or None,
        "has_attachment": message.has_attachment or None,
        "from_me": message.from_me or None,
        "draft": message.is_draft or None,
        "url": deep_link(message.message_id),
    }


def summary(ctx: MailContext, message: Message, names: Mapping[str, str]) -> dict[str, object]:
    """A message as an item of a list."""
    item = heading(ctx, message, names)
    if item["from_me"] or item["draft"]:
        item["to"] = recipients(message, "to", names, MAX_LISTED_RECIPIENTS)
    # A server migration resets the date of arrival.
    if message.sent and message.received and abs(message.received - message.sent).days:
        item["date_sent"] = message.sent
    if message.summary:
        item["snippet"] = excerpt(message.summary, size=SNIPPET_CHARS)
    return item
