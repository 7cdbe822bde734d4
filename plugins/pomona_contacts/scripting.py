"""The scripts, and the names that they have for a card's fields."""

from __future__ import annotations

from typing import Any

from pomona.api import App, scripts_in

APP = App("Contacts", "com.apple.AddressBook")

HANDLES_PER_SCRIPT = 20
"""Each takes an Apple Event, and a script has time for about forty."""

Values = dict[str, Any]
ScriptHandles = list[tuple[str, Values]]
"""Each with its kind: `phones` or `emails`."""

BLANK: Values = {"id": None, "fields": {}, "phones": [], "emails": [], "others": [], "hasPhoto": False, "isMe": False}
"""A card that is still to be made, in the form of scripts/read.js."""

_script = scripts_in("pomona_contacts", APP, shared="card")
READ_CARD, READ_EVERYONE = _script("read"), _script("everyone")
WRITE_CARD, UNMAKE_CARD = _script("write", "write"), _script("unmake", "write")


def script_name(field: str) -> str:
    """`job_title` is `jobTitle`."""
    first, *others = ("birth_date" if field == "birthday" else field).split("_")
    return first + "".join(map(str.capitalize, others))
