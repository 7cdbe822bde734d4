"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pomona.api import App, Demo, Mac, Probe, ScriptApp, Tool, hookimpl
from pomona_safari.probes import PROBES
from pomona_safari.scripting import APP
from pomona_safari.settings import SafariSettings
from pomona_safari.source import SafariSource
from pomona_safari.tools import READ_TOOLS

POMONA_API = 1


@hookimpl
def pomona_settings() -> type[SafariSettings]:
    return SafariSettings


@hookimpl
def pomona_source(settings: SafariSettings, mac: Mac) -> SafariSource:
    return SafariSource(mac.home, settings)


@hookimpl
def pomona_app() -> App:
    return APP


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return READ_TOOLS


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES


@hookimpl
def pomona_skills() -> Iterable[Path]:
    return [Path(__file__).parent / "skills" / "apple-safari"]


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_safari.testing.demo import build  # only the demo needs the builder

    return build(demo)


@hookimpl
def pomona_stand_in() -> type[ScriptApp]:
    from pomona_safari.testing.standin import Safari

    return Safari
