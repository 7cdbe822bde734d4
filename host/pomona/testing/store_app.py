"""A stand-in for an app that keeps what it has in one store."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from pomona.api import ScriptApp, StoreBuilder

B = TypeVar("B", bound=StoreBuilder)


class StoreApp(ScriptApp, Generic[B]):
    """A `ScriptApp` whose `builder` is the class that writes its sample store, given the home folder."""

    builder: Callable[[Path], B]

    @cached_property
    def store(self) -> B:
        """Opened on first use. All that one script changes is one transaction."""
        return self.builder(self.home).__enter__()

    def finish(self) -> None:
        if "store" in vars(self):
            self.store.__exit__(None)
