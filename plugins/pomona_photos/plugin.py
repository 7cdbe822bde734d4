"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_photos.probes import PROBES
from pomona_photos.settings import PhotosSettings
from pomona_photos.source import PhotosSource
from pomona_photos.tools import READ_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, _ = layout_hooks("pomona_photos")


@hookimpl
def pomona_settings() -> type[PhotosSettings]:
    return PhotosSettings


@hookimpl
def pomona_source(settings: PhotosSettings, mac: Mac) -> PhotosSource:
    return PhotosSource(mac.home, settings)


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return READ_TOOLS


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES
