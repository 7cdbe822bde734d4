"""Holds a stand-in's terms against the scripting dictionary that Apple wrote."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pomona.api import ScriptApp

# The Cocoa standard suite, which a dictionary includes by reference.
_STANDARD = {
    "make": ("new", "at", "with data", "with properties"),
    "move": ("to",),
    "delete": (),
    "exists": (),
    "save": ("in", "as"),
    "close": ("saving", "saving in"),
}
_STANDARD_TERMS = {
    *_STANDARD,
    *(f"{command}: {parameter}" for command, parameters in _STANDARD.items() for parameter in parameters),
    *("application.name", "application.version", "application/window", "window.id", "window.index", "window.name"),
}


def terms_not_in(model: type[ScriptApp], sdef: Path) -> set[str]:
    """What the model claims and the dictionary lacks: `note.name` (a property), `note.name=` (a writable one),
    `folder/note` (an element), `move` (a command) or `move: to` (its parameter)."""
    claimed = set(model.commands)
    claimed |= {f"{command}: {each}" for command, parameters in model.commands.items() for each in parameters}
    for each in (model, *model.classes):
        claimed |= {f"{each.term}.{term}" for term in (*each.read_only, *each.writable)}
        claimed |= {f"{each.term}.{term}=" for term in each.writable}
        claimed |= {f"{each.term}/{term}" for term in each.elements.values()}
    inherited = {f"{each.term}.properties" for each in model.classes}  # from the standard suite's `item`
    return claimed - inherited - _STANDARD_TERMS - set(_dictionary_terms(ElementTree.parse(sdef).getroot()))


def _dictionary_terms(root: ElementTree.Element) -> Iterator[str]:
    definitions: dict[str, list[ElementTree.Element]] = {}
    for node in (*root.iter("class"), *root.iter("class-extension")):
        definitions.setdefault(node.get("name") or node.get("extends", ""), []).append(node)

    def members(name: str) -> Iterator[ElementTree.Element]:
        for node in definitions.get(name, ()):
            yield from node
            if (parent := node.get("inherits")) and parent != name:
                yield from members(parent)

    for name in definitions:
        for member in members(name):
            if member.tag == "element":
                yield f"{name}/{member.get('type')}"
            elif member.tag in ("property", "contents"):
                yield f"{name}.{member.get('name')}"
                if member.get("access", "rw") != "r":
                    yield f"{name}.{member.get('name')}="
    for command in root.iter("command"):
        yield command.get("name", "")
        yield from (f"{command.get('name')}: {each.get('name')}" for each in command.iter("parameter"))
