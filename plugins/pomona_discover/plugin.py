"""The hooks through which the host finds everything else."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pomona.api import Demo, Prompt, Tool, hookimpl
from pomona_discover.catching_up.tools import catch_up
from pomona_discover.connections.tools import TOOLS as CONNECTION_TOOLS
from pomona_discover.gathering.brief import brief
from pomona_discover.gathering.person import person
from pomona_discover.gathering.timeline import timeline
from pomona_discover.loops.tools import dismiss_loop, open_loops
from pomona_discover.prompts import PROMPTS
from pomona_discover.settings import DiscoverSettings
from pomona_discover.synthesis.tools import synthesize
from pomona_discover.upcoming.tools import upcoming

POMONA_API = 1


@hookimpl
def pomona_settings() -> type[DiscoverSettings]:
    return DiscoverSettings


@hookimpl
def pomona_tools() -> Iterable[Tool]:
    functions = (timeline, person, brief, open_loops, catch_up, upcoming, synthesize)
    dismissing = Tool(dismiss_loop, across_apps=True, keeps_state=True)
    return [*(Tool(function, across_apps=True) for function in functions), dismissing, *CONNECTION_TOOLS]


@hookimpl
def pomona_prompts() -> Iterable[Prompt]:
    return PROMPTS


@hookimpl
def pomona_demo(demo: Demo) -> Iterable[str]:
    demo.show("Did I sign up for a beekeeping course?", "apple_search", query="beekeeping course")
    demo.show("Gather everything about the Kyoto trip.", "apple_timeline", query="Kyoto", limit=8)
    demo.show("What do I still owe people?", "apple_open_loops", limit=4)
    return ()


@hookimpl
def pomona_skills() -> Iterable[Path]:
    return [Path(__file__).parent / "skills" / "apple-discover"]
