"""What follows from the layout that the apps' packages share, so that no plugin has to spell it out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, Protocol

from pomona.api.demo import Demo
from pomona.api.hooks import hookimpl
from pomona.api.scripting import App, Script
from pomona.api.standin import ScriptApp

Effect = Literal["read", "draft", "write", "send"]


class ScriptMaker(Protocol):
    def __call__(self, name: str, effect: Effect = "read") -> Script: ...


def scripts_in(package: str, app: App, shared: str | None = None) -> ScriptMaker:
    """Gives `script(name, effect)`, which declares the package's `scripts/<name>.js`. `shared` names the file there
    that is put before each."""
    folder = _folder(package) / "scripts"

    def script(name: str, effect: Effect = "read") -> Script:
        return Script(app, folder / f"{name}.js", effect, (folder / f"{shared}.js",) if shared else ())

    return script


def layout_hooks(
    package: str, stand_in: str = ""
) -> tuple[Callable[[], list[Path]], Callable[[Demo], Iterable[str]], Callable[[], type[ScriptApp]]]:
    """The hooks `pomona_skills`, `pomona_demo` and `pomona_stand_in`, in that order, to be bound to those names.

    They give the skills in the package's `skills`, call `build` in its `testing.demo`, and give the class `stand_in` of
    its `testing.standin`. Only tests and the demo ask for the last two, so only they import the sample code.
    An app without scripts binds only the first two.
    """

    def skills() -> list[Path]:
        return sorted(path for path in (_folder(package) / "skills").iterdir() if path.is_dir())

    def build(demo: Demo) -> Iterable[str]:
        searches: Iterable[str] = resolve_name(f"{package}.testing.demo:build")(demo)
        return searches

    def model() -> type[ScriptApp]:
        found: type[ScriptApp] = resolve_name(f"{package}.testing.standin:{stand_in}")
        return found

    return hookimpl(skills), hookimpl(build), hookimpl(model)


def _folder(package: str) -> Path:
    return Path(str(files(package)))
