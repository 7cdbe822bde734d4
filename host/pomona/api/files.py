"""Pomona's own files. A crash leaves the old one or the new, never a part, and a newer release's is left alone."""

from __future__ import annotations

import json
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from pomona.api.errors import ToolError

T = TypeVar("T")


def replace_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all. It keeps its mode, or is private if it is new. A link to it stays a link."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(path.stat().st_mode & 0o777 if path.exists() else 0o600)
        draft.replace(path)


class VersionedList(Generic[T]):
    """A JSON file that holds a list of `record`s under `key`, and the number of its format under `version_key`.

    `if_damaged` is the advice for a file that cannot be read.
    """

    def __init__(
        self, path: Path, key: str, record: type[T], *, if_damaged: str, version: int = 1, version_key: str = "version"
    ) -> None:
        self.path = path
        self._key = key
        self._record: Any = record
        self._if_damaged = if_damaged
        self._version = version
        self._version_key = version_key

    def read(self) -> list[T]:
        """Empty if there is no file. One that is damaged or newer raises `ToolError`: never write over that."""
        try:
            stored = json.loads(self.path.read_bytes())
            if (version := stored[self._version_key]) > self._version:
                raise ToolError(f"{self.path} has version {version}, from a newer Pomona.", "Upgrade Pomona.")
            return _list_of(self._record).validate_python(stored[self._key])
        except FileNotFoundError:
            return []
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise ToolError(f"Could not read {self.path}.", self._if_damaged) from error

    def write(self, records: list[T]) -> None:
        """Whole or not at all. Raises `OSError`."""
        stored = {self._version_key: self._version, self._key: _list_of(self._record).dump_python(records, mode="json")}
        replace_file(self.path, json.dumps(stored).encode())


@cache
def _list_of(record: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[record])
