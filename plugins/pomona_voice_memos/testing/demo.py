"""Robin's voice memos on the sample Mac. They are in demo.toml."""

from __future__ import annotations

from pomona.testing import Demo
from pomona_voice_memos.testing.builder import VoiceMemosBuilder


def build(demo: Demo) -> list[str]:
    """Write the memos, and return searches that show them off."""
    story = demo.story(__file__)
    with VoiceMemosBuilder(demo.home) as memos:
        for each in story["memos"]:
            speech = dict(each["speech"]) if "speech" in each else None
            memos.memo(each["title"], speech, date=demo.at(*each["at"]), folder=each.get("folder"), layout="qta")
    return list(story["searches"])
