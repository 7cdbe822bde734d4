"""Whether a root can be read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from pomona.api.errors import StoreState, UnavailableError
from pomona.api.folders.disk_items import Root
from pomona.api.folders.names import is_left_out
from pomona.api.permissions import Grant, reading

FILES_AND_FOLDERS = Grant("Files & Folders", "Privacy_FilesAndFolders")


def identify(root: Root) -> tuple[int, int] | StoreState:
    """Its device and inode, or why it cannot be read. Every search asks, since a revoked grant gives no event."""
    try:
        descriptor = os.open(root.location, os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        return StoreState.DENIED if isinstance(error, PermissionError) else StoreState.ABSENT
    try:
        status = os.fstat(descriptor)
    finally:
        os.close(descriptor)
    return status.st_dev, status.st_ino


def failure(root: Root) -> UnavailableError:
    try:
        with reading(root.location, f"the folder {root.name}", FILES_AND_FOLDERS):
            os.scandir(root.location).close()
    except (UnavailableError, OSError) as error:
        if isinstance(error, UnavailableError) and error.state is StoreState.DENIED:
            return error
    reason = f"Could not find the folder {root.location}."
    return UnavailableError(
        StoreState.ABSENT, reason, "Connect its disk, or correct the settings and run `pomona stop`."
    )


def outermost(roots: Sequence[Root]) -> list[Root]:
    """Without those that the walk of another comes to, so that what excludes a folder also excludes them."""
    real = [root.location.resolve() for root in roots]

    def reaches(outer: Path, inner: Path) -> bool:
        parts = inner.relative_to(outer).parts if inner.is_relative_to(outer) else ()
        return bool(parts) and parts[0] != "Library" and not any(map(is_left_out, parts))

    return [root for root, path in zip(roots, real, strict=True) if not any(reaches(other, path) for other in real)]
