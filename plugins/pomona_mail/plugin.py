"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pomona.api import App, AppleEvents, Demo, Mac, Probe, ScriptApp, Tool, hookimpl
from pomona_mail.fallback import AppSource
from pomona_mail.probes import PROBES
from pomona_mail.scripting import APP
from pomona_mail.settings import MailSettings
from pomona_mail.source import MailSource
from pomona_mail.store.envelope import MailStore
from pomona_mail.tools import READ_TOOLS
from pomona_mail.writes import WRITE_TOOLS

POMONA_API = 1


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
def pomona_stand_in() -> type[ScriptApp]:
    from pomona_mail.testing.standin import Mail  # only tests and the demo need it

    return Mail


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return (*READ_TOOLS, *WRITE_TOOLS)


@hookimpl
def pomona_probes() -> Iterable[Probe]:
    return PROBES


@hookimpl
def pomona_skills() -> Iterable[Path]:
    return [Path(__file__).parent / "skills" / "apple-mail"]


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_mail.testing.demo import build  # only the demo needs the builder

    return build(demo)
