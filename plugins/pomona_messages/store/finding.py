"""Choosing and counting message rows in SQL, within a client's scope."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from sqlite3 import Row
from typing import Any, NamedTuple

from pomona.api import IN_LIST, Category, DateRange, Selection, json_list
from pomona_messages.models import LINK_BALLOON, MAX_SECONDS_VALUE, NANOSECONDS, Chat
from pomona_messages.store.database import MessagesStore, numbers
from pomona_messages.store.links import repeated

# Up to this many messages, sorting a chat's own beats walking all messages by date until enough of its turn up.
SMALL_CHAT_MESSAGES = 2000
MAX_INTEGER = 2**63 - 1
IN_NANOSECONDS = f"(CASE WHEN abs(m.date) > {MAX_SECONDS_VALUE} THEN m.date ELSE m.date * {NANOSECONDS} END)"


@dataclass(frozen=True, kw_only=True)
class Criteria:
    selection: Selection
    person: Collection[str] | None = None
    """Handles: all that is said in chats with them, and all that they sent."""
    sender: Collection[str] | None = None
    from_me: bool | None = None
    dates: DateRange = field(default_factory=DateRange)
    unread: bool | None = None
    reactions: bool = False
    events: bool = False
    known: Collection[str] = ()
    """Handles whose messages are surely a person's. They only spare the work of asking about each."""


class Count(NamedTuple):
    key: Any
    total: int
    sent: int


class Units(NamedTuple):
    """How a store's dates compare. Those in seconds sort before all in nanoseconds, and are normally older too."""

    last_in_seconds: float
    in_order: bool


class Finder:
    """The rows that meet some criteria."""

    def __init__(self, store: MessagesStore, criteria: Criteria) -> None:
        self._store = store
        self._roster = store.roster()
        self._units = store.cached(Units, self._read_units)
        self._date = "m.date" if self._units.in_order else IN_NANOSECONDS
        self._terms = [store.undeleted]
        self._parameters: list[object] = []
        self._selection = criteria.selection
        self._known = criteria.known
        self._select(criteria.selection)
        self._narrow(criteria)

    def pks(self, limit: int = -1, offset: int = 0, *, oldest_first: bool = False) -> list[int]:
        direction = "ASC" if oldest_first else "DESC"
        order = f"ORDER BY {self._date} {direction}, m.ROWID {direction}"
        excluded, sorter = self._selection.exclude_categories, self._selection.sorter
        if excluded and sorter and limit > 0:
            first = sorter.first(offset + limit, excluded, partial(self._start, "1", order))
            if first is not None:
                return first[offset : offset + limit]
        return [row[0] for row in self._query("m.ROWID", f"{order} LIMIT {limit} OFFSET {offset}", self._allowed())]

    def guids(self) -> list[str]:
        """For a search. The index applies the categories."""
        return [row[0] for row in self._query("m.guid")]

    def last_in_chats(self) -> list[tuple[int, int]]:
        """The number of each chat's row, with that of its last message."""
        chat = "(SELECT chat_id FROM chat_message_join WHERE message_id = m.ROWID)"
        rows = self._query(f"{chat}, m.ROWID, max({IN_NANOSECONDS})", "GROUP BY 1", self._allowed())
        return [(row[0], row[1]) for row in rows]

    def category_sql(self) -> str:
        """A row's category, or NULL if it cannot be told."""
        cases = [f"WHEN {self._surely_a_person()} THEN '{Category.PERSON}'"]
        cases += [f"WHEN +m.ROWID IN {_listed(rows)} THEN '{each}'" for each, rows in self._by_category().items()]
        return f"CASE {' '.join(cases)} END"

    def counts(self, key: str = "NULL") -> list[Count]:
        """For each value of the SQL `key`. A link that is stored twice counts once, as it is listed."""
        is_preview = f"{self._store.message.field('balloon_bundle_id')} = '{LINK_BALLOON}'"
        sent_negated = "CASE WHEN m.is_from_me THEN -m.ROWID ELSE m.ROWID END"
        rows = self._query(
            f"""{key}, count(*), IFNULL(sum(m.is_from_me != 0), 0),
                group_concat(CASE WHEN {is_preview} THEN {sent_negated} END)""",
            "" if key == "NULL" else "GROUP BY 1",
            self._allowed(),
        )
        twice = repeated(self._store, [abs(pk) for row in rows for pk in numbers(row[3])])
        counts = []
        for value, total, sent, previews in rows:
            repeats = [pk for pk in numbers(previews) if abs(pk) in twice]
            if total > len(repeats) or key == "NULL":
                counts.append(Count(value, total - len(repeats), sent - sum(pk < 0 for pk in repeats)))
        return counts

    def _query(self, columns: str, ending: str = "", also: str = "1") -> list[Row]:
        sql = f"SELECT {columns} FROM message m WHERE {' AND '.join(self._terms)} AND {also} {ending}"
        return self._store.query(sql, self._parameters)

    def _start(self, term: str, order: str, count: int) -> list[tuple[str, int]]:
        return [(row[0], row[1]) for row in self._query("m.guid, m.ROWID", f"{order} LIMIT {count}", term)]

    def _allowed(self) -> str:
        """SQL: the row is of a category that is not excluded."""
        if not (excluded := self._selection.exclude_categories):
            return "1"
        kept = _listed(row for each, rows in self._by_category().items() if each not in excluded for row in rows)
        return (
            f"m.ROWID IN {kept}"
            if Category.PERSON in excluded
            else f"({self._surely_a_person()} OR +m.ROWID IN {kept})"
        )

    def _surely_a_person(self) -> str:
        sorter = self._selection.sorter
        if sorter is None or sorter.overruled:
            return "0"
        return f"(IFNULL(m.is_from_me, 0) OR IFNULL(m.handle_id, 0) IN {_listed(self._handle_pks(self._known))})"

    def _by_category(self) -> Mapping[Category, Sequence[int]]:
        """The rows that are not surely a person's."""
        if self._selection.sorter is None:
            return {}
        others = f"NOT {self._surely_a_person()}"
        every = partial(self._start, others, f"ORDER BY +{self._date} DESC", -1)
        return self._selection.sorter.rows((others, *self._terms, *self._parameters), every)

    def _where(self, term: str, *parameters: object) -> None:
        self._terms.append(term)
        self._parameters += parameters

    def _select(self, selection: Selection) -> None:
        if selection == Selection():
            return
        chats = self._roster.chats.items()
        people = selection.exclude_people
        barred = [pk for pk, chat in chats if chat.id in selection.exclude or not people.isdisjoint(chat.people)]
        if selection.include is not None:
            included = [pk for pk, chat in chats if chat.id in selection.include]
            self._where(self._in_chats(included), json_list(included))
        if barred:
            self._where(f"NOT {self._in_chats(barred)}", json_list(barred))
        if handles := self._handle_pks(people):
            self._where(f"IFNULL(m.handle_id, 0) NOT {IN_LIST}", json_list(handles))
            added = f"NOT {self._store.not_event} AND IFNULL({self._store.message.field('other_handle')}, 0) {IN_LIST}"
            self._where(f"NOT ({added})", json_list(handles))

    def _narrow(self, criteria: Criteria) -> None:
        store = self._store
        if criteria.person is not None:
            wanted = frozenset(criteria.person)
            shared = [pk for pk, chat in self._roster.chats.items() if not wanted.isdisjoint(chat.people)]
            in_chats = self._in_chats(shared)
            handle = "+m.handle_id" if in_chats.startswith("EXISTS") else "m.handle_id"
            self._where(f"({handle} {IN_LIST} OR {in_chats})", json_list(self._handle_pks(wanted)), json_list(shared))
        if criteria.sender is not None:
            self._where(f"NOT m.is_from_me AND m.handle_id {IN_LIST}", json_list(self._handle_pks(criteria.sender)))
        if criteria.from_me is not None:
            self._where("m.is_from_me" if criteria.from_me else "NOT m.is_from_me")
        if criteria.unread is not None:
            self._where(store.unread if criteria.unread else f"NOT IFNULL({store.unread}, 0)")
        if not criteria.reactions:
            self._where(store.not_reaction)
        if not criteria.events:
            self._where(store.not_event)
        if criteria.dates:
            low, high = map(self._stored, criteria.dates.apple())
            self._where(f"{self._date} >= ? AND {self._date} < ? AND m.date != 0", low, high)

    def _in_chats(self, pks: Collection[int]) -> str:
        """SQL with one parameter, the list of `pks`."""
        joins = f"FROM chat_message_join WHERE chat_id {IN_LIST}"
        size = self._store.query(
            f"SELECT count(*) FROM (SELECT 1 {joins} LIMIT {SMALL_CHAT_MESSAGES})", [json_list(pks)]
        )
        if size[0][0] < SMALL_CHAT_MESSAGES:
            return f"m.ROWID IN (SELECT message_id {joins})"
        return f"EXISTS (SELECT 1 FROM chat_message_join WHERE message_id = m.ROWID AND +chat_id {IN_LIST})"

    def _handle_pks(self, handles: Collection[str]) -> list[int]:
        return [pk for pk, handle in self._roster.handles.items() if handle in handles] if handles else []

    def _stored(self, seconds: float) -> float:
        """A bound, in the unit of the rows around it."""
        if self._units.in_order and seconds <= self._units.last_in_seconds:
            return seconds
        if abs(seconds) * NANOSECONDS > MAX_INTEGER:
            return seconds * NANOSECONDS
        return round(seconds * 10**6) * 1000

    def _read_units(self) -> Units:
        sql = f"""SELECT (SELECT max(date) FROM message WHERE date <= {MAX_SECONDS_VALUE}),
            (SELECT min(date) FROM message WHERE date > {MAX_SECONDS_VALUE})"""
        last, first = self._store.query(sql)[0]
        return Units(last or float("-inf"), not (last and isinstance(first, int)) or last * NANOSECONDS < first)


def newest_in_chats(store: MessagesStore, excluded: Collection[str]) -> list[tuple[Chat, int]]:
    """Each chat that has a message, with its last one that is not from an `excluded` person; the latest first."""

    def read() -> list[tuple[Chat, int]]:
        roster = store.roster()
        barred = [pk for pk, handle in roster.handles.items() if handle in excluded]
        sql = f"""SELECT chats.value, m.ROWID FROM json_each(?) chats JOIN message m ON m.ROWID = (
                SELECT j.message_id FROM chat_message_join j CROSS JOIN message m ON m.ROWID = j.message_id
                WHERE j.chat_id = chats.value AND {store.not_reaction} AND {store.not_event}
                    AND IFNULL(m.handle_id, 0) NOT {IN_LIST}
                ORDER BY {store.join_date("j")} DESC, j.message_id DESC LIMIT 1)
            ORDER BY {IN_NANOSECONDS} DESC, m.ROWID DESC"""
        rows = store.query(sql, [json_list(roster.chats), json_list(barred)])
        return _first_of_each((roster.chats[chat], message) for chat, message in rows)

    return read() if excluded else store.cached(newest_in_chats, read)


def latest_first(store: MessagesStore, pairs: Iterable[tuple[Chat, int]]) -> list[tuple[Chat, int]]:
    """Each chat once, with the latest of its messages here; the latest first."""
    chats = {pk: chat for chat, pk in pairs}
    sql = f"SELECT ROWID FROM message m WHERE ROWID {IN_LIST} ORDER BY {IN_NANOSECONDS} DESC, ROWID DESC"
    return _first_of_each((chats[pk], pk) for (pk,) in store.query(sql, [json_list(chats)]))


def _listed(numbers: Iterable[int]) -> str:
    return f"(SELECT value FROM json_each('{json_list(map(int, numbers))}'))"


def _first_of_each(pairs: Iterable[tuple[Chat, int]]) -> list[tuple[Chat, int]]:
    first: dict[str, tuple[Chat, int]] = {}
    for pair in pairs:
        first.setdefault(pair[0].id, pair)
    return list(first.values())
