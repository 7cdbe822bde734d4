"""A stand-in for `osascript`: it runs the real JXA files in QuickJS, against the plugins' models of their apps."""

from __future__ import annotations

import json
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from pomona.api import ScriptApp, ScriptError
from pomona.system.hooks import GROUP, Hooks
from pomona.testing.osascript.control import AppControl
from pomona.testing.osascript.events import Events
from pomona.testing.osascript.screen import Screen

NO_SUCH_APP = -2700

FindModel = Callable[[str], type[ScriptApp] | None]
"""Gives the stand-in for the app with a bundle id."""


def install(home: Path) -> Path:
    """Write an executable for `POMONA_OSASCRIPT` that acts on the stores under `home`."""
    path = home / ".stand-in" / "osascript"
    path.parent.mkdir(exist_ok=True)
    stand_ins = _hooks(None).collect("pomona_stand_in").answers
    owners = {model.app.bundle_id: plugin for plugin, model in stand_ins.items()}
    command = shlex.join([sys.executable, "-P", "-m", __name__, str(home), json.dumps(owners)])
    path.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
    path.chmod(0o700)
    return path


def installed_model(owners: Mapping[str, str], bundle_id: str) -> type[ScriptApp] | None:
    """Loads only the app's own plugin, if `install` knew it: loading all would take longer than the script."""
    return model_in(_hooks(owners.get(bundle_id)), bundle_id)


def model_in(hooks: Hooks, bundle_id: str) -> type[ScriptApp] | None:
    """A broken stand-in is logged, and its app then cannot be found."""
    models: Iterable[type[ScriptApp]] = hooks.collect("pomona_stand_in").answers.values()
    return next((each for each in models if each.app.bundle_id == bundle_id), None)


def _hooks(only: str | None) -> Hooks:
    return Hooks.of({point.name: point.value for point in entry_points(group=GROUP) if only in (None, point.name)})


def run(source: str, request: bytes, home: Path, model_of: FindModel, timeout: float, *, echo: bool = False) -> str:
    """What `osascript -l JavaScript -e source` would print. An app that is hung raises `TimeoutError`."""
    import quickjs

    opened: dict[str, Events] = {}
    crashes: list[BaseException] = []
    complaints: list[str] = []

    def events_of(bundle_id: str) -> Events:
        if bundle_id not in opened:
            model = model_of(bundle_id)
            if model is None:
                raise ScriptError(NO_SUCH_APP, "Application can't be found.")
            opened[bundle_id] = Events(model, home, AppControl(home, model.app))
        return opened[bundle_id]

    def send(encoded: str) -> str:
        event = json.loads(encoded)
        try:
            if crashes:
                raise ScriptError(NO_SUCH_APP)
            if event["operation"] == "dialog":
                return json.dumps({"value": Screen(home).display(*event["values"])})
            if event["operation"] == "notification":
                Screen(home).notify(*event["values"])
                return json.dumps({"value": None})
            return json.dumps({"value": events_of(event["app"]).handle(event)})
        except ScriptError as error:
            return json.dumps({"number": error.number, "message": str(error)})
        except Exception as error:  # a hang, or a fault of the model: no script may catch either
            crashes.append(error)
            return json.dumps({"number": NO_SUCH_APP, "message": "stopped"})

    def complain(line: str) -> None:
        if not crashes:  # a real script would never have got this far
            complaints.append(line + "\n")
            if echo:
                print(line, file=sys.stderr, flush=True)

    engine: Any = quickjs.Context()
    engine.add_callable("sendEvent", send)
    engine.add_callable("standardError", complain)
    engine.set("standardInput", request.decode())
    engine.eval(Path(__file__).with_name("jxa.js").read_text(encoding="utf-8"))
    try:
        printed = str(engine.eval(source + "\nrun([]);"))
    finally:
        for events in opened.values():
            events.finish()
    if crashes and isinstance(crashes[0], TimeoutError):
        time.sleep(timeout)
        raise TimeoutError("".join(complaints).encode())
    if crashes:
        raise crashes[0]
    return printed
