"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import App, AppleEvents, Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_notes.fallback import LACKS, AppNotebook
from pomona_notes.probes import PROBES
from pomona_notes.scripting import APP
from pomona_notes.settings import NotesSettings
from pomona_notes.source import NotesSource
from pomona_notes.store import STORE_PATH, NotesStore
from pomona_notes.tools import READ_TOOLS
from pomona_notes.writes import WRITE_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, pomona_stand_in = layout_hooks("pomona_notes", stand_in="NotesApp")


@hookimpl
def pomona_settings() -> type[NotesSettings]:
    return NotesSettings


@hookimpl
def pomona_source(settings: NotesSettings, mac: Mac) -> NotesSource:
    return NotesSource(NotesStore(settings.store or mac.home / STORE_PATH, settings.index_mode))


@hookimpl
def pomona_fallback(events: AppleEvents) -> NotesSource:
    return NotesSource(AppNotebook(events), LACKS)


@hookimpl
def pomona_app() -> App:
    return APP


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*READ_TOOLS, *WRITE_TOOLS)


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES
