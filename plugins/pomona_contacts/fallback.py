"""The cards as the app itself gives them, for when its stores may not be read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import UTC, datetime
from typing import Any

from pomona.api import AppleEvents, Container, normalise_handle, to_apple_time
from pomona_contacts.decoders import read_label
from pomona_contacts.models import AllContacts, Card, Labelled
from pomona_contacts.scripting import READ_EVERYONE, script_name
from pomona_contacts.source.cards import CardSource, Snapshot
from pomona_contacts.store import FIELD_COLUMNS

EVERYONE = AllContacts(id="all")


class ContactsFallback(CardSource):
    lacks = "Accounts, links between cards, anniversaries and social profiles are missing."

    def __init__(self, events: AppleEvents, region: str) -> None:
        self._events = events
        self._region = region
        self._last: tuple[int, Any] = (0, None)

    def stamp(self) -> Hashable:
        number, last = self._last
        if (fresh := self._events.snapshot(READ_EVERYONE)) is not last:
            self._last = (number := number + 1, fresh)
        return number

    def read(self) -> Snapshot:
        read = self._events.snapshot(READ_EVERYONE)
        groups = read["groups"]
        memberships = defaultdict(list)
        parents: dict[str, str] = {}
        for key, members, children in zip(groups["ids"], groups["members"], groups["children"], strict=True):
            parents |= dict.fromkeys(children, key)
            for member in members:
                memberships[member].append(key)
        named = zip(groups["ids"], groups["names"], strict=True)
        return Snapshot(
            (self._card(read, at, memberships.get(key, [])) for at, key in enumerate(read["ids"])),
            [EVERYONE, *(Container(id=key, name=name or "Untitled", parent=parents.get(key)) for key, name in named)],
        )

    def _card(self, read: dict[str, Any], at: int, groups: list[str]) -> Card:
        columns = {name: read["fields"].get(script_name(name)) for name in (*FIELD_COLUMNS, "note")}
        fields = {name: column[at] or "" for name, column in columns.items() if column}
        lists = {kind: tuple(self._labelled(kind, each, at)) for kind, each in read["lists"].items()}
        born = read["birthdays"][at]
        return Card(
            unique_id=read["ids"][at],
            containers=(EVERYONE.id, *sorted(groups)),
            fields={name: value for name, value in fields.items() if value.strip()},
            lists={kind: values for kind, values in lists.items() if values},
            birthday=to_apple_time(datetime(born[0], born[1], born[2], tzinfo=UTC)) if born else None,
            company=bool(read["companies"][at]),
            is_me=read["ids"][at] == read["me"],
        )

    def _labelled(self, kind: str, columns: dict[str, Any], at: int) -> Iterator[Labelled]:
        for label, text in zip(columns["labels"][at], columns["values"][at], strict=True):
            if value := ", ".join((text or "").strip().splitlines()):
                handle = normalise_handle(value, self._region) if kind in ("phones", "emails") else ""
                yield Labelled(read_label(label or ""), value, handle)
