"""A plugin's directory as one call uses it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pomona.api import Degraded, Directory, Person, Scope, UnavailableError
from pomona.system.faults import blaming
from pomona.system.watch import Watch

ANSWER_SECONDS = 5

T = TypeVar("T")


@dataclass
class GuardedDirectory(Directory):
    """Names are a courtesy: a directory that fails knows nobody, and the result says why."""

    directory: Directory
    watch: Watch
    degrade: Callable[[Degraded], None]
    failed: bool = False

    def identify(self, handles: Collection[str], scope: Scope) -> Mapping[str, Sequence[Person]]:
        def ask() -> dict[str, list[Person]]:
            return {handle: list(people) for handle, people in self.directory.identify(handles, scope).items()}

        return self._answer(ask) or {}

    def find(self, name: str, scope: Scope) -> Sequence[Person]:
        return self._answer(lambda: list(self.directory.find(name, scope))) or ()

    def me(self, scope: Scope) -> Person | None:
        return self._answer(lambda: self.directory.me(scope))

    def _answer(self, ask: Callable[[], T]) -> T | None:
        if not self.failed:
            try:
                return self.watch.call("its directory", blaming(self.watch.plugin)(ask), ANSWER_SECONDS)
            except UnavailableError as error:
                self.failed = True
                self.degrade(error.degraded(self.watch.plugin))
        return None
