"""Where a send goes. Nothing here guesses: what could mean two recipients is refused."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pomona.api import IN_LIST, ToolError, handle_forms, handle_kind, json_list, quoted
from pomona_messages.lookup import MessagesContext, find_chat, names_of
from pomona_messages.models import Chat, ChatRow
from pomona_messages.store.database import MessagesStore
from pomona_messages.store.finding import IN_NANOSECONDS

SERVICES = {"imessage": "iMessage", "sms": "SMS", "rcs": "RCS"}
"""The only service types that scripts may name. `any`, as in a chat's GUID, is none."""

_ADDRESS = re.compile(r"[^@\s,;]+@[^@\s,;]+\.[^@\s,;]+")


@dataclass(frozen=True)
class Recipient:
    chat: Chat | None
    guid: str | None
    """Of the chat row to send to. Without it, the person is addressed."""
    handle: str | None
    """None for a group."""
    service: str
    described: str
    """For the user's approval: with every number and address."""

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.handle, *(self.chat.people if self.chat else ())])))

    @property
    def keys(self) -> list[str]:
        """What stays the same about it once a first message has made a chat."""
        return [self.chat.id] if self.chat and self.chat.is_group else self.people


def find_recipient(ctx: MessagesContext, chat: str | None, to: str | None, service: str | None) -> Recipient:
    if bool(chat) == bool(to):
        raise ToolError(
            "Name the recipient once.", "Pass either `chat` (a ref from apple_messages_list_chats) or `to`."
        )
    store = ctx.source.store
    if chat:
        found = find_chat(ctx, chat, exact=True)
        handles: Collection[str] = found.people
        rows = list(found.rows)
    else:
        handles = _handles(ctx, to or "")
        rows = _direct_rows(ctx, handles, to or "")
    row, last_service = _last_used(store, rows)
    conversation = store.roster().chats[row.pk] if row else None
    names = names_of(ctx, conversation.people if conversation else handles)

    def describe(handle: str) -> str:
        return f"{names[handle]} ({handle})" if handle in names else handle

    if row and conversation and conversation.is_group:
        if service:
            raise ToolError("A group's service cannot be chosen.", "Leave `service` out.")
        described = f"the group {quoted(conversation.shown_as(names))}: {', '.join(map(describe, conversation.people))}"
        return Recipient(conversation, row.guid, None, last_service or "iMessage", described)
    if not row and len(handles) > 1:
        raise ToolError(
            f"{quoted(to or '')} has several numbers or addresses, and no chat yet.",
            "Ask the user which, and pass it as `to`.",
            candidates=sorted(handles),
        )
    handle = row.members[0] if row else next(iter(handles))
    usual = last_service or ("SMS" if handle_kind(handle) == "shortcode" else "iMessage")
    # Through its chat, Messages itself would choose the service.
    guid = row.guid if row and not service else None
    return Recipient(conversation, guid, handle, SERVICES[service] if service else usual, describe(handle))


def _handles(ctx: MessagesContext, to: str) -> Collection[str]:
    """A number or an address stands for itself alone, and a name for all of a card's."""
    handle = ctx.source.store.normalised(to) or ""
    if handle_kind(handle) == "other":
        if handles := ctx.person(to).handles:
            return handles
        raise ToolError(
            f"No number or address is known for {quoted(to)}.", "Pass one as `to`, or a group's ref or name as `chat`."
        )
    if not _is_usable(handle) or to.count("@") > 1:
        raise ToolError(f"{quoted(to)} is not one whole number or address.", "Write it like +14155550123 or a@b.com.")
    return [handle]


def _is_usable(handle: str) -> bool:
    import phonenumbers

    if handle_kind(handle) == "email":
        return _ADDRESS.fullmatch(handle) is not None
    if handle_kind(handle) == "shortcode":
        return True
    try:
        reason = phonenumbers.is_possible_number_with_reason(phonenumbers.parse(handle))
    except phonenumbers.NumberParseException:
        return False
    return reason == phonenumbers.ValidationResult.IS_POSSIBLE  # a number without its area code is not


def _direct_rows(ctx: MessagesContext, handles: Collection[str], to: str) -> list[ChatRow]:
    """The one-to-one chats with these handles. A chat that is out of scope cannot be reached by its number either."""
    wanted = handle_forms(handles)
    chats = [chat for chat in ctx.source.containers() if not chat.is_group and not wanted.isdisjoint(chat.people)]
    if not all(chat.id in ctx.scope.containers for chat in chats) or not ctx.scope.allows(
        [chat.id for chat in chats], handles
    ):
        raise ToolError(
            f"{quoted(to)} is outside what this client may reach.", "Only the user can change the settings."
        )
    return [row for chat in chats for row in chat.rows if not wanted.isdisjoint(row.members)]


def _last_used(store: MessagesStore, rows: Sequence[ChatRow]) -> tuple[ChatRow | None, str | None]:
    """The row and the service of the last message that got through; or else the newest row."""
    by_pk = {row.pk: row for row in rows}
    found = store.query(
        f"""SELECT j.chat_id, {store.message.field("service")}
        FROM chat_message_join j JOIN message m ON m.ROWID = j.message_id
        WHERE j.chat_id {IN_LIST} AND IFNULL({store.message.field("error")}, 0) = 0 AND {store.not_event}
            AND (NOT m.is_from_me OR {store.message.field("is_sent", "1")})
        ORDER BY {IN_NANOSECONDS} DESC, m.ROWID DESC LIMIT 1""",
        [json_list(by_pk)],
    )
    if not found:
        return by_pk[max(by_pk)] if by_pk else None, None
    return by_pk[found[0][0]], SERVICES.get(str(found[0][1]).lower(), "iMessage")
