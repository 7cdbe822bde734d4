"""Robin's notes on the sample Mac. Their text is in demo.toml."""

from __future__ import annotations

import re
import tomllib
from base64 import b64decode
from collections.abc import Mapping
from pathlib import Path

from pomona.testing import Demo
from pomona_notes.testing.builder import Attached, NotesBuilder

ONE_PIXEL_PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)


def build(demo: Demo) -> list[str]:
    """Write the store, and return searches that show it off."""
    story = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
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
    body = re.sub(r"\{([+-]\d+)\}", lambda days: f"{demo.at(int(days[1])):%a %-d %B}", body)
    return re.sub(r"\[\[>(.+?)\]\]", lambda title: f"[{title[1]}]({refs[title[1]]})", body)
