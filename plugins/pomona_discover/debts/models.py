from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from datetime import date as Day
from typing import Literal

from pomona.api import IndexedItem, Participant

Kind = Literal["unanswered", "my_promise", "overdue", "unticked", "action_item", "no_reply", "their_promise"]
OwedBy = Literal["me", "them"]
Minor = Literal["stranger", "aside", "list"]
"""Why a loop is probably no debt, and comes last."""

MAX_OTHER_REFS = 4
_DAY = "%y%m%d"


@dataclass(frozen=True)
class Mention:
    """A message in which a debt was asked for or promised."""

    item: IndexedItem
    quote: str


@dataclass(frozen=True, kw_only=True)
class Loop:
    ids: tuple[str, ...]
    """Its own first. The others are those that it would have if an earlier message were out of reach."""
    kind: Kind
    owed_by: OwedBy
    ref: str
    quote: str
    date: datetime | None
    """When it last came up."""
    weight: float
    """How much it matters, apart from its dates."""
    shown: Mapping[str, object]
    """What else the result says of it."""
    due: Day | None = None
    minor: Minor | None = None
    mentions: tuple[Mention, ...] = ()
    reply: IndexedItem | None = None
    """The message that acknowledged it."""
    people: tuple[Participant, ...] = ()
    """The other side of a conversation."""
    names: tuple[str, ...] = ()
    """What the user calls the first few of them."""
    also: tuple[str, ...] = ()
    """The refs of other items that are about the same debt."""

    @property
    def wording(self) -> str:
        """Where a note or a task would name a person."""
        return f"{self.quote}\n{self.shown.get('title') or ''}"

    def row(self) -> dict[str, object]:
        known = {"id": self.ids[0], "kind": self.kind, "owed_by": self.owed_by, "quote": self.quote}
        rest = {"also": list(self.also[-MAX_OTHER_REFS:]) or None, "minor": self.minor, "from_me": None}
        return {**known, "due": self.due and self.due.isoformat(), **self.shown, **rest}


def loop_id(*facts: object, written: datetime | None = None) -> str:
    """Made of what no rebuild of the index changes. A message's starts with its day, to say how far back it lies."""
    digest = hashlib.blake2b(ascii(facts).encode(), digest_size=5).hexdigest()
    return f"{written.astimezone(UTC):{_DAY}}-{digest}" if written else digest


def day_in(an_id: str) -> datetime | None:
    try:
        return datetime.strptime(an_id.rpartition("-")[0], _DAY).replace(tzinfo=UTC)
    except ValueError:
        return None
