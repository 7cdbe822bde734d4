"""A model of Safari's windows, for running `scripts/tabs.js` without a Mac.

`memory["windows"]` lists them, front first: `{"tabs": [{"url", "name"}], "current": 1}`. For Safari's quirks, a
window may have no `tabs`, a tab with `fails` gives an error for its URL, and one with `closing` closes once its URL
has been read.
"""

from __future__ import annotations

from typing import Any, ClassVar

from pomona.testing import ScriptApp, ScriptError, ScriptObject
from pomona_safari.scripting import APP

NO_SUCH_OBJECT = -1728


class Tab(ScriptObject):
    term = "tab"
    read_only = ("URL", "name", "index")

    def __init__(self, state: dict[str, Any], index: int) -> None:
        self._state = state
        self.index = index
        self.name = state.get("name")

    @property
    def url(self) -> str | None:
        if self._state.get("fails"):
            raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
        self._state["closed"] = self._state.get("closing", False)
        return self._state.get("url")


class Window(ScriptObject):
    term = "window"
    read_only = ("id", "current tab")
    elements: ClassVar = {"tabs": "tab"}

    def __init__(self, state: dict[str, Any], number: int) -> None:
        self._state = state
        self.id = number

    @property
    def tabs(self) -> list[Tab]:
        if "tabs" not in self._state:
            raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
        return [Tab(tab, index) for index, tab in enumerate((t for t in self._state["tabs"] if not t.get("closed")), 1)]

    @property
    def current_tab(self) -> Tab | None:
        return next((tab for tab in self.tabs if tab.index == self._state.get("current", 1)), None)


class Safari(ScriptApp):
    app = APP
    classes = (Window, Tab)
    elements: ClassVar = {"windows": "window"}

    @property
    def windows(self) -> list[Window]:
        return [Window(state, number) for number, state in enumerate(self.memory.get("windows", ()), 100)]
