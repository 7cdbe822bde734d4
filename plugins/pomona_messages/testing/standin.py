"""A model of Messages for the scripts to run against: the dictionary of macOS 26, with its reported quirks.

Tests call them up through `memory`: `unknown_chats` (stored GUIDs that the app does not resolve), `no_imessage`
(handles), `services` (those that are switched on), `slow` (no row appears), `misroute` (a group send goes nowhere)
and `decomposes` (the text is stored as NFD).
"""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from pomona.testing import ScriptApp, ScriptError, ScriptObject
from pomona_messages.lookup import CHAT_REF
from pomona_messages.scripting import APP
from pomona_messages.store.database import STORE_PATH
from pomona_messages.testing.builder import Attached, MessagesBuilder

WRONG_TYPE = -1700
NOT_DELIVERED = 22


@dataclass
class Chat(ScriptObject):
    term = "chat"
    read_only = ("id",)

    id: str
    service: str
    identifier: str


@dataclass
class Participant(ScriptObject):
    term = "participant"

    service: str
    handle: str


@dataclass
class Account(ScriptObject):
    term = "account"
    read_only = ("service type", "enabled")
    elements: ClassVar[Mapping[str, str]] = {"participants": "participant"}

    service_type: str
    enabled: bool

    def by_name(self, plural: str, wanted: object) -> ScriptObject:
        """Messages makes a participant of whatever handle it is asked for."""
        return Participant(self.service_type, str(wanted))


class MessagesApp(ScriptApp):
    app = APP
    classes = (Chat, Participant, Account)
    elements: ClassVar[Mapping[str, str]] = {"chats": "chat", "accounts": "account"}
    commands: ClassVar[Mapping[str, tuple[str, ...]]] = {"send": ("to",)}

    @property
    def accounts(self) -> list[Account]:
        enabled = self.memory.get("services", ["iMessage", "SMS"])
        return [Account(service, service in enabled) for service in ("SMS", "iMessage", "RCS")]

    @property
    def chats(self) -> list[Chat]:
        with closing(MessagesBuilder(self.home)) as builder:
            rows = builder.db.execute("SELECT guid, service_name, chat_identifier FROM chat").fetchall()
        return [Chat(*row) for row in rows if row[0] not in self.memory.get("unknown_chats", ())]

    def send(self, content: object, named: dict[str, Any]) -> None:
        to = named["to"]
        if not isinstance(content, str | Path) or not isinstance(to, Chat | Participant):
            raise ScriptError(WRONG_TYPE, "Can't convert types.")
        self.memory.setdefault("sent", []).append(
            {"to": to.id if isinstance(to, Chat) else f"{to.service}:{to.handle}", "content": str(content)}
        )
        outside_sandbox = isinstance(content, Path) and not content.is_relative_to(self.home / STORE_PATH.parent)
        if self.memory.get("slow") or outside_sandbox:
            return
        with closing(MessagesBuilder(self.home)) as builder, builder:
            if self.memory.get("misroute"):
                builder.add_message(None, service="SMS")
                return
            chat = CHAT_REF + to.id if isinstance(to, Chat) else builder.add_chat(to.handle, service=to.service)
            handle = to.identifier if isinstance(to, Chat) else to.handle
            fails = to.service == "iMessage" and handle in self.memory.get("no_imessage", ())
            state: dict[str, Any] = {"error": NOT_DELIVERED * fails, "is_sent": not fails, "is_delivered": 0}
            if isinstance(content, Path):
                builder.add_message(chat, attachments=[Attached(content.name, content.read_bytes())], **state)
            else:
                nfd = self.memory.get("decomposes")
                builder.add_message(chat, unicodedata.normalize("NFD", content) if nfd else content, **state)
