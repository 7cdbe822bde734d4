"""The scripts, and the ids by which Apple Events know notes and folders."""

from __future__ import annotations

import re

from pomona.api import App, scripts_in

APP = App("Notes", "com.apple.Notes")

_script = scripts_in("pomona_notes", APP, shared="shared")
LIBRARY = scripts_in("pomona_notes", APP)("library")
INSPECT = _script("inspect")
CREATE, REWRITE, MOVE, DELETE = (_script(name, "write") for name in ("create", "rewrite", "move", "delete"))
ATTACH = _script("attach", "write")

_SCRIPT_ID = re.compile(r"x-coredata://(\w{8})[\w-]*/\w+/p(\d+)")
LOCAL_ID = re.compile(r"\w{8}-p(\d{1,18})")


def script_id(store_uuid: str, entity: str, pk: int) -> str:
    return f"x-coredata://{store_uuid}/{entity}/p{pk}"


def local_id(script_id: str) -> str:
    """A short id for when the store cannot give the UUID. It names the store too, whose row numbers it relies on."""
    return f"{match[1]}-p{match[2]}" if (match := _SCRIPT_ID.fullmatch(script_id)) else script_id
