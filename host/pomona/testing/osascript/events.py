"""Answers a script's events from a plugin's model, and rejects every term that the model does not declare."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pomona.api import ScriptApp, ScriptError, ScriptObject
from pomona.testing.osascript.control import AppControl

NOT_UNDERSTOOD = -1708
NO_SUCH_OBJECT = -1728
INVALID_INDEX = -1719
READ_ONLY = -10006
WRONG_TYPE = -1700
REFUSED = -1743
NOT_YET_ASKED = -1744
NOT_RUNNING = -600
POLLS_TO_OPEN = 3

Step = Sequence[Any]


@dataclass
class Unmade:
    """What `app.Note({...})` gives. It exists in the app only once it is pushed."""

    term: str
    properties: dict[str, Any]


def camel(term: str) -> str:
    first, *others = term.split()
    return first.lower() + "".join(word[0].upper() + word[1:] for word in others)


def snake(term: str) -> str:
    return term.lower().replace(" ", "_")


def find_term(name: str, terms: Iterable[str]) -> str:
    for term in terms:
        if camel(term) == name:
            return term
    raise ScriptError(NOT_UNDERSTOOD, f"Message not understood: {name}.")


class Events:
    def __init__(self, model: type[ScriptApp], home: Path, control: AppControl) -> None:
        self._model = model
        self._home = home
        self._control = control
        self._state = control.state
        self._handles: list[Any] = []
        self._changed = False
        self._polls_to_open = 0

    @cached_property
    def _app(self) -> ScriptApp:
        return self._model(self._home, self._state["memory"])

    def finish(self) -> None:
        if "_app" in vars(self):
            self._app.finish()
        if self._changed:
            self._control.update(**{key: self._state[key] for key in ("running", "permission", "events", "memory")})

    def handle(self, event: dict[str, Any]) -> Any:
        operation, path, values = event["operation"], event["path"], event["values"]
        if operation == "permission":
            assert values == [False], "a probe must not raise the prompt"
            codes = {"granted": 0, "refused": REFUSED, "unasked": NOT_YET_ASKED}
            return codes[self._state["permission"]] if self._state["running"] else NOT_RUNNING
        if operation == "call" and path == [["term", "running"]]:
            return self._poll()
        if operation == "task":
            assert values[:-1] == ["/usr/bin/open", "-g", "-j", "-b"], "an app is opened hidden, in the background"
            self._polls_to_open = POLLS_TO_OPEN if self._state["opens"] else 0
            return None
        launching = operation == "call" and path == [["term", "launch"]]
        if not self._state["running"] and (launching or self._polls_to_open):
            raise ScriptError(NOT_RUNNING, "Application isn't running.")
        if launching:
            return None
        name = next((step[1] for step in reversed(path) if step[0] == "term"), "")
        if operation == "count":
            return self._event(f"count {name}", lambda: len(self._resolve(path)))
        if operation == "set":
            return self._set(path[:-1], name, values[0])
        if operation == "push":
            return self._push(path[:-1], name, values[0])
        return self._encode(self._call(path, name, values))

    def _poll(self) -> bool:
        """An app takes a while to open."""
        if self._polls_to_open == 1:
            self._state["running"] = self._changed = True
        self._polls_to_open = max(0, self._polls_to_open - 1)
        return bool(self._state["running"])

    def _event(self, description: str, act: Callable[[], Any]) -> Any:
        self._state["running"] = self._changed = True  # any event launches the app
        if self._state["permission"] == "refused":
            raise ScriptError(REFUSED, "Not authorized to send Apple events.")
        self._state["permission"] = "granted"
        self._state["events"].append(description)
        fault = self._state["fault"]
        if not fault or fault["on"] not in (None, description):
            return act()
        if fault["after_acting"]:
            act()
        raise TimeoutError if fault["number"] is None else ScriptError(fault["number"])

    def _call(self, path: Sequence[Step], name: str, values: list[Any]) -> Any:
        if len(path) == 1 and name[:1].isupper():
            classes = {each.term: each for each in self._model.classes}
            made = classes[find_term(name[0].lower() + name[1:], classes)]
            return Unmade(made.term, self._properties(made, values[0] if values else {}))
        if path and path[-1][0] == "term" and name in map(camel, self._model.commands):
            command = find_term(name, self._model.commands)
            subject = [{"$specifier": path[:-1]}] if len(path) > 1 else []
            return self._event(command, lambda: self._command(command, [*subject, *values]))
        return self._event(f"get {name}", lambda: self._resolve(path))

    def _command(self, command: str, values: list[Any]) -> Any:
        named = values.pop() if values and isinstance(values[-1], dict) and not _is_tagged(values[-1]) else {}
        given = {snake(find_term(key, self._model.commands[command])): value for key, value in named.items()}
        if command == "make":
            return self._make(given)
        parameters = {key: self._decode(value) for key, value in given.items()}
        return getattr(self._app, snake(command))(*map(self._decode, values), parameters)

    def _make(self, given: dict[str, Any]) -> ScriptObject:
        classes = {each.term: each for each in self._model.classes}
        made = classes[find_term(camel(given["new"]), classes)]
        place = self._decode(given["at"]) if "at" in given else self._app
        if not isinstance(place, ScriptObject):
            raise ScriptError(-10014, "Handler only handles single objects.")
        properties = self._properties(made, given.get("with_properties", {}))
        return place.make(made.term, properties, self._decode(given.get("with_data")))

    def _properties(self, made: type[ScriptObject], given: dict[str, Any]) -> dict[str, Any]:
        terms = (*made.writable, *made.read_only)
        return {snake(find_term(key, terms)): self._decode(value) for key, value in given.items()}

    def _set(self, path: Sequence[Step], name: str, value: Any) -> None:
        def act() -> None:
            target = self._resolve(path)
            if not isinstance(target, ScriptObject):
                raise ScriptError(WRONG_TYPE, "Can't convert types.")
            term = find_term(name, (*type(target).writable, *target.read_only))
            if term not in type(target).writable:
                raise ScriptError(READ_ONLY, "Access not allowed.")
            setattr(target, snake(term), self._decode(value))

        # What is assigned before the push is lost.
        if not (len(path) == 1 and path[0][0] == "handle" and isinstance(self._handles[path[0][1]], Unmade)):
            self._event(f"set {name}", act)

    def _push(self, path: Sequence[Step], name: str, value: Any) -> None:
        [(_, handle)] = value["$specifier"]
        unmade = self._handles[handle]

        def act() -> None:
            place = self._resolve(path)
            if place.elements[find_term(name, place.elements)] != unmade.term:
                raise ScriptError(WRONG_TYPE, "Can't convert types.")
            self._handles[handle] = place.make(unmade.term, unmade.properties)

        self._event(f"make {unmade.term}", act)

    def _resolve(self, path: Sequence[Step]) -> Any:
        value: Any = self._app
        steps = list(path)
        while steps:
            kind, key, *more = steps.pop(0)
            if kind == "handle":
                value = self._handles[key]
            elif kind == "term" and steps and steps[0][0] == "byId" and isinstance(value, ScriptObject):
                value = value.by_id(snake(find_term(key, value.elements)), steps.pop(0)[1])
            elif kind == "term" and steps and steps[0][0] == "byName" and isinstance(value, ScriptObject):
                value = value.by_name(snake(find_term(key, value.elements)), steps.pop(0)[1])
            elif kind == "term":
                value = _term_of(value, key)
            else:
                value = _select(value, kind, key, *more)
        return value

    def _encode(self, value: Any) -> Any:
        if isinstance(value, ScriptObject | Unmade):
            self._handles.append(value)
            return {"$handle": len(self._handles) - 1}
        if isinstance(value, datetime):
            return {"$date": value.timestamp() * 1000}
        if isinstance(value, Path):
            return {"$path": str(value)}
        if isinstance(value, dict):  # a record, such as an object's `properties`
            return {key: self._encode(inner) for key, inner in value.items()}
        return [self._encode(inner) for inner in value] if isinstance(value, list | tuple) else value

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode(inner) for inner in value]
        if not isinstance(value, dict):
            return value
        if "$specifier" in value:
            return self._resolve(value["$specifier"])
        if "$path" in value:
            return Path(value["$path"])
        if value.get("$date") is None:
            raise ScriptError(WRONG_TYPE, "Can't convert types.")
        return datetime.fromtimestamp(value["$date"] / 1000, UTC)


def _is_tagged(value: dict[str, Any]) -> bool:
    return any(key.startswith("$") for key in value)


def _term_of(value: Any, name: str) -> Any:
    if isinstance(value, list):  # a bulk read
        return [_term_of(each, name) for each in value]
    if not isinstance(value, ScriptObject):
        raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
    terms = type(value)  # the class's, since an object can have a property called `writable`
    return getattr(value, snake(find_term(name, (*terms.read_only, *terms.writable, *terms.elements))))


def _select(elements: Any, kind: str, key: Any, last: int | None = None) -> Any:
    if not isinstance(elements, list) or kind == "byId":
        raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
    if kind == "byName":
        named = [each for each in elements if each.name == key]
        if not named:
            raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
        return named[0]
    if not all(-len(elements) <= index < len(elements) for index in (key, last or 0)):
        raise ScriptError(INVALID_INDEX, "Invalid index.")
    return elements[key] if last is None else elements[key : last + 1 or None]  # a range includes its end
