"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import App, AppleEvents, Mac, Probe, Tool, hookimpl, layout_hooks
from pomona_contacts.fallback import ContactsFallback
from pomona_contacts.probes import PROBES
from pomona_contacts.scripting import APP
from pomona_contacts.settings import ContactsSettings
from pomona_contacts.source.cards import CardSource, ContactsDirectory, ContactsSource
from pomona_contacts.tools import READ_TOOLS
from pomona_contacts.writes import WRITE_TOOLS

POMONA_API = 1

pomona_skills, pomona_demo, pomona_stand_in = layout_hooks("pomona_contacts", stand_in="Contacts")


@hookimpl
def pomona_settings() -> type[ContactsSettings]:
    return ContactsSettings


@hookimpl
def pomona_source(settings: ContactsSettings, mac: Mac) -> ContactsSource:
    return ContactsSource(mac, settings.store, settings.index_mode)


@hookimpl
def pomona_app() -> App:
    return APP


@hookimpl
def pomona_fallback(mac: Mac, events: AppleEvents) -> ContactsFallback:
    return ContactsFallback(events, mac.region)


@hookimpl
def pomona_directory(source: CardSource) -> ContactsDirectory:
    return ContactsDirectory(source)


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*READ_TOOLS, *WRITE_TOOLS)


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES
