"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pomona.api import App, Demo, Mac, Probe, ScriptApp, Tool, hookimpl
from pomona_calendar.probes import PROBES
from pomona_calendar.scripting import APP
from pomona_calendar.settings import CalendarSettings
from pomona_calendar.source.documents import CalendarSource
from pomona_calendar.tools import READ_TOOLS
from pomona_calendar.writes import WRITE_TOOLS

POMONA_API = 1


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
def pomona_skills() -> Iterable[Path]:
    return [Path(__file__).parent / "skills" / "apple-calendar"]


@hookimpl
def pomona_app() -> App:
    return APP


@hookimpl
def pomona_stand_in() -> type[ScriptApp]:
    from pomona_calendar.testing.standin import CalendarApp

    return CalendarApp


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_calendar.testing.demo import build  # only the demo needs the builder

    return build(demo)
