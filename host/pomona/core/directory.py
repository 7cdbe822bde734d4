"""A plugin's directory as one call uses it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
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
    _failed: bool = False
    _known: dict[str, list[Person]] = field(default_factory=dict)
    """Each question costs a change of threads, and a call has one scope."""

    def identify(self, handles: Collection[str], scope: Scope) -> Mapping[str, Sequence[Person]]:
        new = [handle for handle in dict.fromkeys(handles) if handle not in self._known]

        def ask() -> dict[str, list[Person]]:
            found = self.directory.identify(new, scope)
            return {handle: list(found.get(handle, ())) for handle in new}

        if new:
            self._known.update(self._answer(ask) or {})
        return {handle: people for handle in handles if (people := self._known.get(handle))}

    def find(self, name: str, scope: Scope) -> Sequence[Person]:
        return self.find_each([name], scope).get(name, ())

    def find_each(self, names: Collection[str], scope: Scope) -> Mapping[str, Sequence[Person]]:
        return self._answer(lambda: {name: list(self.directory.find(name, scope)) for name in names}) or {}

    def me(self, scope: Scope) -> Person | None:
        return self._answer(lambda: self.directory.me(scope))

    def _answer(self, ask: Callable[[], T]) -> T | None:
        if not self._failed:
            try:
                return self.watch.call("its directory", blaming(self.watch.plugin)(ask), ANSWER_SECONDS)
            except UnavailableError as error:
                self._failed = True
                self.degrade(error.degraded(self.watch.plugin))
        return None
