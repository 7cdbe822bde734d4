"""The loops that the user closed or snoozed. The file holds ids and times, and no words or names."""

from __future__ import annotations

import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ValidationError

from pomona.api import ToolError, replace_file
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


class _Header(BaseModel):
    format: int


class _File(_Header):
    dismissals: list[Dismissal]


class Dismissals:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "dismissals.json"

    def lookup(self, now: datetime) -> Callable[[Loop], Dismissal | None]:
        """Gives a function that says what hides a loop now, if anything does."""
        by_id = {each: dismissal for dismissal in self._read() for each in dismissal.ids}

        def hiding(loop: Loop) -> Dismissal | None:
            return next((by_id[each] for each in loop.ids if each in by_id and by_id[each].hides(loop, now)), None)

        return hiding

    def set(self, loop: Loop, dismissal: Dismissal | None) -> None:
        """Replace whatever was said of the loop before."""
        with _writing:
            kept = [each for each in self._read() if {*loop.ids}.isdisjoint(each.ids)]
            content = _File(format=FORMAT, dismissals=[*kept, dismissal] if dismissal else kept)
            replace_file(self._path, content.model_dump_json().encode())

    def _read(self) -> list[Dismissal]:
        """A file that cannot be read is an error, and so is never overwritten."""
        try:
            content = self._path.read_bytes()
            if _Header.model_validate_json(content).format > FORMAT:
                raise ToolError("The dismissed loops were saved by a newer Pomona.", "Upgrade Pomona.")
            return _File.model_validate_json(content).dismissals
        except FileNotFoundError:
            return []
        except (OSError, ValidationError) as error:
            hint = f"Restore {self._path}, or move it away to start again."
            raise ToolError("The file of dismissed loops cannot be read.", hint) from error
