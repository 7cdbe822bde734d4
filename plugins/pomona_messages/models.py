"""Conversations and messages, and the constants of chat.db."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple
from urllib.parse import quote

from pomona.api import Attachment, Container, from_apple_time
from pomona_messages.decoders import Card, Edit

SURFACE = "messages"
CHAT_PREFIX = "chat:"
"""What tells a chat's id from a message's, in a ref."""

MAX_NAMED_MEMBERS = 4
GROUP_STYLE = 43
DIRECT_STYLE = 45
OBJECT = "\ufffc"
"""Stands in a message's text for each attachment."""
LINK_BALLOON = "com.apple.messages.URLBalloonProvider"
TRANSFER_COMPLETE = 5
SEND_LATER, SCHEDULE_PENDING = 2, 1

NANOSECONDS = 10**9
# Dates are seconds up to macOS 10.12 and nanoseconds since, and one store can hold both.
MAX_SECONDS_VALUE = 10**11

# Values of `associated_message_type`. Those below are messages of their own.
PLACED_STICKER = 1000
TAPBACKS = dict(enumerate(("love", "like", "dislike", "laugh", "emphasize", "question", "emoji", "sticker"), 2000))
REMOVAL_OFFSET = 1000
POLL_VOTE = 4000

TextSource = Literal["text", "attributedBody", "transcript", "none", "undecodable"]


def stored_time(value: object) -> datetime | None:
    if not isinstance(value, int | float) or not value:
        return None
    if abs(value) <= MAX_SECONDS_VALUE:
        return from_apple_time(value)
    seconds, rest = divmod(value, NANOSECONDS)
    whole = from_apple_time(seconds)
    return whole and whole + timedelta(microseconds=rest // 1000)


class ChatRow(NamedTuple):
    pk: int
    guid: str
    identifier: str
    name: str
    members: tuple[str, ...]
    is_group: bool
    filtered: bool


@dataclass(frozen=True, kw_only=True)
class Chat(Container):
    """A conversation as Messages shows it. The store has a row for each service and address that it has used."""

    rows: tuple[ChatRow, ...]
    given_name: str
    is_group: bool
    to_self: bool

    @property
    def pks(self) -> list[int]:
        return [row.pk for row in self.rows]

    @property
    def url(self) -> str:
        return f"sms://open?groupid={quote(self.rows[-1].identifier, safe='')}"

    def shown_as(self, names: Mapping[str, str]) -> str:
        if self.given_name or not self.people:
            return self.name
        if not self.is_group:
            return next((names[handle] for handle in self.people if handle in names), self.people[-1])
        members = list(dict.fromkeys(names.get(handle, handle) for handle in self.people))
        more = len(members) - MAX_NAMED_MEMBERS
        return ", ".join(members[:MAX_NAMED_MEMBERS]) + (f" and {more} more" if more > 0 else "")


class Reaction(NamedTuple):
    kind: str
    """A tapback's name, or its emoji."""
    sender: str | None
    """None is the user."""
    part: int
    date: datetime | None


class Event(NamedTuple):
    """Something that happened in a chat, such as `added` (a person) or `renamed` (to a name)."""

    kind: str
    person: str | None = None
    name: str | None = None


@dataclass(kw_only=True, slots=True)
class Message:
    pk: int
    id: str
    date: datetime | None
    chats: tuple[Chat, ...]
    from_me: bool
    handle: str | None
    """The sender. On the user's own message it is the recipient, or None in a group."""
    own_handle: str | None
    service: str | None
    text: str
    text_source: TextSource
    subject: str | None = None
    attachments: tuple[Attachment, ...] = ()
    card: Card | None = None
    event: Event | None = None
    reaction: str | None = None
    """Set on a row that is a reaction to the message `target`."""
    target: str | None = None
    reply_to: str | None = None
    edited: datetime | None = None
    edits: tuple[Edit, ...] = ()
    unsent: Literal["all", "part"] | None = None
    codes: tuple[str, ...] = ()
    """What Messages has recognised as one-time codes."""
    mentions: tuple[str, ...] = ()
    is_audio: bool = False
    unread: bool = False
    status: Literal["failed", "scheduled", "read", "delivered", "sent", "sending"] | None = None
    """Of the user's own message."""
    error: int | None = None
    problem: str | None = None

    @property
    def sender(self) -> str | None:
        return None if self.from_me else self.handle

    @property
    def containers(self) -> tuple[str, ...]:
        return tuple(chat.id for chat in self.chats)

    @property
    def people(self) -> tuple[str, ...]:
        """Everyone whom it involves, but for the user."""
        members = (member for chat in self.chats for member in chat.people)
        return tuple(dict.fromkeys(filter(None, (self.handle, *members, self.event and self.event.person))))

    @property
    def url(self) -> str:
        return f"sms://open?message-guid={quote(self.id, safe='')}"
