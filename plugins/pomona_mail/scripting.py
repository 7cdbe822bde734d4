"""The scripts, and how mailboxes and messages are named to them."""

from __future__ import annotations

from pomona.api import App, scripts_in
from pomona_mail.models import Mailbox, Message

APP = App("Mail", "com.apple.mail")

_script = scripts_in("pomona_mail", APP, shared="shared")
LIBRARY, NEWEST, FIND, SOURCE = map(_script, ("library", "newest", "find", "source"))
DRAFT, HAS_MAILBOX = map(_script, ("draft", "has_mailbox"))
FLAGS = _script("flags", "write")
MOVE = _script("move", "write")
DELETE = _script("delete", "write")
CREATE_MAILBOX = _script("create_mailbox", "write")
CHECK = _script("check", "write")
COMPOSE = _script("compose", "draft")
SEND = _script("send", "send")


def place(mailbox: Mailbox) -> dict[str, object]:
    return {"account": None if mailbox.is_local else mailbox.account.id, "path": mailbox.segments}


def target(message: Message, message_id: str, mailbox: Mailbox | None = None) -> dict[str, object]:
    """A message in one of its mailboxes, with what the script checks before it touches it."""
    return {
        "place": place(mailbox or message.mailboxes[0]),
        "id": message.rowid,
        "messageId": message_id,
        "subject": message.subject,
        "received": int(message.received.timestamp()) if message.received else None,
    }
