"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import App, AppleEvents, Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_mail.fallback import AppSource
from pomona_mail.probes import PROBES
from pomona_mail.scripting import APP
from pomona_mail.settings import MailSettings
from pomona_mail.source import MailSource
from pomona_mail.store.envelope import MailStore
from pomona_mail.tools import READ_TOOLS
from pomona_mail.writes import WRITE_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, pomona_stand_in = layout_hooks("pomona_mail", stand_in="Mail")


@hookimpl
def pomona_settings() -> type[MailSettings]:
    return MailSettings


@hookimpl
def pomona_source(settings: MailSettings, mac: Mac) -> MailSource:
    return MailSource(MailStore(mac, settings.root, settings.envelope_index, settings.index_mode))


@hookimpl
def pomona_app() -> App:
    return APP


@hookimpl
def pomona_fallback(events: AppleEvents) -> AppSource:
    return AppSource(events)


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*READ_TOOLS, *WRITE_TOOLS)


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES
