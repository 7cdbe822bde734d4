"""Robin's notes on the sample Mac. Their text is in demo.toml."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Mapping

from pomona.testing import Demo
from pomona_notes.testing.builder import Attached, NotesBuilder

ONE_PIXEL_PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)


def build(demo: Demo) -> list[str]:
    """Write the store, and return searches that show it off."""
    story = demo.story(__file__)
    refs: dict[str, str] = {}
    with NotesBuilder(demo.home) as notes:
        for note in story["notes"]:
            title, trashed = note.pop("title"), note.pop("trashed", False)
            refs[title] = notes.add_note(
                title,
                _filled(note.pop("body", ""), demo, refs),
                modified=demo.at(note.pop("days"), note.pop("clock")),
                attachments=[
                    Attached(data=ONE_PIXEL_PNG if "ocr" in fields else None, **fields)
                    for fields in note.pop("attachments", ())
                ],
                **note,
            )
            if trashed:
                notes.trash(refs[title])
    return list(story["searches"])


def _filled(body: str, demo: Demo, refs: Mapping[str, str]) -> str:
    """A body with its dates and its links to other notes written out."""
    return re.sub(r"\[\[>(.+?)\]\]", lambda title: f"[{title[1]}]({refs[title[1]]})", demo.dated(body))
