"""Messages answers a send with nothing. Only chat.db tells what became of it."""

from __future__ import annotations

import time
import unicodedata

from pomona_messages.models import OBJECT, Message
from pomona_messages.store.content import read_messages
from pomona_messages.store.database import MessagesStore
from pomona_messages.writes.recipients import Recipient

POLL_SECONDS = 0.1


class Watch:
    """Make it just before a send, and it looks for that send among the user's later rows."""

    def __init__(self, store: MessagesStore, recipient: Recipient, text: str | None, file_name: str | None) -> None:
        self._store = store
        self._recipient = recipient
        self._text = text and _comparable(text)
        self._file_name = file_name and _comparable(file_name)
        self._last_row = store.query("SELECT IFNULL(max(ROWID), 0) FROM message")[0][0]

    def outcome(self, seconds: float) -> Message | None:
        """The message, once it has gone out or failed, or as it stands after `seconds`."""
        deadline = time.monotonic() + seconds
        while True:
            # Never by order alone: the user's phone writes here too.
            found = next((each for each in self._new() if self._is_for_recipient(each) and self._says_it(each)), None)
            if (found and found.status != "sending") or time.monotonic() >= deadline:
                return found
            time.sleep(POLL_SECONDS)

    def went_nowhere(self) -> bool:
        """A group send that Messages could not route leaves an empty row in no chat."""
        strays = (each for each in self._new() if not each.chats and not each.event and not each.reaction)
        return self._recipient.handle is None and any(not each.text and not each.attachments for each in strays)

    def _new(self) -> list[Message]:
        rows = self._store.query("SELECT ROWID FROM message WHERE ROWID > ? AND +is_from_me", [self._last_row])
        return list(read_messages(self._store, [row[0] for row in rows]).values())

    def _is_for_recipient(self, message: Message) -> bool:
        keys = set(self._recipient.keys)
        if self._recipient.handle is None:
            return any(row.guid in keys for chat in message.chats for row in chat.rows)
        return not any(chat.is_group for chat in message.chats) and not keys.isdisjoint(message.people)

    def _says_it(self, message: Message) -> bool:
        if self._file_name:
            return any(_comparable(each.name) == self._file_name for each in message.attachments)
        return bool(message.text) and _comparable(message.text) == self._text


def _comparable(text: str) -> str:
    """Messages may store another normal form than it was given, and trims the ends."""
    return " ".join(unicodedata.normalize("NFC", text).replace(OBJECT, " ").split())
