"""A call's criteria as SQL. Users' text reaches it only as parameters."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable

from pomona.api import Person, Table, fold, json_list
from pomona_mail.models import Criteria, Party
from pomona_mail.store.schema import Schema

# Up to this many rows, fetching and sorting a selection's messages beats walking all messages by date.
FEW_MESSAGES = 2000

_WHOLE_ADDRESS = re.compile(r"(?:.*<)?([^@\s<>]+@[^@\s<>]+\.[^@\s<>.]+)>?")

Clause = Callable[[str], str]
"""A condition on the `messages` row with the given alias."""


def whole_address(text: str) -> str | None:
    """The address that `text` gives in full. It then matches itself only: ann@ is not joann@."""
    match = _WHOLE_ADDRESS.fullmatch(text.strip().lower())
    return match[1] if match else None


class Conditions:
    def __init__(self, schema: Schema, criteria: Criteria) -> None:
        self.parameters: dict[str, object] = {}
        self._schema = schema
        self._clauses: list[Clause] = []
        selection = criteria.selection
        self._included = self._rowids(schema.mailboxes if selection.include is None else selection.include)
        self._excluded = self._rowids(selection.exclude)
        self._narrow = criteria.conversation is not None or criteria.rowids is not None
        self._add_mailboxes()
        self._add_people(criteria)
        self._add_texts(criteria)
        self._add_state(criteria)

    def sql(self, alias: str = "m", *, by_key: bool = False) -> str:
        """With `by_key`, another condition names the rows, and SQLite must not choose an index for these."""
        deleted = f"{'+' if by_key or self._narrow else ''}{alias}.deleted = 0"
        return " AND ".join([deleted, *(clause(alias) for clause in self._clauses)])

    def by_date(self) -> str:
        """The same as `sql`, written so that the first rows in date order come quickly."""
        boxes = _listed(self._included - self._excluded)
        members = f"SELECT ROWID FROM messages WHERE mailbox IN {boxes}"
        if self._included & self._schema.labels:
            members += f" UNION ALL SELECT message_id FROM labels WHERE mailbox_id IN {_listed(self._included)}"
        [(count,)] = self._schema.store.query(f"SELECT count(*) FROM ({members} LIMIT {FEW_MESSAGES})")
        if count < FEW_MESSAGES and not self._narrow:
            return f"m.ROWID IN ({members}) AND {self.sql(by_key=True)}"
        return self.sql()

    def senders_called(self, person: Person) -> str:
        """A query for the address and name of those who have the person's name and sent a message that passes."""
        theirs = self._of_person(person)
        sent = f"SELECT m.sender FROM messages m WHERE m.sender IN {theirs} AND {self.sql(by_key=True)}"
        return f"SELECT address, {self._schema.name} FROM addresses a WHERE ROWID IN ({sent}) ORDER BY ROWID DESC"

    def is_later_copy(self, *, same_mailbox: bool = False) -> str:
        """Whether an earlier row that passes too is the same message. A Message-ID alone can be forged."""
        if not Table(self._schema.store, "messages").has("message_id"):
            return "0"
        return f"""(m.message_id != 0 AND EXISTS (
            SELECT 1 FROM messages c WHERE c.message_id = m.message_id AND +c.ROWID < m.ROWID
            AND +c.subject IS m.subject AND +c.sender IS m.sender AND {self.sql("c", by_key=True)}
            {"AND c.mailbox = m.mailbox" if same_mailbox else ""}))"""

    def leave_out(self, rowids: Iterable[int]) -> None:
        barred = self._bind_all(rowids)
        self._clauses.append(lambda m: f"+{m}.ROWID NOT IN {barred}")

    def keep_only(self, rowids: Iterable[int]) -> None:
        kept = self._bind_all(rowids)
        self._clauses.append(lambda m: f"+{m}.ROWID IN {kept}")

    def _add_mailboxes(self) -> None:
        included, excluded, labels = self._included, self._excluded, self._schema.labels

        def labelled(alias: str, boxes: Collection[int]) -> str:
            return f"EXISTS (SELECT 1 FROM labels WHERE message_id = {alias}.ROWID AND +mailbox_id IN {_listed(boxes)})"

        def placed(alias: str) -> str:
            sql = f"+{alias}.mailbox IN {_listed(included - excluded)}"
            if included & labels:
                others = _listed(self._schema.by_rowid.keys() - excluded)
                sql = f"({sql} OR +{alias}.mailbox IN {others} AND {labelled(alias, included & labels)})"
            return f"{sql} AND NOT {labelled(alias, excluded & labels)}" if excluded & labels else sql

        self._clauses.append(placed)

    def _add_people(self, criteria: Criteria) -> None:
        if criteria.selection.exclude_people:
            excluded = self._with_handles(criteria.selection.exclude_people)
            if domains := criteria.selection.exclude_domains:
                ending = "lower(substr(address, -length(value) - 1)) IN ('@' || value, '.' || value)"
                at = self._rows(
                    "addresses", f"EXISTS (SELECT 1 FROM json_each(:value) WHERE {ending})", json_list(domains)
                )
                excluded = f"(SELECT * FROM {excluded} UNION SELECT * FROM {at})"
            self._clauses.append(lambda m: f"NOT ({self._from(m, excluded)} OR {self._to(m, excluded)})")
        if criteria.person:
            theirs = self._of_person(criteria.person)
            self._clauses.append(lambda m: f"({self._from(m, theirs)} OR {self._to(m, theirs)})")
        if criteria.sender:
            senders = self._of_party(criteria.sender)
            self._clauses.append(lambda m: self._from(m, senders))
        if criteria.recipient:
            recipients = self._of_party(criteria.recipient)
            self._clauses.append(lambda m: self._to(m, recipients))

    def _add_texts(self, criteria: Criteria) -> None:
        if criteria.subject:
            self._clauses.append(self._subject_like(criteria.subject))
        if criteria.text:
            in_subject, senders = self._subject_like(criteria.text), self._addresses_like(criteria.text)
            self._clauses.append(lambda m: f"({in_subject(m)} OR {self._from(m, senders)})")

    def _add_state(self, criteria: Criteria) -> None:
        schema, add = self._schema, self._clauses.append
        if criteria.dates:
            start, end = map(self._bind, criteria.dates.unix())
            add(lambda m: f"{'' if m == 'm' else '+'}{m}.date_received >= {start} AND +{m}.date_received < {end}")
        if criteria.unread:
            add(lambda m: f"{'' if m == 'm' else '+'}{m}.read = 0")
        if criteria.flagged:
            add(lambda m: f"{schema.flagged(m)} != 0")
        if criteria.has_attachment is not None:
            add(lambda m: ("" if criteria.has_attachment else "NOT ") + schema.has_attachment(m))
        if criteria.conversation is not None:
            conversation = self._bind(criteria.conversation)
            add(lambda m: f"{schema.column('conversation_id', m)} = {conversation}")
        if criteria.rowids is not None:
            rowids = self._bind_all(criteria.rowids)
            add(lambda m: f"{'' if m == 'm' else '+'}{m}.ROWID IN {rowids}")

    def _from(self, alias: str, addresses: str) -> str:
        return f"IFNULL({alias}.sender, 0) IN {addresses}"

    def _to(self, alias: str, addresses: str) -> str:
        recipients = self._schema.recipients
        return f"EXISTS (SELECT 1 FROM {recipients} r WHERE r.message = {alias}.ROWID AND +r.address IN {addresses})"

    def _with_handles(self, handles: Iterable[str]) -> str:
        return self._rows(
            "addresses a", "address COLLATE NOCASE IN (SELECT value FROM json_each(:value))", json_list(handles)
        )

    def _of_person(self, person: Person) -> str:
        if person.handles:
            return self._with_handles(person.handles)
        name, word = self._schema.name, max(re.findall(r"\w+", fold(person.name)), key=len, default="")
        near = self._schema.store.query(
            f"SELECT ROWID, {name} FROM addresses a WHERE instr({_folded(name)}, ?)", [word]
        )
        return self._bind_all(rowid for rowid, shown in near if person.is_called(str(shown)))

    def _of_party(self, party: Party) -> str:
        known = self._with_handles(party.addresses)
        return (
            f"(SELECT * FROM {known} UNION SELECT * FROM {self._addresses_like(party.text)})" if party.text else known
        )

    def _addresses_like(self, text: str) -> str:
        if address := whole_address(text):
            return self._with_handles([address])
        both = f"{self._schema.name} || ' <' || address || '>'"
        return self._rows("addresses a", f"instr({_folded(both)}, :value)", fold(text))

    def _subject_like(self, text: str) -> Clause:
        if ":" in text or "：" in text:  # it may begin with the "Re: " that is stored apart
            wanted = self._bind(fold(text))
            return lambda m: f"instr({_folded(self._schema.subject(m))}, {wanted})"
        subjects = self._rows("subjects", f"instr({_folded('subject')}, :value)", fold(text))
        return lambda m: f"+{m}.subject IN {subjects}"

    def _rows(self, table: str, condition: str, value: str) -> str:
        """The condition calls its parameter `:value`. Looked up once here, since it can occur twice in a query."""
        sql = f"SELECT json_group_array(ROWID) FROM {table} WHERE {condition}"
        [(rowids,)] = self._schema.totals(sql, {"value": value})
        return f"(SELECT value FROM json_each({self._bind(rowids)}))"

    def _rowids(self, containers: Iterable[str]) -> set[int]:
        known = self._schema.mailboxes
        return {rowid for key in containers if key in known and (rowid := known[key].rowid) is not None}

    def _bind(self, value: object) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f":{name}"

    def _bind_all(self, values: Iterable[object]) -> str:
        return f"(SELECT value FROM json_each({self._bind(json_list(values))}))"


def _listed(rowids: Iterable[int]) -> str:
    return f"({', '.join(map(str, sorted(rowids)))})"


def _folded(text: str) -> str:
    """Plain ASCII, which most is, need not leave SQLite."""
    plain = f"length({text}) = length(CAST({text} AS BLOB)) AND NOT instr({text}, '  ')"
    return f"CASE WHEN {plain} THEN lower({text}) ELSE fold({text}) END"
