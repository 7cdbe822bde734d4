"""Messages often stores a shared link twice: the text or a first preview, and shortly after it another preview."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from pomona.api import IN_LIST, json_list
from pomona_messages.models import Message, stored_time
from pomona_messages.store.content import read_messages
from pomona_messages.store.database import MessagesStore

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


def repeated(store: MessagesStore, previews: Collection[int]) -> set[int]:
    """Those of the messages with a preview that only repeat a link. Few need decoding, and each of those only once."""
    before = {each.pk: each.earlier[0] for each in store.neighbours(previews, 1) if each.earlier}
    if not before:
        return set()
    sizes = ", ".join(f"length({store.message.field(name)})" for name in ("text", "attributedBody", "payload_data"))
    sql = f"SELECT ROWID, date, is_from_me, handle_id, guid, {sizes} FROM message m WHERE ROWID {IN_LIST}"
    rows = {row[0]: tuple(row)[1:] for row in store.query(sql, [json_list({*before, *before.values()})])}
    pairs = {
        pk: (rows[pk], rows[earlier])
        for pk, earlier in before.items()
        if pk in rows and earlier in rows and _close(rows[pk][0], rows[earlier][0])
    }
    unknown = [pk for pk, pair in pairs.items() if pair not in store.link_repeats]
    messages = read_messages(store, {*unknown, *map(before.__getitem__, unknown)})
    for pk in unknown:
        if pk in messages and before[pk] in messages:
            store.link_repeats[pairs[pk]] = repeats(messages[pk], messages[before[pk]])
    return {pk for pk, pair in pairs.items() if store.link_repeats.get(pair)}


def _close(one: object, other: object) -> bool:
    first, second = stored_time(one), stored_time(other)
    return bool(first and second and abs(first - second) <= REPEAT_WITHIN)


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
