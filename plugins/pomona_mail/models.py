"""Mailboxes and messages, apart from where they were read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from pomona.api import Account, Container, DateRange, Participant, Person, Selection

SURFACE = "mail"
LOCAL_ACCOUNT = "On My Mac"
MAX_LINKED_ID_CHARS = 300


class Role(StrEnum):
    """What a mailbox is for, whatever its name. A message in several is shown in the first."""

    INBOX = "inbox"
    DRAFTS = "drafts"
    SENT = "sent"
    OUTBOX = "outbox"
    JUNK = "junk"
    TRASH = "trash"
    ARCHIVE = "archive"
    FLAGGED = "flagged"
    IMPORTANT = "important"
    ALL = "all mail"


@dataclass(frozen=True, kw_only=True)
class Mailbox(Container):
    account: Account
    segments: tuple[str, ...]
    role: Role | None = None
    rowid: int | None = None
    """None for one that has never held a message, or that only holds other mailboxes."""
    folder: Path | None = None

    @property
    def is_local(self) -> bool:
        return self.account.name == LOCAL_ACCOUNT


@dataclass(slots=True, kw_only=True)
class Message:
    """What Mail knows of a message without opening its file."""

    id: str
    rowid: int
    """Also its file's name, and its id in Apple Events. A move changes it."""
    subject: str
    people: tuple[Participant, ...]
    """With the roles `from`, `to`, `cc` and `bcc`."""
    received: datetime | None
    sent: datetime | None
    read: bool
    flagged: bool
    home: Mailbox
    """The mailbox that holds its file."""
    mailboxes: tuple[Mailbox, ...]
    """Its Gmail labels, if any, then `home`."""
    message_id: str = ""
    """The header, without its brackets."""
    copy_of: str | None = None
    conversation: int | None = None
    size: int | None = None
    summary: str = ""
    has_attachment: bool = False
    from_list: bool = False
    sender_row: int | None = None
    sorted_as: int | None = None
    """Mail's own category: Primary, Transactions, Updates or Promotions, from 0 to 3."""

    @property
    def date(self) -> datetime | None:
        return self.received or self.sent

    @property
    def sender(self) -> Participant | None:
        return self.people[0] if self.people and self.people[0].role == "from" else None

    @property
    def containers(self) -> tuple[str, ...]:
        return tuple([mailbox.id for mailbox in self.mailboxes])

    @property
    def handles(self) -> list[str]:
        return [person.handle for person in self.people]

    @property
    def is_draft(self) -> bool:
        return self.is_in(Role.DRAFTS)

    @property
    def from_me(self) -> bool:
        """Whether the user sent it. Junk often forges the user's own address."""
        roles = [mailbox.role for mailbox in self.mailboxes]
        if Role.DRAFTS in roles or Role.JUNK in roles:
            return False
        return Role.SENT in roles or bool(self.sender and self.sender.handle in self.home.account.aliases)

    def is_in(self, role: Role) -> bool:
        return any(mailbox.role is role for mailbox in self.mailboxes)


class Party(NamedTuple):
    """Whom `sender` or `recipient` names: anyone with one of `addresses`, or with `text` in their name or address."""

    text: str = ""
    addresses: frozenset[str] = frozenset()

    @property
    def only_address(self) -> str | None:
        return next(iter(self.addresses)) if len(self.addresses) == 1 and not self.text else None


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """Which messages a call asks for. Texts match as parts, apart from case and accents."""

    selection: Selection
    dates: DateRange = field(default_factory=DateRange)
    text: str = ""
    """In the subject, or the sender's name or address."""
    subject: str = ""
    sender: Party | None = None
    recipient: Party | None = None
    person: Person | None = None
    unread: bool = False
    flagged: bool = False
    has_attachment: bool | None = None
    conversation: int | None = None
    rowids: Sequence[int] | None = None


class Counts(NamedTuple):
    total: int
    unread: int


def deep_link(message_id: str) -> str | None:
    """The URL that opens a message in Mail."""
    return f"message://%3C{quote(message_id, safe='@+=$!')}%3E" if 0 < len(message_id) <= MAX_LINKED_ID_CHARS else None
