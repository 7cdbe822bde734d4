"""Property lists, and Apple's keyed archives, which are property lists that hold a graph of objects."""

from __future__ import annotations

import plistlib
from typing import Any


def decode_plist(blob: bytes) -> dict[str, Any]:
    """A property list that is a dictionary, binary or XML. Raises `ValueError` for any other bytes."""
    try:
        root = plistlib.loads(blob)
    except Exception as error:  # plistlib lets many kinds out, from ExpatError to RecursionError
        raise ValueError("it is not a property list") from error
    if not isinstance(root, dict):
        raise ValueError("it is not a dictionary")
    return root


class KeyedArchive:
    """Follows only the paths that are asked for, so a cycle does no harm. Raises `ValueError` for any other bytes."""

    def __init__(self, blob: bytes) -> None:
        match decode_plist(blob):
            case {"$objects": list(objects), "$top": {"root": root}}:
                self._objects, self._root = objects, root
            case _:
                raise ValueError("it is not a keyed archive")

    def get(self, *path: str | int) -> object:
        """What lies at the end of these keys and array positions, from the root. None if there is no such thing."""
        value = self._resolve(self._root)
        for key in path:
            match value:
                case {"NS.keys": list(keys), "NS.objects": list(values)}:
                    pairs = zip(keys, values, strict=False)
                    value = self._resolve(next((each for name, each in pairs if self._resolve(name) == key), None))
                case {"NS.objects": list(values)} if isinstance(key, int):
                    value = self._resolve(values[key]) if key < len(values) else None
                case dict():
                    value = self._resolve(value.get(key))
                case _:
                    return None
        return value

    def text(self, *path: str | int) -> str | None:
        """As `get`, for a string that is not empty."""
        value = self.get(*path)
        if isinstance(value, dict):
            value = self.get(*path, "NS.string")
        return value if isinstance(value, str) and value else None

    def count(self, *path: str | int) -> int:
        """The length of the array there; 0 if it is none."""
        values = self.get(*path, "NS.objects")
        return len(values) if isinstance(values, list) else 0

    def _resolve(self, value: object) -> object:
        if isinstance(value, dict) and isinstance(value.get("CF$UID"), int):  # a reference, as XML spells it
            index = value["CF$UID"]
        elif isinstance(value, plistlib.UID):
            index = value.data
        else:
            return value
        return self._objects[index] if 0 < index < len(self._objects) else None
