"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pomona.api import Demo, Mac, Probe, Tool, hookimpl
from pomona_notes.probes import PROBES
from pomona_notes.settings import NotesSettings
from pomona_notes.source import NotesSource
from pomona_notes.store import STORE_PATH, NotesStore
from pomona_notes.tools import TOOLS

POMONA_API = 1


@hookimpl
def pomona_settings() -> type[NotesSettings]:
    return NotesSettings


@hookimpl
def pomona_source(settings: NotesSettings, mac: Mac) -> NotesSource:
    return NotesSource(NotesStore(settings.store or mac.home / STORE_PATH, settings.index_mode))


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return TOOLS


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES


@hookimpl
def pomona_skills() -> Iterable[Path]:
    return [Path(__file__).parent / "skills" / "apple-notes"]


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_notes.demo import build  # only the demo needs the builder

    return build(demo)
