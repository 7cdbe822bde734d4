"""The scripts, and the names that they have for a card's fields."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pomona.api import App, Script

APP = App("Contacts", "com.apple.AddressBook")

HANDLES_PER_SCRIPT = 20
"""Each takes an Apple Event, and a script has time for about forty."""

Values = dict[str, Any]
ScriptHandles = list[tuple[str, Values]]
"""Each with its kind: `phones` or `emails`."""

BLANK: Values = {"id": None, "fields": {}, "phones": [], "emails": [], "others": [], "hasPhoto": False, "isMe": False}
"""A card that is still to be made, in the form of scripts/read.js."""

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
