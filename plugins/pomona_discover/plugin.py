"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pomona.api import Tool, hookimpl
from pomona_discover.connections.tools import TOOLS as CONNECTION_TOOLS
from pomona_discover.settings import DiscoverSettings
from pomona_discover.synthesis.tool import synthesize
from pomona_discover.timeline import timeline

POMONA_API = 1


@hookimpl
def pomona_settings() -> type[DiscoverSettings]:
    return DiscoverSettings


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    return [*(Tool(function, across_apps=True) for function in (timeline, synthesize)), *CONNECTION_TOOLS]


@hookimpl
def pomona_skills() -> Iterable[Path]:
    return [Path(__file__).parent / "skills" / "apple-discover"]
