"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pomona.api import App, AppleEvents, Demo, Mac, Probe, ScriptApp, Tool, hookimpl
from pomona_contacts.fallback import ContactsFallback
from pomona_contacts.probes import PROBES
from pomona_contacts.scripting import APP
from pomona_contacts.settings import ContactsSettings
from pomona_contacts.source.cards import CardSource, ContactsDirectory, ContactsSource
from pomona_contacts.tools import READ_TOOLS
from pomona_contacts.writes import WRITE_TOOLS

POMONA_API = 1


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


@hookimpl
def pomona_skills() -> Iterable[Path]:
    return [Path(__file__).parent / "skills" / "apple-contacts"]


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_contacts.testing.demo import build  # only the demo needs the builder

    return build(demo)


@hookimpl
def pomona_stand_in() -> type[ScriptApp]:
    from pomona_contacts.testing.standin import Contacts

    return Contacts
