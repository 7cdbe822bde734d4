"""Finding and loading plugins. One that is broken is named, and costs only itself."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import Distribution, EntryPoint, entry_points
from pathlib import Path

import structlog

from pomona.api import App, AppleEvents, Directory, Labeller, Mac, OptInSettings, Probe, Prompt, Settings, Source
from pomona.config.layers import ConfigFile, Layers, SettingsError
from pomona.index.labelling import Installed
from pomona.index.surface import Surface
from pomona.system.faults import describe
from pomona.system.hooks import GROUP, Hooks
from pomona.system.watch import Errand, Watch
from pomona.tools.served import ServedTool
from pomona.tools.skill import Skill

LOAD_SECONDS = 8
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
    labellers: list[Installed]
    watch: Watch
    """For calls to its directory, probes and tools. Its surfaces have their own."""

    @property
    def offer(self) -> str | None:
        """What switching it on gives. None for a plugin that is on from the start."""
        return self.settings_class.offer if issubclass(self.settings_class, OptInSettings) else None


@dataclass(frozen=True)
class PluginFailure:
    name: str
    origin: str
    reason: str
    hint: str


def installed() -> list[EntryPoint]:
    """Pomona's own first, so that in a clash of names it is the newcomer that fails."""
    return sorted(entry_points(group=GROUP), key=lambda point: (not _is_own(point), point.name))


class Loader:
    """Loads each plugin under a time limit. One that is slower goes on loading, and joins when it is done."""

    def __init__(
        self, config: ConfigFile, environ: Mapping[str, str], mac: Mac, events: AppleEvents, taken: set[str]
    ) -> None:
        """`taken` holds the names of the host's own tools and skills."""
        self.hooks = Hooks()
        # These two are replaced, never changed, so that any thread may go through them.
        self.plugins: dict[str, Plugin] = {}
        self.failures: list[PluginFailure] = []
        self._config, self._environ, self._mac, self._events = config, environ, mac, events
        self._taken = taken
        self._late: dict[str, tuple[EntryPoint, Errand[Plugin]]] = {}
        self._lock = threading.Lock()

    def load(self, points: Iterable[EntryPoint]) -> None:
        for point in points:
            if point.name in self.plugins or point.name in self._late:
                self._fail(point, ValueError(f"the surface {point.name} exists already"))
                continue
            watch = Watch(point.name)
            errand = watch.start("loading", partial(self._load, point, watch), LOAD_SECONDS)
            errand.wait(None)
            self._settle(point, errand)

    def settle_latecomers(self) -> bool:
        """Whether any of the slow ones has now loaded, or failed."""
        with self._lock:
            done = [self._late.pop(name) for name, (_, errand) in list(self._late.items()) if errand.returned]
            for point, errand in done:
                self.failures = [each for each in self.failures if each != _too_slow(point)]
                self._settle(point, errand)
        return bool(done)

    def _settle(self, point: EntryPoint, errand: Errand[Plugin]) -> None:
        if not errand.returned:
            log.error("plugin is slow to load", plugin=point.name)
            self._late[point.name] = (point, errand)
            self.failures = [*self.failures, _too_slow(point)]
            return
        try:
            plugin = errand.result()
            names = [
                f"tool apple_{plugin.name}_diagnostics",
                *(f"tool {tool.name}" for tool in plugin.tools),
                *(f"skill {skill.name}" for skill in plugin.skills),
                *(f"prompt {prompt.name}" for prompt in plugin.prompts),
            ]
            if clashes := [name for name in names if name in self._taken or names.count(name) > 1]:
                raise ValueError(f"the {clashes[0]} exists already")
        except BaseException as error:
            self.hooks.unregister(point.name)
            self._fail(point, error)
        else:
            self._taken.update(names)
            self.hooks.admit(point.name, point.value)
            self.plugins = {**self.plugins, plugin.name: plugin}

    def _fail(self, point: EntryPoint, error: BaseException) -> None:
        if isinstance(error, SettingsError):
            reason, hint = error.message, f"{error.hint} Then run `pomona stop`."
        else:
            log.error("plugin failed to load", plugin=point.name, **describe(error))
            reason, hint = f"{type(error).__name__}: {error}", "Upgrade or remove that package, then run `pomona stop`."
        self.failures = [*self.failures, PluginFailure(point.name, _origin(point), reason, hint)]

    def _load(self, point: EntryPoint, watch: Watch) -> Plugin:
        name, mac = point.name, self._mac
        if not _SURFACE_NAME.fullmatch(name):
            raise ValueError("an entry point's name must be up to 20 lower-case letters, digits and underscores")
        self.hooks.register(name, point.value)
        ask = partial(self.hooks.ask, name)
        settings_class = ask("pomona_settings") or Settings
        settings = Layers(settings_class, name, self._config, self._environ).for_host(settings_class)
        source = ask("pomona_source", settings=settings, mac=mac)
        if source is not None and not isinstance(source, Source):
            raise TypeError("pomona_source must return a pomona.api.Source")
        fallback = ask("pomona_fallback", settings=settings, mac=mac, events=self._events)
        reopen = partial(_reopen_source, name, point.value, settings, mac)
        tools = [ServedTool(tool, name) for tool in ask("pomona_tools") or ()]
        if not _is_own(point):  # a bad signature must fail its plugin now, and not a client's whole list later
            for tool in tools:
                tool.interface()
        return Plugin(
            name=name,
            origin=_origin(point),
            settings_class=settings_class,
            host_settings=settings,
            surface=None if source is None else Surface(name, source, reopen=reopen),
            fallback=None if fallback is None else Surface(name, fallback, fallback=True),
            app=ask("pomona_app"),
            directory=ask("pomona_directory", source=source),
            fallback_directory=None if fallback is None else ask("pomona_directory", source=fallback),
            tools=tools,
            probes=list(ask("pomona_probes") or ()),
            skills=[Skill.read(Path(folder)) for folder in ask("pomona_skills") or ()],
            prompts=list(ask("pomona_prompts") or ()),
            labellers=[Installed(name, point.value, _checked(each), watch) for each in ask("pomona_labellers") or ()],
            watch=watch,
        )


def _checked(labeller: object) -> Labeller:
    if not isinstance(labeller, Labeller) or isinstance(labeller.surfaces, str):
        raise TypeError("pomona_labellers must give pomona.api.Labeller objects, each with a list of surfaces")
    return labeller


def _too_slow(point: EntryPoint) -> PluginFailure:
    hint = "It joins the others once it has loaded. If it never does, upgrade or remove that package."
    return PluginFailure(point.name, _origin(point), f"It is still loading after {LOAD_SECONDS:g} s.", hint)


def _reopen_source(name: str, target: str, settings: Settings, mac: Mac) -> Source:
    hooks = Hooks()
    hooks.register(name, target)
    source: Source = hooks.ask(name, "pomona_source", settings=settings, mac=mac)
    return source


def _is_own(point: EntryPoint) -> bool:
    return _origin(point).startswith("pomona-mcp ")


def _origin(point: EntryPoint) -> str:
    return _release_of(point.dist) if point.dist else point.value


@lru_cache(maxsize=32)
def _release_of(package: Distribution) -> str:
    described = package.metadata  # parsed anew at each use, README and all
    return f"{described['Name']} {described['Version']}"
