"""Finding and loading plugins. One that is broken is named, and costs only itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import pluggy
import structlog

from pomona.api import API_VERSION, App, AppleEvents, Directory, Mac, Probe, Prompt, Settings, Source, hooks
from pomona.config.layers import ConfigFile, Layers, SettingsError
from pomona.core.skill import Skill
from pomona.index.surface import Surface
from pomona.system.faults import describe
from pomona.tools.served import ServedTool

GROUP = "pomona"
OLDEST_API_VERSION = 1
_SURFACE_NAME = re.compile(r"[a-z][a-z0-9_]{0,19}")

log = structlog.get_logger()


@dataclass(frozen=True)
class Plugin:
    name: str
    origin: str
    settings_class: type[Settings]
    host_settings: Settings
    surface: Surface | None
    fallback: Surface | None
    app: App | None
    directory: Directory | None
    fallback_directory: Directory | None
    tools: list[ServedTool]
    probes: list[Probe]
    skills: list[Skill]
    prompts: list[Prompt]
    hook: Any
    """Pluggy's relay, for the hooks that are not called at load."""


@dataclass(frozen=True)
class PluginFailure:
    name: str
    origin: str
    reason: str
    hint: str


def installed() -> list[EntryPoint]:
    """Pomona's own first, so that in a clash of names it is the newcomer that fails."""
    return sorted(
        entry_points(group=GROUP), key=lambda point: (not _origin(point).startswith("pomona-mcp "), point.name)
    )


def load_plugins(
    points: Iterable[EntryPoint],
    config: ConfigFile,
    environ: Mapping[str, str],
    mac: Mac,
    events: AppleEvents,
    taken: set[str],
) -> tuple[dict[str, Plugin], list[PluginFailure]]:
    """`taken` holds the names of the host's own tools and skills."""
    plugins: dict[str, Plugin] = {}
    failures = []
    for point in points:
        try:
            plugin = _load(point, config, environ, mac, events)
            names = [
                f"surface {plugin.name}",
                f"tool apple_{plugin.name}_diagnostics",
                *(f"tool {tool.name}" for tool in plugin.tools),
                *(f"skill {skill.name}" for skill in plugin.skills),
                *(f"prompt {prompt.name}" for prompt in plugin.prompts),
            ]
            if clashes := [name for name in names if name in taken or names.count(name) > 1]:
                raise ValueError(f"the {clashes[0]} exists already")
        except SettingsError as error:
            hint = f"{error.hint} Then run `pomona stop`."
            failures.append(PluginFailure(point.name, _origin(point), error.message, hint))
        except (Exception, SystemExit) as error:
            log.error("plugin failed to load", plugin=point.name, **describe(error))
            hint = "Upgrade or remove that package, then run `pomona stop`."
            failures.append(PluginFailure(point.name, _origin(point), f"{type(error).__name__}: {error}", hint))
        else:
            taken.update(names)
            plugins[plugin.name] = plugin
    return plugins, failures


def _load(point: EntryPoint, config: ConfigFile, environ: Mapping[str, str], mac: Mac, events: AppleEvents) -> Plugin:
    if not _SURFACE_NAME.fullmatch(point.name):
        raise ValueError("an entry point's name must be up to 20 lower-case letters, digits and underscores")
    hook = _hooks_of(point.name, point.load())
    settings_class = hook.pomona_settings() or Settings
    settings = Layers(settings_class, point.name, config, environ).for_host(settings_class)
    source = hook.pomona_source(settings=settings, mac=mac)
    if source is not None and not isinstance(source, Source):
        raise TypeError("pomona_source must return a pomona.api.Source")
    fallback = hook.pomona_fallback(settings=settings, mac=mac, events=events)
    reopen = partial(_reopen_source, point.name, point.value, settings, mac)
    return Plugin(
        name=point.name,
        origin=_origin(point),
        settings_class=settings_class,
        host_settings=settings,
        surface=None if source is None else Surface(point.name, source, reopen=reopen),
        fallback=None if fallback is None else Surface(point.name, fallback, fallback=True),
        app=hook.pomona_app(),
        directory=hook.pomona_directory(source=source),
        fallback_directory=None if fallback is None else hook.pomona_directory(source=fallback),
        tools=[ServedTool(tool, point.name) for tool in hook.pomona_tools() or ()],
        probes=list(hook.pomona_probes() or ()),
        skills=[Skill.read(Path(folder)) for folder in hook.pomona_skills() or ()],
        prompts=list(hook.pomona_prompts() or ()),
        hook=hook,
    )


def _hooks_of(name: str, module: object) -> Any:
    version = getattr(module, "POMONA_API", None)
    if version not in range(OLDEST_API_VERSION, API_VERSION + 1):
        raise ValueError(f"it sets POMONA_API to {version!r}, and this Pomona has API version {API_VERSION}")
    # A manager for each plugin: a failure then has one possible author, and nothing to unregister.
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(hooks)
    manager.register(module, name)
    manager.check_pending()
    return manager.hook


def _reopen_source(name: str, target: str, settings: Settings, mac: Mac) -> Source:
    hook = _hooks_of(name, EntryPoint(name, target, GROUP).load())
    source: Source = hook.pomona_source(settings=settings, mac=mac)
    return source


def _origin(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.value
