"""The last message and the category of each conversation, within a client's scope."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from pomona.api import Category, Selection
from pomona_messages.lookup import MessagesContext, finder
from pomona_messages.models import Chat
from pomona_messages.store.finding import Criteria, latest_first, newest_in_chats

Lasts = Sequence[tuple[Chat, int]]
"""Chats, each with the row number of a message."""


def last_messages(ctx: MessagesContext, selection: Selection) -> Lasts:
    """The latest first. A chat that has nothing but excluded categories is left out."""
    store = ctx.source.store
    lasts = newest_in_chats(store, selection.exclude_people)
    lasts = [(chat, pk) for chat, pk in lasts if selection.allows([chat.id], chat.people)]
    if not selection.exclude_categories:
        return lasts
    guids = store.guids([pk for _, pk in lasts])
    allowed = ctx.in_allowed_categories(list(guids.values()))
    hidden = {chat.id for chat, pk in lasts if guids.get(pk) not in allowed}
    return latest_first(store, [*(each for each in lasts if each[0].id not in hidden), *_last_in(ctx, hidden)])


def chat_categories(ctx: MessagesContext, lasts: Lasts) -> dict[str, Category]:
    """By id: that of the last message that the user received there. To answer a shop does not make it a person."""
    standings = ctx.source.standings
    sorter = ctx.scope.visible.sorter
    plain = sorter is not None and not sorter.overruled and Category.PERSON not in ctx.scope.visible.exclude_categories
    found = {
        chat.id: Category.PERSON for chat, _ in lasts if plain and chat.people and standings.known >= set(chat.people)
    }
    others = {chat.id: pk for chat, pk in lasts if chat.id not in found}
    others |= {chat.id: pk for chat, pk in _last_in(ctx, others, from_me=False)}
    guids = ctx.source.store.guids(list(others.values()))
    categories = ctx.categories(list(guids.values()))
    return found | {key: category for key, pk in others.items() if (category := categories.get(guids.get(pk, "")))}


def _last_in(ctx: MessagesContext, ids: Collection[str], from_me: bool | None = None) -> Lasts:
    if not ids:
        return []
    store, selection = ctx.source.store, replace(ctx.scope.visible, include=frozenset(ids))
    chats, rows = store.roster().chats, finder(ctx, Criteria(selection=selection, from_me=from_me)).last_in_chats()
    return latest_first(store, [(chats[row], pk) for row, pk in rows if row in chats and chats[row].id in ids])
