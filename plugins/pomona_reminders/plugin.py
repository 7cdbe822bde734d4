"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import App, AppleEvents, Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_reminders.fallback import EventsSource
from pomona_reminders.probes import PROBES
from pomona_reminders.scripting import APP
from pomona_reminders.settings import RemindersSettings
from pomona_reminders.source import StoreSource
from pomona_reminders.store.folder import OLD_STORES_PATH, STORES_PATH, RemindersStores
from pomona_reminders.tools import READ_TOOLS
from pomona_reminders.writes import WRITE_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, pomona_stand_in = layout_hooks("pomona_reminders", stand_in="RemindersApp")


@hookimpl
def pomona_settings() -> type[RemindersSettings]:
    return RemindersSettings


@hookimpl
def pomona_source(settings: RemindersSettings, mac: Mac) -> StoreSource:
    places = [settings.store] if settings.store else [mac.home / STORES_PATH, mac.home / OLD_STORES_PATH]
    return StoreSource(RemindersStores(places, mac.region, settings.index_mode))


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*READ_TOOLS, *WRITE_TOOLS)


@hookimpl
def pomona_app() -> App:
    return APP


@hookimpl
def pomona_fallback(events: AppleEvents) -> EventsSource:
    return EventsSource(events)


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES
