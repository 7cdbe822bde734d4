"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable

from pomona.api import Demo, Mac, hookimpl
from pomona_messages.settings import MessagesSettings
from pomona_messages.source import MessagesSource
from pomona_messages.store import STORE_PATH, MessagesStore

POMONA_API = 1


@hookimpl
def pomona_settings() -> type[MessagesSettings]:
    return MessagesSettings


@hookimpl
def pomona_source(settings: MessagesSettings, mac: Mac) -> MessagesSource:
    return MessagesSource(MessagesStore(settings.store or mac.home / STORE_PATH, mac, settings.index_mode))


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    from pomona_messages.demo import build  # only the demo needs the builder

    return build(demo)
