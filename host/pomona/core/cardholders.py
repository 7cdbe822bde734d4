"""Whom the user has a card for. It is the same for every client, since all share one index and its categories."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from pomona.api import Scope, StoreState, ToolError, UnavailableError
from pomona.config.layers import ConfigFile, CoreSettings, Layers
from pomona.core.plugins import Plugin
from pomona.index.surface import ANSWER_SECONDS
from pomona.system.faults import blaming


class Cardholders:
    def __init__(self, plugin: Plugin | None, config: Callable[[], ConfigFile]) -> None:
        """`plugin` is the one with the directory."""
        self.unreadable = False
        self._plugin = plugin
        self._config = config
        self._allowed: tuple[ConfigFile, bool] | None = None
        self._kept: tuple[Hashable, frozenset[str]] = (object(), frozenset())

    def handles(self) -> frozenset[str]:
        """While the cards cannot be read, the last answer stands."""
        plugin = self._plugin
        try:
            if not plugin or not (directory := plugin.directory) or not self._may_read(plugin):
                return frozenset()
            stamp, scope = plugin.surface.scope() if plugin.surface else (None, Scope(()))
            if stamp != self._kept[0]:
                read = blaming(plugin.name)(lambda: frozenset(directory.handles(scope)))
                handles = plugin.watch.call("its directory's handles", read, ANSWER_SECONDS)
                self._kept = stamp, self._kept[1] if handles == self._kept[1] else handles  # the same compares at once
            self.unreadable = False
        except ToolError as error:
            self.unreadable = not (isinstance(error, UnavailableError) and error.state is StoreState.ABSENT)
        return self._kept[1]

    def _may_read(self, plugin: Plugin) -> bool:
        config = self._config()
        if self._allowed is None or self._allowed[0] is not config:
            surfaces = Layers(CoreSettings, None, config, {}).configured(CoreSettings).surfaces
            self._allowed = config, not surfaces or plugin.name in map(str.lower, surfaces)
        return self._allowed[1] and plugin.host_settings.index_mode != "off"
