"""Which messages exist, each with a revision that covers it, its neighbours and its chat's members.

The host asks after every change to the store, and nearly every change is to the last few rows. So the entries of all
other rows are kept, and used for as long as a few sums over those rows stay the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from zlib import crc32

from pomona.api import IN_LIST, Entry, PackedEntries, Table, json_list
from pomona_messages.models import Chat
from pomona_messages.store.database import MessagesStore

NEIGHBOURS = 1
"""How many messages on each side a message is also found by."""
RECENT_ROWS = 300
MAX_RECENT_ROWS = 5000

Mark = tuple[int | None, int, int, int, str, str | None]
"""A message's chat, its date there, its row number, a number that changes with it, its GUID and its thread root's."""


@dataclass(frozen=True)
class Settled:
    """What is kept of the rows up to `last_pk`."""

    last_pk: int
    sums: object
    members: Mapping[int, int]
    entries: PackedEntries
    fringe: frozenset[int]
    """Those of them whose revisions depend on later rows."""


class Revisions:
    def __init__(self, store: MessagesStore) -> None:
        self._store = store
        self._settled: Settled | None = None

    def entries(self) -> list[Entry]:
        chats = self._store.roster().chats
        members = {pk: _membership(chat) for pk, chat in chats.items()}
        settled = self._settled
        recent = self._after(settled.last_pk) if settled else []
        if (
            settled is None
            or len(recent) > MAX_RECENT_ROWS
            or not settled.members.items() <= members.items()
            or settled.sums != self._sums(settled.last_pk)
        ):
            self._settled = None  # frees its memory first
            settled = self._settled = self._settle(chats, members)
            recent = self._after(settled.last_pk)
        changing = self._with_neighbours(recent) | settled.fringe
        marks = self._marks(self._with_neighbours(changing))
        roots = {mark[5] for mark in marks if mark[5]}.difference(mark[4] for mark in marks)
        fresh = _entries(marks + self._marks(self._store.pks(roots)), chats, members)
        fresh = {guid: fresh[guid] for _, _, pk, _, guid, _ in marks if pk in changing}
        return [*fresh.values(), *(entry for entry in settled.entries if entry.id not in fresh)]

    def newest(self, count: int) -> list[Entry]:
        """The last messages to arrive. Their revisions leave out their neighbours."""
        rows = self._store.query("SELECT ROWID FROM message ORDER BY ROWID DESC LIMIT ?", [count])
        return list(_entries(self._marks([row[0] for row in rows]), self._store.roster().chats, {}).values())

    def _settle(self, chats: Mapping[int, Chat], members: Mapping[int, int]) -> Settled:
        rows = self._store.query(f"SELECT ROWID FROM message ORDER BY ROWID DESC LIMIT 1 OFFSET {RECENT_ROWS}")
        last_pk = rows[0][0] if rows else 0
        sums = self._sums(last_pk)  # before the rows, so that a change in between shows the next time
        marks = self._marks(None)
        entries = _entries(marks, chats, members)
        recent = {guid for _, _, pk, _, guid, _ in marks if pk > last_pk}
        fringe = {pk for _, _, pk, _, _, root in marks if root in recent} | _beside_later(marks, last_pk)
        kept = [entries[guid] for guid in dict.fromkeys(mark[4] for mark in marks) if guid not in recent]
        return Settled(last_pk, sums, members, PackedEntries(kept), frozenset(fringe))

    def _after(self, pk: int) -> list[int]:
        return [row[0] for row in self._store.query("SELECT ROWID FROM message WHERE ROWID > ?", [pk])]

    def _with_neighbours(self, pks: Collection[int]) -> set[int]:
        sides = self._store.neighbours(pks, NEIGHBOURS)
        return {*pks, *(near for _, earlier, later in sides for near in earlier + later)}

    def _sums(self, last_pk: int) -> object:
        """An edit or an unsend sets a date that has no index, so this one scan within SQLite cannot be avoided."""
        store = self._store
        dates = ", ".join(f"total({store.message.field(name)})" for name in ("date", "date_edited", "date_retracted"))
        queries = [
            f"""SELECT count(*), {dates}, total(length({store.message.field("attributedBody")})),
                (SELECT guid FROM message WHERE ROWID = :last) FROM message m WHERE ROWID <= :last""",
            *(
                f"SELECT count(*), total(chat_id * message_id) FROM {table} WHERE +message_id <= :last"
                for table in ("chat_message_join", "chat_recoverable_message_join")
                if Table(store, table)
            ),
        ]
        if store.has_attachments:
            queries.append(f"{self._attachment_sum} WHERE f.message_id <= :last")
        return [tuple(store.query(sql, {"last": last_pk})[0]) for sql in queries]

    @property
    def _attachment_sum(self) -> str:
        state, info, path = (self._store.attachment.field(name) for name in ("transfer_state", "user_info", "filename"))
        return f"""SELECT sum(1 + IFNULL({state}, 0) + IFNULL(length({info}), 0) + IFNULL(length({path}), 0))
            FROM message_attachment_join f JOIN attachment a ON a.ROWID = f.attachment_id"""

    def _marks(self, pks: Collection[int] | None) -> list[Mark]:
        """Of these messages or of all, newest first. No blob is read for them."""
        store = self._store
        sizes = ("text", "attributedBody", "subject", "payload_data", "message_summary_info")
        parts = [f"length({store.message.field(name)})" for name in sizes]
        parts += [store.message.field(name) for name in ("date", "date_edited", "date_retracted", "handle_id")]
        parts.append("(SELECT sum(chat_id) FROM chat_message_join WHERE message_id = m.ROWID)")
        if store.has_attachments:
            parts.append(f"({self._attachment_sum} WHERE f.message_id = m.ROWID)")
        number = "m.ROWID"
        for part in parts:
            number = f"({number} * 8191 + IFNULL({part}, 0) % 1000000007) % 999999999989"
        sql = f"""SELECT j.chat_id, IFNULL({store.join_date("j")}, 0), m.ROWID, {number}, m.guid,
                {store.message.field("thread_originator_guid")}
            FROM message m LEFT JOIN chat_message_join j ON j.message_id = m.ROWID
            WHERE {store.not_reaction} AND {store.not_event} AND (j.chat_id IS NOT NULL OR {store.undeleted})
                {"" if pks is None else f"AND m.ROWID {IN_LIST}"}
            ORDER BY m.date DESC"""
        return list(map(tuple, store.query(sql, [] if pks is None else [json_list(pks)])))


def _timelines(marks: Iterable[Mark]) -> dict[int | None, list[Mark]]:
    by_chat = defaultdict(list)
    for mark in marks:
        by_chat[mark[0]].append(mark)
    return {chat: sorted(timeline) for chat, timeline in by_chat.items()}


def _beside_later(marks: Iterable[Mark], last_pk: int) -> set[int]:
    """The rows that have a neighbour after `last_pk`."""
    return {
        near[2]
        for timeline in _timelines(marks).values()
        for at, mark in enumerate(timeline)
        if mark[2] > last_pk
        for near in timeline[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1]
    }


def _entries(marks: Sequence[Mark], chats: Mapping[int, Chat], members: Mapping[int, int]) -> dict[str, Entry]:
    """By GUID. An entry is right if its message's neighbours and thread root are among the marks."""
    answered = {mark[5] for mark in marks}
    roots: dict[str | None, int] = {mark[4]: mark[3] for mark in marks if mark[4] in answered}
    entries: dict[str, Entry] = {}
    for chat_pk, timeline in _timelines(marks).items():
        chat = chats.get(chat_pk or 0)
        containers, people = (chat.id,) if chat else (), members.get(chat_pk or 0, 0)
        numbers = tuple(mark[3] for mark in timeline)
        for at, (_, _, _, number, guid, root) in enumerate(timeline):
            near = numbers[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1] if chat else number
            # Unlike that of a string, the hash of integers is the same in every process.
            entry = Entry(guid, f"{hash((near, people, roots.get(root, 0))):x}", containers)
            entries[guid] = _in_both(entries[guid], entry) if guid in entries else entry
    return entries


def _in_both(one: Entry, other: Entry) -> Entry:
    """The entry of a message that is in several chats."""
    revision = "+".join(sorted([*one.revision.split("+"), other.revision]))
    return Entry(one.id, revision, tuple(sorted({*one.containers, *other.containers})))


def _membership(chat: Chat) -> int:
    return crc32(ascii((chat.id, chat.people, chat.is_group, chat.hidden, chat.to_self)).encode())
