"""Mail through Apple Events, for when its store is denied: accounts, mailboxes and the newest messages."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from email.utils import parseaddr
from typing import Any

from pomona.api import (
    FULL_DISK_ACCESS,
    Account,
    AppleEvents,
    Entry,
    Participant,
    Selection,
    StoreState,
    UnavailableError,
    fold,
)
from pomona_mail import scripting
from pomona_mail.decoders.quotes import is_forward
from pomona_mail.models import LOCAL_ACCOUNT, Mailbox, Message, Role
from pomona_mail.source import MailReader
from pomona_mail.store.content import Content, File
from pomona_mail.store.envelope import MailStore
from pomona_mail.store.mailboxes import GMAIL_ROLES, make_mailbox
from pomona_mail.store.schema import ID


class AppSource(MailReader):
    searchable = False
    names_everyone = True
    lacks = "It gives accounts, mailboxes and their newest messages, and no search, filters, threads or unread counts."

    def __init__(self, events: AppleEvents) -> None:
        self._events = events

    @property
    def store(self) -> MailStore:
        raise _needs_store("Searching, filtering, grouping and threads need Mail's store.")

    def stamp(self) -> Hashable:
        return json.dumps(self._library())

    def containers(self) -> list[Mailbox]:
        library = self._library()
        owners = [
            (Account(each["id"], each["name"], tuple(map(str.lower, each["addresses"]))), each["mailboxes"])
            for each in library["accounts"]
        ]
        owners.append((Account("local", LOCAL_ACCOUNT), library["local"]))
        return [make_mailbox(account, tuple(path), {}) for account, paths in owners for path in paths]

    def entries(self) -> list[Entry]:
        return []

    def by_ids(self, ids: Sequence[str]) -> list[Message]:
        return [message for key in ids for message in self.successors(key)]

    def successors(self, key: str) -> list[Message]:
        match = ID.fullmatch(key)
        found = self._events.snapshot(scripting.FIND, {"id": int(match[1])}) if match else None
        if not match or not found:
            return []
        place = (found["account"] or "local", tuple(found["path"]))
        boxes = [box for box in self.containers() if (box.account.id, box.segments) == place]
        messages = [message_from(found, box) for box in boxes]
        return [replace(message, id=key) for message in messages if key.startswith(message.id)]

    def heads(self, selection: Selection, count: int) -> tuple[list[Message], int]:
        """Up to `count` of each selected mailbox, newest first, and how many they hold in all."""
        boxes = [box for box in self.containers() if selection.allows([box.id])]
        values = {"count": count, "recipients": bool(selection.exclude_people)}
        found = [self._events.snapshot(scripting.NEWEST, {"place": scripting.place(box), **values}) for box in boxes]
        messages = [
            message_from(fields, box) for box, each in zip(boxes, found, strict=True) for fields in each["messages"]
        ]
        messages = [message for message in messages if selection.allows(message.containers, message.handles)]
        if people := selection.exclude_people:  # each look inside costs an Apple Event
            forwards = self.contents(message for message in messages if is_forward(message.subject))
            barred = {each.message.id for each in forwards if not people.isdisjoint(each.quoted)}
            messages = [message for message in messages if message.id not in barred]
        messages.sort(key=lambda message: message.received.timestamp() if message.received else 0, reverse=True)
        return messages, sum(each["total"] for each in found)

    def check_scope(self, visible: Selection) -> None:
        """Mail does not tell a message's Gmail labels, so it cannot be kept out by one."""
        boxes = self.containers()
        gmail = {box.account for box in boxes if GMAIL_ROLES.get(fold(box.name)) is Role.ALL}
        hidden = {box.account for box in boxes if box.id in visible.exclude}
        if gmail & hidden & {box.account for box in boxes if visible.allows([box.id])}:
            raise _needs_store("The settings exclude a Gmail label, which only Mail's store can apply.")

    def contents(self, messages: Iterable[Message]) -> Iterator[Content]:
        for message in messages:
            source = self._events.snapshot(scripting.SOURCE, {"target": scripting.target(message, message.message_id)})
            yield Content(message, source.encode(errors="replace") if source else None)

    def files(self, content: Content) -> list[File]:
        return content.files()

    def _library(self) -> Any:
        return self._events.snapshot(scripting.LIBRARY, {"mailboxes": True})


def message_from(fields: Mapping[str, Any], mailbox: Mailbox) -> Message:
    """A message as a script describes it."""
    name, address = parseaddr(fields["sender"] or "")
    people = [Participant(address.lower(), name, "from")] if address else []
    people += [
        Participant(each.lower(), "", role) for role in ("to", "cc", "bcc") for each in fields.get(role, ()) if each
    ]
    return Message(
        id=short_id(fields),
        rowid=fields["id"],
        subject=fields["subject"] or "",
        people=tuple(people),
        received=datetime.fromisoformat(fields["received"]) if fields["received"] else None,
        sent=None,
        read=fields["read"],
        flagged=fields["flagged"],
        home=mailbox,
        mailboxes=(mailbox,),
        message_id=(fields["messageId"] or "").strip("<>"),
    )


def short_id(fields: Mapping[str, Any]) -> str:
    """The start of the id that the store would give, which the store accepts too."""
    received = int(datetime.fromisoformat(fields["received"]).timestamp()) if fields["received"] else 0
    return f"{fields['id']}-{received & 0xFFFFFFFF:08x}"


def _needs_store(reason: str) -> UnavailableError:
    return UnavailableError(StoreState.DENIED, reason, FULL_DISK_ACCESS.hint)
