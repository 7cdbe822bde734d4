"""Robin's documents on the sample Mac. They are in demo.toml."""

from __future__ import annotations

from contextlib import suppress

from pomona.testing import Demo
from pomona_files.testing.builder import FilesBuilder


def build(demo: Demo) -> list[str]:
    """Write the files, and return searches that show them off."""
    story, files = demo.story(__file__), FilesBuilder(demo.home)
    for each in story["files"]:
        files.add(each["path"], demo.dated(each["text"]), demo.at(each["day"], "15:20"))
        if "tags" in each:
            with suppress(OSError):  # not every disk can hold them
                files.tag(each["path"], *each["tags"])
    return list(story["searches"])
