"""Telling the user from other people."""

from __future__ import annotations

from dataclasses import dataclass

from pomona.api import IndexedItem, Participant, Query, fold, word_parts, words
from pomona_discover.memo import Memo
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author

SENT_SAMPLE = 200

_users: Memo[User] = Memo()


@dataclass(frozen=True)
class User:
    handles: frozenset[str]
    first_names: frozenset[str]

    @classmethod
    def of(cls, ctx: DiscoverContext) -> User:
        """By their card and by what they sent: many have no card, or one that lacks an address."""
        return _users.get(ctx, lambda: cls._read(ctx))

    @classmethod
    def _read(cls, ctx: DiscoverContext) -> User:
        card = ctx.me()
        sent = (ctx.library.items(Query(surfaces=[name], labels=["sent"]), SENT_SAMPLE) for name in ctx.surfaces)
        senders = {writer for items in sent for item in items if (writer := author(item))}
        names = [card.name if card else "", *(each.name for each in senders)]
        handles = {each.handle for each in senders}.union(card.handles if card else ())
        return cls(frozenset(handles), frozenset(filter(None, map(first_name, names))) - {"me"})

    def others(self, item: IndexedItem) -> list[Participant]:
        return list({each.handle: each for each in item.people if each.handle not in self.handles}.values())

    def is_named_in(self, text: str) -> bool:
        return any(self.first_names.intersection([word, *word_parts(word)]) for word in words(fold(text)))


def first_name(name: str) -> str:
    """Folded. Of "Hale, Robin" too."""
    return fold(name.rpartition(",")[2]).partition(" ")[0]
