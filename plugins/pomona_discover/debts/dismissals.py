"""The loops that the user closed or snoozed. The file holds ids and times, and no words or names."""

from __future__ import annotations

import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel

from pomona.api import VersionedList
from pomona_discover.debts.models import Loop

FORMAT = 1

_writing = threading.Lock()


class Dismissal(BaseModel):
    ids: list[str]
    at: AwareDatetime
    until: AwareDatetime | None = None

    def hides(self, loop: Loop, now: datetime) -> bool:
        """Someone who asks again has not let the matter rest, so that reopens a closed loop. A snooze holds."""
        if self.until:
            return now < self.until
        return set(loop.ids) <= set(self.ids) or loop.date is None or loop.date <= self.at


class Dismissals:
    def __init__(self, folder: Path) -> None:
        path, advice = folder / "dismissals.json", "Restore it, or move it away to start again."
        self._file = VersionedList(
            path, "dismissals", Dismissal, if_damaged=advice, version=FORMAT, version_key="format"
        )

    def lookup(self, now: datetime) -> Callable[[Loop], Dismissal | None]:
        """Gives a function that says what hides a loop now, if anything does."""
        by_id = {each: dismissal for dismissal in self._file.read() for each in dismissal.ids}

        def hiding(loop: Loop) -> Dismissal | None:
            return next((by_id[each] for each in loop.ids if each in by_id and by_id[each].hides(loop, now)), None)

        return hiding

    def set(self, loop: Loop, dismissal: Dismissal | None) -> None:
        """Replace whatever was said of the loop before."""
        with _writing:
            kept = [each for each in self._file.read() if {*loop.ids}.isdisjoint(each.ids)]
            self._file.write([*kept, dismissal] if dismissal else kept)
