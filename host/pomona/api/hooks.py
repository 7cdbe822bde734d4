"""The whole hook contract. A plugin is a module, named by an entry point in the group `pomona`.

The entry point's name is the plugin's surface. The module sets `POMONA_API` to the API version that it was written
for, and implements any of these with `@hookimpl`. An implementation may leave out arguments that it does not need.

Each plugin gives one answer to a hook, which only its own wrappers see. Most hooks describe the plugin itself, and are
asked of it once, as it loads. The others are asked of all plugins, in the order of their names.
"""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import pluggy

from pomona.api.demo import Demo
from pomona.api.formats import Format
from pomona.api.people import Directory
from pomona.api.probes import Probe
from pomona.api.prompts import Prompt
from pomona.api.scripting import App, AppleEvents
from pomona.api.settings import Mac, Settings
from pomona.api.source import Labeller, Source
from pomona.api.standin import ScriptApp
from pomona.api.tools import Tool

API_VERSION = 1
"""The newest version that a plugin can name as its `POMONA_API`."""

hookspec = pluggy.HookspecMarker("pomona")
hookimpl = pluggy.HookimplMarker("pomona")
"""The decorator that marks a plugin's function as one of the hooks."""


@hookspec(firstresult=True)
def pomona_settings() -> type[Settings]:
    """The plugin's settings class. Without this hook it has `Settings` itself."""


@hookspec(firstresult=True)
def pomona_source(settings: Settings, mac: Mac) -> Source:
    """The items to index. Of `settings`, only those marked `Authority.HOST` are set."""


@hookspec(firstresult=True)
def pomona_app() -> App:
    """The app that the plugin's scripts talk to. Diagnostics then report the Automation grant."""


@hookspec(firstresult=True)
def pomona_fallback(settings: Settings, mac: Mac, events: AppleEvents) -> Source:
    """A source that reads through Apple Events. Tools get it as `Context.source` while the store is denied or off."""


@hookspec(firstresult=True)
def pomona_tools() -> Iterable[Tool]:
    """The plugin's tools."""


@hookspec(firstresult=True)
def pomona_probes() -> Iterable[Probe]:
    """The checks behind `apple_<surface>_diagnostics`. Without this hook the host checks the source."""


@hookspec(firstresult=True)
def pomona_skills() -> Iterable[Path]:
    """Folders that each hold a `SKILL.md`."""


@hookspec(firstresult=True)
def pomona_prompts() -> Iterable[Prompt]:
    """MCP prompts."""


@hookspec(firstresult=True)
def pomona_directory(source: Source) -> Directory:
    """Names for addresses and numbers, for every other plugin to use. It is called for a fallback source too."""


@hookspec(firstresult=True)
def pomona_labellers() -> Iterable[Labeller]:
    """Ways to give a category to the items of any source. Of several plugins, the last by name has the last word."""


@hookspec(firstresult=True)
def pomona_formats() -> Iterable[Format]:
    """Kinds of file, for every app's attachments. All plugins are asked, and theirs come before the built-in ones."""


@hookspec(firstresult=True)
def pomona_demo(demo: Demo) -> Iterable[str]:
    """Write the app's sample store under `demo.home`, and return a search or two that show it off."""


@hookspec(firstresult=True)
def pomona_stand_in() -> type[ScriptApp]:
    """A model of the app, for running the plugin's scripts in tests and in the demo."""
