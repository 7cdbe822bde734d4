"""What one client may do: its own settings, under the config file's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from difflib import get_close_matches
from typing import Protocol
from zoneinfo import ZoneInfo

from pomona.api import Mac, Settings, normalise_handle
from pomona.api.scope import Limits
from pomona.config.layers import ConfigFile, CoreSettings, Layers, SettingsError
from pomona.core.plugins import Plugin, PluginFailure
from pomona.system.zone import local_zone


@dataclass(frozen=True)
class SurfacePolicy:
    settings: Settings
    ceiling: Limits
    narrowing: Limits


@dataclass
class Policy:
    zone: tzinfo = UTC
    approve_sends: bool = True
    compact: bool = False
    """Whether the client is given the short tool list."""
    surfaces: list[str] = field(default_factory=list)
    """The plugins that this client has, in a stable order."""
    failures: list[PluginFailure] = field(default_factory=list)
    """Those that it would have had, had they loaded."""
    notes: list[str] = field(default_factory=list)
    """Settings that had no effect, and why."""
    error: SettingsError | None = None
    """While set, every call is refused."""
    by_surface: dict[str, SurfacePolicy | SettingsError] = field(default_factory=dict)

    def of(self, surface: str) -> SurfacePolicy:
        found = self.by_surface[surface]
        if isinstance(found, SettingsError):
            raise SettingsError(found.message, found.hint)
        return found

    def limits_any_of(self, surface: str) -> bool:
        found = self.by_surface.get(surface)
        return not (isinstance(found, SurfacePolicy) and found.ceiling == found.narrowing == Limits())

    def allows_writes(self, surface: str) -> bool:
        found = self.by_surface.get(surface)
        return isinstance(found, SurfacePolicy) and found.settings.allow_writes and surface in self.surfaces


class Installed(Protocol):
    """What a policy depends on, besides the client's own settings."""

    is_service: bool
    mac: Mac
    settings: CoreSettings

    @property
    def plugins(self) -> Mapping[str, Plugin]: ...

    @property
    def failures(self) -> Sequence[PluginFailure]: ...

    def config(self) -> ConfigFile: ...


def resolve_policy(host: Installed, environ: Mapping[str, str]) -> Policy:
    try:
        return _resolve(host, host.config(), environ)
    except SettingsError as error:
        # The read tools stay listed, so that calling one can say what is wrong.
        return Policy(surfaces=list(host.plugins), error=error, compact=environ.get("POMONA_TOOLS") == "compact")


def _resolve(host: Installed, config: ConfigFile, environ: Mapping[str, str]) -> Policy:
    layers = Layers(CoreSettings, None, config, environ)
    configured, requested = layers.configured(CoreSettings), layers.requested(CoreSettings)
    core, notes = layers.for_client(CoreSettings, host.settings)
    policy = Policy(zone=_zone(core.timezone, environ.get("TZ")), notes=notes, approve_sends=configured.approve_sends)
    policy.compact = core.tools == "compact"
    if (home := environ.get("HOME")) and home.rstrip("/") != str(host.mac.home):
        notes.append(f"HOME is ignored: the running host reads the stores under {host.mac.home}.")

    installed = [*host.plugins, *(failure.name for failure in host.failures)]
    layers.unknown_variables(installed)  # not reported, since the relay and the launcher have variables of their own
    for section in config.sections.keys() - installed:
        if close := get_close_matches(section, installed, n=1, cutoff=0.75):
            raise SettingsError(f"Unknown section [{section}] in {config.path}.", f"Did you mean [{close[0]}]?")
        notes.append(f"[{section}] in the config file is ignored: no such plugin is installed.")
    for name in {name.lower() for name in configured.surfaces}.difference(installed):
        if close := get_close_matches(name, installed, n=1, cutoff=0.75):
            raise SettingsError(f"Unknown surface {name!r} in {config.path}.", f"Did you mean {close[0]}?")
    bounds = [{name.lower() for name in each.surfaces} for each in (configured, requested) if each.surfaces]
    if unknown := sorted({name.lower() for name in requested.surfaces}.difference(installed)):
        raise SettingsError(
            f"Unknown surface {unknown[0]!r} in this client's settings.", f"Valid: {', '.join(installed)}."
        )
    policy.surfaces = [name for name in host.plugins if all(name in bound for bound in bounds)]
    policy.failures = [each for each in host.failures if all(each.name in bound for bound in bounds)]
    if len(bounds) == 2 and (refused := sorted(bounds[1] - bounds[0])):
        notes.append(f"The config file's `surfaces` leaves out {', '.join(refused)}.")

    for name, plugin in host.plugins.items():
        try:
            layers = Layers(plugin.settings_class, name, config, environ)
            unknown_variables = layers.unknown_variables(installed)
            settings, surface_notes = layers.for_client(
                plugin.settings_class, plugin.host_settings, only_narrow=host.is_service
            )
            ceiling = _limits(layers.configured(plugin.settings_class), configured, host.mac.region)
            narrowing = _limits(layers.requested(plugin.settings_class), requested, host.mac.region)
        except SettingsError as error:
            policy.by_surface[name] = error
        else:
            policy.by_surface[name] = SurfacePolicy(settings, ceiling, narrowing)
            notes += surface_notes
            notes += [f"{variable} is ignored: there is no such setting." for variable in unknown_variables]
    return policy


def _limits(settings: Settings, core: CoreSettings, region: str) -> Limits:
    people = frozenset(normalise_handle(handle, region) for handle in core.exclude_people)
    if names := sorted(handle for handle in people if "@" not in handle and not any(map(str.isdigit, handle))):
        raise SettingsError(f"exclude_people has {names[0]!r}, which is no address or number.", "List their handles.")
    return Limits(settings.accounts, settings.folders, settings.exclude_accounts, settings.exclude_folders, people)


def _zone(setting: str | None, tz_variable: str | None) -> tzinfo:
    if name := setting or (tz_variable or "").removeprefix(":").rpartition("zoneinfo/")[2]:
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            if name != "/etc/localtime":
                hint = "Set POMONA_TIMEZONE to an IANA name, such as Europe/Paris."
                raise SettingsError(f"Unknown time zone {name!r}.", hint) from None
    return local_zone()
