"""docs/api.md: every name that a plugin may import, from the source and its docstrings."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

API, TEST_KIT = "pomona.api", "pomona.testing"
INTRODUCTION = """\
# Plugin API

Generated from the docstrings by `make generate`. [plugins.md](plugins.md) is the tutorial, and lists the hooks.

Import what a [source](#what-a-source-needs) or a [writer](#what-a-writer-needs) needs from `pomona.api`, and
[the test kit](#the-test-kit) from `pomona.testing`.
"""
# In `pomona.api`, a comment heads each part of `__all__`.
_GROUP = re.compile(r"^# (What an? \w+ needs)\b.*\n__all__ \+?= (\[[^]]*\])", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    module: str
    name: str
    node: ast.stmt
    doc: str


def groups() -> dict[str, list[Definition]]:
    """The public names under their headings."""
    found = {title: _located(API, ast.literal_eval(names)) for title, names in _GROUP.findall(_source(API))}
    (exported,) = (each.node for each in _definitions(TEST_KIT, _tree(TEST_KIT).body) if each.name == "__all__")
    assert isinstance(exported, ast.Assign)
    return found | {"The test kit": _located(TEST_KIT, ast.literal_eval(exported.value))}


def api_reference() -> str:
    lines = [INTRODUCTION]
    for title, definitions in groups().items():
        lines.append(f"## {title}\n")
        for module, members in groupby(definitions, lambda each: each.module):
            lines.append(f"### {module.rpartition('.')[2].replace('_', ' ').capitalize()}\n")
            lines += [line for each in members for line in _entry(each)]
            lines.append("")
    return "\n".join(lines)


def _located(package: str, names: Sequence[str]) -> list[Definition]:
    return sorted((_locate(package, name) for name in names), key=lambda each: (each.module, each.node.lineno))


def _locate(module: str, name: str) -> Definition:
    """Follow imports to the place where a name is defined."""
    body = _tree(module).body
    for_type_checking = [inner for node in body if isinstance(node, ast.If) for inner in node.body]
    for node in (*body, *for_type_checking):
        if isinstance(node, ast.ImportFrom) and node.module and any(each.name == name for each in node.names):
            return _locate(node.module, name)
    return {each.name: each for each in _definitions(module, body)}[name]


def _definitions(module: str, body: Sequence[ast.stmt]) -> Iterator[Definition]:
    """Python keeps no docstring of a constant or an attribute, so they are read from the source."""
    for node, following in zip(body, [*body[1:], None], strict=True):
        match node, following:
            case ast.ClassDef() | ast.FunctionDef(), _:
                yield Definition(module, node.name, node, ast.get_docstring(node) or "")
            case (ast.Assign(targets=[target]) | ast.AnnAssign(target=target), _):
                is_text = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
                yield Definition(module, ast.unparse(target), node, following.value.value if is_text else "")


def _entry(definition: Definition) -> Iterator[str]:
    yield f"- **`{_signature(definition)}`** {' '.join(definition.doc.split())}"
    if isinstance(definition.node, ast.ClassDef):
        for member in _members(definition):
            yield f"  - `{_signature(member)}` {' '.join(member.doc.split())}".rstrip()


def _members(owner: Definition) -> Iterator[Definition]:
    """Its public fields and methods, its constructor, and the attributes of which that says something."""
    assert isinstance(owner.node, ast.ClassDef)
    for member in _definitions(owner.module, owner.node.body):
        if member.name == "__init__" and isinstance(member.node, ast.FunctionDef):
            yield Definition(member.module, owner.name, member.node, member.doc)
            attributes = _definitions(owner.module, member.node.body)
            yield from (each for each in attributes if each.doc and re.match(r"self\.[a-z]", each.name))
        elif not member.name.startswith(("_", "model_")):
            yield member


def _signature(definition: Definition) -> str:
    name = definition.name.removeprefix("self.")
    match definition.node:
        case ast.ClassDef(bases=bases):
            named = [base for base in map(ast.unparse, bases) if not re.match(r"ABC$|Generic\[|NamedTuple$", base)]
            return f"class {name}({', '.join(named)})" if named else f"class {name}"
        case ast.FunctionDef(args=arguments, returns=returns, decorator_list=decorators):
            result = ast.unparse(returns) if returns else "None"
            if any(ast.unparse(each).endswith("property") for each in decorators):
                return f"{name}: {result}"
            taken = re.sub(r"^(?:self|cls)\b(?:, /)?(?:, )?", "", ast.unparse(arguments))
            return f"{name}({taken})" + ("" if result == "None" else f" -> {result}")
        case ast.AnnAssign(annotation=annotation):
            return f"{name}: {ast.unparse(annotation)}"
    return name


@cache
def _source(module: str) -> str:
    spec = find_spec(module)
    assert spec
    assert spec.origin
    return Path(spec.origin).read_text(encoding="utf-8")


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(_source(module))
