"""The one plugin manager of a process, and the two ways to call a hook: on one plugin, or on all."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from functools import partial
from importlib.metadata import EntryPoint
from types import ModuleType
from typing import Any, NamedTuple

import pluggy
import structlog

from pomona.api import API_VERSION, UnavailableError, hooks
from pomona.system.faults import PluginError, PluginFaultError, describe
from pomona.system.watch import Watch

GROUP = "pomona"
OLDEST_API_VERSION = 1
HOOK_SECONDS = 5

log = structlog.get_logger()


class Collected(NamedTuple):
    answers: dict[str, Any]
    """By plugin, in the order of their names. A generator has become a list, and None is left out."""
    faults: list[UnavailableError]
    """One for each plugin that hung, raised or exited. Its `degraded` names the plugin."""


class Hooks:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(GROUP)
        self._manager.add_hookspecs(hooks)
        self._lock = threading.Lock()
        self._alone: dict[str, pluggy.HookRelay] = {}
        self._admitted: dict[str, tuple[str, Watch]] = {}

    @classmethod
    def of(cls, targets: Mapping[str, str]) -> Hooks:
        """For a child process: the plugins that the host's `implementers` gave it. One that is broken is left out."""
        made = cls()
        for name, target in targets.items():
            try:
                made.register(name, target)
            except (Exception, SystemExit) as error:
                log.error("plugin failed to load", plugin=name, **describe(error))
            else:
                made.admit(name, target)
        return made

    def register(self, name: str, target: str) -> None:
        """Import an entry point's target and check its hooks. `ask` can then call them."""
        plugin = EntryPoint(name, target, GROUP).load()
        version = getattr(plugin, "POMONA_API", None)
        if version not in range(OLDEST_API_VERSION, API_VERSION + 1):
            raise ValueError(f"it sets POMONA_API to {version!r}, and this Pomona has API version {API_VERSION}")
        if isinstance(plugin, ModuleType):  # pluggy takes an object once, and two entry points may name one module
            contents, plugin = vars(plugin), ModuleType(name)
            vars(plugin).update(contents)
        with self._lock:
            try:
                self._manager.register(plugin, name)
                self._manager.check_pending()
            except BaseException:
                if self._manager.get_plugin(name) is plugin:
                    self._manager.unregister(name=name)
                raise
            self._alone[name] = _relay_to(plugin)

    def admit(self, name: str, target: str) -> None:
        """The plugin has loaded whole, so `collect` includes it from now on."""
        self._admitted = {**self._admitted, name: (target, Watch(name))}

    def unregister(self, name: str) -> None:
        with self._lock:
            self._alone.pop(name, None)
            if self._manager.has_plugin(name):
                self._manager.unregister(name=name)

    def ask(self, plugin: str, hook: str, /, **arguments: object) -> Any:
        """One plugin's answer, or None. Not guarded, and no other plugin's code runs."""
        if plugin not in self._alone:
            return None
        caller = getattr(self._alone[plugin], hook)
        answer = caller(**arguments)
        if not caller.spec.opts["firstresult"]:
            answer = next(iter(answer), None)
        return list(answer) if isinstance(answer, Iterator) else answer

    def collect(self, hook: str, /, *, seconds: float = HOOK_SECONDS, **arguments: object) -> Collected:
        """Every plugin's answer. Each has `seconds`, and its failure costs only its own answer."""
        collected = Collected({}, [])
        for name in self.implementers(hook):
            try:
                answer = self._admitted[name][1].call(hook, partial(self.ask, name, hook, **arguments), seconds)
            except PluginError as error:
                collected.faults.append(error)
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt):
                    raise
                log.error("hook failed", plugin=name, hook=hook, **describe(error))
                collected.faults.append(PluginFaultError(name, error))
            else:
                if answer is not None:
                    collected.answers[name] = answer
        return collected

    def implementers(self, hook: str) -> dict[str, str]:
        """The entry point's target for each plugin that has the hook, in the order of their names."""
        names = {each.plugin_name for each in self._implementations(hook)}.intersection(self._admitted)
        return {name: self._admitted[name][0] for name in sorted(names)}

    def _implementations(self, hook: str) -> list[pluggy.HookImpl]:
        return list(getattr(self._manager.hook, hook).get_hookimpls())


def _relay_to(plugin: object) -> pluggy.HookRelay:
    """Lets pluggy call one plugin, with its wrappers. `subset_hook_caller` cannot: it lets through a plugin that is
    registered meanwhile, and any implementation that has a `specname`."""
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    return manager.hook
