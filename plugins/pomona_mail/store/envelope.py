"""Reading the Envelope Index."""

from __future__ import annotations

import sqlite3
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from pomona.api import (
    IN_LIST,
    Category,
    IndexMode,
    Mac,
    Participant,
    Person,
    Selection,
    Store,
    SystemAccounts,
    UnavailableError,
    file_stamp,
    from_unix_time,
    json_list,
    normalise_handle,
    reading,
)
from pomona_mail.models import Counts, Criteria, Mailbox, Message
from pomona_mail.store.accounts import with_addresses
from pomona_mail.store.conditions import Conditions
from pomona_mail.store.location import MAIL_PATH, PERSISTENCE_NAME, WHAT, Location, locate
from pomona_mail.store.mailboxes import display_order, read_mailboxes
from pomona_mail.store.quotations import Quotations
from pomona_mail.store.schema import ID, REQUIRED, Schema

RECIPIENT_ROLES = {0: "to", 1: "cc", 2: "bcc"}


Row = tuple[str, int, Mailbox, tuple[str, ...], str, int]
"""A message's id, ROWID, home, containers, revision and sender: enough for the index to see what has changed."""


class MailStore:
    def __init__(self, mac: Mac, root: Path | None, index: Path | None, mode: IndexMode) -> None:
        self._mac = mac
        self._folder = root or (index.parent.parent if index else mac.home / MAIL_PATH)
        self._index = index
        self._mode = mode
        self._lock = threading.RLock()
        self._accounts = SystemAccounts(mac.home)
        self._opened: tuple[Hashable, Location, Store] | None = None
        self._schema: tuple[Hashable, Schema] | None = None
        self.quotations = Quotations(lambda _: ())
        """The source, which opens the messages' files, puts its own here."""

    @property
    def sqlite(self) -> Store:
        return self._open()[1]

    def stamp(self) -> Hashable:
        with self._lock:
            location, store = self._open()
            try:
                stamp = store.stamp()
            except UnavailableError:
                self._opened = (None, location, store)  # look again next time: another version may be ready by then
                raise
            return stamp, tuple(self._accounts.by_id().values())

    def schema(self) -> Schema:
        with self._lock:
            stamp = self.stamp()
            if self._schema is None or self._schema[0] != stamp:
                location, store = self._open()
                rows = [(row[0], str(row[1])) for row in store.query("SELECT ROWID, url FROM mailboxes ORDER BY 1")]
                accounts = with_addresses(self._accounts.by_id(), location.root)
                self._schema = stamp, Schema(store, read_mailboxes(rows, location.root, accounts))
            return self._schema[1]

    def rows(self) -> Iterator[Row]:
        """Every message, newest first. It runs after each change, so it makes as few objects as it can."""
        schema = self.schema()
        labels, facts = "NULL", [*map(schema.column, ("conversation_id", "size", "summary"))]
        if schema.labels:
            labels = "(SELECT group_concat(mailbox_id) FROM labels WHERE message_id = m.ROWID)"
        facts.append(f"m.ROWID IN (SELECT message FROM {schema.attachments})")
        facts.append(schema.sorted_as)
        sql = f"""SELECT {schema.id}, m.ROWID, m.mailbox, {labels},
                         printf('%d.%d.%d.%d.%d.%d.%d', m.subject, m.sender, {", ".join(facts)}), m.sender
                  FROM messages m WHERE +m.deleted = 0 ORDER BY +m.date_received DESC"""

        @cache
        def containers(box: int, labels: str | None) -> tuple[str, ...]:
            known = [schema.by_rowid.get(int(label)) for label in labels.split(",")] if labels else []
            return tuple(mailbox.id for mailbox in _places(filter(None, known), schema.by_rowid[box]))

        for key, rowid, box, labelled, revision, sender in schema.store.query(sql):
            if home := schema.by_rowid.get(box):
                yield key, rowid, home, containers(box, labelled), revision, sender

    def by_ids(self, ids: Sequence[str]) -> list[Message]:
        wanted = {key: int(match[1]) for key in ids if (match := ID.fullmatch(key))}
        found = self._messages(self.schema(), f"m.ROWID {IN_LIST} AND +m.deleted = 0", [json_list(wanted.values())])
        return [message for message in found if message.id in wanted]

    def last_added(self, count: int) -> list[Message]:
        return self._messages(self.schema(), "+m.deleted = 0 ORDER BY m.ROWID DESC LIMIT ?", [count])

    def successors(self, key: str) -> list[Message]:
        """The message with that id, and the rows that it became when it was moved, copied or renumbered."""
        if not (match := ID.fullmatch(key)):
            return []
        schema = self.schema()
        received = int(match[2], 16)
        arrived = "m.date_received = ?" if received else "IFNULL(m.date_received, 0) = ?"
        # An id that Apple Events gave has no piece of the hash, and so names its own row only.
        same = f"{schema.check} = {int(match[3], 16)}" if match[3] else f"m.ROWID = {int(match[1])}"
        found = self._messages(schema, f"{arrived} AND +m.deleted = 0 AND {same}", [received])
        own = [message for message in found if message.rowid == int(match[1])]
        copies = {message.copy_of for message in found}
        return own + [message for message in found if message not in own and len(copies) == 1 and message.copy_of]

    def copies(self, message: Message) -> list[Message]:
        """Every row that is this message now, its own included."""
        schema = self.schema()
        same = f"{schema.column('message_id')} = ?" if message.copy_of else "m.date_received IS ?"
        value = (
            int(message.copy_of.partition(".")[0])
            if message.copy_of
            else message.received and message.received.timestamp()
        )
        found = self._messages(schema, f"{same} AND +m.deleted = 0", [value])
        return [each for each in found if (each.subject, each.sender) == (message.subject, message.sender)]

    def select(self, criteria: Criteria, limit: int, offset: int = 0, *, oldest_first: bool = False) -> list[Message]:
        """In date order, and copies once."""
        schema = self.schema()
        where = Conditions(schema, criteria)
        direction = "ASC" if oldest_first else "DESC"
        order = f"ORDER BY m.date_received {direction}, m.ROWID {direction}"
        selection = criteria.selection
        if selection.exclude_categories:
            once = f"AND NOT {where.is_later_copy()} {order}"
            start = partial(self._start_of, schema, where, once)
            # Where a quotation may yet bar some of them, the first few are not enough.
            sorter = None if selection.exclude_people else selection.sorter
            first = sorter.first(offset + limit, selection.exclude_categories, start) if sorter else None
            where.keep_only(self._of_allowed_categories(schema, where, selection) if first is None else first)
        self.quotations.bar_from_page(schema, where, criteria.selection.exclude_people, offset + limit, order)
        page = f"""SELECT m.ROWID FROM messages m WHERE {where.by_date()} AND NOT {where.is_later_copy()}
                   {order} LIMIT {limit} OFFSET {offset}"""
        return self._messages(schema, f"m.ROWID IN ({page}) {order}", where.parameters)

    def senders_called(self, name: str, selection: Selection) -> list[Participant]:
        schema = self.schema()
        where, person = Conditions(schema, Criteria(selection=selection)), Person(name, frozenset())
        if selection.exclude_categories:
            theirs = Conditions(schema, Criteria(selection=selection, person=person))
            where.keep_only(self._of_allowed_categories(schema, theirs, selection))
        rows = schema.store.query(where.senders_called(person), where.parameters)
        return [Participant(normalise_handle(address, self._mac.region), shown) for address, shown in rows if address]

    def ids(self, criteria: Criteria) -> frozenset[str]:
        """Of every copy, in no order, for a search. The index applies the categories."""
        schema = self.schema()
        where = Conditions(schema, criteria)
        sql = f"SELECT {schema.id} FROM messages m WHERE {where.sql(by_key=True)}"
        if criteria.unread:  # SQLite would not choose the index of unread messages itself
            sql += " AND m.ROWID IN (SELECT ROWID FROM messages WHERE read = 0 AND deleted = 0)"
        return schema.ids(sql, where.parameters)

    def count(self, criteria: Criteria) -> int:
        """Copies once. Counting all rows and taking away the few copies is much quicker than checking each row."""
        schema = self.schema()
        where = self._for_counting(schema, criteria)
        hashed = schema.column("message_id")
        shared = schema.totals(
            f"SELECT {hashed} FROM messages m WHERE {hashed} != 0 GROUP BY 1 HAVING count(*) > 1", {}
        )
        sql = f"""SELECT (SELECT count(*) FROM messages m WHERE {where.sql()}) - (
                      SELECT count(*) FROM json_each(:duplicated) CROSS JOIN messages m ON {hashed} = value
                      WHERE {where.sql(by_key=True)} AND {where.is_later_copy()})"""
        return int(schema.totals(sql, where.parameters | {"duplicated": json_list(row[0] for row in shared)})[0][0])

    def counts_by_mailbox(self, criteria: Criteria) -> dict[str, Counts]:
        """A Gmail message counts in each of its labels. Mail's own counters go stale, so they are not used."""
        schema = self.schema()
        where = self._for_counting(schema, criteria)
        passing = f"{where.sql(by_key=True)} AND NOT {where.is_later_copy(same_mailbox=True)}"
        sql = f"SELECT m.mailbox AS box, m.read FROM messages m WHERE {passing}"
        if schema.labels:
            sql += f""" UNION ALL SELECT l.mailbox_id, m.read FROM labels l CROSS JOIN messages m
                        ON m.ROWID = l.message_id WHERE l.mailbox_id != m.mailbox AND {passing}"""
        rows = schema.totals(f"SELECT box, count(*), total(read = 0) FROM ({sql}) GROUP BY 1", where.parameters)
        known = schema.by_rowid
        return {known[box].id: Counts(total, int(unread)) for box, total, unread in rows if box in known}

    def tally(self, criteria: Criteria, key: str) -> list[sqlite3.Row]:
        """`(key, name, count, unread, first, last)` for each value of an SQL expression, which can use the sender `a`
        and the subject `s`. Copies count once."""
        schema = self.schema()
        where = self._for_counting(schema, criteria)
        sql = f"""SELECT {key}, max({schema.name}), count(*), CAST(total(m.read = 0) AS INTEGER),
                         min(m.date_received), max(m.date_received)
                  FROM messages m LEFT JOIN addresses a ON a.ROWID = m.sender
                  LEFT JOIN subjects s ON s.ROWID = m.subject
                  WHERE {where.sql()} AND NOT {where.is_later_copy()} GROUP BY 1"""
        return schema.store.query(sql, where.parameters)

    def tally_categories(self, criteria: Criteria) -> dict[Category, Counts]:
        """Those that have any message. Copies count once."""
        schema, selection = self.schema(), criteria.selection
        counts = {}
        for category, rowids in self._by_category(schema, Conditions(schema, criteria), selection).items():
            if category not in selection.exclude_categories:
                where = Conditions(schema, criteria)
                where.keep_only(rowids)
                self.quotations.bar_from_count(schema, where, selection.exclude_people)
                sql = f"""SELECT count(*), total(m.read = 0) FROM json_each(:rows) CROSS JOIN messages m
                          ON m.ROWID = value WHERE {where.sql(by_key=True)} AND NOT {where.is_later_copy()}"""
                [(total, unread)] = schema.totals(sql, where.parameters | {"rows": json_list(rowids)})
                counts[category] = Counts(total, int(unread))
        return {category: each for category, each in counts.items() if each.total}

    def attachment_names(self, message: Message) -> list[tuple[str, str]]:
        """`(part, name)` of the files that Mail has listed for a message, downloaded or not."""
        schema = self.schema()
        rows = schema.store.query(f"SELECT part, name FROM {schema.attachments} WHERE message = ?", [message.rowid])
        return [(str(part or ""), str(name or "")) for part, name in rows]

    def _for_counting(self, schema: Schema, criteria: Criteria) -> Conditions:
        where = Conditions(schema, criteria)
        if criteria.selection.exclude_categories:
            where.keep_only(self._of_allowed_categories(schema, where, criteria.selection))
        self.quotations.bar_from_count(schema, where, criteria.selection.exclude_people)
        return where

    def _start_of(self, schema: Schema, where: Conditions, ending: str, count: int) -> list[tuple[str, int]]:
        sql = f"SELECT {schema.id}, m.ROWID FROM messages m WHERE {where.by_date()} {ending} LIMIT {count}"
        return [(row[0], row[1]) for row in schema.store.query(sql, where.parameters)]

    def _by_category(self, schema: Schema, where: Conditions, selection: Selection) -> Mapping[Category, Sequence[int]]:
        if selection.sorter is None:
            return {}
        every = partial(self._start_of, schema, where, "ORDER BY m.date_received DESC", -1)
        return selection.sorter.rows((where.sql(), *where.parameters.values()), every)

    def _of_allowed_categories(self, schema: Schema, where: Conditions, selection: Selection) -> list[int]:
        found = self._by_category(schema, where, selection)
        return [row for each, rows in found.items() if each not in selection.exclude_categories for row in rows]

    def _messages(self, schema: Schema, where: str, parameters: Sequence[object] | dict[str, object]) -> list[Message]:
        optional = map(schema.column, ("date_sent", "message_id", "conversation_id", "size", "list_id_hash"))
        rows = schema.store.query(
            f"""SELECT {schema.id}, m.ROWID, m.mailbox, {schema.subject()}, a.address, {schema.name}, m.date_received,
                       m.read, {schema.flagged()}, {schema.summary}, {schema.message_id}, {schema.has_attachment()},
                       m.subject, m.sender, {schema.sorted_as}, {", ".join(optional)}
                FROM messages m LEFT JOIN addresses a ON a.ROWID = m.sender WHERE {where}""",
            parameters,
        )
        rowids = [row[1] for row in rows]
        labels, recipients = self._labels(schema, rowids), self._recipients(schema, rowids)
        messages = []
        for key, rowid, box, subject, address, name, received, read, flagged, summary, header, *rest in rows:
            attached, subject_row, sender_row, sorted_as, sent, hashed, conversation, size, mailing_list = rest
            if (home := schema.by_rowid.get(box)) is None:
                continue
            sender = [Participant(normalise_handle(address, self._mac.region), name, "from")] if address else []
            messages.append(
                Message(
                    id=key,
                    rowid=rowid,
                    subject=subject,
                    people=(*sender, *recipients.get(rowid, ())),
                    received=from_unix_time(received or None),
                    sent=from_unix_time(sent or None),
                    read=bool(read),
                    flagged=bool(flagged),
                    home=home,
                    mailboxes=_places(labels[rowid], home) if rowid in labels else (home,),
                    message_id=str(header or "").strip().strip("<>"),
                    copy_of=f"{hashed}.{subject_row}.{sender_row}" if hashed and isinstance(hashed, int) else None,
                    conversation=conversation if isinstance(conversation, int) and conversation > 0 else None,
                    size=size or None,
                    summary=str(summary or ""),
                    has_attachment=bool(attached),
                    from_list=bool(mailing_list),
                    sender_row=sender_row,
                    sorted_as=sorted_as,
                )
            )
        return messages

    def _labels(self, schema: Schema, rowids: Sequence[int]) -> dict[int, list[Mailbox]]:
        labels = defaultdict(list)
        sql = f"SELECT message_id, mailbox_id FROM labels WHERE message_id {IN_LIST}"
        for rowid, box in schema.store.query(sql, [json_list(rowids)]) if schema.labels else ():
            if box in schema.by_rowid:
                labels[rowid].append(schema.by_rowid[box])
        return labels

    def _recipients(self, schema: Schema, rowids: Sequence[int]) -> dict[int, list[Participant]]:
        sql = f"""SELECT r.message, a.address, {schema.name}, r.type
                  FROM {schema.recipients} r JOIN addresses a ON a.ROWID = r.address
                  WHERE r.message {IN_LIST} AND a.address != '' ORDER BY r.message, r.type, r.position"""
        recipients = defaultdict(list)
        for rowid, address, name, kind in schema.store.query(sql, [json_list(rowids)]):
            handle = normalise_handle(address, self._mac.region)
            recipients[rowid].append(Participant(handle, name, RECIPIENT_ROLES.get(kind, "to")))
        return recipients

    def _open(self) -> tuple[Location, Store]:
        with self._lock:
            with reading(self._folder, WHAT):
                folders = (self._folder.stat().st_mtime_ns, file_stamp(self._folder / PERSISTENCE_NAME))
            if self._opened is None or self._opened[0] != folders:
                location = locate(self._folder, self._index)
                if self._opened and self._opened[1] == location:
                    store = self._opened[2]
                else:
                    store = Store(location.database, WHAT, required=REQUIRED, mode=self._mode)
                self._opened = folders, location, store
            return self._opened[1:]


def _places(labels: Iterable[Mailbox], home: Mailbox) -> tuple[Mailbox, ...]:
    return (*sorted((label for label in labels if label is not home), key=display_order), home)
