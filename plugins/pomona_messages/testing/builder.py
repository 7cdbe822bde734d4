"""Builds a `chat.db` with Apple's table and column names, for tests, benchmarks and the demo."""

from __future__ import annotations

import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from pomona.api import make_ref, split_ref, to_apple_time
from pomona.testing import CAST, StoreBuilder
from pomona_messages.decoders import decode_summary, decode_text
from pomona_messages.models import (
    CHAT_PREFIX,
    DIRECT_STYLE,
    GROUP_STYLE,
    LINK_BALLOON,
    NANOSECONDS,
    OBJECT,
    REMOVAL_OFFSET,
    SURFACE,
    TAPBACKS,
    TRANSFER_COMPLETE,
    stored_time,
)
from pomona_messages.store.database import STORE_PATH
from pomona_messages.testing.encoders import PART, encode_body, encode_link, encode_summary

_TAPBACK_CODES = {name: code for code, name in TAPBACKS.items()}
_PLAIN_SUMMARY = encode_summary()


@dataclass(frozen=True)
class Attached:
    """A file to attach. Without `data` it is not on this Mac. `columns` override those of its row."""

    name: str
    data: bytes | None = None
    transcript: str | None = None
    columns: Mapping[str, object] = field(default_factory=dict)


class MessagesBuilder(StoreBuilder):
    """Creates the store under `home`, or opens the one there. Each call commits; `with` makes many calls one commit.

    Chats and messages are named by their refs. A `sender` is a number or an address, and None is the user.
    Further keywords set a row's columns as they are; those that the store's release lacks are left out.
    """

    skips_missing_columns = True

    def __init__(self, home: Path, *, me: str = CAST["me"].phone, schema: str | None = None) -> None:
        super().__init__(home / STORE_PATH)
        self.home = home
        self.me = me
        self.create(schema or Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
        # Apple's triggers call functions that exist only inside Messages.
        for (name,) in self.db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            self.db.execute(f'DROP TRIGGER "{name}"')

    def add_handle(self, handle: str, service: str = "iMessage", **columns: object) -> int:
        known = self.find_row("handle", id=handle, service=service)
        return known or self.insert("handle", id=handle, service=service, **columns)

    def add_chat(self, *members: str, name: str = "", service: str = "iMessage", **columns: object) -> str:
        """A chat with one person, or a group. A second call for the same person and service gives the same chat."""
        is_group = len(members) > 1 or bool(name)
        identifier = f"chat{uuid4().int % 10**18}" if is_group else members[0]
        guid = columns.pop("guid", f"{service};{'+' if is_group else '-'};{identifier}")
        if not self.find_row("chat", guid=guid):
            with self.transaction():
                row = {
                    "guid": guid,
                    "style": GROUP_STYLE if is_group else DIRECT_STYLE,
                    "chat_identifier": identifier,
                    "service_name": service,
                    "display_name": name,
                    "is_filtered": 0,
                    "last_addressed_handle": self.me,
                }
                pk = self.insert("chat", **row | columns)
                for member in members:
                    self.insert("chat_handle_join", chat_id=pk, handle_id=self.add_handle(member, service))
        return make_ref(SURFACE, f"{CHAT_PREFIX}{guid}")

    def add_message(
        self,
        chat: str | None,
        body: str = "",
        *,
        sender: str | None = None,
        at: datetime | None = None,
        unread: bool = False,
        reply_to: str | None = None,
        attachments: Sequence[Attached] = (),
        link_title: str | None = None,
        **columns: object,
    ) -> str:
        """A message whose `body` is only in `attributedBody`, as on macOS 26. With `link_title`, it is a URL."""
        found = self._chat(chat) if chat else (None, "iMessage", None)
        chat_pk, service, counterpart = found
        guid = str(columns.pop("guid", str(uuid4()).upper()))
        files = {f"at_{part}_{guid}": each for part, each in enumerate(attachments)}
        runs = [(OBJECT, _file_attributes(part, *each)) for part, each in enumerate(files.items())]
        runs += [(body, {PART: len(files)})] if body else []
        with self.transaction():
            row: dict[str, object] = {
                "guid": guid,
                "attributedBody": encode_body(*runs) if runs and "attributedBody" not in columns else None,
                "handle_id": self.add_handle(sender, service) if sender else counterpart or 0,
                "service": service,
                "destination_caller_id": self.me,
                "date": _stored(at),
                "is_from_me": sender is None,
                "is_sent": sender is None,
                "is_read": sender is not None and not unread,
                "is_delivered": 1,
                "is_finished": 1,
                "message_summary_info": _PLAIN_SUMMARY,
            }
            if files:
                row |= {"cache_has_attachments": 1, "is_audio_message": any(each.transcript for each in attachments)}
            if reply_to:
                row |= {"thread_originator_guid": _guid(reply_to), "thread_originator_part": "0:0:1"}
            if link_title is not None:
                row |= {"balloon_bundle_id": LINK_BALLOON, "payload_data": encode_link(body, link_title or None)}
            row |= columns
            pk = self.insert("message", **row)
            if chat_pk:
                self.insert("chat_message_join", chat_id=chat_pk, message_id=pk, message_date=row["date"])
            for file_guid, each in files.items():
                self.insert("message_attachment_join", message_id=pk, attachment_id=self._attach(file_guid, each))
        return make_ref(SURFACE, guid)

    def react(self, ref: str, kind: str = "like", *, remove: bool = False, part: int = 0, **message: Any) -> str:
        """A tapback, by its name or as an emoji."""
        sql = "SELECT c.guid FROM chat c JOIN chat_message_join j ON j.chat_id = c.ROWID WHERE j.message_id = ?"
        quoted = self.value("SELECT attributedBody FROM message WHERE guid = ?", _guid(ref))
        row: dict[str, Any] = {
            "associated_message_guid": f"p:{part}/{_guid(ref)}",
            "associated_message_type": _TAPBACK_CODES.get(kind, _TAPBACK_CODES["emoji"]) + REMOVAL_OFFSET * remove,
            "associated_message_emoji": None if kind in _TAPBACK_CODES else kind,
        }
        chat = make_ref(SURFACE, CHAT_PREFIX + self.value(sql, self.pk(ref)))
        return self.add_message(chat, f"Reacted to “{decode_text(quoted) if quoted else ''}”", **row | message)

    def edit(self, ref: str, body: str, at: datetime | None = None) -> None:
        sql = "SELECT date, attributedBody, message_summary_info FROM message WHERE guid = ?"
        sent, blob, summary = self.db.execute(sql, [_guid(ref)]).fetchone()
        versions: list[Any] = [(edit.seconds, edit.text) for edit in decode_summary(summary).edits]
        versions = versions or [(to_apple_time(stored_time(sent) or datetime.now(UTC)), decode_text(blob))]
        history = encode_summary([*versions, (_stored(at) / NANOSECONDS, body)])
        self.update(
            ref, text=None, attributedBody=encode_body(body), message_summary_info=history, date_edited=_stored(at)
        )

    def unsend(self, ref: str, at: datetime | None = None) -> None:
        """As on macOS 26, `date_retracted` stays unset."""
        summary = encode_summary(unsent=[0])
        self.update(ref, text=None, attributedBody=None, message_summary_info=summary, date_edited=_stored(at))

    def delete(self, ref: str, *, for_good: bool = False) -> None:
        """Move a message to Recently Deleted, or erase it."""
        pk = self.pk(ref)
        with self.transaction():
            if for_good:
                self.db.execute("DELETE FROM message WHERE ROWID = ?", [pk])
            else:
                self.db.execute(
                    """INSERT INTO chat_recoverable_message_join (chat_id, message_id, delete_date)
                    SELECT chat_id, message_id, ? FROM chat_message_join WHERE message_id = ?""",
                    [_stored(None), pk],
                )
            self.db.execute("DELETE FROM chat_message_join WHERE message_id = ?", [pk])

    def update(self, ref: str, **columns: object) -> None:
        self.set_row("message", self.pk(ref), **columns)

    def insert(self, table: str, **row: object) -> int:
        return self.add_row(table, **row)

    def pk(self, ref: str) -> int:
        """The row number of a chat or a message."""
        table = "chat" if split_ref(ref)[1].startswith(CHAT_PREFIX) else "message"
        return int(self.value(f"SELECT ROWID FROM {table} WHERE guid = ?", _guid(ref)))

    def _chat(self, ref: str) -> tuple[int, str, int | None]:
        """Its row number, its service and, if it is with one person, their handle's row number."""
        sql = f"""SELECT ROWID, service_name, (SELECT handle_id FROM chat_handle_join
            WHERE chat_id = chat.ROWID AND style = {DIRECT_STYLE}) FROM chat WHERE guid = ?"""
        found: tuple[int, str, int | None] = self.db.execute(sql, [_guid(ref)]).fetchone()
        return found

    def _attach(self, guid: str, file: Attached) -> int:
        folder = uuid4()
        path = STORE_PATH.parent / "Attachments" / folder.hex[:2] / folder.hex[2:4] / str(folder) / Path(file.name).name
        if file.data is not None:
            (self.home / path).parent.mkdir(parents=True)
            (self.home / path).write_bytes(file.data)
        row = {
            "guid": guid,
            "original_guid": guid,
            "filename": f"~/{path}",
            "transfer_name": file.name,
            "mime_type": mimetypes.types_map.get(path.suffix),
            "total_bytes": len(file.data or b""),
            "transfer_state": 0 if file.data is None else TRANSFER_COMPLETE,
        }
        return self.insert("attachment", **{**row, **file.columns})


def _file_attributes(part: int, guid: str, file: Attached) -> dict[str, object]:
    transcript = {"IMAudioTranscription": file.transcript} if file.transcript else {}
    return {PART: part, "__kIMFileTransferGUIDAttributeName": guid, **transcript}


def _guid(ref: str) -> str:
    return split_ref(ref)[1].removeprefix(CHAT_PREFIX)


def _stored(moment: datetime | None) -> int:
    return round(to_apple_time(moment or datetime.now(UTC)) * 10**6) * 1000
