"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import App, Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_safari.probes import PROBES
from pomona_safari.scripting import APP
from pomona_safari.settings import SafariSettings
from pomona_safari.source import SafariSource
from pomona_safari.tools import READ_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, pomona_stand_in = layout_hooks("pomona_safari", stand_in="Safari")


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
