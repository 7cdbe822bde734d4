"""What watching needs of the request that it serves."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from pomona.api import Degraded
from pomona.search import caller


class Caller(caller.Caller, Protocol):
    degraded: list[Degraded]
    echoes: dict[str, object]
    cancelled: threading.Event

    @property
    def config_path(self) -> Path: ...

    @property
    def scope_settings(self) -> Mapping[str, str]:
        """Those of the client's variables that bound what it sees."""

    @property
    def waiters(self) -> set[object]:
        """The host's calls that are waiting for a change."""

    def afresh(self) -> Caller:
        """A new request of the same client, with the settings and stores as they are now. It sends no Apple Events."""

    def hides(self, account: str | None, folder: str | None, person: str | None) -> bool:
        """Whether these filters name something that this client may not see."""
