"""chat.db: its chats, and whole messages by their row numbers. `finding` chooses which."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pomona.api import IN_LIST, IndexMode, Mac, Store, Table, json_list, normalise_handle
from pomona_messages.models import GROUP_STYLE, PLACED_STICKER, Chat, ChatRow
from pomona_messages.store.chats import conversations

STORE_PATH = Path("Library/Messages/chat.db")
UNKNOWN_SENDERS = 1
"""The highest `is_filtered` that Messages still shows. Above it are spam and the SMS categories."""
ROWS_FOR_OWN_HANDLES = 200

REQUIRED = {"message": ("guid", "text", "handle_id", "is_from_me", "date"), "handle": ("id",)}
OPTIONAL_MESSAGE_COLUMNS = """attributedBody subject service account destination_caller_id error is_read is_sent
    is_delivered is_finished is_system_message is_audio_message date_read date_edited date_retracted item_type
    group_action_type group_title other_handle associated_message_type associated_message_guid associated_message_emoji
    thread_originator_guid balloon_bundle_id payload_data message_summary_info schedule_type schedule_state"""
ATTACHMENT_COLUMNS = """guid filename transfer_name mime_type uti total_bytes transfer_state user_info
    emoji_image_short_description"""


class Roster(NamedTuple):
    """Who and what the message rows point at."""

    handles: dict[int, str]
    chats: dict[int, Chat]
    """By the number of each of their rows."""


class Neighbours(NamedTuple):
    """The messages just before and just after one in a chat, nearest first."""

    pk: int
    earlier: list[int]
    later: list[int]


class MessagesStore(Store):
    def __init__(self, path: Path, mac: Mac, mode: IndexMode = "auto") -> None:
        super().__init__(path, "the Messages store", required=REQUIRED, mode=mode)
        self.mac = mac
        self.message = Table(self, "message", "m")
        self.attachment = Table(self, "attachment", "a")
        self.link_repeats: dict[Hashable, bool] = {}
        """For `links.repeated`: its verdicts on pairs of rows, which outlast other changes to the store."""

    @property
    def undeleted(self) -> str:
        """SQL: `m` is not in Recently Deleted. Its row stays for a month, and only its link to the chat moves."""
        if not Table(self, "chat_recoverable_message_join"):
            return "1"
        return """(m.ROWID NOT IN (SELECT message_id FROM chat_recoverable_message_join)
            OR EXISTS (SELECT 1 FROM chat_message_join WHERE message_id = m.ROWID))"""

    @property
    def not_reaction(self) -> str:
        return f"IFNULL({self.message.field('associated_message_type')}, 0) < {PLACED_STICKER}"

    @property
    def not_event(self) -> str:
        return f"IFNULL({self.message.field('item_type')}, 0) = 0"

    @property
    def unread(self) -> str:
        """SQL: Apple's own definition, spelt so that its partial index applies."""
        wanted = {"is_read": 0, "is_from_me": 0, "item_type": 0, "is_finished": 1, "is_system_message": 0}
        terms = [f"m.{name} = {value}" for name, value in wanted.items() if self.message.has(name)]
        return " AND ".join(terms) if self.message.has("is_read") else "0"

    def join_date(self, alias: str) -> str:
        """SQL for the date that orders a chat's messages. Without it, they are in order of arrival."""
        return Table(self, "chat_message_join", alias).field("message_date", default="(0 + 0)")

    def normalised(self, handle: object) -> str | None:
        return normalise_handle(handle, self.mac.region) or None if isinstance(handle, str) else None

    def own_handle(self, caller_id: object, account: object) -> str | None:
        """The user's address on a row. An account is `E:<address>` or `P:<number>`."""
        login = account[2:] if isinstance(account, str) and account[1:2] == ":" else None
        return self.normalised(caller_id) or self.normalised(login)

    def roster(self) -> Roster:
        return self.cached(Roster, self._read_roster)

    def pks(self, guids: Collection[str]) -> list[int]:
        wanted = json_list(guids)
        found = dict(map(tuple, self.query(f"SELECT guid, ROWID FROM message WHERE guid {IN_LIST}", [wanted])))
        return [found[guid] for guid in guids if guid in found]

    def guids(self, pks: Collection[int]) -> dict[int, str]:
        return dict(map(tuple, self.query(f"SELECT ROWID, guid FROM message WHERE ROWID {IN_LIST}", [json_list(pks)])))

    def rows(self, pks: Collection[int]) -> list[sqlite3.Row]:
        """Those of the messages that are not deleted. `chats` holds their chats' row numbers, with commas."""
        optional = self.message.fields(OPTIONAL_MESSAGE_COLUMNS)
        return self.query(
            f"""SELECT m.ROWID AS pk, m.guid, m.text, m.handle_id, m.is_from_me, m.date, {optional},
                ({self.unread}) AS unread,
                (SELECT group_concat(chat_id) FROM chat_message_join WHERE message_id = m.ROWID) AS chats
            FROM message m WHERE m.ROWID {IN_LIST} AND {self.undeleted}""",
            [json_list(pks)],
        )

    def attachments(self, pks: Collection[int]) -> dict[int, list[sqlite3.Row]]:
        found = defaultdict(list)
        if self.has_attachments:
            sql = f"""SELECT j.message_id, {self.attachment.fields(ATTACHMENT_COLUMNS)} FROM message_attachment_join j
                JOIN attachment a ON a.ROWID = j.attachment_id WHERE j.message_id {IN_LIST} ORDER BY a.ROWID"""
            for row in self.query(sql, [json_list(pks)]):
                found[row["message_id"]].append(row)
        return found

    @property
    def has_attachments(self) -> bool:
        return bool(self.attachment and Table(self, "message_attachment_join"))

    def file(self, filename: object) -> Path | None:
        """An attachment's file, if it is on this Mac. A path that leads out of Messages' folder is not followed."""
        if not isinstance(filename, str) or "\0" in filename:
            return None
        folders = (self.mac.home / STORE_PATH.parent, self.path.parent / "Attachments")
        try:
            path = (self.mac.home / filename.removeprefix("~/")).resolve()
            inside = any(path.is_relative_to(folder.resolve()) for folder in folders)
            return path if inside and not path.name.startswith(self.path.name) and path.is_file() else None
        except (OSError, RuntimeError):  # a name that is too long, or a loop of links
            return None

    def reactions(self, guids: Collection[str]) -> list[sqlite3.Row]:
        """The rows that add a reaction to these messages or take one back, oldest first."""
        if not self.message.has("associated_message_guid"):
            return []
        targets = [prefix + guid for prefix in self.cached("prefixes", self._target_prefixes) for guid in guids]
        return self.query(
            f"""SELECT m.associated_message_guid, m.associated_message_type, m.handle_id, m.is_from_me, m.date,
                {self.message.fields("associated_message_emoji")}
            FROM message m WHERE m.associated_message_guid {IN_LIST} AND m.associated_message_guid IS NOT NULL
                AND NOT {self.not_reaction} AND {self.undeleted} ORDER BY m.date, m.ROWID""",
            [json_list(targets)],
        )

    def replies(self, guid: str) -> list[int]:
        """The inline replies to a message, oldest first. `reply_to_guid` is no sign of one."""
        if not self.message.has("thread_originator_guid"):
            return []
        sql = f"SELECT ROWID FROM message m WHERE thread_originator_guid = ? AND {self.not_reaction} ORDER BY +date"
        return [row[0] for row in self.query(sql, [guid])]

    def neighbours(self, pks: Collection[int], count: int) -> list[Neighbours]:
        """Up to `count` on each side of each message, in each of its chats. Reactions and events are passed over."""
        if not pks or not count:
            return []
        near, own = self.join_date("n"), self.join_date("j")

        def side(comparison: str, order: str) -> str:
            return f"""(SELECT group_concat(message_id) FROM (
                SELECT n.message_id FROM chat_message_join n CROSS JOIN message m ON m.ROWID = n.message_id
                WHERE n.chat_id = j.chat_id AND ({near}, n.message_id) {comparison} ({own}, j.message_id)
                    AND {self.not_reaction} AND {self.not_event}
                ORDER BY {near} {order}, n.message_id {order} LIMIT {count}))"""

        sql = f"""SELECT j.message_id, {side("<", "DESC")}, {side(">", "ASC")}
            FROM chat_message_join j WHERE j.message_id {IN_LIST} ORDER BY j.chat_id"""
        return [Neighbours(row[0], numbers(row[1]), numbers(row[2])) for row in self.query(sql, [json_list(pks)])]

    def _target_prefixes(self) -> set[str]:
        """A reaction names its target as `p:<part>/<GUID>`, `bp:<GUID>` or the bare GUID."""
        sql = """SELECT DISTINCT substr(associated_message_guid, 1, instr(associated_message_guid, '/'))
            FROM message WHERE associated_message_guid IS NOT NULL"""
        return {"", "bp:", *(row[0] for row in self.query(sql) if isinstance(row[0], str))}

    def _read_roster(self) -> Roster:
        rows = Table(self, "handle").rows("ROWID id person_centric_id")
        handles = {pk: handle for pk, spelt, _ in rows if (handle := self.normalised(spelt))}
        if not Table(self, "chat"):
            return Roster(handles, {})
        persons = {handles[pk]: person for pk, _, person in rows if person and pk in handles}
        chats = list(self._chat_rows(handles))
        merged = conversations(chats, self._links(chats, persons), self._own_handles())
        return Roster(handles, {pk: chat for chat in merged for pk in chat.pks})

    def _chat_rows(self, handles: dict[int, str]) -> Iterator[ChatRow]:
        members = defaultdict(set)
        for chat, handle in Table(self, "chat_handle_join").rows("chat_id handle_id"):
            if handle in handles:
                members[chat].add(handles[handle])
        wanted = "ROWID guid chat_identifier display_name style is_filtered is_blackholed"
        for pk, guid, identifier, name, style, filtered, blackholed in Table(self, "chat").rows(wanted, order="ROWID"):
            identifier = str(identifier or str(guid).rpartition(";")[2])
            is_group = style == GROUP_STYLE or ";+;" in str(guid)
            people = sorted(members[pk]) or ([] if is_group else [self.normalised(identifier) or identifier])
            hidden = bool(blackholed) or (isinstance(filtered, int) and filtered > UNKNOWN_SENDERS)
            yield ChatRow(pk, str(guid), identifier, str(name or "").strip(), tuple(people), is_group, hidden)

    def _links(self, chats: Sequence[ChatRow], persons: dict[str, str]) -> Iterator[tuple[int, Hashable]]:
        """Keys that the rows of one conversation share. A sender's filtered messages stay apart from the others."""
        filtered = {chat.pk: chat.filtered for chat in chats}
        for chat in chats:
            for member in () if chat.is_group else chat.members:
                yield chat.pk, ("person", persons.get(member, member), chat.filtered)
        for pk, identifier in Table(self, "chat_lookup").rows("chat identifier", "identifier != ''"):
            yield pk, ("lookup", identifier, filtered.get(pk))

    def _own_handles(self) -> set[str]:
        """No one column has all of the user's addresses."""
        sql = f"""SELECT {Table(self, "chat").fields("last_addressed_handle account_login")} FROM chat
            UNION SELECT * FROM (SELECT {self.message.fields("destination_caller_id account")}
            FROM message m ORDER BY m.ROWID DESC LIMIT {ROWS_FOR_OWN_HANDLES})"""
        found = [(self.own_handle(caller, None), self.own_handle(None, login)) for caller, login in self.query(sql)]
        return {handle for pair in found for handle in pair if handle}


def numbers(joined: str | None) -> list[int]:
    """What `group_concat` joined."""
    return [int(number) for number in joined.split(",")] if joined else []
