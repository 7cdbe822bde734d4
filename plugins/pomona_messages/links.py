"""Messages often stores a shared link twice: the text or a first preview, and shortly after it another preview."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from pomona_messages.content import read_messages
from pomona_messages.models import Message
from pomona_messages.store import MessagesStore

REPEAT_WITHIN = timedelta(seconds=90)


def repeats(message: Message, previous: Message) -> bool:
    """Whether `message` is nothing but a preview of a link that its sender gave in the message before."""
    if not (message.card and message.card.url and message.date and previous.date) or message.attachments:
        return False
    url = message.card.url.rstrip("/")
    given = [*previous.text.split(), previous.card.url or "" if previous.card else ""]
    return (
        (message.from_me, message.sender, message.containers)
        == (previous.from_me, previous.sender, previous.containers)
        and abs(message.date - previous.date) <= REPEAT_WITHIN
        and message.text.strip().rstrip("/") in ("", url)
        and url in (word.rstrip("/.,!?") for word in given)
    )


def merged(store: MessagesStore, messages: list[Message]) -> list[Message]:
    """Without the repeats. The message that stays gets the preview, if it has none."""
    sides = store.neighbours([each.pk for each in messages if each.card and each.card.url], 1)
    before = {each.pk: each.earlier[0] for each in sides if each.earlier}
    previous = read_messages(store, list(before.values()))
    kept = {message.pk: message for message in messages}
    for message in messages:
        if (pk := before.get(message.pk, 0)) in previous and repeats(message, previous[pk]):
            del kept[message.pk]
            if pk in kept and not kept[pk].card:
                kept[pk] = replace(kept[pk], card=message.card)
    return list(kept.values())
