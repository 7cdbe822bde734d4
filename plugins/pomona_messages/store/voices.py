"""Who wrote a message. The sender's handle and the user's answers decide that before any wording does."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from pomona.api import (
    IN_LIST,
    TEMPLATE_SAMPLE,
    Category,
    gives_a_code,
    handle_kind,
    json_list,
    machine_kind,
    repeats_a_template,
)
from pomona_messages.models import Chat, Message
from pomona_messages.store.content import read_messages
from pomona_messages.store.database import MessagesStore, numbers

# A chat in which the user has written more than this is a conversation, whatever they wrote.
MAX_KEYWORD_REPLIES = 3

# China's 106 gateways and 95 service lines, and RCS agents.
_GATEWAY = re.compile(r"\+?(?:86|1)?(?:106\d{5,}|95\d{3,6})|.*@rbm\.goog")
_TOLL_FREE = re.compile(r"\+18(00|33|44|55|66|77|88)\d{7}")
_KEYWORD = re.compile(r"(?i:stop|unsubscribe|td|退订)|HELP|CONFIRM|[YNCTR\d]")
_BOILERPLATE = re.compile(
    r"^【.{2,20}】|【.{2,20}】$|退订|拒收请回|\b(?i:reply|text|txt|send) ['\"“]?(?:STOP|HELP|[YC\d] to)\b"
    r"|\bSTOP ?(?:to|2|=)|(?i:data rates|do not reply|(?:not|never|n't) share (?:this|it|the|your))"
)
_SIGNED = re.compile(r"\[[^]]{2,25}\]|(?:[A-Z][\w&'.-]* ?){1,4}: ")


class Standings(NamedTuple):
    """What the store as a whole says of its senders."""

    answered: frozenset[str]
    """The ids of the chats that the user has written in."""
    known: frozenset[str]
    """The humans whom the user has written to, or has a card for."""
    repeating: frozenset[str]

    def of_chat(self, chat: Chat) -> tuple[object, ...]:
        """All of this that the categories in a chat depend on."""
        if chat.id in self.answered:
            return ()
        return tuple((handle in self.known, handle in self.repeating) for handle in chat.people)


class Voices:
    def __init__(self, store: MessagesStore) -> None:
        self._store = store
        self._keywords: dict[tuple[str, str], bool] = {}
        self._repeats: dict[tuple[str, str], bool] = {}
        self._kept: tuple[object, Standings] | None = None

    def standings(self, carded: frozenset[str]) -> Standings:
        state, kept = (self._store.stamp(), carded), self._kept
        if kept is None or kept[0] != state:
            kept = self._kept = state, self._read(carded)
        return kept[1]

    def _read(self, carded: frozenset[str]) -> Standings:
        roster = self._store.roster()
        sql = f"""SELECT value, (SELECT group_concat(message_id) FROM (
                      SELECT j.message_id FROM chat_message_join j CROSS JOIN message m ON m.ROWID = j.message_id
                      WHERE j.chat_id = chats.value AND m.is_from_me AND {self._store.not_event}
                      LIMIT {MAX_KEYWORD_REPLIES + 1})) FROM json_each(?) chats"""
        humans = [pk for pk, chat in roster.chats.items() if not all(map(is_business, chat.people))]
        replies = self._store.query(sql, [json_list(humans)]) if humans else []
        answered = [
            roster.chats[pk] for pk, sent in replies if sent and not self._only_keywords(roster.chats[pk], sent)
        ]
        known = {handle for chat in answered for handle in chat.people}
        known.update(carded.intersection(roster.handles.values()))
        known.update(handle for chat in roster.chats.values() if chat.to_self for handle in chat.people)
        others = [pk for pk, handle in roster.handles.items() if handle not in known and not is_business(handle)]
        return Standings(
            frozenset(chat.id for chat in answered),
            frozenset(handle for handle in known if not is_business(handle)),
            self._repeating(others),
        )

    def _only_keywords(self, chat: Chat, sent: str) -> bool:
        """To answer a shop with STOP is not to know it."""
        if chat.is_group or len(numbers(sent)) > MAX_KEYWORD_REPLIES:
            return False
        if (chat.id, sent) not in self._keywords:
            messages = read_messages(self._store, numbers(sent)).values()
            self._keywords[chat.id, sent] = all(_KEYWORD.fullmatch(each.text.strip()) for each in messages)
        return self._keywords[chat.id, sent]

    def _repeating(self, pks: Collection[int]) -> frozenset[str]:
        sql = f"""SELECT h.ROWID, (SELECT group_concat(pk) FROM (SELECT m.ROWID AS pk FROM message m
                      WHERE m.handle_id = h.ROWID AND NOT m.is_from_me ORDER BY m.date LIMIT {TEMPLATE_SAMPLE}))
                  FROM handle h WHERE h.ROWID {IN_LIST}"""
        handles = self._store.roster().handles
        samples = [(handles[pk], first) for pk, first in self._store.query(sql, [json_list(pks)]) if pk in handles]
        samples = [each for each in samples if len(numbers(each[1])) > 1]
        for sample in samples:
            if sample not in self._repeats:
                messages = read_messages(self._store, numbers(sample[1])).values()
                self._repeats[sample] = repeats_a_template(each.text for each in messages)
        return frozenset(sample[0] for sample in samples if self._repeats[sample])


def is_business(handle: str) -> bool:
    """Short codes and names in place of a number belong to no human."""
    return handle_kind(handle) in ("shortcode", "other") or bool(_GATEWAY.fullmatch(handle))


def category_of(message: Message, standings: Standings) -> Category:
    handle, text = message.handle or "", message.text
    if message.from_me or handle in standings.known:
        return Category.PERSON
    if not (handle and is_business(handle)):
        if any(chat.id in standings.answered or chat.to_self for chat in message.chats):
            return Category.PERSON
        if any(chat.is_group for chat in message.chats) or not _reads_as_a_machine(message, standings):
            return Category.STRANGER
    return Category.CODE if message.codes else machine_kind("", text)


def _reads_as_a_machine(message: Message, standings: Standings) -> bool:
    """For an ordinary number that the user has never answered."""
    handle, text = message.handle or "", message.text.strip()
    if handle in standings.repeating or _TOLL_FREE.fullmatch(handle) or _BOILERPLATE.search(text):
        return True
    if any(chat.hidden for chat in message.chats) or gives_a_code(text, surely_a_machine=False):
        return True
    return (gives_a_code(text) and "your" in text.lower()) or bool(
        _SIGNED.match(text) and re.search(r"\d{3}|://", text)
    )
