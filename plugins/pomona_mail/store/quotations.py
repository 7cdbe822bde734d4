"""Keeping forwards and quotations of excluded people out of live reads. Only a message's file says whom it quotes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from pomona_mail.store.conditions import Conditions
from pomona_mail.store.content import Content
from pomona_mail.store.schema import Schema

# Opening every file would take minutes. A count opens those of the newest messages, and of all forwards.
COUNTED_MESSAGES = 2000


class Quotations:
    def __init__(self, read: Callable[[Sequence[str]], Iterable[Content]]) -> None:
        self._read = read
        self._quoted: dict[str, tuple[str, ...]] = {}

    def bar_from_page(self, schema: Schema, where: Conditions, people: frozenset[str], end: int, order: str) -> None:
        """Narrow `where` until none of its first `end` messages quotes one of `people`."""
        while people and self._bar(schema, where, people, f"AND NOT {where.is_later_copy()} {order} LIMIT {end}"):
            pass

    def bar_from_count(self, schema: Schema, where: Conditions, people: frozenset[str]) -> None:
        if people:
            self._bar(schema, where, people, f"ORDER BY m.date_received DESC LIMIT {COUNTED_MESSAGES}")
            self._bar(schema, where, people, f"AND {schema.subject('m')} LIKE 'fw%'")

    def _bar(self, schema: Schema, where: Conditions, people: frozenset[str], ending: str) -> bool:
        sql = f"SELECT {schema.id}, m.ROWID FROM messages m WHERE {where.by_date()} {ending}"
        rowids = {row[0]: row[1] for row in schema.store.query(sql, where.parameters)}
        quoted = {key: self._quoted[key] for key in rowids if key in self._quoted}
        for content in self._read([key for key in rowids if key not in quoted]):
            quoted[content.message.id] = content.quoted
            can_change = content.raw is None or content.message.is_draft or content.mime.awaits_parts
            if not can_change:
                self._quoted[content.message.id] = content.quoted
        barred = [rowids[key] for key, handles in quoted.items() if not people.isdisjoint(handles)]
        if barred:
            where.leave_out(barred)
        return bool(barred)
