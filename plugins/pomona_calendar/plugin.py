"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Demo, Mac, Probe, Tool, hookimpl
from pomona_calendar.availability import find_availability
from pomona_calendar.probes import PROBES
from pomona_calendar.settings import CalendarSettings
from pomona_calendar.source import CalendarSource
from pomona_calendar.tools import TOOLS

POMONA_API = 1


@hookimpl
def pomona_settings() -> type[CalendarSettings]:
    return CalendarSettings


@hookimpl
def pomona_source(settings: CalendarSettings, mac: Mac) -> CalendarSource:
    return CalendarSource(mac, settings.store, settings.index_mode)


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*TOOLS, Tool(find_availability))


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_calendar.demo import build  # only the demo needs the builder

    return build(demo)
