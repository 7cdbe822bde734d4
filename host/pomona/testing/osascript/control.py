"""The state of a stand-in app, in a file, so that a test and the `osascript` process both see it."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pomona.api import App

Permission = Literal["granted", "refused", "unasked"]


class AppControl:
    """An app starts closed, with Automation granted."""

    def __init__(self, home: Path, app: App, on_change: Callable[[], None] = lambda: None) -> None:
        self._path = home / ".stand-in" / f"{app.bundle_id}.json"
        self._on_change = on_change

    def open(self) -> None:
        self.update(running=True)

    def quit(self) -> None:
        self.update(running=False)

    def never_open(self) -> None:
        """Stay closed when `open` is run."""
        self.update(running=False, opens=False)

    def permit(self, permission: Permission) -> None:
        self.update(permission=permission)

    def fail(self, number: int | None, *, on: str | None = None, after_acting: bool = False) -> None:
        """Answer with this error from now on, or normally again with None. `on` limits it to events such as
        `set body`, `make note` or `delete`. With `after_acting`, the app does what it was asked first."""
        self.update(fault=None if number is None else {"number": number, "on": on, "after_acting": after_acting})

    def hang(self, *, on: str | None = None, after_acting: bool = False) -> None:
        """Never answer."""
        self.update(fault={"number": None, "on": on, "after_acting": after_acting})

    def remember(self, **values: object) -> None:
        """Set values in the model's `memory`."""
        self.update(memory=self.state["memory"] | values)

    @property
    def running(self) -> bool:
        return bool(self.state["running"])

    @property
    def events(self) -> list[str]:
        """Every event so far: `get name`, `set body`, `make note`, `delete` and so on."""
        return list(self.state["events"])

    @property
    def changes(self) -> list[str]:
        """The events that were no reads."""
        return [event for event in self.events if not event.startswith(("get ", "count ", "exists"))]

    @property
    def state(self) -> dict[str, Any]:
        start = {"running": False, "opens": True, "permission": "granted", "fault": None, "events": [], "memory": {}}
        return start | json.loads(self._path.read_bytes()) if self._path.exists() else start

    def update(self, **values: object) -> None:
        self._path.parent.mkdir(exist_ok=True)
        draft = self._path.with_suffix(".draft")
        draft.write_text(json.dumps(self.state | values), encoding="utf-8")
        draft.replace(self._path)
        self._on_change()
