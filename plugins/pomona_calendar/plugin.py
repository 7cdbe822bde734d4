"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Demo, Mac, hookimpl
from pomona_calendar.settings import CalendarSettings
from pomona_calendar.source import CalendarSource

POMONA_API = 1


@hookimpl
def pomona_settings() -> type[CalendarSettings]:
    return CalendarSettings


@hookimpl
def pomona_source(settings: CalendarSettings, mac: Mac) -> CalendarSource:
    return CalendarSource(mac, settings.store, settings.index_mode)


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_calendar.demo import build  # only the demo needs the builder

    return build(demo)
