"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import App, Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_calendar.probes import PROBES
from pomona_calendar.scripting import APP
from pomona_calendar.settings import CalendarSettings
from pomona_calendar.source.documents import CalendarSource
from pomona_calendar.tools import READ_TOOLS
from pomona_calendar.writes import WRITE_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, pomona_stand_in = layout_hooks("pomona_calendar", stand_in="CalendarApp")


@hookimpl
def pomona_settings() -> type[CalendarSettings]:
    return CalendarSettings


@hookimpl
def pomona_source(settings: CalendarSettings, mac: Mac) -> CalendarSource:
    return CalendarSource(mac, settings.store, settings.index_mode)


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*READ_TOOLS, *WRITE_TOOLS)


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES


@hookimpl
def pomona_app() -> App:
    return APP
