"""What a program can rely on, as plain sentences that two releases can be compared by.

Whatever a release offered must still be offered, and nothing that it had may demand more than it did.
"""

import argparse
import dataclasses
import enum
import inspect
import re
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import pomona
from pomona.api import hooks
from pomona.cli import build_parser

REFERENCE = Path(pomona.__file__).parents[2] / "docs/reference.md"
PUBLIC_MODULES = ("pomona.api", "pomona.testing", "pomona.langchain")
# Plugins are handed these and never implement them, so they may gain abstract methods.
IMPLEMENTED_BY_THE_HOST = {"Actions", "AppleEvents", "Context", "JournalEntry", "Library"}


@dataclasses.dataclass
class Promises:
    offers: set = dataclasses.field(default_factory=set)
    demands: dict = dataclasses.field(default_factory=dict)
    """For each tool, function or class, what its user must supply."""

    def add(self, owner, offers=(), demands=None):
        self.offers |= {owner, *(f"{owner}: {each}" for each in offers)}
        if demands is not None:
            self.demands[owner] = sorted({*self.demands.get(owner, ()), *demands})

    def as_json(self):
        return {"offers": sorted(self.offers), "demands": dict(sorted(self.demands.items()))}

    def breaks(self, released):
        gone = [f"gone: {each}" for each in released["offers"] if each not in self.offers]
        return gone + [
            f"newly required: {owner}: {each}"
            for owner, before in released["demands"].items()
            for each in self.demands.get(owner, ())
            if each not in before
        ]


def tools(mac):
    promises = Promises()
    for name, served in mac.host.tools.items():
        _add_object(promises, name, served.schema, served.schema.get("$defs", {}))
        promises.add(name, [f"takes {synonym}" for synonym in served.tool.synonyms])
        promises.add(name, ["can be undone"] if served.tool.undo else [])
    return promises


def _add_object(promises, owner, schema, definitions):
    promises.add(owner, demands=schema.get("required", ()))
    for name, argument in schema["properties"].items():
        promises.add(owner, [f"takes {name}"])
        for form in _forms(argument, definitions):
            promises.add(owner, [f"takes {name} = {value!r}" for value in form.get("enum", ())])
            if "properties" in form:
                _add_object(promises, f"{owner}.{name}", form, definitions)


def _forms(schema, definitions):
    """The schema itself, its alternatives, and those of its items."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    yield schema
    for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from _forms(inner, definitions)


def prompts(mac):
    promises = Promises()
    for plugin in mac.host.plugins.values():
        for prompt in plugin.prompts:
            takes = [f"takes {name}" for name in prompt.arguments]
            promises.add(prompt.name, takes, prompt.arguments.keys() - prompt.defaults.keys())
    return promises


def commands(_mac):
    promises = Promises()
    _add_command(promises, "pomona", build_parser())
    return promises


def _add_command(promises, command, parser):
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                _add_command(promises, f"{command} {name}", inner)
            continue
        names = action.option_strings or [f"argument {positionals.index(action) + 1}"]
        choices = [f"{name} = {choice}" for name in names for choice in action.choices or ()]
        promises.add(command, names + choices, names[:1] if action.required else [])


def settings(_mac):
    """From the reference, which is generated from the code and which a test keeps current."""
    promises = Promises()
    for section in REFERENCE.read_text(encoding="utf-8").split("\n## ")[1:]:
        for variable, key in re.findall(r"^\| (?:`([A-Z_<>]+)`)? \| `(\w+)` \|", section, re.MULTILINE):
            promises.add(section.partition("\n")[0], [f"key {key}", *([f"variable {variable}"] if variable else [])])
    return promises


def plugin_hooks(_mac):
    promises = Promises()
    for name, hook in vars(hooks).items():
        if hasattr(hook, "pomona_spec"):
            promises.add(name, [f"is given {each}" for each in inspect.signature(hook).parameters])
    return promises


def python(_mac, *, recording=False):
    """A release promises the names that a module declares. Later it is enough that they can be imported from it."""
    promises = Promises()
    packages = [point.module.partition(".")[0] for point in entry_points(group="pomona")]
    kits = [f"{package}.testing" for package in packages if find_spec(f"{package}.testing")]
    for module in map(import_module, [*PUBLIC_MODULES, *kits]):
        for name in _declared(module) if recording else {*dir(module), *getattr(module, "__all__", ())}:
            if name.startswith("_"):
                continue
            owner, value = f"{module.__name__}.{name}", getattr(module, name)
            promises.add(owner)
            if inspect.isclass(value) and _is_ours(value):
                _add_class(promises, owner, value)
            elif inspect.isfunction(inspect.unwrap(value)) and _is_ours(value):
                _add_signature(promises, owner, value)
    return promises


def _declared(module):
    own = [
        name
        for name, value in vars(module).items()
        if (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__.startswith(module.__name__)
    ]
    return getattr(module, "__all__", own)


def _is_ours(value):
    return value.__module__.startswith("pomona")


def _add_class(promises, owner, cls):
    ours = list(filter(_is_ours, cls.__mro__))
    members = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base), *_assigned(base))}
    for name in members:
        if (name.startswith("_") and name not in ("__enter__", "__iter__", "__call__")) or name.startswith("model_"):
            continue
        promises.add(f"{owner}.{name}")
        member = inspect.getattr_static(cls, name, None)
        if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            _add_signature(promises, f"{owner}.{name}", getattr(cls, name))
    if cls.__name__ in IMPLEMENTED_BY_THE_HOST or issubclass(cls, enum.Enum):
        return
    promises.add(owner, demands=[f"a method {name}" for name in getattr(cls, "__abstractmethods__", ())])
    if hasattr(cls, "model_fields"):
        promises.add(owner, demands=[name for name, field in cls.model_fields.items() if field.is_required()])
    elif any("__init__" in vars(base) or "__new__" in vars(base) for base in ours):
        _add_signature(promises, owner, cls)


def _assigned(cls):
    """The attributes that its constructor sets."""
    try:
        return re.findall(
            r"\bself\.(\w+)(?=(?:, self\.\w+)*(?:: [^=\n]+)? = )", inspect.getsource(vars(cls)["__init__"])
        )
    except (KeyError, OSError, TypeError):  # it has none, or a generated one
        return []


def _add_signature(promises, owner, function):
    offers, demands = [], []
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters, 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            offers.append(f"takes any {each.kind.description} arguments")
            continue
        name = f"argument {position}" if each.kind is each.POSITIONAL_ONLY or each.name[0] == "_" else each.name
        offers.append(f"takes {name}")
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            offers.append(f"takes {name} in place {position}")
        if each.default is each.empty:
            demands.append(name)
    promises.add(owner, offers, demands)


KINDS = {kind.__name__: kind for kind in (tools, prompts, commands, settings, plugin_hooks, python)}
