"""The open tabs, which only Safari itself can tell. This is the plugin's one script."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pomona.api import App, Script, redact_url
from pomona_safari.decoders.urls import redact_title
from pomona_safari.models import Tab

APP = App("Safari", "com.apple.Safari")
READ_TABS = Script(APP, Path(__file__).parent / "scripts" / "tabs.js")


def tabs_of(windows: Sequence[Mapping[str, Any] | None]) -> Iterator[Tab]:
    """Blank tabs have no URL, and are left out. The windows that have tabs are numbered from the front."""
    for number, window in enumerate((each for each in windows if each and each["tabs"]), 1):
        for position, tab in enumerate(window["tabs"], 1):
            if isinstance(url := tab.get("url"), str) and url:
                yield Tab(
                    number, position, redact_url(url), redact_title(tab.get("title")), position == window["current"]
                )
