from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["unanswered", "my_promise", "overdue", "unticked", "no_reply", "their_promise"]
OWED_TO_ME: tuple[Kind, ...] = ("no_reply", "their_promise")


@dataclass(frozen=True)
class Loop:
    kind: Kind
    ref: str
    quote: str
    date: datetime | None
    shown: Mapping[str, object]
    """What else the result says of it."""
    thread: str | None = None
