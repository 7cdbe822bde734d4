"""The stand-in's screen: the dialogs and notifications that a script shows, and a user who clicks their buttons."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pomona.api import ScriptError
from pomona.api.files import replace_file
from pomona.writing.lane import SCREEN_SUFFIX

NO_USER_INTERACTION = -1713
NOT_UNDERSTOOD = -1708
MAX_BUTTONS = 3
OPTIONS = {"withTitle", "buttons", "defaultButton", "givingUpAfter"}


class Screen:
    """There is none until `attend` is called, so a client that cannot ask sends nothing."""

    def __init__(self, home: Path) -> None:
        self._path = home / ".stand-in" / f"osascript{SCREEN_SUFFIX}"
        self._notified = self._path.with_name("notifications.json")

    def attend(self, *clicks: str) -> None:
        """The user clicks these buttons in turn, and then lets the time run out. `Return` presses that key, and
        `Wait` leaves the dialog open until its script is stopped."""
        self._path.parent.mkdir(exist_ok=True)
        replace_file(self._path, json.dumps({"clicks": clicks, "dialogs": []}).encode())

    def exists(self) -> bool:
        return self._path.exists()

    @property
    def dialogs(self) -> list[dict[str, Any]]:
        """Each that was shown: its `text`, and the options of `displayDialog`."""
        return list(json.loads(self._path.read_bytes())["dialogs"])

    @property
    def notifications(self) -> list[dict[str, Any]]:
        """Each that was shown, attended or not: its `text`, and the options of `displayNotification`."""
        return list(json.loads(self._notified.read_bytes())) if self._notified.exists() else []

    def notify(self, text: str, options: dict[str, Any]) -> None:
        if options.keys() - {"withTitle", "subtitle", "soundName"}:
            raise ScriptError(NOT_UNDERSTOOD, "Message not understood.")
        replace_file(self._notified, json.dumps([*self.notifications, {"text": text, **options}]).encode())

    def display(self, text: str, options: dict[str, Any]) -> dict[str, object]:
        if not self.exists():
            raise ScriptError(NO_USER_INTERACTION, "No user interaction allowed.")
        if options.keys() - OPTIONS or len(options["buttons"]) > MAX_BUTTONS:
            raise ScriptError(NOT_UNDERSTOOD, "Message not understood.")
        state = json.loads(self._path.read_bytes())
        state["dialogs"].append({"text": text, **options})
        click = state["clicks"].pop(0) if state["clicks"] else ""
        replace_file(self._path, json.dumps(state).encode())
        if click == "Wait":
            raise TimeoutError
        button = options["defaultButton"] if click == "Return" else click
        assert not button or button in options["buttons"], f"the dialog has no button {button!r}"
        return {"buttonReturned": button, "gaveUp": not button}
