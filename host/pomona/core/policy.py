"""What one client may do: its own settings, under the config file's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Protocol
from zoneinfo import ZoneInfo

from pomona.api import Mac, Settings
from pomona.api.scope import Limits
from pomona.api.settings import PassedSettings
from pomona.config.layers import ConfigFile, CoreSettings, Layers, SettingsError, is_scope_setting, variable_name
from pomona.config.matches import CLIENTS, CONFIG, Matches
from pomona.config.strays import refuse_misplaced, stray_sections, stray_variables
from pomona.core.excluding import PEOPLE, Cards, Excluded, chat_partners, excluded_people, names_in
from pomona.core.labellers import missing_labellers
from pomona.core.plugins import Plugin, PluginFailure
from pomona.core.switches import Off, switched_off
from pomona.relay.link import FOR_THE_USER
from pomona.system.zone import local_zone


@dataclass(frozen=True)
class SurfacePolicy:
    settings: Settings
    ceiling: Limits
    narrowing: Limits
    lacks_cards: bool = False
    """Its exclusions may name cards, and these cannot be read."""


@dataclass
class Policy:
    zone: tzinfo = UTC
    approve_sends: bool = True
    compact: bool = False
    """Whether the client is given the short tool list."""
    rerank: bool = False
    surfaces: list[str] = field(default_factory=list)
    """The plugins that this client has, in a stable order."""
    off: dict[str, Off] = field(default_factory=dict)
    """The plugins that are not switched on for it."""
    on_offer: list[Off] = field(default_factory=list)
    """Those of them that it would have if they were."""
    missed: list[Off] = field(default_factory=list)
    """Those of them that its own `surfaces` names."""
    failures: list[PluginFailure] = field(default_factory=list)
    """Those that it would have had, had they loaded."""
    notes: list[str] = field(default_factory=list)
    """Settings that had no effect, and why."""
    warnings: list[str] = field(default_factory=list)
    """Exclusions that have no effect. Every result says so."""
    people: list[Excluded] = field(default_factory=list)
    cards: Cards | None = None
    """The directory, if this policy holds only until it changes."""
    for_the_user: bool = False
    scope_settings: dict[str, str] = field(default_factory=dict)
    """Those of the client's variables that bound what it sees."""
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
    matches: Matches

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
        off = switched_off(host.plugins, ConfigFile(Path()), environ, is_service=host.is_service)
        surfaces = [name for name in host.plugins if name not in off]
        return Policy(surfaces=surfaces, off=off, error=error, compact=environ.get("POMONA_TOOLS") == "compact")


def _resolve(host: Installed, config: ConfigFile, environ: Mapping[str, str]) -> Policy:
    layers = Layers(CoreSettings, None, config, environ)
    configured, requested = layers.configured(CoreSettings), layers.requested(CoreSettings)
    core, notes = layers.for_client(CoreSettings, host.settings)
    policy = Policy(zone=_zone(core.timezone, environ.get("TZ")), notes=notes, approve_sends=configured.approve_sends)
    policy.compact, policy.rerank = core.tools == "compact", core.rerank
    if (home := environ.get("HOME")) and home.rstrip("/") != str(host.mac.home):
        notes.append(f"HOME is ignored: the running host reads the stores under {host.mac.home}.")

    installed = [*host.plugins, *(failure.name for failure in host.failures)]
    policy.for_the_user = FOR_THE_USER.items() <= environ.items()
    policy.scope_settings = _scope_settings(host, environ)
    refuse_misplaced(config, environ, _variables(host), installed)
    policy.warnings = [*stray_sections(config, installed), *_stray_variables(host, environ, installed)]
    layers.unknown_variables(installed)  # not reported, since the relay and the launcher have variables of their own
    for section in config.sections.keys() - installed:
        notes.append(f"[{section}] in the config file is ignored: no such plugin is installed.")
    for name in {name.lower() for name in configured.surfaces}.difference(installed):
        if close := get_close_matches(name, installed, n=1, cutoff=0.75):
            raise SettingsError(f"Unknown surface {name!r} in {config.path}.", f"Did you mean {close[0]}?")
    bounds = [{name.lower() for name in each.surfaces} for each in (configured, requested) if each.surfaces]
    if unknown := sorted({name.lower() for name in requested.surfaces}.difference(installed)):
        raise SettingsError(
            f"Unknown surface {unknown[0]!r} in this client's settings.", f"Valid: {', '.join(installed)}."
        )
    policy.off = off = switched_off(host.plugins, config, environ, is_service=host.is_service)
    within = [name for name in host.plugins if all(name in bound for bound in bounds)]
    policy.surfaces = [name for name in within if name not in off]
    policy.on_offer = [off[name] for name in within if name in off]
    policy.missed = policy.on_offer if requested.surfaces else []
    notes += [f"{each.reason} {each.hint}" for each in policy.on_offer if bounds]
    for name in host.plugins.keys() - {*off, *within} if not requested.surfaces else ():
        if host.plugins[name].offer is not None:
            notes.append(f"The {name} source is switched on, but the config file's `surfaces` leaves it out.")
    policy.failures = [each for each in host.failures if all(each.name in bound for bound in bounds)]
    if len(bounds) == 2 and (refused := sorted(bounds[1] - bounds[0])):
        notes.append(f"The config file's `surfaces` leaves out {', '.join(refused)}.")

    cards, region = Cards({name: each for name, each in host.plugins.items() if name not in off}), host.mac.region
    host.matches.keep_only(PEOPLE, names_in(configured.exclude_people, region))
    for party, entries in ((CONFIG, configured.exclude_people), (CLIENTS, requested.exclude_people)):
        try:
            policy.people += excluded_people(entries, cards, host.matches.of(party, PEOPLE), region) if entries else ()
        except SettingsError as error:
            policy.by_surface, policy.cards = dict.fromkeys(host.plugins, error), cards
            return policy

    for name, plugin in host.plugins.items():
        try:
            layers = Layers(plugin.settings_class, name, config, environ)
            unknown_variables = layers.unknown_variables(installed)
            settings, surface_notes = layers.for_client(
                plugin.settings_class, plugin.host_settings, only_narrow=host.is_service
            )
            written = layers.configured(plugin.settings_class)
            host.matches.keep_only(name, names_in((*written.exclude_accounts, *written.exclude_folders), region))
            ceiling = _limits(host, name, CONFIG, written, configured, policy.people, cards)
            asked = layers.requested(plugin.settings_class)
            narrowing = _limits(host, name, CLIENTS, asked, requested, policy.people, cards)
            if ceiling.exclude_categories or narrowing.exclude_categories:
                policy.warnings += missing_labellers(name, host.plugins, host.failures, host.matches)
        except SettingsError as error:
            policy.by_surface[name] = error
        else:
            policy.by_surface[name] = SurfacePolicy(
                settings, ceiling, narrowing, cards.unreadable and settings.folders_are_people
            )
            if settings.exclude_categories and not plugin.surface:
                policy.warnings.append(f"exclude_categories for {name} hides nothing: it has no items of its own.")
            notes += surface_notes
            notes += [f"{variable} is ignored: there is no such setting." for variable in unknown_variables]
    policy.cards = cards if cards.consulted else None
    return policy


def _variables(host: Installed) -> dict[str, str]:
    """Every setting's name, by its variable."""
    models: list[tuple[str | None, type[PassedSettings]]] = [(None, CoreSettings)]
    models += [(name, plugin.settings_class) for name, plugin in host.plugins.items()]
    return {variable_name(model, app, name): name for app, model in models for name in model.model_fields}


def _scope_settings(host: Installed, environ: Mapping[str, str]) -> dict[str, str]:
    return {
        variable: value
        for variable, name in _variables(host).items()
        if (value := environ.get(variable, "").strip())
        and (is_scope_setting(name) or name == "enabled" or (name, value.lower()) == ("index_mode", "off"))
    }


def _stray_variables(host: Installed, environ: Mapping[str, str], installed: Sequence[str]) -> list[str]:
    known = _variables(host)
    return list(stray_variables(environ, known, [key for key in known if is_scope_setting(known[key])], installed))


def _limits(
    host: Installed,
    app: str,
    party: str,
    settings: Settings,
    core: CoreSettings,
    people: Sequence[Excluded],
    cards: Cards,
) -> Limits:
    handles = frozenset().union(*(each.handles for each in people if each.memory.party == party))
    accounts, folders = settings.exclude_accounts, settings.exclude_folders
    memory = host.matches.of(party, app) if accounts or folders else None
    partners = chat_partners(folders, cards, memory, host.mac.region) if memory and settings.folders_are_people else ()
    categories = frozenset((*core.exclude_categories, *settings.exclude_categories))
    return Limits(settings.accounts, settings.folders, accounts, folders, handles, tuple(partners), memory, categories)


def _zone(setting: str | None, tz_variable: str | None) -> tzinfo:
    if name := setting or (tz_variable or "").removeprefix(":").rpartition("zoneinfo/")[2]:
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            if name != "/etc/localtime":
                hint = "Set POMONA_TIMEZONE to an IANA name, such as Europe/Paris."
                raise SettingsError(f"Unknown time zone {name!r}.", hint) from None
    return local_zone()
