"""The scripts, and the ids by which Apple Events know notes and folders."""

from __future__ import annotations

import re
from pathlib import Path

from pomona.api import App, Script

APP = App("Notes", "com.apple.Notes")

_FOLDER = Path(__file__).with_name("scripts")
_SHARED = (_FOLDER / "shared.js",)
LIBRARY = Script(APP, _FOLDER / "library.js")
INSPECT = Script(APP, _FOLDER / "inspect.js", "read", _SHARED)
CREATE, REWRITE, MOVE, DELETE, ATTACH = (
    Script(APP, _FOLDER / f"{name}.js", "write", _SHARED) for name in ("create", "rewrite", "move", "delete", "attach")
)

_SCRIPT_ID = re.compile(r"x-coredata://(\w{8})[\w-]*/\w+/p(\d+)")
LOCAL_ID = re.compile(r"\w{8}-p(\d{1,18})")


def script_id(store_uuid: str, entity: str, pk: int) -> str:
    return f"x-coredata://{store_uuid}/{entity}/p{pk}"


def local_id(script_id: str) -> str:
    """A short id for when the store cannot give the UUID. It names the store too, whose row numbers it relies on."""
    return f"{match[1]}-p{match[2]}" if (match := _SCRIPT_ID.fullmatch(script_id)) else script_id
