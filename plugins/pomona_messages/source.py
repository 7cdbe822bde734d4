"""Messages as the index reads them: one document each, found by its neighbours' words too."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from zlib import crc32

from pomona.api import Document, Entry, Participant, Source, Store, excerpt, handle_kind
from pomona_messages.content import file_id, read_messages
from pomona_messages.links import repeats
from pomona_messages.models import Chat, Message
from pomona_messages.store import MessagesStore

CONTEXT_BEFORE = 2
CONTEXT_AFTER = 1
NEIGHBOUR_CHARS = 200
REDACTED = "[redacted]"
ME = "me"
"""Stands for the user on a row that does not say which of their addresses it used."""


class MessagesSource(Source):
    container_noun = "chat"

    def __init__(self, store: MessagesStore) -> None:
        self.store = store

    def stamp(self) -> Hashable:
        return self.store.stamp()

    def stores(self) -> Iterable[Store]:
        return [self.store]

    def containers(self) -> Iterable[Chat]:
        return {chat.id: chat for chat in self.store.roster().chats.values()}.values()

    def entries(self) -> list[Entry]:
        """A revision covers the message, its neighbours and its chat's members. No blob is read for it."""
        chats, rows = self.store.roster().chats, self._fingerprints()
        by_chat = defaultdict(list)
        for row in rows:
            by_chat[row[0]].append(row)
        entries: dict[str, Entry] = {}
        for chat_pk, timeline in by_chat.items():
            chat = chats.get(chat_pk)
            containers = (chat.id,) if chat else ()
            members = crc32(ascii((chat.people, chat.to_self)).encode()) if chat else 0
            timeline.sort()
            marks = tuple(row[3] for row in timeline)
            roots: dict[str | None, int] = (
                {row[4]: row[3] for row in timeline} if any(row[5] for row in timeline) else {}
            )
            for at, (_, _, _, mark, guid, root) in enumerate(timeline):
                near = marks[max(at - CONTEXT_BEFORE, 0) : at + CONTEXT_AFTER + 1] if chat else mark
                # Unlike that of a string, the hash of integers is the same in every process.
                entry = Entry(guid, f"{hash((near, members, roots.get(root, 0))):x}", containers)
                entries[guid] = _in_both(entries[guid], entry) if guid in entries else entry
        return [entries[guid] for guid in dict.fromkeys(row[4] for row in rows)]

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        pks = self.store.pks(ids)
        sides = self.store.neighbours(pks, CONTEXT_BEFORE, CONTEXT_AFTER)
        wanted = {*pks, *(pk for earlier, later in sides.values() for pk in earlier + later)}
        messages = read_messages(self.store, wanted)
        answered = {messages[pk].reply_to or "" for pk in pks if pk in messages}
        roots = {root.id: root for root in read_messages(self.store, self.store.pks(answered - {""})).values()}
        for pk in pks:
            if (message := messages.get(pk)) and not message.event and not message.reaction:
                earlier, later = (
                    [messages[near] for near in side if near in messages] for side in sides.get(pk, ((), ()))
                )
                root = [roots[message.reply_to]] if message.reply_to in roots else []
                original = earlier[0] if earlier and repeats(message, earlier[0]) else None
                yield _document(message, [*root, *reversed(earlier), *later], original)

    def attachment(self, item_id: str, attachment_id: str) -> Path | None:
        for message in read_messages(self.store, self.store.pks([item_id])).values():
            if any(each.id == attachment_id for each in message.attachments):
                rows = self.store.attachments([message.pk])[message.pk]
                return next(self.store.file(row["filename"]) for row in rows if file_id(row) == attachment_id)
        return None

    def _fingerprints(self) -> list[tuple[int, int, int, int, str, str | None]]:
        """Newest first: a message's chat, its place there, a number that changes with it, its GUID and its root's."""
        store = self.store
        sizes = ("text", "attributedBody", "subject", "payload_data", "message_summary_info")
        numbers = ("date", "date_edited", "date_retracted", "handle_id")
        parts = [f"length({store.field(name)})" for name in sizes] + [store.field(name) for name in numbers]
        parts.append("(SELECT sum(chat_id) FROM chat_message_join WHERE message_id = m.ROWID)")
        if store.has_attachments:
            state, info = (store.column("attachment", name, alias="a") for name in ("transfer_state", "user_info"))
            parts.append(
                f"""(SELECT sum(1 + IFNULL({state}, 0) + IFNULL(length({info}), 0) + IFNULL(length(a.filename), 0))
                FROM message_attachment_join f JOIN attachment a ON a.ROWID = f.attachment_id
                WHERE f.message_id = m.ROWID)"""
            )
        mark = "m.ROWID"
        for part in parts:
            mark = f"({mark} * 8191 + IFNULL({part}, 0) % 1000000007) % 999999999989"
        sql = f"""SELECT j.chat_id, IFNULL({store.join_date("j")}, 0), m.ROWID, {mark}, m.guid,
                {store.field("thread_originator_guid")}
            FROM message m LEFT JOIN chat_message_join j ON j.message_id = m.ROWID
            WHERE {store.not_reaction} AND {store.not_event} AND (j.chat_id IS NOT NULL OR {store.undeleted})
            ORDER BY m.date DESC"""
        return list(map(tuple, store.query(sql)))


def _in_both(one: Entry, other: Entry) -> Entry:
    """The entry of a message that is in several chats."""
    revision = "+".join(sorted([*one.revision.split("+"), other.revision]))
    return Entry(one.id, revision, tuple(sorted({*one.containers, *other.containers})))


def _document(message: Message, neighbours: Sequence[Message], original: Message | None) -> Document:
    people = message.people
    text = _words(message)
    # Whoever may see this message must be allowed to see all that it is found by.
    safe = [near for near in neighbours if near.chats and _within(near, message)] if text else []
    context = dict.fromkeys(excerpt(_words(near), size=NEIGHBOUR_CHARS) for near in safe)
    own = message.from_me or any(chat.to_self for chat in message.chats)
    author = (message.own_handle or ME) if message.from_me else message.handle
    labels = {"sent": own, "received": not own, "automated": not own and _is_automated(message)}
    details = {"from_me": own, "group": any(chat.is_group for chat in message.chats), "unsent": message.unsent == "all"}
    return Document(
        id=message.id,
        title=message.subject or "",
        text=text,
        context="\n".join(filter(None, [*(each.name for each in message.attachments if message.text), *context])),
        date=message.date,
        containers=message.containers,
        people=(
            *([Participant(author, role="from")] if author else []),
            *(Participant(handle, role="to") for handle in people if handle != author or message.from_me),
        ),
        thread=message.chats[0].id if message.chats else None,
        url=message.url,
        labels=frozenset(label for label, applies in labels.items() if applies),
        copy_of=original.id if original else None,
        details={name: True for name, applies in details.items() if applies},
        attachments=message.attachments,
        problem=message.problem,
    )


def _within(near: Message, message: Message) -> bool:
    if near.chats == message.chats and near.handle == message.handle:
        return True
    return set(near.containers) == set(message.containers) and set(near.people) <= set(message.people)


def _words(message: Message) -> str:
    """What a message says, with what its card says. One-time codes stay out of the index."""
    lines = [message.text]
    if card := message.card:
        lines += [line for line in (card.app, card.title, card.summary, card.url) if line and line not in message.text]
    text = "\n".join(filter(None, lines)) or ", ".join(each.name for each in message.attachments)
    for code in message.codes:
        text = text.replace(code, REDACTED)
    return text


def _is_automated(message: Message) -> bool:
    """Short codes and names in place of a number belong to businesses."""
    from_business = message.handle is not None and handle_kind(message.handle) in ("shortcode", "other")
    return from_business or bool(message.codes) or any(chat.hidden for chat in message.chats)
