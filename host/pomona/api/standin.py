"""A model of a scriptable app, against which `pomona.testing` runs a plugin's real scripts without a Mac.

Terms are spelt as in the app's dictionary (`password protected`). Scripts use them camel-cased, and the model
implements them in snake_case: properties as attributes, elements as attributes that give lists, commands as methods
of the app. A term that is not declared is an error, as on a Mac. Dates are aware `datetime`s, and files `Path`s.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from pomona.api.scripting import App

NO_SUCH_OBJECT = -1728
HANDLER_FAILED = -10000


class ScriptError(Exception):
    """What the app answers instead, with Apple's error number."""

    def __init__(self, number: int, message: str = "") -> None:
        super().__init__(message or f"Error {number}.")
        self.number = number


class ScriptObject:
    """An object of a modelled app, such as a note. `term` is its class in the app's dictionary."""

    term: ClassVar[str]
    read_only: ClassVar[tuple[str, ...]] = ()
    writable: ClassVar[tuple[str, ...]] = ()
    elements: ClassVar[Mapping[str, str]] = {}
    """The class of each kind of element, by its plural."""

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        """Make a new element here, for `push` and the `make` command. Property names are in snake_case."""
        raise ScriptError(HANDLER_FAILED)

    def by_id(self, plural: str, wanted: object) -> ScriptObject:
        """Override it where the app finds more, or less, than its own elements."""
        for element in getattr(self, plural):
            if getattr(element, "id", None) == wanted:
                found: ScriptObject = element
                return found
        raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")

    def by_name(self, plural: str, wanted: object) -> ScriptObject:
        """Override it where the app answers to names that none of its elements has."""
        for element in getattr(self, plural):
            if element.name == wanted:
                found: ScriptObject = element
                return found
        raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")


class ScriptApp(ScriptObject):
    """Made anew for each script, as `osascript` is a process of its own. What lasts is in the stores, or `memory`."""

    term = "application"
    app: ClassVar[App]
    classes: ClassVar[tuple[type[ScriptObject], ...]] = ()
    commands: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Each command's named parameters. Its method takes the direct one, if given, and a dict of the named."""

    def __init__(self, home: Path, memory: dict[str, Any]) -> None:
        self.home = home
        self.memory = memory
        """JSON values that last from script to script. Tests set them too, to call up a quirk."""

    def finish(self) -> None:
        """The script has ended."""
