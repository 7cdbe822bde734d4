"""Finding the message, chat or person that a call names, within the caller's scope."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import cast

from pomona.api import Context, NotFoundError, Person, ToolError, fold, handle_forms, handle_kind, quoted, similar
from pomona_messages.models import CHAT_PREFIX, SURFACE, Chat, Message
from pomona_messages.settings import MessagesSettings
from pomona_messages.source import MessagesSource
from pomona_messages.store.content import read_messages
from pomona_messages.store.finding import Criteria, Finder

MAX_CANDIDATES = 10
SAME_LAST_DIGITS = 7
CHAT_REF = f"{SURFACE}:{CHAT_PREFIX}"
CUPERTINO_CHAT_REF = "mc1:"

MessagesContext = Context[MessagesSource, MessagesSettings]


def visible_chats(ctx: MessagesContext) -> list[Chat]:
    return cast("list[Chat]", list(ctx.scope.containers.values()))


def visible_messages(ctx: MessagesContext, pks: Collection[int]) -> list[Message]:
    messages = read_messages(ctx.source.store, pks).values()
    placed = [message for message in messages if ctx.scope.allows(message.containers, message.people)]
    allowed = ctx.in_allowed_categories([message.id for message in placed])
    return [message for message in placed if message.id in allowed]


def finder(ctx: MessagesContext, criteria: Criteria) -> Finder:
    return Finder(ctx.source.store, replace(criteria, known=ctx.source.standings.known))


def find_message(ctx: MessagesContext, ref: str) -> Message:
    found = visible_messages(ctx, ctx.source.store.pks([ctx.item_id(ref)]))
    if not found:
        raise NotFoundError(ref)
    return found[0]


def find_chat(ctx: MessagesContext, chat: str, *, exact: bool = False) -> Chat:
    """By ref, by a group's name, or by the other person. Unless `exact`, a part of a group's name will do."""
    chats, given = visible_chats(ctx), chat.strip()
    guid = given.removeprefix(CHAT_REF).removeprefix(CUPERTINO_CHAT_REF)
    if found := [each for each in chats for row in each.rows if row.guid == guid]:
        return found[0]
    if given.startswith((f"{SURFACE}:", CUPERTINO_CHAT_REF)):
        raise NotFoundError(given)
    if not (wanted := fold(given)):
        raise ToolError("`chat` is empty.", "Give a ref or a name from apple_messages_list_chats.")
    named = [(fold(each.given_name), each) for each in chats if each.given_name]
    found = [each for name, each in named if name == wanted]
    if not found or exact:  # a stranger can name a group after one of the user's friends
        found += [each for each in direct_chats(ctx, ctx.person(given).handles) if each not in found]
    if not found and not exact:
        ctx.echo(person=None)
        found = [each for name, each in named if wanted in name]
    if len(found) > 1 and not exact:
        found = [each for each in found if not each.hidden] or found
    if len(found) == 1:
        return found[0]
    candidates = brief_chats(ctx, (found or similar(wanted, named))[:MAX_CANDIDATES])
    if found:
        hint = "Pass the ref of one of the candidates. `person` covers all chats with someone."
        raise ToolError(f"{len(found)} chats match {quoted(given)}.", hint, candidates=candidates)
    raise ToolError(
        f"No chat matches {quoted(given)}.", "apple_messages_list_chats lists them.", candidates=candidates or None
    )


def direct_chats(ctx: MessagesContext, handles: Collection[str]) -> list[Chat]:
    wanted = handle_forms(handles)
    return [chat for chat in visible_chats(ctx) if not chat.is_group and not wanted.isdisjoint(chat.people)]


def handles_of(ctx: MessagesContext, who: str) -> frozenset[str]:
    """All of a person's handles: those on their card, and those that Messages knows to be the same person's."""
    person: Person = ctx.person(who)
    # A business can have a name in place of a number.
    handles = person.handles or frozenset([ctx.source.store.normalised(who) or ""])
    handles = handle_forms(handles) | _shown_as(ctx, person)
    same = frozenset(handle for chat in direct_chats(ctx, handles) for handle in chat.people)
    if not person.handles and not same:
        raise ToolError(
            f"No number or address is known for {quoted(who)}, and Messages stores no names.",
            "Pass a number or an address. Names need Contacts: apple_diagnostics says whether it can be read.",
        )
    return handles | same


def _shown_as(ctx: MessagesContext, person: Person) -> set[str]:
    """A foreign number that a card has without its country code gets the card's name, and so is theirs."""
    endings = tuple(handle[-SAME_LAST_DIGITS:] for handle in person.handles if handle_kind(handle) == "phone")
    if not person.ref or not endings:
        return set()
    alike = {handle for handle in ctx.source.store.roster().handles.values() if handle.endswith(endings)}
    return {handle for handle, name in ctx.names(alike - person.handles).items() if name == person.name}


def names_of(ctx: MessagesContext, handles: Collection[str | None]) -> Mapping[str, str]:
    wanted = {handle for handle in handles if handle and handle_kind(handle) != "other"}
    return ctx.names(wanted) if wanted and ctx.settings.resolve_contacts else {}


def chat_ref(chat: Chat) -> str:
    return CHAT_REF + chat.id


def brief_chats(ctx: MessagesContext, chats: Sequence[Chat]) -> list[dict[str, object]]:
    names = names_of(ctx, [handle for chat in chats for handle in chat.people])
    return [{"ref": chat_ref(chat), "title": chat.shown_as(names), "group": chat.is_group or None} for chat in chats]
