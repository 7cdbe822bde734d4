"""What the store as a whole says of a sender: whether the user writes to them, and whether they repeat a template."""

from __future__ import annotations

from collections.abc import Collection
from enum import StrEnum

from pomona.api import IN_LIST, TEMPLATE_SAMPLE, json_list, repeats_a_template
from pomona_mail.models import Role
from pomona_mail.store.schema import Schema


class Standing(StrEnum):
    """Its value is part of a message's revision."""

    UNKNOWN = ""
    KNOWN = "k"
    REPEATS = "r"
    UNANSWERED = "u"
    """They have written many times, and the user never has."""


class Senders:
    def __init__(self) -> None:
        self._repeats: dict[tuple[str, int, int], bool] = {}

    def standings(self, schema: Schema, carded: frozenset[str], rows: Collection[int] | None) -> dict[int, Standing]:
        """For these rows of `addresses`, or for all that have sent something."""
        some = None if rows is None else json_list(rows)
        senders = schema.store.query(
            f"""SELECT a.ROWID, lower(a.address), count, first FROM (
                    SELECT sender, min(count(*), {TEMPLATE_SAMPLE}) AS count, min(ROWID) AS first FROM messages
                    WHERE {"sender NOT NULL" if some is None else f"sender {IN_LIST}"} GROUP BY 1
                ) CROSS JOIN addresses a ON a.ROWID = sender""",
            [] if some is None else [some],
        )
        written_to = _written_to(schema, None if some is None else {each[1] for each in senders} - carded)
        found = {}
        for row, address, count, first in senders:
            if address in carded or address in written_to:
                found[row] = Standing.KNOWN
            elif count > 1 and self._repeats_itself(schema, row, (address, count, first)):
                found[row] = Standing.REPEATS
            elif count == TEMPLATE_SAMPLE:
                found[row] = Standing.UNANSWERED
        return found

    def _repeats_itself(self, schema: Schema, row: int, state: tuple[str, int, int]) -> bool:
        if state not in self._repeats:
            sql = f"""SELECT s.subject FROM (SELECT * FROM messages WHERE sender = ? ORDER BY ROWID
                          LIMIT {TEMPLATE_SAMPLE}) m JOIN subjects s ON s.ROWID = m.subject
                      WHERE {schema.column("subject_prefix")} IS NULL"""
            self._repeats[state] = repeats_a_template(str(each[0]) for each in schema.store.query(sql, [row]))
        return self._repeats[state]


def _written_to(schema: Schema, among: Collection[str] | None) -> set[str]:
    """The addresses that a mail of the user's went to. For a few, it is quicker to start from them."""
    recipients = schema.recipients
    if among is None:
        sql = f"""SELECT lower(address) FROM addresses WHERE ROWID IN (SELECT r.address FROM messages m
                      CROSS JOIN {recipients} r ON r.message = m.ROWID WHERE {_is_sent(schema, "")})"""
    else:
        sql = f"""SELECT lower(address) FROM addresses a
                  WHERE address COLLATE NOCASE IN (SELECT value FROM json_each(?2))
                  AND EXISTS (SELECT 1 FROM {recipients} r CROSS JOIN messages m ON m.ROWID = r.message
                      WHERE r.address = a.ROWID AND {_is_sent(schema, "+")})"""
    own = json_list({alias for box in schema.mailboxes.values() for alias in box.account.aliases})
    return {row[0] for row in schema.store.query(sql, [own] if among is None else [own, json_list(among)])}


def _is_sent(schema: Schema, no_index: str) -> str:
    """`Message.from_me` in SQL. The first parameter lists the user's addresses."""

    def in_role(*roles: Role) -> str:
        boxes = {rowid for rowid, box in schema.by_rowid.items() if box.role in roles}
        sql = f"{no_index}m.mailbox IN ({', '.join(map(str, boxes))})"
        if labels := ", ".join(map(str, boxes & schema.labels)):
            labelled = f"FROM labels WHERE mailbox_id IN ({labels})"
            each = f"EXISTS (SELECT 1 {labelled} AND message_id = m.ROWID)"
            sql += f" OR {each}" if no_index else f" OR m.ROWID IN (SELECT message_id {labelled})"
        return f"({sql})"

    own = "SELECT ROWID FROM addresses WHERE address COLLATE NOCASE IN (SELECT value FROM json_each(?1))"
    return f"({in_role(Role.SENT)} OR {no_index}m.sender IN ({own})) AND NOT {in_role(Role.DRAFTS, Role.JUNK)}"
