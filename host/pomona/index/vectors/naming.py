"""The names of this data folder's collections on a Qdrant server, which several Macs and folders may share."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import secrets
from collections.abc import Callable
from pathlib import Path

from pomona.api.files import replace_file

FILE_NAME = "qdrant-collections.json"
FORMAT_VERSION = 1


def collection_name(shard: Path, record: Path, exists: Callable[[str], bool]) -> str:
    """Chosen once and recorded. The record is outside the index, so a rebuilt index leaves no collection behind."""
    names = _read(record)
    if str(shard) not in names:
        # Earlier releases derived it from the host name, which changes with the network.
        derived = f"pomona-{hashlib.sha256(platform.node().encode() + os.fsencode(shard)).hexdigest()[:16]}"
        names[str(shard)] = derived if exists(derived) else f"pomona-{secrets.token_hex(8)}"
        replace_file(record, json.dumps({"version": FORMAT_VERSION, "collections": names}, indent=2).encode())
    return names[str(shard)]


def _read(record: Path) -> dict[str, str]:
    try:
        stored = json.loads(record.read_bytes())
        if stored["version"] == FORMAT_VERSION:
            return dict(stored["collections"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{record} is damaged. Delete it, and the index will fill new collections.") from error
    raise ValueError(f"{record} was written by a newer Pomona. Upgrade this one.")
