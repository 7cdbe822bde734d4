"""Messages answers a send with nothing. Only chat.db tells what became of it."""

from __future__ import annotations

import unicodedata

from pomona_messages.models import OBJECT, Message
from pomona_messages.store.content import read_messages
from pomona_messages.store.database import MessagesStore
from pomona_messages.writes.recipients import Recipient


class Watch:
    """Make it just before a send, and it looks for that send among the user's later rows."""

    def __init__(self, store: MessagesStore, recipient: Recipient, text: str | None, file_name: str | None) -> None:
        self._store = store
        self._recipient = recipient
        self._text = text and _comparable(text)
        self._file_name = file_name and _comparable(file_name)
        self._last_row = store.query("SELECT IFNULL(max(ROWID), 0) FROM message")[0][0]
        self.message: Message | None = None
        """The send, as it last stood."""
        self.went_nowhere = False
        """A group send that Messages could not route leaves an empty row in no chat."""

    def finished(self) -> Message | None:
        """Look once. Gives the message if it has gone out or failed."""
        self.went_nowhere = False  # an earlier look is no evidence, should this one fail
        rows = self._store.query("SELECT ROWID FROM message WHERE ROWID > ? AND +is_from_me", [self._last_row])
        new = read_messages(self._store, [row[0] for row in rows]).values()
        # Never by order alone: the user's phone writes here too.
        self.message = next((each for each in new if self._is_for_recipient(each) and self._says_it(each)), None)
        self.went_nowhere = self._recipient.handle is None and any(map(_is_stray, new))
        return self.message if self.message and self.message.status != "sending" else None

    def _is_for_recipient(self, message: Message) -> bool:
        keys = set(self._recipient.keys)
        if self._recipient.handle is None:
            return any(row.guid in keys for chat in message.chats for row in chat.rows)
        return not any(chat.is_group for chat in message.chats) and not keys.isdisjoint(message.people)

    def _says_it(self, message: Message) -> bool:
        if self._file_name:
            return any(_comparable(each.name) == self._file_name for each in message.attachments)
        return bool(message.text) and _comparable(message.text) == self._text


def _is_stray(message: Message) -> bool:
    return not (message.chats or message.event or message.reaction or message.text or message.attachments)


def _comparable(text: str) -> str:
    """Messages may store another normal form than it was given, and trims the ends."""
    return " ".join(unicodedata.normalize("NFC", text).replace(OBJECT, " ").split())
