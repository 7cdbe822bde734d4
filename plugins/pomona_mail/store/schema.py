"""The Envelope Index's columns as SQL, in whichever release of macOS wrote it."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Hashable, Iterable, Mapping

from pomona.api import Store, Table
from pomona_mail.models import Mailbox

MAX_KEPT_TOTALS = 64
REQUIRED = {
    "messages": ("mailbox", "subject", "sender", "date_received", "read", "deleted"),
    "mailboxes": ("url",),
    "subjects": ("subject",),
    "addresses": ("address",),
}
ID = re.compile(r"([1-9]\d{0,15})-([0-9a-f]{8})([0-9a-f]{6})?")
"""A message's id: its ROWID, when it arrived, and a piece of the hash of its Message-ID. The last two tell it from
the message that gets its ROWID when Mail rebuilds the store, and find it again after a move."""


class Schema:
    """One moment's view of the store. Its expressions call the `messages` row `m`, unless they take an alias."""

    def __init__(self, store: Store, mailboxes: Iterable[Mailbox]) -> None:
        self.store = store
        self.mailboxes = {mailbox.id: mailbox for mailbox in mailboxes}
        self.by_rowid = {mailbox.rowid: mailbox for mailbox in self.mailboxes.values() if mailbox.rowid is not None}
        self.recipients = Table(store, "recipients").view("message|message_id address|address_id type position")
        self.attachments = Table(store, "attachments").view("message|message_id name", part="attachment_id")
        self.name = f"IFNULL({Table(store, 'addresses', 'a').field('comment')}, '')"
        self.labels: frozenset[int] = frozenset()
        """The ROWIDs of the mailboxes that are Gmail labels."""
        if Table(store, "labels"):
            sql = "SELECT ROWID FROM mailboxes b WHERE EXISTS (SELECT 1 FROM labels WHERE mailbox_id = b.ROWID)"
            self.labels = frozenset(row[0] for row in store.query(sql))
        self._totals: dict[Hashable, list[sqlite3.Row]] = {}
        self._ids: tuple[Hashable, frozenset[str]] = None, frozenset()
        # Without a Message-ID, the subject's row is the best witness that there is.
        self.check = f"COALESCE(NULLIF({self.column('message_id')}, 0), m.subject, 0) & 0xffffff"
        self.id = f"printf('%d-%08x%06x', m.ROWID, IFNULL(m.date_received, 0) & 0xffffffff, {self.check})"

    def totals(self, sql: str, parameters: Mapping[str, object]) -> list[sqlite3.Row]:
        """The result of a query that reads many rows and gives few, kept while the store stays as it is."""
        key = (sql, *parameters.values())
        if (rows := self._totals.get(key)) is None:
            if len(self._totals) >= MAX_KEPT_TOTALS:
                self._totals = {}
            rows = self._totals[key] = self.store.query(sql, parameters)
        return rows

    def ids(self, sql: str, parameters: Mapping[str, object]) -> frozenset[str]:
        """The ids that a query selects. The last answer is kept, as one object, which the index then recognises."""
        key, kept = (sql, *parameters.values()), self._ids
        if kept[0] != key:
            [(joined,)] = self.store.query(f"WITH found(id) AS ({sql}) SELECT group_concat(id) FROM found", parameters)
            kept = self._ids = key, frozenset(joined.split(",") if joined else ())
        return kept[1]

    def column(self, name: str, alias: str = "m", default: str = "NULL") -> str:
        return Table(self.store, "messages", alias).field(name, default)

    def subject(self, alias: str = "m") -> str:
        stem = f"(SELECT subject FROM subjects WHERE ROWID = {alias}.subject)"
        return f"(IFNULL({self.column('subject_prefix', alias)}, '') || IFNULL({stem}, ''))"

    def flagged(self, alias: str = "m") -> str:
        return self.column("flagged", alias, "0")

    def has_attachment(self, alias: str = "m") -> str:
        return f"EXISTS (SELECT 1 FROM {self.attachments} t WHERE t.message = {alias}.ROWID)"

    @property
    def summary(self) -> str:
        if Table(self.store, "summaries"):
            return f"(SELECT summary FROM summaries WHERE ROWID = {self.column('summary')})"
        return self.column("snippet")

    @property
    def sorted_as(self) -> str:
        if not Table(self.store, "message_global_data").has("model_category"):
            return "NULL"
        return f"(SELECT model_category FROM message_global_data WHERE ROWID = {self.column('global_message_id')})"

    @property
    def message_id(self) -> str:
        if not Table(self.store, "message_global_data").has("message_id_header"):
            return "NULL"
        return f"(SELECT message_id_header FROM message_global_data WHERE ROWID = {self.column('global_message_id')})"
