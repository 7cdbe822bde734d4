"""The scripts, and the names that they have for a card's fields."""

from __future__ import annotations

from pathlib import Path

from pomona.api import App, Script

APP = App("Contacts", "com.apple.AddressBook")

_FOLDER = Path(__file__).parent / "scripts"
_SHARED = (_FOLDER / "card.js",)
READ_CARD = Script(APP, _FOLDER / "read.js", shared=_SHARED)
READ_EVERYONE = Script(APP, _FOLDER / "everyone.js", shared=_SHARED)
WRITE_CARD = Script(APP, _FOLDER / "write.js", "write", _SHARED)
UNMAKE_CARD = Script(APP, _FOLDER / "unmake.js", "write", _SHARED)


def script_name(field: str) -> str:
    """`job_title` is `jobTitle`."""
    first, *others = ("birth_date" if field == "birthday" else field).split("_")
    return first + "".join(map(str.capitalize, others))
