"""Where a host keeps its files."""

from __future__ import annotations

import fcntl
import hashlib
import os
import stat
import sys
from collections.abc import Mapping
from pathlib import Path

MAX_SOCKET_PATH_BYTES = 100  # macOS allows 104


class HostError(Exception):
    """The host cannot be started or reached. The message says why, and what to do."""


def find_data_dir(environ: Mapping[str, str]) -> Path:
    if chosen := environ.get("POMONA_DATA_DIR", "").strip():
        return Path(chosen).expanduser().resolve()
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Pomona"
    return Path(environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "pomona"


def default_model_cache() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Caches/Pomona/models"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pomona/models"


def make_private(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise HostError(f"Cannot use {folder}: {error.strerror}. Set POMONA_DATA_DIR to a folder of yours.") from error
    return folder


def socket_path(data_dir: Path) -> Path:
    path = data_dir / "host.sock"
    if len(os.fsencode(path)) <= MAX_SOCKET_PATH_BYTES:
        return path
    # Not TMPDIR, which clients do not all pass on. Anyone can write to /tmp, so the folder must prove to be ours.
    folder = Path(f"/tmp/pomona-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise HostError(f"{folder} is not a private folder of yours. Remove it, or use a shorter POMONA_DATA_DIR.")
    return folder / f"{hashlib.sha256(os.fsencode(data_dir)).hexdigest()[:24]}.sock"


def lock_path(data_dir: Path) -> Path:
    return data_dir / "host.lock"


def service_record(data_dir: Path) -> Path:
    """It exists while the host is installed as a LaunchAgent."""
    return data_dir / "service.json"


def take_lock(data_dir: Path, *, wait: bool = False) -> int | None:
    """The descriptor whose holder is the folder's one host; None if there is one already. Dying releases it."""
    descriptor = os.open(lock_path(data_dir), os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor
