"""Messages as results show them, within the caller's scope."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pomona.api import HIDDEN_TEXT, Participant, excerpt
from pomona_mail.lookup import MailContext
from pomona_mail.models import Message, deep_link

SNIPPET_CHARS = 100
TITLE_CHARS = 300
MAX_LISTED_RECIPIENTS = 3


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
    return item


def categories(ctx: MailContext, messages: Sequence[Message]) -> dict[str, dict[str, object]]:
    """The field `category`, by id. Read through the app, a message has none."""
    found = ctx.categories([message.id for message in messages])
    return {message.id: {"category": found.get(message.id)} for message in messages}


def previews(ctx: MailContext, messages: Sequence[Message]) -> dict[str, dict[str, object]]:
    """The snippets, by id."""
    return {
        key: {"snippet": excerpt(text, size=SNIPPET_CHARS) or None, **(HIDDEN_TEXT if hidden else {})}
        for key, (text, hidden, _) in ctx.source.previews(messages).items()
    }
