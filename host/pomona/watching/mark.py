"""A client's place in the record of changes, and the cursor that spells it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pomona.api import ToolError

_CURSOR = re.compile(r"w1-([0-9a-f]{8})-(\d{1,15})-(\d{1,15})((?:,\w+(?:=\d{1,15})?)*)", re.ASCII)
_START_AGAIN = "Call apple_changes without a cursor to start again. apple_search with `after` finds what you missed."


class LostPlaceError(ToolError):
    def __init__(self) -> None:
        super().__init__("The index was purged or rebuilt since this cursor was made.", _START_AGAIN)


@dataclass(frozen=True)
class Mark:
    index: str
    number: int
    """All of the record up to here has been seen."""
    begun: int
    """When the client first asked, in Unix time."""
    held: Mapping[str, int] = field(default_factory=dict)
    """The earlier numbers of apps that could not be read, so that their changes come later rather than never."""
    catching_up: frozenset[str] = frozenset()
    """Apps whose index has lagged since `begun`. What it takes in meanwhile may be older than that."""

    def of(self, app: str) -> int:
        return self.held.get(app, self.number)

    def __str__(self) -> str:
        apps = [*sorted(self.catching_up), *(f"{app}={number}" for app, number in sorted(self.held.items()))]
        return ",".join([f"w1-{self.index}-{self.number}-{self.begun}", *apps])

    @classmethod
    def parse(cls, cursor: str) -> Mark:
        if not (found := _CURSOR.fullmatch(cursor.strip())):
            raise ToolError("This is not a cursor that apple_changes gave.", _START_AGAIN)
        apps = [part.partition("=") for part in found[4].split(",")[1:]]
        held = {app: int(number) for app, _, number in apps if number}
        catching_up = frozenset(app for app, _, number in apps if not number)
        return cls(found[1], int(found[2]), int(found[3]), held, catching_up)
