"""Scope settings under a name or in a place that nothing reads. Ignored, they would show too much."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from itertools import product
from typing import Any

from pomona.api.lists import legible
from pomona.config.layers import ConfigFile, SettingsError, is_scope_setting

_GENERAL_WORDS = ("pomona", "apple", "settings", "general", "default", "global", "core", "config", "privacy", "scope")


def stray_sections(config: ConfigFile, installed: Collection[str]) -> Iterator[str]:
    """Refuses a slip. Gives a warning for an exclusion that may belong to a plugin which was removed."""
    for section in sorted(config.sections.keys() - set(installed)):
        values, unknown = config.sections[section], f"Unknown section [{section}] in {config.path}."
        keys = {key for key in (section, *_keys(values)) if is_scope_setting(key)}
        words = _words(section)
        if app := _close([section], installed) or (keys and _app_among(words, installed)):
            raise SettingsError(unknown, f"Did you mean [{app}]?")
        nested = any(isinstance(each, dict) for each in values.values())
        if keys and (nested or keys & {section, "surfaces", "exclude_people"} or _close(words, _GENERAL_WORDS)):
            hint = "Put surfaces and exclude_people above all sections, and an app's settings under its name: "
            raise SettingsError(unknown, hint + ", ".join(f"[{name}]" for name in installed) + ".")
        if keys:
            yield f"[{section}] in the config file hides nothing: no such plugin is installed."


def stray_variables(
    environ: Mapping[str, str], known: Collection[str], scoping: Collection[str], installed: Collection[str]
) -> Iterator[str]:
    """The same for variables. `scoping` are those of `known` that bound a scope."""
    own_prefixes = tuple(f"APPLE_{name.upper()}_" for name in installed)
    for variable in sorted(name for name, value in environ.items() if value.strip() and name not in known):
        if variable.startswith(own_prefixes):  # its app's settings judge it, and only that app is refused
            continue
        words = _words(variable)
        spelt, ours = "_".join(words).upper(), _close(words[:1], ("apple", "pomona"))
        is_scope = "EXCLU" in spelt or _close(words[-1:], {each.rpartition("_")[2].lower() for each in scoping})
        lacks_prefix = "_" in spelt and any(each.partition("_")[2] == spelt for each in scoping)
        is_aimed = ours == "pomona" or _app_among(words[1:], installed) or _close(words[1:2], ["exclude"])
        if lacks_prefix or (ours and is_scope and is_aimed):
            meant = get_close_matches(spelt, scoping, n=1, cutoff=0)[0]
            raise SettingsError(f"Unknown setting {variable}.", f"Did you mean {meant}?")
        if ours and "EXCLU" in spelt:
            yield f"{variable} hides nothing: there is no such setting."


def refuse_misplaced(
    config: ConfigFile, environ: Mapping[str, str], known: Collection[str], installed: Collection[str]
) -> None:
    """A bound on every app, written under one. To refuse only that app would leave the others unbounded."""
    for app, key in product(installed, ("exclude_people", "surfaces")):
        if (variable := f"APPLE_{app}_{key}".upper()) in known:
            continue
        if key in config.sections.get(app, {}):
            raise SettingsError(f"Unknown setting {key} in {config.path}, [{app}].", "Move it above all sections.")
        if environ.get(variable, "").strip():
            raise SettingsError(f"Unknown setting {variable}.", f"Did you mean POMONA_{key.upper()}?")


def _app_among(words: Collection[str], installed: Collection[str]) -> str | None:
    """Either word of `voice_memos` stands for it."""
    apps = {part: name for name in installed for part in name.split("_")} | {name: name for name in installed}
    return apps.get(_close(words, apps) or "")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", legible(name).lower())


def _close(words: Collection[str], names: Collection[str]) -> str | None:
    return next((name for word in words for name in get_close_matches(word, names, n=1, cutoff=0.75)), None)


def _keys(values: Mapping[str, Any]) -> Iterator[str]:
    for key, value in values.items():
        yield key.lower().replace("-", "_")
        if isinstance(value, dict):
            yield from _keys(value)
