"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import App, Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_messages.probes import PROBES
from pomona_messages.scripting import APP
from pomona_messages.settings import MessagesSettings
from pomona_messages.source import MessagesSource
from pomona_messages.store.database import STORE_PATH, MessagesStore
from pomona_messages.tools import READ_TOOLS
from pomona_messages.writes import WRITE_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, pomona_stand_in = layout_hooks("pomona_messages", stand_in="MessagesApp")


@hookimpl
def pomona_settings() -> type[MessagesSettings]:
    return MessagesSettings


@hookimpl
def pomona_source(settings: MessagesSettings, mac: Mac) -> MessagesSource:
    return MessagesSource(MessagesStore(settings.store or mac.home / STORE_PATH, mac, settings.index_mode))


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*READ_TOOLS, *WRITE_TOOLS)


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES


@hookimpl
def pomona_app() -> App:
    return APP
