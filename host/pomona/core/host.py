"""What all clients share: the plugins, the config file and the index."""

from __future__ import annotations

import threading
import time
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Protocol

from pomona.api import Mac, UnavailableError
from pomona.api.scope import Limits
from pomona.attachments.formats import FormatRegistry
from pomona.config import matches
from pomona.config.layers import FILE_NAME, ConfigFile, CoreSettings, Layers, SettingsError, config_stamp, mac_region
from pomona.core.activity import Activity
from pomona.core.cardholders import Cardholders
from pomona.core.plugins import Loader, Plugin, PluginFailure, installed
from pomona.core.policy import Policy, SurfacePolicy, resolve_policy
from pomona.core.switches import configured_switch
from pomona.index.embedder import Embedder
from pomona.index.indexer import Indexer
from pomona.index.labelling import Labelling
from pomona.index.storage import Storage
from pomona.relay.location import make_private
from pomona.search.reranking import Reranker
from pomona.tools.own import HOST_TOOLS, diagnostics_tool
from pomona.tools.served import ServedTool
from pomona.tools.skill import Skill
from pomona.watching import watches
from pomona.watching.keeper import Keeper
from pomona.watching.notification import notify
from pomona.writing.journal import Journal
from pomona.writing.lane import Lane

SHUTDOWN_SECONDS = 10
NOTHING_NEW = Limits(accounts=("\0",))
"""Limits that match no account: a pass under them removes and updates, but adds nothing."""


class Connection(Protocol):
    """What the host knows of a client that is connected."""

    client_name: str
    connected: float
    calls_under_way: int

    @property
    def policy(self) -> Policy: ...


class Host:
    def __init__(
        self,
        data_dir: Path,
        environ: Mapping[str, str],
        points: Iterable[EntryPoint] | None = None,
        *,
        is_service: bool = False,
    ) -> None:
        self.is_service = is_service
        """Then whoever reaches the socket borrows the host's grants, so only the config file opens a gate."""
        self.data_dir = make_private(data_dir)
        self.started = time.time()
        self.sessions: set[Connection] = set()
        self.activity = Activity()
        self.has_served = False
        self.last_faults: dict[str, str] = {}
        """For each plugin, the last exception that one of its tools let out."""
        self.config_path = data_dir / FILE_NAME
        self.matches = matches.Matches(data_dir / matches.FILE_NAME)
        self._config: tuple[Hashable, ConfigFile] | None = None
        self.startup_error: SettingsError | None = None
        """The host's own settings were unreadable. It runs only to say so, and makes way for the next."""
        try:
            config = self.config()
            self.settings = Layers(CoreSettings, None, config, environ).for_host(CoreSettings)
        except SettingsError as error:
            self.startup_error = SettingsError(error.message, f"{error.hint} Then run `pomona stop`.")
            config, self.settings = ConfigFile(self.config_path), CoreSettings()

        home = Path(environ.get("HOME") or Path.home())
        self.mac = Mac(home, (self.settings.region or mac_region(home, environ)).upper())
        self.lane = Lane(self.settings.osascript, home)
        self.journal = Journal(data_dir / "journal.sqlite")
        self.keeper = Keeper(
            watches.Watches(data_dir / watches.FILE_NAME), self.config_path, partial(notify, self.lane)
        )
        self.waiters: set[object] = set()
        """The calls that are waiting for a change."""
        self.skill = Skill.read(Path(__file__).parents[1] / "skills" / "pomona")
        own_tools = [ServedTool(tool, None) for tool in HOST_TOOLS]
        taken = {f"skill {self.skill.name}", *(f"tool {tool.name}" for tool in own_tools)}
        self._loader = Loader(config, environ, self.mac, self.lane, taken)
        self._loader.load(installed() if points is None else points)
        self.hooks = self._loader.hooks
        self.formats = FormatRegistry(self.hooks, recognise_text=self.settings.recognise_text)
        self.tools = self._with_plugins_tools({tool.name: tool for tool in own_tools})
        self._join_plugins()
        self._admitting = threading.Lock()

        key = self.settings.qdrant_api_key
        storage = Storage(data_dir / "index", self.settings.vector_store, key.get_secret_value() if key else None)
        self.indexer = Indexer(storage, Embedder(self.settings.model, self.settings.models_folder), self.formats)
        self.reranker = Reranker(self.settings.rerank_model, self.settings.models_folder)
        self._purged_for: ConfigFile | None = None
        self._switched_for: ConfigFile | None = None

    @property
    def plugins(self) -> dict[str, Plugin]:
        return self._loader.plugins

    @property
    def failures(self) -> list[PluginFailure]:
        return self._loader.failures

    def admit_latecomers(self) -> Hashable:
        """Take in the plugins that were slow to load. Gives a value that changes when the plugins do."""
        with self._admitting:
            if self._loader.settle_latecomers():
                self.tools = self._with_plugins_tools(self.tools)
                self._join_plugins()
                self._purged_for = None
            return len(self.plugins), tuple(self.failures)

    def _join_plugins(self) -> None:
        """Give each source what the other plugins know of its items: who has a card, and their labellers."""
        plugins = self.plugins
        directory = next((each for each in plugins.values() if each.directory), None)
        self.cardholders = Cardholders(directory, self.config)
        labellers = [each for name in sorted(plugins) for each in plugins[name].labellers]
        for name, plugin in plugins.items():
            for surface in filter(None, (plugin.surface, plugin.fallback)):
                surface.labelling = Labelling(name, [each for each in labellers if name in each.labeller.surfaces])
                if surface.source.categorises and plugin is not directory:
                    surface.carded = self.cardholders.handles

    def _with_plugins_tools(self, tools: Mapping[str, ServedTool]) -> dict[str, ServedTool]:
        return dict(tools) | {
            tool.name: tool
            for plugin in self.plugins.values()
            for tool in (*plugin.tools, ServedTool(diagnostics_tool(plugin.name), plugin.name))
        }

    def config(self) -> ConfigFile:
        """The config file as it is now."""
        if self.startup_error:
            raise self.startup_error
        stamp = config_stamp(self.config_path)
        if self._config is None or self._config[0] != stamp:
            self._config = (stamp, ConfigFile.read(self.config_path))
        return self._config[1]

    def skills_for(self, policy: Policy) -> list[Skill]:
        plugins = [
            plugin
            for plugin in self.plugins.values()
            if plugin.name in policy.surfaces
            or (plugin.name not in policy.off and any(tool.tool.across_apps for tool in plugin.tools))
        ]
        return [self.skill, *(skill for plugin in plugins for skill in plugin.skills)]

    @property
    def needs_fresh_start(self) -> bool:
        """A grant or a corrected setting reaches only a new process."""
        denied = any(plugin.surface and plugin.surface.denied for plugin in self.plugins.values())
        return bool((denied or self.startup_error) and self.has_served and not self.indexer.running)

    def unindex(self, apps: Collection[str]) -> None:
        """If they are all that the config file lets any client search, the whole index goes."""
        if all(name in apps for name in resolve_policy(self, {}).surfaces if self.plugins[name].surface):
            self.indexer.purge()
        else:
            self.indexer.drop([name for app in apps for name in self.index_names(app)])

    def index_names(self, app: str) -> list[str]:
        """What an app's items are filed under."""
        return [surface.name for surface in (self.plugins[app].surface, self.plugins[app].fallback) if surface]

    def purge_excluded(self) -> None:
        """Once for each state of the config file, take what it excludes out of an existing index."""
        config = self.config()
        if self._switched_for is not config:
            self._note_switches(config)
        if self._purged_for is config or not self.indexer.storage.exists:
            return
        self._purged_for = config
        policy = resolve_policy(self, {})
        if policy.error:
            return
        with self.indexer.storage.use() as parts:
            indexed = parts.catalogue.totals().keys()
        kept = {failure.name for failure in self.failures}
        # A client's own settings may switch one of these on, and its index must last from one visit to the next.
        per_client = [each.name for each in policy.on_offer if not each.for_everyone]
        for app in (*policy.surfaces, *per_client):
            plugin, bounds = self.plugins[app], policy.by_surface[app]
            if not isinstance(bounds, SurfacePolicy):
                kept.update(self.index_names(app))
                continue
            if plugin.fallback and bounds.ceiling == Limits():  # it cannot be checked without Apple Events
                kept.add(plugin.fallback.name)
            if plugin.surface and plugin.host_settings.index_mode != "off":
                kept.add(app)
                if app in indexed and bounds.ceiling != Limits():
                    # Nothing of an unreadable store is served, and its next pass purges.
                    with suppress(UnavailableError):
                        self.indexer.request([plugin.surface.view(bounds.ceiling, NOTHING_NEW)])
        if gone := indexed - kept:
            self.indexer.drop(gone)

    def _note_switches(self, config: ConfigFile) -> None:
        """What the config file has just switched off lets go of its store, and leaves the index."""
        earlier, self._switched_for = self._switched_for, config
        for name, plugin in self.plugins.items():
            if earlier is None or plugin.offer is None or plugin.surface is None:
                continue
            was, now = configured_switch(earlier, name), configured_switch(config, name)
            went_off = was != now and (was or now is False)
            if went_off and not any(name in each.policy.surfaces for each in list(self.sessions)):
                if self.indexer.storage.exists:
                    self.indexer.drop(self.index_names(name))
                plugin.surface.close()

    def close(self) -> None:
        self.keeper.close()
        self.indexer.cancel(SHUTDOWN_SECONDS)
        for plugin in self.plugins.values():
            if plugin.surface:
                plugin.surface.close()
        if not self.indexer.running:
            self.indexer.storage.close()
