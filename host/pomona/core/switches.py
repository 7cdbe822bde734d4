"""Plugins that are off until the user switches them on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from pomona.api import ToolError
from pomona.config.layers import ConfigFile, variable_name
from pomona.core.plugins import Plugin

SWITCH = "enabled"
_FLAG = TypeAdapter(bool)


@dataclass(frozen=True)
class Off:
    """Why a client lacks a plugin."""

    name: str
    offer: str
    variable: str
    for_everyone: bool
    """No client's own settings can switch it on."""

    @property
    def reason(self) -> str:
        return f"The {self.name} source is switched off."

    @property
    def hint(self) -> str:
        ways = f"`pomona setup`, Control in `pomona ui`, or `{SWITCH} = true` under [{self.name}] in config.toml"
        own = f"{self.variable} is ignored" if self.for_everyone else f"{self.variable}=1 does it for one client"
        return f"Only the user can switch it on: with {ways}. Naming it in `surfaces` is not enough, and {own}."

    def error(self) -> ToolError:
        return ToolError(self.reason, self.hint)


def switched_off(
    plugins: Mapping[str, Plugin], config: ConfigFile, environ: Mapping[str, str], *, is_service: bool
) -> dict[str, Off]:
    """Reads the switch alone, so that a slip in another of a plugin's settings cannot make it appear."""
    off = {}
    for name, plugin in plugins.items():
        if plugin.offer is not None:
            variable = variable_name(plugin.settings_class, name, SWITCH)
            configured, requested = configured_switch(config, name), _flag(environ.get(variable, "").strip() or None)
            forbidden = configured is False or (is_service and not configured)
            if forbidden or not (configured if requested is None else requested):
                off[name] = Off(name, plugin.offer, variable, forbidden)
    return off


def configured_switch(config: ConfigFile, name: str) -> bool | None:
    return _flag(config.sections.get(name, {}).get(SWITCH))


def _flag(value: object) -> bool | None:
    try:
        return None if value is None else _FLAG.validate_python(value)
    except ValidationError:
        return True  # the plugin's settings then refuse each of its calls, and say what is wrong
