"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_files.probes import PROBES
from pomona_files.settings import FilesSettings
from pomona_files.source import FilesSource
from pomona_files.tools import READ_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, _ = layout_hooks("pomona_files")


@hookimpl
def pomona_settings() -> type[FilesSettings]:
    return FilesSettings


@hookimpl
def pomona_source(settings: FilesSettings, mac: Mac) -> FilesSource:
    return FilesSource(mac.home, settings.roots)


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return READ_TOOLS


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES
